//! The few things that a reader of an audit should know, and what the panel cannot show.

use super::Leaderboard;
use super::constructs::{BenchmarkResult, FEWEST_TO_FLAG, Judgement};
use super::keys::KeySuspicion;
use crate::data::{BenchmarkVerdict, ItemVerdict, Suite};
use crate::irt::Fit;
use crate::irt::panel::SMALL_PANEL;
use crate::reliability;

/// This many misfiled benchmarks get a finding each; the rest share one.
const LEADING: usize = 2;
/// The suspicion from which a key that strong models outvote is worth a mention.
pub(crate) const SUSPECT_KEY: f64 = 0.8;
/// A move of this share of the leaderboard is worth a mention.
const LARGE_MOVE: f64 = 0.1;

/// One thing a reader should know. A row is an index into [`Judgement::benchmarks`].
#[derive(Clone, Debug)]
pub(crate) enum Finding {
    MeasuresOther(usize),
    AlsoMeasureOther(Vec<usize>),
    Mixed(Vec<usize>),
    /// No verdict, but the score runs `against` its construct, or else points at another.
    Undecided {
        row: usize,
        against: bool,
    },
    /// The axes whose benchmarks disagree.
    Disagreements(Vec<usize>),
    FlaggedItems {
        confounded: usize,
        reversed: usize,
    },
    RankChange {
        benchmark: usize,
        model: usize,
        before: usize,
        after: usize,
    },
    /// The items, the most suspect first.
    SuspectKeys(Vec<usize>),
    Reliability(reliability::Finding),
}

/// Something that this panel of models cannot show.
pub(crate) enum Limit {
    SameAxes {
        pairs: Vec<[String; 2]>,
        one_dimension: bool,
    },
    FewIndependent {
        models: usize,
        worth: f64,
    },
    NothingFlagged {
        fewest: f64,
    },
    /// This many items state no construct.
    Unstated(usize),
}

/// Findings on what benchmarks and items measure, most important first.
pub(super) fn of_constructs(
    suite: &Suite,
    judgement: &Judgement,
    leaderboards: &[Leaderboard],
) -> Vec<Finding> {
    let some = |rows: Vec<usize>| Some(rows).filter(|rows| !rows.is_empty());
    let (mut misfiled, mixed) = culprits(&judgement.benchmarks);
    let later = misfiled.split_off(misfiled.len().min(LEADING));
    let mut findings: Vec<Finding> = misfiled.into_iter().map(Finding::MeasuresOther).collect();
    findings.extend(some(later).map(Finding::AlsoMeasureOther));
    findings.extend(some(mixed).map(Finding::Mixed));
    findings.extend(undecided(judgement));
    let axes = &judgement.axes.list;
    let split = (0..axes.len()).filter(|&k| !axes[k].dissenting.is_empty());
    findings.extend(some(split.collect()).map(Finding::Disagreements));
    let with = |verdict| judgement.items.iter().filter(|item| item.verdict == verdict).count();
    let (confounded, reversed) = (with(ItemVerdict::Confounded), with(ItemVerdict::Reversed));
    findings.extend(
        (confounded + reversed > 0).then_some(Finding::FlaggedItems { confounded, reversed }),
    );
    findings.extend(largest_move(suite, leaderboards));
    findings
}

/// The benchmarks or subsets that measure something else, and the other mixed benchmarks; worst first.
fn culprits(results: &[BenchmarkResult]) -> (Vec<usize>, Vec<usize>) {
    let (mut culprits, all): (Vec<usize>, Vec<usize>) = (Vec::new(), (0..results.len()).collect());
    let other = |row: &usize| results[*row].verdict == BenchmarkVerdict::MeasuresOther;
    for rows in all.chunk_by(|&a, &b| results[a].benchmark == results[b].benchmark) {
        let (whole, subsets) = (rows[0], &rows[1..]);
        let odd: Vec<usize> = subsets.iter().copied().filter(other).collect();
        if other(&whole) || results[whole].verdict == BenchmarkVerdict::Mixed {
            let partial = !odd.is_empty() && odd.len() < subsets.len();
            culprits.extend(if partial { odd } else { vec![whole] });
        }
    }
    culprits.sort_by_key(|&row| std::cmp::Reverse(results[row].confounded));
    culprits.into_iter().partition(other)
}

/// Benchmarks without a verdict whose score still points somewhere.
fn undecided(judgement: &Judgement) -> impl Iterator<Item = Finding> {
    let finding = |(row, result): (usize, &BenchmarkResult)| {
        let open = result.verdict == BenchmarkVerdict::InsufficientEvidence;
        let own = result.own.filter(|_| open && result.subset.is_empty())?;
        let against = result.correlations[own].high < 0.0;
        (against || matches!(result.measures[..], [other] if other != own))
            .then_some(Finding::Undecided { row, against })
    };
    judgement.benchmarks.iter().enumerate().filter_map(finding).take(LEADING)
}

fn largest_move(suite: &Suite, leaderboards: &[Leaderboard]) -> Option<Finding> {
    let trusted = leaderboards.iter().enumerate().filter(|(_, board)| board.doubt.is_none());
    let (benchmark, (model, before, after)) = trusted
        .filter_map(|(b, board)| Some((b, board.largest_move()?)))
        .max_by_key(|(_, (_, a, b))| a.abs_diff(*b))?;
    (before.abs_diff(after) as f64 >= (LARGE_MOVE * suite.models.len() as f64).max(3.0))
        .then_some(Finding::RankChange { benchmark, model, before, after })
}

/// The items on which most strong models agree with each other and not with the key.
pub(super) fn suspect_keys(keys: &[KeySuspicion]) -> Option<Finding> {
    let mut suspects: Vec<usize> = (0..keys.len())
        .filter(|&i| keys[i].score >= SUSPECT_KEY && keys[i].likely_answer.is_some())
        .collect();
    suspects.sort_by(|&a, &b| keys[b].score.total_cmp(&keys[a].score));
    (!suspects.is_empty()).then_some(Finding::SuspectKeys(suspects))
}

pub(super) fn limits(suite: &Suite, fit: &Fit, judgement: &Judgement) -> Vec<Limit> {
    let (axes, worth, mut limits) = (&judgement.axes, judgement.effective_models, Vec::new());
    let pairs = (0..axes.list.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
    let pairs: Vec<[String; 2]> = pairs
        .filter(|&[a, b]| axes.same(a, b))
        .map(|pair| pair.map(|k| axes.list[k].name.clone()))
        .collect();
    if !pairs.is_empty() {
        limits.push(Limit::SameAxes { pairs, one_dimension: fit.parameters.dims() == 1 });
    }
    if worth < SMALL_PANEL as f64 && suite.models.len() >= SMALL_PANEL {
        limits.push(Limit::FewIndependent { models: suite.models.len(), worth });
    }
    if worth < FEWEST_TO_FLAG {
        limits.push(Limit::NothingFlagged { fewest: FEWEST_TO_FLAG });
    }
    let unstated = axes.own.iter().filter(|own| own.is_none()).count();
    limits.extend((unstated > 0).then_some(Limit::Unstated(unstated)));
    limits
}
