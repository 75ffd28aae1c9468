//! A verdict and a reason for every benchmark and subset.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::axes::Axes;
use super::correlations::{Correlations, Interval, Panel};
use super::items::ItemResult;
use crate::data::{BenchmarkVerdict, Group, ItemVerdict, Suite};
use crate::words::{count, list, percent, thousands};

/// The share of informative items from which a confounded part is material.
const MATERIAL: f64 = 0.25;
/// The share of resamples in which a rival must lead, to be said to lead.
const LEADS: f64 = 0.9;
/// A score follows a construct from this correlation, if its interval also stays above `SURELY_ABOVE`.
const FOLLOWS: f64 = 0.5;
const SURELY_ABOVE: f64 = 0.2;
/// A confounded subset smaller than this does not by itself make its benchmark mixed.
const SMALLEST_SUBSET: usize = 10;
/// A construct that one benchmark defines must correlate less than this with every other.
const DISTINCT: f64 = 0.9;

#[derive(Clone, Debug)]
pub(crate) struct BenchmarkResult {
    pub benchmark: String,
    /// Empty for the whole benchmark.
    pub subset: String,
    /// As stated; several are joined by "; ".
    pub construct: String,
    pub items: usize,
    /// Items that are not uninformative.
    pub informative: usize,
    pub confounded: usize,
    pub reversed: usize,
    pub verdict: BenchmarkVerdict,
    /// The axes that the score follows: its own, a rival, or both.
    pub measures: Vec<usize>,
    pub own: Option<usize>,
    /// Of the rivals that its score follows more than its own, or else of all, the one most items follow.
    pub rival: Option<usize>,
    /// With each axis.
    pub correlations: Vec<Interval>,
    pub reason: String,
}

impl BenchmarkResult {
    /// The benchmark's name, or the subset's with it.
    pub fn label(&self) -> String {
        if self.subset.is_empty() {
            self.benchmark.clone()
        } else {
            crate::words::subset_label(&self.benchmark, &self.subset)
        }
    }
}

pub(super) fn judge(
    suite: &Suite,
    axes: &Axes,
    items: &[ItemResult],
    panel: &Panel,
) -> Vec<BenchmarkResult> {
    let judge = |group: &Group, odd_subsets: Vec<&str>| {
        Case::new(suite, axes, items, group, panel.correlate(&group.items), odd_subsets).decide()
    };
    let named: Vec<Group> =
        suite.items.subsets().into_iter().filter(|group| !group.subset.is_empty()).collect();
    let subsets: Vec<BenchmarkResult> =
        named.par_iter().map(|group| judge(group, Vec::new())).collect();
    let with_subsets = |group: &Group| {
        let own: Vec<&BenchmarkResult> =
            subsets.iter().filter(|subset| subset.benchmark == group.benchmark).collect();
        let odd = own.iter().filter(|s| {
            s.verdict == BenchmarkVerdict::MeasuresOther
                && s.informative >= SMALLEST_SUBSET
                && s.items < group.items.len()
        });
        let whole = judge(group, odd.map(|subset| subset.subset.as_str()).collect());
        std::iter::once(whole).chain(own.into_iter().cloned()).collect::<Vec<_>>()
    };
    suite.items.benchmarks().par_iter().flat_map_iter(with_subsets).collect()
}

/// The evidence on one benchmark or subset.
struct Case<'a> {
    axes: &'a Axes,
    result: BenchmarkResult,
    resamples: Vec<Vec<f64>>,
    /// The mean probability that an informative item is confounded.
    expected_share: f64,
    /// Its subsets that measure something else.
    odd_subsets: Vec<&'a str>,
}

