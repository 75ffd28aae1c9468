//! `--link`: growing a saved fit on its own scale.

use crate::common::Sandbox;
use crate::{Wide, column, correlation, mean, ok, refused, simulated};

const NEW: &str = "logic.";

/// Audits the first 70 of 110 models without one benchmark, into `saved`; returns all of the models.
fn last_month(family: &str) -> (Sandbox, Wide) {
    let (sandbox, all) = simulated(&format!("--models 110 --items 1400 --family {family}"), 0);
    all.models(0..70).write(&sandbox, "old.csv", |_, id| !id.starts_with(NEW));
    ok(
        &sandbox,
        &format!("audit old.csv --items sim/items.csv --dims 2 --family {family} --out saved"),
    );
    (sandbox, all)
}

#[test]
fn published_traits_stand_and_the_new_ones_are_on_their_scale() {
    for family in ["2pl", "continuous"] {
        let (sandbox, _) = last_month(family);
        let run = ok(&sandbox, "audit new.csv --items sim/items.csv --link saved --out linked");
        assert!(!run.remarks().contains("drifted"), "{run:?}");
        let [before, after, truth] =
            ["saved/model_traits.csv", "linked/model_traits.csv", "sim/truth_models.csv"]
                .map(|name| sandbox.rows(name));
        assert_eq!(before, after[..70]);
        assert!(sandbox.json("linked/summary.json")["link"]["shift"].as_f64().unwrap() < 0.5);
        // The line from the truth to the old models' traits holds for the new ones.
        let (x, y) = (column(&truth, "trait_safety"), column(&after, "trait_safety"));
        let variance = |v: &[f64]| mean(v.iter().map(|a| a * a)) - mean(v.to_vec()).powi(2);
        let slope =
            correlation(&x[..70], &y[..70]) * (variance(&y[..70]) / variance(&x[..70])).sqrt();
        let gap = |m: usize| y[m] - slope * x[m];
        let bias = mean((70..110).map(gap)) - mean((0..70).map(gap));
        assert!(bias.abs() < 0.06 && correlation(&x[70..], &y[70..]) > 0.97, "{family}: {bias}");
        let [fitted, planted] = ["linked/item_parameters.csv", "sim/truth_items.csv"].map(|name| {
            let rows =
                sandbox.rows(name).into_iter().filter(|row| row.text("item").starts_with(NEW));
            column(&rows.collect::<Vec<_>>(), "intercept")
        });
        assert!(correlation(&fitted, &planted) > 0.9, "{family}");
    }
}

#[test]
fn items_that_changed_are_reported() {
    let (sandbox, mut all) = last_month("2pl");
    // Ten middling items leak, so that every new model gets them right.
    let middling = |&i: &usize| {
        let share = mean(all.models.iter().map(|model| model.1[i]));
        (0.3..0.55).contains(&share) && !all.items[i].starts_with(NEW)
    };
    let leaked: Vec<usize> = (0..all.items.len()).filter(middling).step_by(20).take(10).collect();
    all.models[70..].iter_mut().for_each(|model| leaked.iter().for_each(|&i| model.1[i] = 1.0));
    all.write(&sandbox, "new.csv", |_, _| true);
    assert!(
        ok(&sandbox, "fit new.csv --items sim/items.csv --link saved --out f")
            .remarks()
            .contains("drifted")
    );
    let rows = sandbox.rows("f/drifted_items.csv");
    let found = rows.iter().filter(|row| leaked.iter().any(|&i| all.items[i] == row.text("item")));
    assert!(
        found.clone().all(|row| row.text("among") == "new_models" && row.number("observed") == 1.0)
    );
    assert!(found.count() == 10 && rows.len() <= 12, "{rows:?}");
}

#[test]
fn a_bank_keeps_what_the_new_responses_lack() {
    let (sandbox, all) = last_month("2pl");
    all.models(70..110).write(&sandbox, "models.csv", |at, id| at % 2 == 0 && !id.starts_with(NEW));
    all.models(0..70).write(&sandbox, "benchmark.csv", |_, id| id.starts_with(NEW));
    ok(&sandbox, "fit models.csv --items sim/items.csv --link saved --item-stats --out second");
    ok(&sandbox, "fit benchmark.csv --items sim/items.csv --link second --out third");
    let (traits, items) =
        (sandbox.rows("third/model_traits.csv"), sandbox.rows("third/item_parameters.csv"));
    assert_eq!((traits.len(), items.len()), (110, 1400));
    assert!(sandbox.rows("saved/model_traits.csv").iter().all(|row| traits.contains(row)));
    ok(&sandbox, "score third new.csv");
}

#[test]
fn a_link_that_cannot_hold_is_refused() {
    let (sandbox, mut all) = last_month("2pl");
    all.models(70..110).write(&sandbox, "apart.csv", |at, id| at < 4 || id.starts_with(NEW));
    refused(&sandbox, "fit apart.csv --link saved --out f", 1, "too little is shared");
    refused(&sandbox, "fit new.csv --link saved --dims 3 --out f", 2, "leave out --dims");
    refused(&sandbox, "shorten new.csv --link saved --out f", 2, "leave out --link");
    refused(&sandbox, "validate new.csv --link saved --out f", 2, "cannot be validated");
    let saved = sandbox.read("saved/fit.json");
    assert_ne!(sandbox.run(&["fit", "new.csv", "--link", "saved", "--out", "saved"]).status, 0);
    assert_eq!(sandbox.read("saved/fit.json"), saved);
    all.models[3].1 = all.models[80].1.clone();
    all.write(&sandbox, "swapped.csv", |_, _| true);
    let run = ok(&sandbox, "fit swapped.csv --link saved --out f");
    assert!(run.remarks().contains(&format!("replaced: {}.", all.models[3].0)), "{run:?}");
}

#[test]
fn a_few_new_answers_do_not_replace_a_saved_benchmark_score() {
    let (sandbox, mut all) = last_month("2pl");
    // A fifth of each benchmark is enough for a score of its own, and one model now passes all of it.
    let rerun: Vec<usize> = (0..all.items.len()).step_by(5).collect();
    let ids: Vec<String> = rerun.iter().map(|&i| all.items[i].clone()).collect();
    rerun.iter().for_each(|&i| all.models[0].1[i] = 1.0);
    let few = |id: &str| !id.starts_with(NEW) && ids.iter().any(|own| own == id);
    all.models(0..70).write(&sandbox, "few.csv", |_, id| few(id));
    ok(&sandbox, "fit few.csv --items sim/items.csv --link saved --out linked");
    let [before, after] = ["saved", "linked"].map(|fit| {
        let scores = sandbox.json(&format!("{fit}/fit.json"))["context"]["scores"].take();
        serde_json::from_value::<Vec<Vec<f64>>>(scores).unwrap().concat()
    });
    let moves = before.iter().zip(&after).map(|(a, b)| (a - b).abs());
    let most = moves.fold(0.0, f64::max);
    assert!(most > 0.05 && most < 0.25, "{most}");
}
