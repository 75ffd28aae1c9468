//! Known defects are named for what they are, and made-up causes are not.

use std::collections::BTreeSet;

use rand::RngExt;

use crate::common::{Row, shared};
use crate::simulated::{column, correlation, share, simulate, words};
use crate::suites::{Audited, Suite, is_flagged, rng, table};

fn splits(audit: &Audited) -> Vec<[String; 2]> {
    let place = |row: &Row| ["benchmark", "column"].map(|name| row.text(name).to_owned());
    audit.findings("split_items").iter().map(place).collect()
}

fn misaligned(audit: &Audited) -> BTreeSet<String> {
    audit.findings("misaligned_rows").iter().map(|row| row.text("model").into()).collect()
}

/// A benchmark's rows of `model_scores.csv`, by model.
fn scores(audit: &Audited, benchmark: &str) -> Vec<Row> {
    let mut rows = audit.sandbox.rows("out/model_scores.csv");
    rows.retain(|row| row.text("benchmark") == benchmark);
    rows.sort_by_key(|row| row.text("model").to_owned());
    rows
}

/// Each model gives its favourite of two keys, whatever the question, on up to `most` of a benchmark's items.
fn with_lean(mut suite: Suite, benchmark: &str, column: &str, most: f64) -> Suite {
    let (mut rng, at, key) = (rng(9), suite.column("benchmark"), suite.column(column));
    let first = suite.items[1][key].clone();
    for row in &mut suite.responses[1..] {
        let lean: f64 = rng.random_range(-most..most);
        for (cell, item) in
            row.iter_mut().zip(&suite.items).filter(|(_, item)| item[at] == benchmark)
        {
            if rng.random_bool(lean.abs()) {
                *cell = u8::from((item[key] == first) == (lean > 0.0)).to_string();
            }
        }
    }
    suite
}

fn with_random_columns(suite: Suite, seed: u64) -> Suite {
    let mut rng = rng(seed);
    let suite = suite.with("coin", |_| ["heads", "tails"][rng.random_range(0..2)].into());
    let suite = suite.with("die", |_| format!("face {}", rng.random_range(0..6)));
    suite.with("weight", |_| rng.random::<f64>().to_string())
}

fn one_benchmark() -> Suite {
    Suite::simulated(&simulate("--clean --items 4200 --seed 4"))
        .items(|_, of| of("benchmark") == "algebra")
}

#[test]
fn a_lean_to_one_key_is_named_and_balanced_in_one_benchmark_alone() {
    let clean = with_random_columns(one_benchmark(), 1)
        .with("key", |k| if k % 4 == 0 { "No" } else { "Yes" }.into());
    let (before, leaning) =
        (clean.audit("--fail-on mixed"), with_lean(clean, "algebra", "key", 0.8));
    assert!(
        splits(&before).is_empty() && before.screen().contains("algebra hangs together"),
        "{}",
        before.screen()
    );
    assert_eq!(before.benchmark("algebra").text("verdict"), "insufficient_evidence");

    let audit = leaning.audit("");
    assert_eq!(splits(&audit), [["algebra", "key"]]);
    assert!(
        share(audit.items.iter().map(is_flagged)) < 0.03,
        "the lean is no fault of single items"
    );
    assert_eq!((audit.items[0].text("group"), audit.items[0].text("key")), ("key = No", "No"));
    let (truth, found) = (column(&scores(&before, "algebra"), "score"), scores(&audit, "algebra"));
    let [raw, balanced] =
        ["score", "balanced_score"].map(|name| correlation(&truth, &column(&found, name)));
    assert!(balanced > raw + 0.1, "{balanced} against {raw}");
    assert_eq!(audit.sandbox.rows("out/answer_bias.csv").len(), 100);
    assert_eq!(
        audit.sandbox.run(&words("audit responses.csv --items items.csv --fail-on mixed")).status,
        3
    );

    // With no key to blame, the blocks are still found, and described from their text.
    let text = |k: usize| {
        format!("Question {k}: is it {} so?", if k.is_multiple_of(4) { "never" } else { "ever" })
    };
    let unlabelled = leaning.without("key").with("text", text).audit("");
    assert_eq!(splits(&unlabelled), [["algebra", ""]]);
    assert!(unlabelled.screen().contains("\"never\""), "{}", unlabelled.screen());
}

