//! Logs that the harnesses themselves wrote, against their known counts and means.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Row, Sandbox, shared};
use crate::{assert_says, import, refusal};

#[test]
#[ignore = "reads ../shared"]
fn every_expected_entry_is_reproduced_or_refused() {
    let sandbox = Sandbox::new();
    let expected = sandbox.json(&shared("logs/expected.json"));
    assert!(!expected.as_array().unwrap().is_empty());
    expected.as_array().unwrap().iter().for_each(|entry| check(&sandbox, entry));
}

fn check(sandbox: &Sandbox, entry: &Value) {
    let text = |key: &str| entry[key].as_str().unwrap();
    let file = shared(&format!("logs/{}", text("file")));
    // After the comma comes lm-eval's filter or HELM's split.
    let (metric, part) = text("metric").split_once(',').unwrap_or((text("metric"), ""));
    let Some(mean) = entry["mean"].as_f64() else {
        return match metric {
            "" => assert_says(&refusal(sandbox, &[&file]), &["no scores"]),
            _ => {
                assert_says(&refusal(sandbox, &[&file, "--metric", metric]), &["no per-item score"])
            }
        };
    };
    let wanted = |row: &&Row| {
        [row.text("model"), "(all ids)"].contains(&text("model"))
            && [row.text("benchmark"), ""].contains(&text("task"))
            && ["", row.text("variant"), row.text("subset")].contains(&part)
    };
    let (rows, _) = import(sandbox, &[&file]);
    let rows: Vec<&Row> = rows.iter().filter(wanted).collect();
    let items: BTreeSet<&str> = rows.iter().map(|row| row.text("item")).collect();
    assert!(entry["records"] == rows.len() && entry["items"] == items.len(), "{entry}");
    let found = rows.iter().map(|row| row.number("score")).sum::<f64>() / rows.len() as f64;
    assert!((found - mean).abs() < 1e-9, "{found} for {entry}");
}
