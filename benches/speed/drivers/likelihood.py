"""Scores 2PL estimates on a fine grid: likelihood.py RESPONSES ESTIMATES OUT.

The marginal log-likelihood is sum_i ln sum_q w_q prod_j P(y_ij | node q), with
standard normal weights on nodes 0.125 apart from -6 to 6 in each dimension.
"""

import csv
import itertools
import sys
from pathlib import Path

import numpy as np

BLOCK = 500


def main(responses: Path, estimates: Path, out: Path) -> None:
    with estimates.open(newline="") as file:
        items = list(csv.DictReader(file))
    names = [name for name in ("slope_1", "slope_2") if name in items[0]]
    slopes = np.array([[float(item[name]) for item in items] for name in names])
    intercepts = np.array([float(item["intercept"]) for item in items])
    columns = range(1, len(items) + 1)
    scores = np.loadtxt(responses, delimiter=",", skiprows=1, usecols=columns)

    nodes = np.array(list(itertools.product(np.linspace(-6, 6, 97), repeat=len(names))))
    weights = -0.5 * (nodes**2).sum(axis=1)
    weights -= np.log(np.exp(weights).sum())
    logits = nodes @ slopes + intercepts
    all_wrong = weights - np.logaddexp(0, logits).sum(axis=1)
    total = 0.0
    for start in range(0, len(scores), BLOCK):
        joint = scores[start : start + BLOCK] @ logits.T + all_wrong
        peak = joint.max(axis=1, keepdims=True)
        total += peak.sum() + np.log(np.exp(joint - peak).sum(axis=1)).sum()
    out.write_text(str(total))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