#[test]
fn difficulty_alone_is_no_block_and_misfiles_nothing() {
    let sandbox = simulate("--clean --items 2800 --seed 6");
    let intercepts = column(&sandbox.rows("sim/truth_items.csv"), "intercept");
    let labelled = Suite::simulated(&sandbox).with("ease", |k| intercepts[k].to_string());
    assert!(splits(&labelled.audit("")).is_empty());
    // Reasoning is hard and safety easy, but for a few items of each.
    let apart = labelled.items(|k, of| {
        let ease: f64 = of("ease").parse().unwrap();
        let ease = if of("construct") == "safety" { ease - 0.3 } else { 0.3 - ease };
        ease > 0.5 || (ease < -1.5 && k % 3 == 0)
    });
    let audit = apart.audit("");
    assert!(audit.items.iter().all(|row| row.number("p_misfiled") < 0.7 && !is_flagged(row)));
}

#[test]
fn broken_data_is_named_before_any_verdict() {
    let mut suite = Suite::simulated(&simulate("--clean --items 4200 --seed 2"));
    let at = suite.column("benchmark");
    let code: Vec<usize> =
        (1..suite.items.len()).filter(|&k| suite.items[k][at] == "code").collect();
    for (row, by) in [(3, 1), (30, 1), (60, 17)] {
        suite.responses[row][1..].rotate_right(by);
    }
    let mut rng = rng(1);
    suite.responses[90][1..].fill_with(|| rng.random_range(0..2).to_string());
    for row in &mut suite.responses[1..] {
        code.iter().filter(|&&k| k % 3 == 0).for_each(|&k| row[k] = "0".into());
    }
    let question = |k: usize| {
        (0..20).map(|word| format!("w{} ", (k + 1) * (word + 7) % 9973)).collect::<String>()
    };
    let suite = suite
        .with("grader", |k| if (k + 1) % 3 == 0 { "regex" } else { "judge" }.into())
        .with(
            "text",
            |k| if k == 4000 { question(5).to_uppercase() + "please" } else { question(k) },
        );
    let audit = suite.audit("");
    assert_eq!(
        misaligned(&audit),
        ["003", "030", "060"].map(|n| format!("simulated-{n}")).into(),
        "090 only guesses"
    );
    assert_eq!(audit.findings("unsolved_items")[0].text("column"), "grader");
    let review = audit.sandbox.rows("out/review.csv");
    let listed = |suspect: &str| {
        review.iter().filter(|row| row.text("suspect") == suspect).collect::<Vec<_>>()
    };
    assert_eq!((listed("duplicate").len(), listed("unsolved").len()), (1, 3));
    assert!(listed("duplicate")[0].text("reason").contains("algebra.5"));
    let screen = audit.screen();
    assert!(
        screen.find("under the wrong items").unwrap() < screen.find("measures_construct").unwrap()
    );
}

#[test]
fn a_misfiled_item_is_listed_and_decisions_make_version_two() {
    let suite = Suite::simulated(&simulate("--clean --items 2800 --seed 8"));
    let (benchmark, construct) = (suite.column("benchmark"), suite.column("construct"));
    let mut misfiled = suite.clone();
    for row in &mut misfiled.items[1..=6] {
        (row[benchmark], row[construct]) = ("scams".into(), "safety".into());
    }
    let audit = misfiled.audit("");
    let review = audit.sandbox.rows("out/review.csv");
    let found: Vec<&str> = review
        .iter()
        .filter(|row| row.text("suspect") == "misfiled")
        .map(|row| row.text("item"))
        .collect();
    assert!(found.len() >= 3 && found.iter().all(|id| id.starts_with("algebra.")), "{review:?}");
    let item = |audit: &[Row], id: &str| audit.iter().find(|row| row.text("item") == id).cloned();
    let home = item(&audit.items, found[0]).unwrap();
    assert_eq!(audit.benchmark(home.text("belongs_with")).text("construct"), "reasoning");

    let decisions = found
        .iter()
        .zip(["move:algebra", "keep", "drop"])
        .map(|(id, what)| format!("{id},scams,{what}\n"));
    audit.sandbox.write(
        "decided.csv",
        format!("item,benchmark,decision\n{}", decisions.collect::<String>()),
    );
    audit
        .sandbox
        .ok(&words("audit responses.csv --items items.csv --decisions decided.csv --out two"));
    let (items, review) =
        (audit.sandbox.rows("two/item_report.csv"), audit.sandbox.rows("two/review.csv"));
    assert_eq!(item(&items, found[0]).unwrap().text("verdict"), "on_construct");
    assert!(!is_flagged(&item(&items, found[1]).unwrap()) && item(&items, found[2]).is_none());
    assert!(found[..3].iter().all(|id| item(&review, id).is_none()));
}