impl<'a> Case<'a> {
    fn new(
        suite: &Suite,
        axes: &'a Axes,
        items: &[ItemResult],
        group: &Group,
        found: Correlations,
        odd_subsets: Vec<&'a str>,
    ) -> Self {
        let members = || group.items.iter().map(|&i| &items[i]);
        let with = |verdict: ItemVerdict| members().filter(|item| item.verdict == verdict).count();
        let informative = group.items.len() - with(ItemVerdict::Uninformative);
        let stated: BTreeSet<&str> = group
            .items
            .iter()
            .map(|&i| suite.items.list[i].construct.as_str())
            .filter(|c| !c.is_empty())
            .collect();
        let owned: BTreeSet<usize> = group.items.iter().filter_map(|&i| axes.own[i]).collect();
        let r = |k: usize| found.intervals[k].value;
        let own = owned.iter().copied().max_by(|&a, &b| r(a).total_cmp(&r(b)));
        let mut followers = vec![0; axes.list.len()];
        members().filter_map(|item| item.rival).for_each(|k| followers[k] += 1);
        let result = BenchmarkResult {
            benchmark: group.benchmark.clone(),
            subset: group.subset.clone(),
            construct: stated.into_iter().collect::<Vec<_>>().join("; "),
            items: group.items.len(),
            informative,
            confounded: with(ItemVerdict::Confounded),
            reversed: with(ItemVerdict::Reversed),
            verdict: BenchmarkVerdict::InsufficientEvidence,
            measures: Vec::new(),
            own,
            rival: None,
            correlations: found.intervals,
            reason: String::new(),
        };
        let expected_share =
            members().map(|item| item.p_confounded).sum::<f64>() / informative.max(1) as f64;
        let mut case =
            Self { axes, result, resamples: found.resamples, expected_share, odd_subsets };
        let rivals = (0..axes.list.len()).filter(|&k| {
            own.is_none_or(|own| !axes.same(own, k)) && (followers[k] > 0 || !owned.contains(&k))
        });
        let claim = |k: usize| {
            (
                own.is_some_and(|own| case.leads(k, own)),
                followers[k],
                case.result.correlations[k].value.abs(),
            )
        };
        case.result.rival = rivals
            .max_by(|&a, &b| claim(a).partial_cmp(&claim(b)).unwrap_or(std::cmp::Ordering::Equal));
        case
    }

    fn decide(mut self) -> BenchmarkResult {
        (self.result.verdict, self.result.measures, self.result.reason) = self.verdict();
        self.result
    }

