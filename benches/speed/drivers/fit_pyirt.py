"""Trains py-irt and tracks its held-out loss: fit_pyirt.py FOLDER EPOCHS SEED.

Reads train.jsonl and test.jsonl in the folder, and writes trace.json there.
"""

import time

# Importing torch is part of what a user waits for.
STARTED = time.perf_counter()

import json
import statistics
import sys
from pathlib import Path
from typing import Any

import torch

# pyro 1.9 looks this name up on import, and newer torch has made it private.
if not hasattr(torch.jit, "script"):
    torch.jit.script = torch.jit._script

import pyro
from py_irt.config import IrtConfig
from py_irt.dataset import Dataset
from py_irt.training import IrtModelTrainer

TRACK_EVERY = 10
CLIP = 1e-7


class Tracker:
    """Times the trainer's steps, and scores held-out cells off the clock."""

    def __init__(self, test: Path, dataset: Any, epochs: int) -> None:
        start = time.perf_counter()
        with test.open() as file:
            cells = [
                (
                    dataset.subject_id_to_ix[row["subject_id"]],
                    dataset.item_id_to_ix[i],
                    y,
                )
                for row in map(json.loads, file)
                for i, y in row["responses"].items()
            ]
        self.models, self.items, self.scores = torch.tensor(cells).T
        self.epochs = epochs
        self.steps: list[float] = []
        self.points: list[dict[str, float]] = []
        self.untimed = time.perf_counter() - start

    def loss(self, parameters: dict[str, Any]) -> float:
        start = time.perf_counter()
        ability, diff, disc = (
            torch.as_tensor(parameters[name]).detach().double()
            for name in ("ability", "diff", "disc")
        )
        logits = (disc[self.items] * (ability[self.models] - diff[self.items])).sum(1)
        right = torch.sigmoid(logits * (2 * self.scores - 1))
        loss = float(-right.clamp(min=CLIP).log().mean())
        self.untimed += time.perf_counter() - start
        return loss

    def watch(self) -> None:
        """Wrap pyro's step, since the trainer has no callback."""
        step = pyro.infer.SVI.step

        def watched(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = step(*arguments)
            self.steps.append(time.perf_counter() - start)
            epoch = len(self.steps)
            if epoch % TRACK_EVERY == 0 or epoch == self.epochs:
                seconds = time.perf_counter() - STARTED - self.untimed
                names = ("ability", "diff", "disc")
                loss = self.loss({name: pyro.param(f"loc_{name}") for name in names})
                self.points.append({"epoch": epoch, "seconds": seconds, "loss": loss})
            return result

        pyro.infer.SVI.step = watched


def train(folder: Path, epochs: int, seed: int) -> dict[str, Any]:
    pyro.set_rng_seed(seed)
    path = folder / "train.jsonl"
    dataset = Dataset.from_jsonlines(path)
    config = IrtConfig(model_type="multidim_2pl", priors="vague", dims=2, lr=0.2)
    trainer = IrtModelTrainer(
        data_path=path, config=config, dataset=dataset, verbose=False
    )
    tracker = Tracker(folder / "test.jsonl", dataset, epochs)
    tracker.watch()
    try:
        trainer.train(epochs=epochs)
    except ValueError as error:  # torch refuses parameters that have diverged
        return {"crash": f"epoch {len(tracker.steps) + 1}: {str(error)[:100]}"}
    return {
        "loss": tracker.loss(trainer.best_params),
        "untimed": tracker.untimed,
        # The bare step, without the trainer's bookkeeping: extrapolation errs low.
        "step": statistics.median(tracker.steps),
        "points": tracker.points,
    }


if __name__ == "__main__":
    trace = train(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
    Path(sys.argv[1], "trace.json").write_text(json.dumps(trace))