#[test]
#[ignore = "reads ../shared"]
fn the_causes_in_vlm_hallucination_are_named() {
    let suite = Suite::load("vlm-hallucination");
    let audit = suite.audit("");
    let first = &splits(&audit)[..3];
    assert!(first.contains(&["hallusionbench", "key"].map(String::from)), "{first:?}");
    assert!(first.contains(&["mathvista", "format"].map(String::from)), "{first:?}");
    let outside = column(&scores(&audit, "ai2d"), "score");
    for benchmark in ["hallusionbench", "mathvista"] {
        let [raw, purified] = ["score", "purified_score"]
            .map(|name| correlation(&outside, &column(&scores(&audit, benchmark), name)));
        println!("{benchmark} with ai2d: raw {raw:.3}, purified {purified:.3}");
        assert!(purified.is_nan() || purified >= raw - 0.02);
    }
    let flagged = |format: &str| {
        share(
            audit
                .items
                .iter()
                .filter(|row| row.text("benchmark") == "mathvista" && row.text("format") == format)
                .map(is_flagged),
        )
    };
    println!(
        "flagged: broken {:.2}, sound {:.2}",
        flagged("multiple-choice"),
        flagged("free-form")
    );
    assert!(flagged("multiple-choice") > 2.0 * flagged("free-form"));
    assert!(misaligned(&audit).is_empty());

    let bare = suite.without("format").without("key").audit("");
    let found = bare
        .findings("split_items")
        .into_iter()
        .find(|row| row.text("benchmark") == "mathvista")
        .unwrap();
    println!("{}", found.text("detail"));
    assert!(
        ["\"option\"", "\"choices\"", "\"letter\""]
            .iter()
            .any(|word| found.text("detail").contains(word))
    );
}

#[test]
#[ignore = "reads ../shared"]
fn rows_under_the_wrong_items_are_named_and_so_is_answer_bias() {
    let set = "open-llm-v2-bbh";
    let wrong: BTreeSet<String> = table(set, "labels")
        .into_iter()
        .filter(|row| row[1] == "1")
        .map(|row| row[0].clone())
        .collect();
    let named = misaligned(
        &Suite::new(table(set, "responses_as_published"), table(set, "items")).audit("--dims 4"),
    );
    println!(
        "{} of {} named, and {} others",
        named.intersection(&wrong).count(),
        wrong.len(),
        named.difference(&wrong).count()
    );
    assert!(named.len() >= 38 && named.is_subset(&wrong));

    let repaired = Suite::load(set).audit("");
    assert!(misaligned(&repaired).is_empty());
    let biased: BTreeSet<String> =
        repaired.findings("answer_bias").iter().map(|row| row.text("subset").into()).collect();
    println!("{biased:?}");
    for task in [
        "causal_judgement",
        "formal_fallacies",
        "hyperbaton",
        "navigate",
        "snarks",
        "sports_understanding",
        "web_of_lies",
    ] {
        assert!(biased.contains(task), "{task}");
    }

    let mut sound = Suite::load("helm-lite");
    let rows = [5, 40, 70];
    rows.iter().for_each(|&row| sound.responses[row][1..].rotate_right(1));
    assert_eq!(
        misaligned(&sound.audit("--dims 4")),
        rows.map(|row| sound.responses[row][0].clone()).into()
    );
}

#[test]
#[ignore = "reads ../shared"]
fn random_columns_explain_nothing_until_a_lean_is_planted() {
    let made_up = |audit: &Audited| {
        splits(audit)
            .into_iter()
            .filter(|[_, column]| ["coin", "die", "weight"].contains(&&**column))
            .collect::<Vec<_>>()
    };
    for (seed, (set, benchmark)) in (0..).zip([
        ("helm-lite", "medqa"),
        ("rewardbench", "humanevalpack"),
        ("swe-bench-verified", "swe-bench-verified"),
    ]) {
        let suite = with_random_columns(Suite::load(set), seed);
        let sound = suite.audit("");
        assert!(made_up(&sound).is_empty() && misaligned(&sound).is_empty(), "{set}");
        assert_eq!(
            made_up(&with_lean(suite, benchmark, "coin", 0.3).audit("")),
            [[benchmark, "coin"]]
        );
    }
}

#[test]
#[ignore = "reads ../shared"]
fn the_review_list_leads_with_bad_items() {
    let audit = Suite::load("gsm8k-platinum").audit("");
    let labels = audit.sandbox.rows(&shared("data/gsm8k-platinum/labels.csv"));
    let bad: BTreeSet<&str> =
        labels.iter().filter(|row| row.text("bad") == "1").map(|row| row.text("item")).collect();
    let review = audit.sandbox.rows("out/review.csv");
    let found = review[..50].iter().filter(|row| bad.contains(row.text("item"))).count();
    println!(
        "{found} of the top 50 are bad, of {} in {}; the list has {}",
        bad.len(),
        labels.len(),
        review.len()
    );
    assert!(found >= 33);
    for row in audit.items.iter().filter(|row| row.number("mean") == 0.0) {
        assert!(
            review.iter().any(|entry| entry.text("item") == row.text("item")
                && entry.text("suspect") == "unsolved")
        );
    }
}
