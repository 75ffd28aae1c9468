"""The sections that run mirtle beside other fitters."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import quality
from bench import DRIVERS, Bench
from measure import Command, Failed, Timing
from tables import COST, Table, cost, ratio, shape

PUBLISHED_EPOCHS = 5000
ATTEMPTS = 8


def pyirt(bench: Bench) -> Table:
    """The variational fit beside py-irt, on the same held-out cells."""
    work, items = bench.work, bench.size(35_000, 400)
    quality.split(bench.simulate(100, items) / "responses.csv", work)
    ours, _ = bench.time_mirtle("fit", work / "train.csv", "--dims", 2)
    bench.run(bench.mirtle, "predict", bench.out, "--out", work / "expected.csv")
    loss = quality.log_loss(work / "expected.csv", work / "test.jsonl")
    rows = [["mirtle `fit --dims 2`", *cost(ours), f"{loss:.4f}", ""]]

    def add(label: str, timing: Timing, loss: str, remark: str = "") -> None:
        rows.append([label, *cost(timing, remark), loss, ratio(timing, ours)])

    whole, trace, crashes = _train_pyirt(bench)
    whole = replace(whole, seconds=whole.seconds - trace["untimed"])
    add(f"py-irt, {bench.epochs:,} epochs", whole, f"{trace['loss']:.4f}")
    if bench.epochs < PUBLISHED_EPOCHS:
        rest = (PUBLISHED_EPOCHS - bench.epochs) * trace["step"]
        full = replace(whole, seconds=whole.seconds + rest)
        add(f"py-irt, {PUBLISHED_EPOCHS:,} epochs", full, "not run", " (extrapolated)")
    best = min(point["loss"] for point in trace["points"])
    near = next(point for point in trace["points"] if point["loss"] <= 1.01 * best)
    label = f"py-irt, within 1% of its best ({best:.4f}): epoch {near['epoch']:,}"
    add(label, replace(whole, seconds=near["seconds"]), f"{near['loss']:.4f}")
    notes = [
        "Simulated data, with a tenth of the cells held out.",
        "py-irt 0.7.0: `multidim_2pl`, two dimensions, vague priors, learning rate 0.2.",
        f"It crashed in {crashes} of {crashes + 1} starts.",
        "Crashed starts and the tracking of held-out loss are not in its times.",
        f"Its best loss is the best tracked in the {bench.epochs:,} epochs run.",
    ]
    columns = ["Fitter", *COST, "Held-out log-loss", "Time over mirtle's"]
    return Table(f"Beside py-irt, {shape(100, items)}", columns, rows, notes)


def _train_pyirt(bench: Bench) -> tuple[Timing, dict[str, Any], int]:
    """Try seeds in turn until one runs to the end; also return the crashes."""
    driver = DRIVERS / "fit_pyirt.py"
    for seed in range(ATTEMPTS):
        print(f"  py-irt, {bench.epochs} epochs, seed {seed}", file=sys.stderr)
        timing = bench.run(bench.python, driver, bench.work, bench.epochs, seed)
        trace = json.loads((bench.work / "trace.json").read_text())
        if "crash" not in trace:
            return timing, trace, seed
        print(f"  crashed: {trace['crash']}", file=sys.stderr)
    raise Failed(f"py-irt crashed in all of {ATTEMPTS} starts")


def em(bench: Bench) -> Table:
    """Marginal maximum likelihood beside R mirt and PyPI mirt."""
    rows = []
    versions: dict[str, str] = {}
    for full, items, dims in ((5000, 60, 1), (5000, 60, 2), (50_000, 100, 1)):
        models, items = bench.size(full, 300), bench.size(items, 16)
        correlation = "0.3" if dims == 2 else "0.99"
        suite = bench.simulate(models, items, "--clean", "--correlation", correlation)
        case = f"{shape(models, items)}, {dims}-D"
        results = _em_rows(bench, suite / "responses.csv", dims, versions)
        rows += [[case, *row] for row in results]
    notes = [
        "Simulated 2PL data.",
        *(f"{name} is version {version}." for name, version in versions.items()),
        "The peers run at their defaults but without standard errors or trait scores;",
        "mirtle's time includes both.",
        "Each fitter reports a log-likelihood from its own quadrature, so all the",
        "estimates are also scored on one fine grid: compare that column.",
        f"A peer is stopped after {bench.peer_timeout:g} s; its time is then a lower bound.",
    ]
    likelihoods = ["Log-likelihood, reported", "On the common grid"]
    columns = ["Data", "Fitter", *COST, *likelihoods, "Time over mirtle's"]
    return Table("`--method em` beside mirt", columns, rows, notes)


def _em_rows(
    bench: Bench, responses: Path, dims: int, versions: dict[str, str]
) -> list[list[str]]:
    def outcome(name: str, timing: Timing, summary: dict[str, Any]) -> list[str]:
        common = bench.work / "likelihood"
        estimates = bench.out / "item_parameters.csv"
        bench.run(bench.python, DRIVERS / "likelihood.py", responses, estimates, common)
        return [
            name if summary["converged"] else f"{name} (not converged)",
            *cost(timing),
            f"{summary['log_likelihood']:,.2f}",
            f"{float(common.read_text()):,.2f}",
        ]

    ours, summary = bench.time_mirtle(
        "fit", responses, "--method", "em", "--dims", dims
    )
    rows = [[*outcome("mirtle", ours, summary), ""]]
    drivers: dict[str, Command] = {
        "R mirt": [bench.rscript, DRIVERS / "fit_mirt.R"],
        "PyPI mirt": [bench.python, DRIVERS / "fit_mirt.py"],
    }
    for name, driver in drivers.items():
        timing = bench.time([*driver, responses, dims, bench.out], bench.peer_timeout)
        if timing.timed_out:
            rows.append([name, *cost(timing), "stopped", "", ratio(timing, ours)])
            continue
        summary = json.loads((bench.out / "peer.json").read_text())
        versions[name] = summary["version"]
        rows.append([*outcome(name, timing, summary), ratio(timing, ours)])
    return rows
