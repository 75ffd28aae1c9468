//! `mirtle validate`.

use crate::common::Row;
use crate::{column, ok, refused, simulated};

fn names(rows: &[Row]) -> Vec<String> {
    rows.iter()
        .map(|row| format!("{} {}", row.text("predictor"), row.text("dims")).trim().into())
        .collect()
}

#[test]
fn the_true_number_of_dimensions_predicts_best() {
    let (sandbox, _) = simulated("--models 60 --items 800", 60);
    let command = "validate old.csv --items sim/items.csv --dims 3";
    assert_eq!(ok(&sandbox, &format!("{command} --out v --threads 1")).stderr, "");
    ok(&sandbox, &format!("{command} --out again --threads 3"));
    for file in ["validation.csv", "validation_models.csv"] {
        assert_eq!(sandbox.read(&format!("v/{file}")), sandbox.read(&format!("again/{file}")));
        let rows = sandbox.rows(&format!("v/{file}"));
        let expected = [
            "model_mean",
            "model_benchmark_mean",
            "item_mean",
            "rasch 1",
            "2pl 1",
            "2pl 2",
            "2pl 3",
        ];
        assert_eq!(names(&rows), expected);
        let loss = column(&rows, "log_loss");
        assert!(
            loss[0].min(loss[2]) > loss[3] && loss[3] > loss[4] && loss[4] > loss[5] + 0.01,
            "{loss:?}"
        );
        assert!((loss[5] - loss[6]).abs() < 0.005, "{loss:?}");
        assert!(rows[5].number("gain") > 3.0 * rows[5].number("gain_se"));
        assert!(rows[5].number("calibration_error") < 0.02);
    }
    assert_eq!(sandbox.rows("v/validation.csv")[0].number("n"), 60.0 * 800.0);
    assert_eq!(sandbox.rows("v/validation_models.csv")[0].number("n"), 60.0 * 700.0);
}

#[test]
fn nothing_beats_a_coin_on_coin_tosses() {
    let (sandbox, mut new) = simulated("--models 40 --items 400", 0);
    let mut state = 1_u64;
    for score in new.models.iter_mut().flat_map(|(_, scores)| scores) {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        *score = (state >> 63) as f64;
    }
    new.write(&sandbox, "coins.csv", |_, _| true);
    ok(&sandbox, "validate coins.csv --dims 2 --out v");
    for row in [sandbox.rows("v/validation.csv"), sandbox.rows("v/validation_models.csv")].concat()
    {
        assert!(
            row.number("log_loss") > 0.692 && (row.number("auc") - 0.5).abs() < 0.025,
            "{row:?}"
        );
    }
}

#[test]
fn other_families_structures_and_methods_get_their_rows() {
    let cases = [
        ("--models 50 --items 300", "--structure confirmatory", "confirmatory 2"),
        ("--models 50 --items 300", "--family 3pl --dims 1", "3pl 1"),
        ("--models 50 --items 300 --family graded", "--family graded --dims 2", "graded 2"),
        ("--models 300 --items 16 --clean", "--dims 1", "2pl 1"),
    ];
    for (suite, fit, last) in cases {
        let (sandbox, _) = simulated(suite, 0);
        ok(&sandbox, &format!("validate new.csv --items sim/items.csv --folds 3 {fit}"));
        for file in ["validation", "validation_models"] {
            let rows = sandbox.rows(&format!("mirtle-validate/{file}.csv"));
            assert_eq!(names(&rows).last().unwrap(), last);
            assert!(rows.last().unwrap().number("log_loss") < rows[0].number("log_loss"), "{fit}");
        }
        refused(
            &sandbox,
            &format!("validate new.csv --folds 1 {fit}"),
            2,
            "--folds must be from 2",
        );
    }
}
