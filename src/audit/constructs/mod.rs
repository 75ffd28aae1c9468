//! What each item and each benchmark measures: construct axes, and verdicts against them.

mod axes;
mod benchmarks;
mod correlations;
mod evidence;
mod exploratory;
mod items;
mod mixture;
mod space;

pub(crate) use axes::{Axes, Axis, AxisKind};
pub(crate) use benchmarks::{BenchmarkResult, BenchmarkWhy};
pub(crate) use correlations::Interval;
pub(crate) use items::{ItemResult, ItemWhy};

use super::AuditOptions;
use crate::data::Suite;
use crate::error::Result;
use crate::irt::{Construct, Fit};
use crate::observer::Observer;
use space::Space;

/// With fewer independent models than this, the traits themselves are too unsure to flag an item by.
pub(crate) const FEWEST_TO_FLAG: f64 = 8.0;

/// The verdicts on a suite.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    pub axes: Axes,
    /// The axes as weights on the fit's own traits.
    pub constructs: Vec<Construct>,
    /// In the suite's order.
    pub items: Vec<ItemResult>,
    /// Each benchmark, followed by its subsets.
    pub benchmarks: Vec<BenchmarkResult>,
    /// The number of independent models that the panel is worth.
    pub effective_models: f64,
}

pub(crate) fn judge(
    suite: &Suite,
    fit: &Fit,
    options: &AuditOptions,
    observer: &dyn Observer,
) -> Result<Judgement> {
    let space = Space::new(suite, &fit.parameters);
    let axes = axes::find(suite, &space, &options.anchors)?;
    let constructs: Vec<Construct> = axes
        .list
        .iter()
        .map(|axis| Construct { name: axis.name.clone(), weights: space.weights(&axis.direction) })
        .collect();
    let effective_models = fit.panel.effective_models();
    let evidence = evidence::weigh(suite, fit, &space, &axes, options, observer)?;
    let items = items::judge(
        suite,
        &space,
        &axes,
        evidence,
        (effective_models >= FEWEST_TO_FLAG).then_some(options.fdr),
    );
    observer.step("resampling models")?;
    let traits =
        correlations::CrossFit::new(suite, &fit.parameters, &constructs, &fit.panel, fit.seed);
    let benchmarks = benchmarks::judge(suite, &axes, &items, &traits);
    Ok(Judgement { axes, constructs, items, benchmarks, effective_models })
}
