"""Every way of holding the same responses gives the same result."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mirtle


def long(wide):
    return wide.reset_index().melt("model", var_name="item", value_name="score").dropna()


FORMS = {
    "index": lambda wide: wide,
    "unnamed index": lambda wide: wide.rename_axis(None),
    "model column": lambda wide: wide.reset_index(),
    "index and column": lambda wide: wide.reset_index().set_index("model", drop=False),
    "pd.NA": lambda wide: wide.astype("Int8"),
    "booleans": lambda wide: wide.astype("boolean"),
    "None": lambda wide: wide.astype(object).where(wide.notna(), None),
    "long": long,
    "long with categories": lambda wide: long(wide).astype({"item": "category"}),
    "long with an index": lambda wide: long(wide).set_index(["model", "item"]),
    "pieces": lambda wide: [wide.iloc[:30], wide.iloc[30:]],
    "polars": lambda wide: pl.read_csv(wide.to_csv().encode()),
    "polars booleans": lambda wide: pl.read_csv(wide.astype("boolean").to_csv().encode()),
    "polars long": lambda wide: pl.read_csv(long(wide).to_csv(index=False).encode()),
}


def assert_same_fit(fit, audited):
    for table, key in (("items", "item"), ("models", "model")):
        ours = getattr(fit, table).set_index(key).sort_index()
        theirs = getattr(audited.fit, table).set_index(key).sort_index()
        pd.testing.assert_frame_equal(ours, theirs[ours.columns], atol=1e-3)


@pytest.mark.parametrize("form", FORMS)
def test_frames(form, wide, items, audited):
    assert_same_fit(mirtle.fit(FORMS[form](wide), items=items, dims=2), audited)


def test_side_tables(wide, items, suite, audited):
    indexed = items.set_index("item")
    for table in (indexed, indexed.rename_axis(None), pl.read_csv(suite / "items.csv")):
        assert_same_fit(mirtle.fit(wide, items=table, dims=2), audited)


def test_arrays_are_named_by_the_side_tables(wide, items, audited):
    sides = {"items": items, "models": pl.DataFrame({"model": list(wide.index)}), "dims": 2}
    array = wide.to_numpy()
    masked = np.ma.array(np.nan_to_num(array).astype(int), mask=np.isnan(array))
    assert_same_fit(mirtle.fit(array, **sides), audited)
    assert_same_fit(mirtle.fit(masked, **sides), audited)
    assert_same_fit(mirtle.fit(array.T, transpose=True, **sides), audited)
    with pytest.raises(mirtle.InputError, match="1400 models, but models= has 60 rows"):
        mirtle.fit(array.T, **sides)


def test_arrays_are_otherwise_named_by_position(wide, items):
    fit = mirtle.fit(wide.to_numpy(), items=items.drop(columns="item"), dims=2)
    assert fit.models["model"].tolist() == [str(k) for k in range(60)]
    assert fit.items["item"].tolist() == [str(k) for k in range(1400)]
    assert fit.items["benchmark"].tolist() == items["benchmark"].tolist()


def test_a_numbered_index_names_the_models_of_a_wide_frame(wide):
    fit = mirtle.fit(wide.reset_index(drop=True), dims=2)
    assert (len(fit.models), len(fit.items)) == wide.shape


def test_a_pivot_keeps_benchmarks_apart(wide, items):
    ids = items.groupby("benchmark").cumcount()
    wide.columns = pd.MultiIndex.from_arrays([items["benchmark"], ids], names=["benchmark", "item"])
    fit = mirtle.fit(wide, dims=2)
    assert fit.items["benchmark"].tolist() == items["benchmark"].tolist()
    assert fit.items["item"].tolist() == [str(k) for k in ids]


def test_ids_stay_text(wide):
    odd = ["007", "7", "1e3", "=1+1", 'a "b", c; d', "模型", "two\nlines"]
    wide.index, wide.columns = [*odd, *wide.index[7:]], [*odd, *wide.columns[7:]]
    fit = mirtle.fit(wide, dims=2)
    assert fit.models["model"].tolist()[:7] == odd
    assert fit.items["item"].tolist()[:7] == odd


def test_long_numbers_are_not_rounded(wide):
    wide.columns = [2**60 + k for k in range(wide.shape[1])]
    table = long(wide).astype({"item": "int64"})
    for frame in (table, pl.DataFrame(table.to_dict("list"))):
        assert set(mirtle.fit(frame, dims=2).items["item"]) == set(map(str, wide.columns))


@pytest.mark.filterwarnings("ignore::mirtle.MirtleWarning")
def test_single_precision_meets_its_threshold():
    scores = pd.DataFrame([[0.7, 0.7], [0.7, 0.2]], ["a", "b"], ["q1", "q2"], dtype="float32")
    table = mirtle.pipelines(scores, threshold=[0.5, 0.7]).scores
    strict = table[table["variant"] == "threshold=0.7"]
    assert dict(zip(strict["model"], strict["score"])) == {"a": 1, "b": 0.5}


def test_gold_frames_are_named_by_their_keys():
    answers = pd.DataFrame(
        {"model": list("aabb"), "item": [1, 2, 1, 2], "prediction": [4.0, 9.0, 4.0, 8.0]}
    )
    gold = {
        "old": pd.DataFrame({"item": [1, 2], "answer": [4, 8]}),
        "v1.1": pl.DataFrame({"item": [1, 2], "answer": [4, 9]}),
    }
    scores = mirtle.pipelines(answers, gold=gold).scores.set_index(["variant", "model"])["score"]
    assert scores.to_dict() == {
        ("old", "a"): 0.5,
        ("old", "b"): 1,
        ("v1.1", "a"): 1,
        ("v1.1", "b"): 0.5,
    }
