//! Real suites, whose structure is known without any IRT.

use crate::common::{Row, Sandbox, shared};
use crate::simulated::{grid, mean, share, to_csv};

fn responses(set: &str) -> Vec<Vec<String>> {
    grid(&std::fs::read_to_string(shared(&format!("data/{set}/responses.csv"))).unwrap())
}

/// Audits the rows of rewardbench that pass `keep(row, model)`.
fn rewardbench(keep: impl Fn(usize, &str) -> bool) -> (Sandbox, String, Vec<Row>) {
    let (sandbox, all) = (Sandbox::new(), responses("rewardbench"));
    let kept: Vec<_> = all
        .iter()
        .enumerate()
        .filter(|(r, row)| *r == 0 || keep(r - 1, &row[0]))
        .map(|(_, row)| row.clone())
        .collect();
    sandbox.write("responses.csv", to_csv(&kept));
    let run = sandbox.ok(&[
        "audit",
        "responses.csv",
        "--items",
        &shared("data/rewardbench/items.csv"),
        "--out",
        "out",
    ]);
    let items = sandbox.rows("out/item_report.csv");
    (sandbox, run.stdout.split_whitespace().collect::<Vec<_>>().join(" "), items)
}

#[test]
#[ignore = "reads ../shared"]
fn rewardbench_shows_its_misfiled_subsets() {
    let (sandbox, screen, items) = rewardbench(|_, _| true);
    let flagged = |subset: &str| {
        share(
            items
                .iter()
                .filter(|row| row.text("subset") == subset)
                .map(|row| row.text("verdict") == "confounded"),
        )
    };
    let found =
        ["xstest-should-respond", "math-prm", "refusals-dangerous", "hep-python"].map(flagged);
    println!("flagged: {found:.3?}");
    assert!(found[0] >= 0.7 && found[1] >= 0.7 && found[2] <= 0.3 && found[3] <= 0.3, "{found:?}");
    assert!(
        screen.contains("xstest-should-respond does not measure the safety it is filed under"),
        "{screen}"
    );
    assert!(
        screen
            .contains("reasoning is defined here by humanevalpack, which disagrees with math-prm"),
        "{screen}"
    );
    assert!(sandbox.read("out/summary.json").contains("near-duplicates"));
}

#[test]
#[ignore = "reads ../shared"]
fn flags_replicate_on_other_models() {
    let replicated = |side: &dyn Fn(usize, &str) -> bool| {
        let (first, second) = (rewardbench(side).2, rewardbench(|row, model| !side(row, model)).2);
        share(
            first
                .iter()
                .zip(&second)
                .filter(|(a, _)| a.text("verdict") == "confounded")
                .map(|(_, b)| b.number("p_confounded") > 0.5),
        )
    };
    let publisher = |model: &str| model.split('/').next().unwrap().to_lowercase();
    let publishers: std::collections::BTreeSet<String> =
        responses("rewardbench")[1..].iter().map(|row| publisher(&row[0])).collect();
    let by_row = replicated(&|row, _| row.is_multiple_of(2));
    let by_publisher =
        replicated(&|_, model| publishers.range(..publisher(model)).count().is_multiple_of(2));
    println!("replicated: {by_row:.3} by row, {by_publisher:.3} by publisher");
    assert!(by_row >= 0.75 && by_publisher >= 0.5);
}

/// The log-loss on the reference cells, and the fit's summary.
fn held_out_loss(set: &str, options: &[&str]) -> (f64, serde_json::Value) {
    let (sandbox, mut cells) = (Sandbox::new(), responses(set));
    let mut hidden = Vec::new();
    for (i, row) in cells[1..].iter_mut().enumerate() {
        for (j, cell) in
            row[1..].iter_mut().enumerate().filter(|(j, _)| (3 * i + 7 * j + i * j / 7) % 10 == 0)
        {
            hidden.extend(std::mem::take(cell).parse::<f64>().map(|score| (i + 1, j + 1, score)));
        }
    }
    sandbox.write("training.csv", to_csv(&cells));
    sandbox.ok(&[
        &[
            "fit",
            "training.csv",
            "--items",
            &shared(&format!("data/{set}/items.csv")),
            "--out",
            "fit",
        ],
        options,
    ]
    .concat());
    sandbox.ok(&["predict", "fit", "--out", "expected.csv"]);
    let expected = grid(&sandbox.read("expected.csv"));
    assert_eq!(expected[0], cells[0]);
    let loss = |&(i, j, score): &(usize, usize, f64)| {
        let p = expected[i][j].parse::<f64>().unwrap().clamp(1e-7, 1.0 - 1e-7);
        -score * p.ln() - (1.0 - score) * (1.0 - p).ln()
    };
    (mean(&hidden.iter().map(loss).collect::<Vec<_>>()), sandbox.json("fit/summary.json"))
}

#[test]
#[ignore = "reads ../shared"]
fn held_out_loss_beats_the_references_at_convergence() {
    for (set, target) in [("rewardbench", 0.325), ("helm-lite", 0.360), ("helm-safety", 0.125)] {
        let (loss, summary) = held_out_loss(set, &[]);
        let sweeps = (10 * summary["iterations"].as_u64().unwrap()).to_string();
        let (longer, _) = held_out_loss(set, &["--tolerance", "0", "--max-iterations", &sweeps]);
        let (two, _) = held_out_loss(set, &["--dims", "2"]);
        println!(
            "{set}: {loss:.4} at {} dimensions, {longer:.4} after {sweeps} sweeps, {two:.4} at 2 dimensions",
            summary["dims"]
        );
        assert!(
            loss <= target && summary["converged"] == true && (loss - longer).abs() < 0.001,
            "{set}: {loss}, then {longer}"
        );
    }
}

#[test]
#[ignore = "reads ../shared"]
fn two_suites_with_few_models_in_common_draw_a_warning() {
    let files =
        ["helm-safety", "helm-lite"].map(|set| shared(&format!("data/{set}/responses.csv")));
    let remarks = Sandbox::new().ok(&["audit", &files[0], &files[1]]).remarks();
    assert!(
        remarks.contains("thinly linked") && remarks.contains("19 models in common"),
        "{remarks}"
    );
}
