"""Records the flags and columns of a release: `record.py BINARY > surface.json`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUITE = "sim/responses.csv --items sim/items.csv --dims 2"
RUNS = [
    "simulate --models 100 --items 280 --out sim",
    f"audit {SUITE} --item-fit --dependence --out audit",
    f"fit {SUITE} --family 4pl --out fit",
    f"validate {SUITE} --folds 2 --out validate",
    f"shorten {SUITE} --size 40 --folds 2 --out short",
    "score audit sim/responses.csv --out scores.csv",
    "compare audit short --out compare",
    "import sim/responses.csv --items sim/items.csv --out long.csv --items-out items.csv",
    "predict fit --out expected.csv",
    (
        "pipelines expected.csv --items sim/items.csv --threshold 0.4 --threshold 0.6"
        " --out pipelines"
    ),
]


def run(*args: str, folder: str = ".") -> str:
    command = [Path(sys.argv[1]).resolve(), *args]
    return subprocess.run(
        command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def flags(command: str) -> str:
    found = re.findall(
        r"^ +(?:(-\w), )?(--[\w-]+)|^ +- ([\w-]+):",
        run(command, "--help"),
        re.MULTILINE,
    )
    return " ".join(word for words in found for word in words if word)


def columns(path: Path) -> str:
    """The header of a table, unless its columns are items."""
    header = (
        path.read_text().partition("\n")[0].split(",") if path.suffix == ".csv" else []
    )
    return " ".join(header if len(header) < 200 else [])


def main() -> None:
    commands = [
        name
        for name in re.findall(r"^  ([a-z]+)  ", run("--help"), re.MULTILINE)
        if name != "help"
    ]
    runs, seen = {}, set()
    with tempfile.TemporaryDirectory() as folder:
        for line in RUNS:
            run(*line.split(), folder=folder)
            # Which figures are drawn depends on what is found.
            files = {p for p in Path(folder).rglob("*.*") if p.suffix != ".svg"} - seen
            runs[line] = {
                str(path.relative_to(folder)): columns(path) for path in sorted(files)
            }
            seen |= files
    print(
        json.dumps(
            {"flags": {name: flags(name) for name in commands}, "runs": runs}, indent=1
        )
    )


if __name__ == "__main__":
    main()
