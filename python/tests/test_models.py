"""`versus`, and tables of benchmark totals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirtle


def test_versus_pairs_by_item() -> None:
    frame = pd.DataFrame([[1] * 60, [0] * 15 + [1] * 45], index=["old", "new"]).add_prefix("q")
    result = mirtle.versus(frame, baseline="old")
    assert result.differences.loc[0, ["difference", "status"]].tolist() == [-0.25, "worse"]
    assert len(result.items) == 15
    assert "new is worse than old" in result.html()


def test_a_leaderboard_is_audited_saved_and_scored(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    standard = rng.normal(size=(60, 1)) + 0.2 * rng.normal(size=(60, 3))
    scores = standard * [10, 80, 0.1] + [50, 1200, 0.5]
    frame = pd.DataFrame(scores, columns=["exam", "arena", "code"]).rename(index="m{}".format)
    result = mirtle.audit(frame, leaderboard=True)
    assert (result.benchmarks["r_general"] > 0.9).all()
    result.save(tmp_path)
    pd.testing.assert_frame_equal(mirtle.predict(tmp_path), mirtle.predict(result))
    new = mirtle.score(tmp_path, pd.DataFrame({"exam": [60], "code": [0.6]}, index=["new"]))
    predicted = new.models.set_index("benchmark")["predicted_score"]
    assert predicted["arena"] == pytest.approx(1280, abs=15)
