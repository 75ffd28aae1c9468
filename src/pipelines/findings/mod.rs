//! Faults of a pipeline that show in its results, each with its evidence and its likely cause.

mod denominators;
mod direction;
mod levels;

use super::grid::{Grid, Tally};

/// The kinds of fault, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Inverted,
    PassesEverything,
    Collapse,
    Unscored,
    UnevenDenominator,
    SharpDrop,
    Lenient,
    Strict,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inverted => "inverted",
            Self::PassesEverything => "passes_everything",
            Self::Collapse => "collapse",
            Self::Unscored => "unscored",
            Self::UnevenDenominator => "uneven_denominator",
            Self::SharpDrop => "sharp_drop",
            Self::Lenient => "lenient",
            Self::Strict => "strict",
        }
    }
}

/// One fault of one variant.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: Kind,
    pub variant: String,
    /// Empty when it concerns the whole variant.
    pub model: String,
    /// The evidence, as a sentence.
    pub detail: String,
    pub cause: &'static str,
    /// How large it is, to order findings of one kind.
    pub size: f64,
}

/// Every finding of one benchmark, with those of one kind and variant together, the largest first.
pub(super) fn find(grid: &Grid, scores: &[Vec<f64>], tallies: &[Tally]) -> Vec<Finding> {
    let mut findings = denominators::find(grid, tallies);
    // A variant found to be broken is no yardstick for the others, so each step narrows this list.
    let mut sound: Vec<usize> = (0..grid.variants.len()).collect();
    findings.extend(direction::inverted(grid, scores, &mut sound));
    findings.extend(levels::Levels::new(grid, scores, sound).find());
    findings.sort_by(|a, b| {
        (a.kind, &a.variant).cmp(&(b.kind, &b.variant)).then(b.size.total_cmp(&a.size))
    });
    findings
}

/// sum / sqrt(sum of squares) of independent terms. If each is as likely negative as positive, it
/// passes z with a chance below exp(-z^2 / 2), however few the terms (Efron 1969).
fn self_normalised(terms: impl Iterator<Item = f64>) -> f64 {
    let known = terms.filter(|term| !term.is_nan());
    let (sum, squares) = known.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    if squares > 0.0 { sum / f64::sqrt(squares) } else { 0.0 }
}

/// The value of [`self_normalised`] that noise passes, in any of `tests` tries, in under 1 run in 100.
/// The bound is loose, so the real chance is well below that.
fn critical(tests: usize) -> f64 {
    (2.0 * (100.0 * tests as f64).ln()).sqrt()
}
