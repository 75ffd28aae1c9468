//! Joining files, and the options that describe and choose responses.

use crate::{CLEAN, assert_says, import, refusal, view, with_files};

const VARIANTS: &str =
    "model,benchmark,item,variant,score\na,sums,1,strict,0\na,sums,1,loose,1\na,code,1,,1\n";

#[test]
fn an_item_is_its_benchmark_and_its_id() {
    let sandbox = with_files(&[
        ("wide.csv", "model,sums::1,code::1,2\na,1,0,1\n"),
        ("long.csv", "model,benchmark,item,score\nb,code,1,1\nb,code,2,0\n"),
        ("items.csv", "item,benchmark,construct\n1,sums,maths\n1,code,\n2,code,\n3,code,\n"),
        ("bare.csv", "model,1\nc,1\n"),
    ]);
    let (rows, run) = import(
        &sandbox,
        &["wide.csv", "long.csv", "--items", "items.csv", "--construct", "c*=coding"],
    );
    let expected = [
        "a sums 1 maths",
        "a code 1 coding",
        "b code 1 coding",
        "a code 2 coding",
        "b code 2 coding",
    ];
    assert_eq!(view(&rows, &["model", "benchmark", "item", "construct"]), expected);
    assert_says(&run.remarks(), &["no responses: code::3"]);
    sandbox.ok(&["import", "wide.csv", "long.csv", "--to", "wide", "--out", "joined.csv"]);
    assert_eq!(sandbox.read("joined.csv"), "model,sums::1,code::1,2\na,1,0,1\nb,,1,0\n");
    assert_says(&refusal(&sandbox, &["bare.csv", "--items", "items.csv"]), &["BENCHMARK::ID"]);
}

#[test]
fn variants_are_kept_apart_or_chosen_but_never_averaged() {
    let sandbox = with_files(&[("v.csv", VARIANTS)]);
    assert_eq!(view(&import(&sandbox, &["v.csv"]).0, &["variant"]), ["strict", "loose", ""]);
    assert_says(
        &refusal(&sandbox, &["v.csv", "--to", "wide"]),
        &["\"strict\" and \"loose\"", "--variant"],
    );
    assert_says(&refusal(&sandbox, &["v.csv", "--variant", "lose"]), &["\"loose\""]);
    for choice in ["loose", "s*=loose"] {
        let (rows, _) = import(&sandbox, &["v.csv", "--to", "wide", "--variant", choice]);
        assert_eq!(view(&rows, &["sums::1", "code::1"]), ["1 1"]);
    }
}

#[test]
fn a_column_is_a_factor_only_if_it_tells_rows_apart() {
    let table =
        "model,item,prompt,judge,shots,score\na,1,Why?,x,0,1\na,1,Why?,y,5,0\na,2,How?,x,0,1\n";
    let sandbox = with_files(&[("f.csv", table)]);
    assert_eq!(view(&import(&sandbox, &["f.csv"]).0, &["variant"]), ["x", "y", "x"]);
    let (rows, _) = import(
        &sandbox,
        &["f.csv", "--factor", "judge", "--factor", "shots", "--items-out", "items.csv"],
    );
    assert_eq!(view(&rows, &["variant", "shots"]), ["x/0 0", "y/5 5", "x/0 0"]);
    assert_eq!(view(&sandbox.rows("items.csv"), &["prompt"]), ["Why?", "How?"]);
}

#[test]
fn aliases_join_models_and_near_misses_are_pointed_out() {
    let sandbox = with_files(&[
        ("one.csv", "model,q1\nlab/Big-1.3b,1\nbig-13b,1\n"),
        ("two.csv", "model,q2\nbig_1.3B,0\n"),
        ("models.csv", "model,alias\nbig,lab/Big-1.3b;big_1.3B\nbig-13b,\n"),
    ]);
    let remarks = import(&sandbox, &["one.csv", "two.csv"]).1.remarks();
    assert!(remarks.contains("nearly match") && !remarks.contains("13b"), "{remarks}");
    let (rows, run) = import(&sandbox, &["one.csv", "two.csv", "--models", "models.csv"]);
    assert_eq!(view(&rows, &["model", "item"]), ["big q1", "big-13b q1", "big q2"]);
    assert_eq!(run.stderr, "");
}

#[test]
fn filters_scales_and_predictions_apply() {
    let sandbox = with_files(&[
        ("r.csv", "model,chat::1,harm::2,code::3\na-1,10,0.9,1\na-2,4,0,1\nb-1,1,1,0\n"),
        ("p.csv", "model,1,2\na-2,C,\n"),
    ]);
    let filters = ["r.csv", "--include", "a-*", "--exclude", "code", "--predictions", "p.csv"];
    let (rows, _) =
        import(&sandbox, &[&filters[..], &["--scale", "chat=2:10", "--reverse", "harm"]].concat());
    assert_eq!(
        view(&rows, &["model", "score", "prediction"]),
        ["a-1 1 ", "a-2 0.25 C", "a-1 0.1 ", "a-2 1 "]
    );
    let (rows, _) =
        import(&sandbox, &["r.csv", "--include", "chat", "--ordinal", "--reverse", "chat"]);
    assert_eq!(view(&rows, &["score"]), ["1", "7", "10"]);
}

#[test]
fn files_that_overlap_must_agree_or_be_called_repeats() {
    let sandbox = with_files(&[("a.csv", CLEAN), ("b.csv", &CLEAN.replace("0.25", "1"))]);
    assert_eq!(import(&sandbox, &["a.csv", "a.csv"]).0.len(), 8);
    assert_says(&refusal(&sandbox, &["a.csv", "b.csv"]), &["b.csv, row 4", "--duplicates repeats"]);
    let (rows, _) =
        import(&sandbox, &["a.csv", "b.csv", "--duplicates", "repeats", "--to", "wide"]);
    assert_eq!(view(&rows, &["007"]), ["0.5", "1", "0.625"]);
    assert_eq!(import(&sandbox, &["a.csv", "b.csv", "--benchmark-from-file"]).0.len(), 16);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = with_files(&[("a.csv", CLEAN)]);
    assert_eq!(sandbox.run(&["import", "a.csv", "--out", "./a.csv"]).status, 1);
    assert_eq!(sandbox.read("a.csv"), CLEAN);
}