    fn verdict(&self) -> (BenchmarkVerdict, Vec<usize>, String) {
        use BenchmarkVerdict::{InsufficientEvidence, MeasuresConstruct, MeasuresOther, Mixed};
        let BenchmarkResult { own, rival, informative, confounded, ref correlations, .. } =
            self.result;
        if informative == 0 || correlations.iter().any(|r| r.value.is_nan()) {
            return (
                InsufficientEvidence,
                Vec::new(),
                "Its items do not tell these models apart, so there is nothing to judge.".into(),
            );
        }
        let Some(own) = own else {
            let reason = format!(
                "It states no construct to be judged against; its score is nearest to {}.",
                self.shown(rival.unwrap_or(0))
            );
            return (
                InsufficientEvidence,
                rival.into_iter().filter(|&k| self.follows(k, true)).collect(),
                reason,
            );
        };
        let share = confounded as f64 / informative as f64;
        let flagged = format!(
            "{} of its {} ({}) {} confounded",
            thousands(confounded),
            count(informative, "informative item"),
            percent(share),
            if confounded == 1 { "is" } else { "are" }
        );
        if let Some(rival) = rival {
            let (theirs, ours) = (self.shown(rival), self.shown(own));
            // A construct's only benchmark cannot, as a whole, measure something other than it.
            let sole = self.result.subset.is_empty()
                && self.axes.list[own].stated_by == 1
                && !self.axes.list[own].anchored;
            if share > 0.5 && !sole && self.leads(rival, own) {
                let how = if correlations[rival].value < 0.0 { "runs against" } else { "follows" };
                // The score can follow a third construct even more closely than its items do.
                let strength = |k: usize| correlations[k].value.abs();
                let closer = (0..correlations.len())
                    .filter(|&k| k != own && strength(k) > strength(rival) && self.leads(k, own));
                let closer = closer.max_by(|&a, &b| strength(a).total_cmp(&strength(b)));
                let also = closer
                    .map(|k| format!(" It is also related to {}.", self.shown(k)))
                    .unwrap_or_default();
                let reason = format!(
                    "Its score {how} {theirs} more than it follows {ours}, and {flagged}.{also}"
                );
                return (MeasuresOther, closer.into_iter().chain([rival]).collect(), reason);
            }
            if share >= MATERIAL || !self.odd_subsets.is_empty() {
                let part = match self.odd_subsets[..] {
                    [] => String::new(),
                    [only] => format!(", and its subset {only} measures something else"),
                    _ => format!(
                        ", and its subsets {} measure something else",
                        list(&self.odd_subsets, 3)
                    ),
                };
                let reason =
                    format!("{flagged}{part}. Its score correlates with {ours} and with {theirs}.");
                return (Mixed, vec![own, rival], reason);
            }
            let doubtful = self.expected_share >= MATERIAL || !self.follows(own, false);
            if doubtful && self.leads(rival, own) && self.follows(rival, true) {
                return (
                    InsufficientEvidence,
                    vec![rival],
                    format!("Its score follows {theirs} more than {ours}, but only {flagged}."),
                );
            }
        }
        if !self.follows(own, false) {
            let reason = if correlations[own].high < 0.0 {
                format!(
                    "Its score runs against {}; if lower is better here, pass --reverse.",
                    self.shown(own)
                )
            } else {
                format!(
                    "Its score does not clearly follow {} or any other construct.",
                    self.shown(own)
                )
            };
            return (InsufficientEvidence, Vec::new(), reason);
        }
        if self.expected_share >= 2.0 * MATERIAL {
            let reason = format!(
                "Its score follows {}, but about {} of its items may be confounded, none surely enough to settle it.",
                self.shown(own),
                percent(self.expected_share)
            );
            return (InsufficientEvidence, vec![own], reason);
        }
        let axis = &self.axes.list[own];
        if let Some(k) = self.axes.double(own).filter(|_| axis.stated_by > 1) {
            let reason = format!(
                "Its score follows {}, but on these models that cannot be told from {}.",
                self.shown(own),
                self.axes.list[k].name
            );
            return (InsufficientEvidence, vec![own, k], reason);
        }
        if axis.defined_by != [self.result.benchmark.as_str()] {
            return (
                MeasuresConstruct,
                vec![own],
                format!("Its score follows {}, and {flagged}.", self.shown(own)),
            );
        }
        let circular = format!(
            "This benchmark alone defines {}, so agreeing with it proves nothing",
            axis.phrase
        );
        let others = (0..self.axes.list.len()).filter(|&k| k != own && !self.axes.exploratory);
        match others
            .map(|k| (self.axes.correlation(own, k), k))
            .max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
        {
            Some((phi, k)) if phi.abs() >= DISTINCT => (
                InsufficientEvidence,
                vec![k],
                format!(
                    "{circular}, and on these models that cannot be told from {} (correlation {phi:.2}).",
                    self.axes.list[k].name
                ),
            ),
            nearest => {
                let apart = nearest.map(|(phi, k)| format!(", and it stands apart from the nearest other construct, {} (correlation {phi:.2})", self.axes.list[k].name));
                (
                    MeasuresConstruct,
                    vec![own],
                    format!(
                        "{circular}. Its items do hang together: {flagged}{}.",
                        apart.unwrap_or_default()
                    ),
                )
            }
        }
    }

    fn shown(&self, axis: usize) -> String {
        let Interval { value, low, high } = self.result.correlations[axis];
        self.axes.list[axis].with(&format!("r = {value:.2}, 95% interval {low:.2} to {high:.2}"))
    }

    fn follows(&self, axis: usize, either_way: bool) -> bool {
        let Interval { value, low, high } = self.result.correlations[axis];
        (value >= FOLLOWS && low > SURELY_ABOVE)
            || (either_way && value <= -FOLLOWS && high < -SURELY_ABOVE)
    }

    /// Whether the score is related to `rival`, either way, more than it follows `own`.
    fn leads(&self, rival: usize, own: usize) -> bool {
        let ahead = self.resamples[rival]
            .iter()
            .zip(&self.resamples[own])
            .filter(|(theirs, ours)| theirs.abs() > **ours)
            .count();
        let Interval { low, high, .. } = self.result.correlations[rival];
        low * high > 0.0 && ahead as f64 >= LEADS * self.resamples[own].len() as f64
    }
}
