//! `mirtle next`.

use crate::{mean, ok, refused, simulated};

const AUDIT: &str = "audit old.csv --items sim/items.csv --dims 2 --out audit";

#[test]
fn a_test_starts_from_nothing_never_repeats_and_ends() {
    let (sandbox, new) = simulated("--models 82 --items 1400", 80);
    ok(&sandbox, AUDIT);
    let first = ok(&sandbox, "next audit").stdout;
    assert_eq!(first.lines().count(), 10);
    let mut answers = String::from("item,score\n");
    for content in ["", "model,item,score\n", &answers] {
        sandbox.write("answers.csv", content);
        assert_eq!(ok(&sandbox, "next audit answers.csv").stdout, first);
    }
    let mut asked = Vec::new();
    let last = loop {
        let run = ok(&sandbox, "next audit answers.csv --target-se 0.3");
        if run.stdout.is_empty() {
            break run;
        }
        for id in run.stdout.lines() {
            let at = new.items.iter().position(|item| item == id).unwrap();
            assert!(!asked.contains(&at) && asked.len() < 150, "{id} after {}", asked.len());
            asked.push(at);
            answers += &format!("{id},{}\n", new.models[0].1[at]);
        }
        sandbox.write("answers.csv", &answers);
    };
    assert!(last.remarks().contains("Target precision reached"));
    ok(&sandbox, "score audit answers.csv --out scores.csv");
    let scored = &sandbox.rows("scores.csv")[0];
    assert!(scored.number("trait_safety_se").max(scored.number("trait_reasoning_se")) <= 0.3);

    refused(&sandbox, "next audit new.csv", 1, "an adaptive test is for one model");
    refused(&sandbox, "next audit absent.csv", 1, "absent.csv");
    refused(&sandbox, "next audit --count 0", 2, "--count must be at least 1");
}

#[test]
fn adaptive_order_needs_half_the_items() {
    let (sandbox, _) = simulated("--models 300 --items 4000", 100);
    ok(&sandbox, AUDIT);
    let run = ok(&sandbox, "next audit new.csv --replay --format csv");
    assert_eq!(run.stderr, "");
    sandbox.write("replay.csv", run.stdout);
    let rows = sandbox.rows("replay.csv");
    let at = |items: f64| rows.iter().find(|row| row.number("items") == items).unwrap();
    let ratios = [10.0, 20.0, 50.0, 100.0]
        .map(|items| at(items).number("error") / at(2.0 * items).number("random_error"));
    assert!(mean(ratios) <= 1.0, "{ratios:?}");
}
