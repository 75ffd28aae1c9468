"""Measures of fit quality: held-out log-loss and recovery of simulated truth."""

import csv
import json
import math
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import correlation

HELD_OUT = 0.1
CLIP = 1e-7


def rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(newline="") as file:
        yield from csv.DictReader(file)


def split(responses: Path, folder: Path) -> None:
    """Hide a tenth of the cells: write train.csv, and train.jsonl and test.jsonl."""
    chance = random.Random(0)
    with (
        responses.open(newline="") as source,
        (folder / "train.csv").open("w", newline="") as wide,
        (folder / "train.jsonl").open("w") as train,
        (folder / "test.jsonl").open("w") as test,
    ):
        reader, writer = csv.reader(source), csv.writer(wide, lineterminator="\n")
        header = next(reader)
        writer.writerow(header)
        for model, *scores in reader:
            kept = dict(zip(header[1:], map(int, scores), strict=True))
            hidden = {i: kept.pop(i) for i in header[1:] if chance.random() < HELD_OUT}
            writer.writerow([model, *(kept.get(item, "") for item in header[1:])])
            for file, answers in ((train, kept), (test, hidden)):
                line = {"subject_id": model, "responses": answers}
                print(json.dumps(line), file=file)


def log_loss(predictions: Path, test: Path) -> float:
    """Mean of -ln P(answer) over the hidden cells, in nats."""
    total, cells = 0.0, 0
    with test.open() as file:
        for row, line in zip(rows(predictions), map(json.loads, file), strict=True):
            if row["model"] != line["subject_id"]:
                raise ValueError(f"{predictions} has the models in another order")
            for item, score in line["responses"].items():
                p = float(row[item])
                total -= math.log(max(p if score else 1 - p, CLIP))
                cells += 1
    return total / cells


def trait_recovery(truth: Path, fit: Path) -> float:
    """The lower of the true traits' multiple correlations with two fitted traits.

    R^2 = (a^2 + b^2 - 2 a b c) / (1 - c^2), where a and b are a true trait's
    correlations with the fitted ones and c is theirs. No rotation changes it.
    """
    true = {row.pop("model"): row for row in rows(truth)}
    fitted = [(r["model"], r["trait_1"], r["trait_2"]) for r in rows(fit)]
    first, second = ([float(row[k]) for row in fitted] for k in (1, 2))
    c = correlation(first, second)

    def multiple(trait: str) -> float:
        values = [float(true[row[0]][trait]) for row in fitted]
        a, b = correlation(values, first), correlation(values, second)
        return math.sqrt((a * a + b * b - 2 * a * b * c) / (1 - c * c))

    return min(map(multiple, next(iter(true.values()))))


def flags(truth: Path, report: Path) -> str:
    """How the audit's `confounded` flags compare with what was planted."""
    planted = {row["item"] for row in rows(truth) if row["kind"] == "confounded"}
    flagged = Counter(
        row["item"] in planted for row in rows(report) if row["verdict"] == "confounded"
    )
    return (
        f"finds {flagged[True]:,} of {len(planted):,} planted confounded items, "
        f"flags {flagged[False]:,} others"
    )
