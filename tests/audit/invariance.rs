//! What must not change a result does not.

use std::collections::BTreeMap;

use crate::common::Sandbox;
use crate::simulated::{grid, simulate, to_csv, words};

const SUITE: &str = "--models 50 --items 1400";

fn audit(sandbox: &Sandbox, responses: &str, options: &str) {
    sandbox.ok(&words(&format!("audit {responses} --items sim/items.csv {options}")));
}

/// Fails unless two runs have the same numbers in a table, whatever the order of its rows.
fn assert_alike(sandbox: &Sandbox, table: &str, key: &str, tolerance: f64) {
    let rows = |run: &str| -> BTreeMap<String, _> {
        sandbox
            .rows(&format!("{run}/{table}.csv"))
            .into_iter()
            .map(|row| (row.text(key).into(), row))
            .collect()
    };
    let (first, second) = (rows("a"), rows("b"));
    assert!(first.keys().eq(second.keys()));
    for (a, b) in first.values().zip(second.values()) {
        for name in a.0.keys().filter(|name| {
            ["trait", "slope", "intercept", "r_", "p_"].iter().any(|start| name.starts_with(start))
        }) {
            let (a, b) = (a.number(name), b.number(name));
            assert!(
                (a - b).abs() <= tolerance || (a.is_nan() && b.is_nan()),
                "{table} {name}: {a} and {b}"
            );
        }
    }
}

#[test]
fn the_order_of_rows_and_columns_does_not_matter() {
    let sandbox = simulate(SUITE);
    let mut cells = grid(&sandbox.read("sim/responses.csv"));
    cells[1..].reverse();
    cells.iter_mut().for_each(|row| row[1..].reverse());
    sandbox.write("reordered.csv", to_csv(&cells));
    audit(&sandbox, "sim/responses.csv", "--out a");
    audit(&sandbox, "reordered.csv", "--out b");
    assert_alike(&sandbox, "model_traits", "model", 1e-4);
    assert_alike(&sandbox, "item_report", "item", 0.01);
    assert_alike(&sandbox, "benchmark_report", "benchmark", 1e-4);
}

#[test]
fn a_run_given_twice_is_no_more_evidence() {
    let sandbox = simulate(&format!("{SUITE} --long"));
    let once = sandbox.read("sim/responses.csv");
    let (header, rows) = once.split_once('\n').unwrap();
    sandbox.write(
        "twice.csv",
        format!("{header},repeat\n{}{}", rows.replace('\n', ",1\n"), rows.replace('\n', ",2\n")),
    );
    audit(&sandbox, "sim/responses.csv", "--out a");
    audit(&sandbox, "twice.csv", "--out b");
    assert_alike(&sandbox, "model_traits", "model", 1e-4);
    assert_alike(&sandbox, "item_parameters", "item", 1e-4);
}

#[test]
fn the_thread_count_changes_no_byte() {
    let sandbox = simulate("--models 50 --items 4200");
    audit(&sandbox, "sim/responses.csv", "--out a --threads 1");
    audit(&sandbox, "sim/responses.csv", "--out b --threads 5");
    let files = sandbox.json("a/summary.json")["mirtle_files"].as_array().unwrap().clone();
    // The report records the command, which differs.
    for name in
        files.iter().map(|name| name.as_str().unwrap()).filter(|name| *name != "report.html")
    {
        assert!(sandbox.read(&format!("a/{name}")) == sandbox.read(&format!("b/{name}")), "{name}");
    }
}

#[test]
fn a_rotation_leaves_every_logit_unchanged() {
    let sandbox = simulate(SUITE);
    let logits = |rotation: &str| -> Vec<f64> {
        sandbox.ok(&words(&format!(
            "fit sim/responses.csv --items sim/items.csv --dims 3 --rotate {rotation} --out f"
        )));
        let (items, models) =
            (sandbox.rows("f/item_parameters.csv"), sandbox.rows("f/model_traits.csv"));
        let pairs =
            items.iter().step_by(20).flat_map(|item| models.iter().map(move |model| (item, model)));
        pairs
            .map(|(i, m)| {
                i.number("intercept")
                    + (1..=3)
                        .map(|k| i.number(&format!("slope_{k}")) * m.number(&format!("trait_{k}")))
                        .sum::<f64>()
            })
            .collect()
    };
    let unrotated = logits("none");
    for rotation in ["varimax", "oblimin", "geomin", "target"] {
        assert!(
            logits(rotation).iter().zip(&unrotated).all(|(a, b)| (a - b).abs() < 1e-4),
            "{rotation}"
        );
    }
}

#[test]
fn dimensions_come_largest_first_and_higher_is_better() {
    let sandbox = simulate(SUITE);
    sandbox.ok(&words("fit sim/responses.csv --dims 3 --out f"));
    let items = sandbox.rows("f/item_parameters.csv");
    let total = |k: usize, power: i32| {
        items.iter().map(|row| row.number(&format!("loading_{k}")).powi(power)).sum::<f64>()
    };
    assert!(total(1, 2) > total(2, 2) && total(2, 2) > total(3, 2));
    assert!((1..=3).all(|k| total(k, 1) > 0.0));
}
