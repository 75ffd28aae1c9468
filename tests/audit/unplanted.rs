//! Where nothing was planted, next to nothing is flagged, even when the model is wrong.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::simulated::{Case, grid, simulate, to_csv};

fn flagged(case: &Case) -> f64 {
    case.share("confounded", |_| true) + case.share("reversed", |_| true)
}

#[test]
fn a_clean_suite_is_on_construct() {
    let case = Case::new("--clean --items 7000", "");
    assert!(flagged(&case) <= 0.005 && case.share("on_construct", |_| true) >= 0.8);
    assert!(!case.run.stdout.contains("does not measure"));
}

#[test]
fn awkward_panels_and_misfit_draw_few_flags() {
    for (recipe, options, most) in [
        ("--skewed", "", 0.005),
        ("--correlation 0.7", "", 0.005),
        ("--models 20", "", 0.005),
        ("--observed 0.4", "", 0.005),
        ("--guessing 0.25", "", 0.02),
        ("--nuisance 0.6", "", 0.02),
        ("--twins 5", "--models sim/models.csv", 0.02),
        ("--twins 5", "", 0.02),
    ] {
        let share =
            flagged(&Case::new(&format!("--clean --items 5600 --seed 3 {recipe}"), options));
        println!("{recipe} {options}: {share:.4}");
        assert!(share <= most, "{recipe} {options}: {share}");
    }
}

#[test]
fn clean_suites_with_few_independent_models_are_not_condemned() {
    for (recipe, options) in [
        ("--models 60 --twins 20 --items 1600", "--models sim/models.csv"),
        ("--models 60 --twins 20 --items 160", ""),
        ("--models 60 --twins 5 --items 180", ""),
        ("--models 40 --nuisance 1.3 --items 5600", ""),
    ] {
        let condemned = |seed: &u64| {
            let case = Case::new(&format!("--clean --seed {seed} {recipe}"), options);
            let rows = case.sandbox.rows("audit/benchmark_report.csv");
            flagged(&case) > 0.005
                || rows.iter().any(|row| ["mixed", "measures_other"].contains(&row.text("verdict")))
        };
        let runs = (0..12).filter(condemned).count();
        println!("{recipe}: condemned in {runs} of 12");
        assert!(runs <= 1, "{recipe}: {runs}");
    }
}

#[test]
fn shuffled_answers_measure_nothing() {
    let sandbox = simulate("--items 5600");
    let (mut cells, mut rng) =
        (grid(&sandbox.read("sim/responses.csv")), ChaCha8Rng::seed_from_u64(5));
    for item in 1..cells[0].len() {
        let mut answers: Vec<String> = cells[1..].iter().map(|row| row[item].clone()).collect();
        answers.shuffle(&mut rng);
        cells[1..].iter_mut().zip(answers).for_each(|(row, answer)| row[item] = answer);
    }
    sandbox.write("sim/responses.csv", to_csv(&cells));
    let case = Case::of(sandbox, "");
    assert!(flagged(&case) <= 0.005 && case.share("on_construct", |_| true) <= 0.01);
    assert!(
        case.sandbox
            .rows("audit/benchmark_report.csv")
            .iter()
            .all(|row| row.text("verdict") == "insufficient_evidence")
    );
}

#[test]
fn small_and_inbred_panels_are_pointed_out() {
    assert!(Case::new("--items 1400 --models 20", "").run.remarks().contains("only 20 models"));
    let remarks = Case::new("--items 1400 --twins 5", "").run.remarks();
    assert!(
        remarks.contains("near-duplicates") && remarks.contains("independent ones"),
        "{remarks}"
    );
}
