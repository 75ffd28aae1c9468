"""Fits a 2PL with PyPI mirt at its defaults: fit_mirt.py RESPONSES DIMS OUT."""

import json
import sys
from pathlib import Path

import mirt
import numpy as np


def main(responses: Path, dims: int, out: Path) -> None:
    with responses.open() as file:
        columns = range(1, len(next(file).split(",")))
        scores = np.loadtxt(file, dtype=int, delimiter=",", usecols=columns)
    fit = mirt.fit_mirt(scores, "2PL", n_factors=dims, compute_standard_errors=False)

    # Its logit is slopes . traits - sum(slopes) difficulty.
    slopes = fit.model.parameters["discrimination"].reshape(-1, dims)
    intercepts = -slopes.sum(axis=1) * fit.model.parameters["difficulty"]
    header = ",".join(["intercept", *(f"slope_{k + 1}" for k in range(dims))])
    table = np.column_stack([intercepts, slopes])
    path = out / "item_parameters.csv"
    np.savetxt(path, table, delimiter=",", header=header, comments="")
    summary = {
        "version": mirt.__version__,
        "converged": bool(fit.converged),
        "log_likelihood": float(fit.log_likelihood),
    }
    (out / "peer.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
