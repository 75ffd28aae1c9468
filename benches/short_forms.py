"""Measures short forms and adaptive tests on models that mirtle never saw while fitting or choosing.

    python benches/short_forms.py target/release/mirtle [FOLDER...]

Each folder holds a wide `responses.csv` and an `items.csv`. A model with gaps can calibrate, but has
no full score to be tested against. With no folder, the simulated suite is measured instead.
"""

import csv
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import correlation, fmean

SIZE = 100
SEEDS = 6
RANDOM_FORMS = 50

Table = list[list[str]]


class Bench:
    """The binary, and a folder to run it in."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder

    def run(self, *args: object) -> str:
        command = [str(arg) for arg in (self.binary, *args)]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def write(self, name: str, table: Table) -> None:
        with (self.folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)

    def records(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def trial(
        self, header: list[str], old: Table, new: Table, *options: object
    ) -> list[dict[str, str]]:
        """Shortens on the old models, and scores the new ones from the form alone."""
        self.write("old.csv", [header, *old])
        self.run("shorten", "old.csv", "--folds", 0, "--out", "short", *options)
        form = {row["item"] for row in self.records("short/short_form.csv")}
        kept = [at for at, item in enumerate(header) if at == 0 or item in form]
        self.write("answers.csv", [[row[at] for at in kept] for row in [header, *new]])
        self.run("score", "short", "answers.csv", "--out", "scores.csv")
        return [row for row in self.records("scores.csv") if not row["benchmark"]]


def read(path: Path) -> Table:
    with path.open(newline="") as file:
        return list(csv.reader(file))


def answers(row: list[str]) -> list[float]:
    return [float(cell) for cell in row[1:] if cell]


def real(bench: Bench, folder: Path) -> None:
    """Holds out a quarter of the models: at random for each seed, and then the strongest."""
    header, *models = read(folder / "responses.csv")
    quarter = round(len(models) / 4)
    shuffled = [
        random.Random(seed).sample(models, len(models)) for seed in range(SEEDS)
    ]
    ranked = sorted(models, key=lambda row: -fmean(answers(row)))
    for name, orders in [("random", shuffled), ("strongest", [ranked] * (SEEDS // 2))]:
        errors, plain, covered = [], [], []
        for seed, order in enumerate(orders):
            new, old, luck = order[:quarter], order[quarter:], random.Random(seed)
            new = [row for row in new if all(row)]
            options = ("--items", folder / "items.csv", "--size", SIZE, "--seed", seed)
            for row, scored in zip(
                new, bench.trial(header, old, new, *options), strict=True
            ):
                scores = answers(row)
                truth = fmean(scores)
                low, point, high = (
                    float(scored[f"predicted_score{end}"])
                    for end in ("_low", "", "_high")
                )
                errors.append(abs(point - truth))
                covered.append(low <= truth <= high)
                plain += [
                    abs(fmean(luck.sample(scores, SIZE)) - truth)
                    for _ in range(RANDOM_FORMS)
                ]
        print(
            f"{folder.name}, {name} quarter: error {fmean(errors):.4f}, random {fmean(plain):.4f}, "
            f"ratio {fmean(errors) / fmean(plain):.2f}, coverage {fmean(covered):.0%}",
            flush=True,
        )


def simulated(bench: Bench) -> None:
    """Calibrates on 100 simulated models and tests 100 others."""
    bench.run("simulate", "--models", 200, "--out", "sim")
    header, *models = read(bench.folder / "sim/responses.csv")
    old, new = models[:100], models[100:]
    scored = bench.trial(header, old, new, "--items", "sim/items.csv", "--size", "10%")
    truth = bench.records("sim/truth_models.csv")[100:]
    for name in ("trait_reasoning", "trait_safety"):
        estimated, true = (
            [float(row[name]) for row in rows] for rows in (scored, truth)
        )
        print(f"{name} from 10% of the items: r = {correlation(estimated, true):.4f}")
    bench.write("new.csv", [header, *new])
    print(bench.run("next", "short", "new.csv", "--replay"))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    binary, *folders = (Path(arg).resolve() for arg in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(binary, Path(scratch))
        for folder in folders:
            real(bench, folder)
        if not folders:
            simulated(bench)


if __name__ == "__main__":
    main()
