//! A verdict and a reason for every benchmark and subset.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::axes::Axes;
use super::correlations::{Correlations, CrossFit, Interval};
use super::items::ItemResult;
use crate::data::{BenchmarkVerdict, Group, ItemVerdict, Suite};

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
    pub why: BenchmarkWhy,
}

/// How a benchmark's verdict was reached. Axes are indices.
#[derive(Clone, Debug)]
pub(crate) enum BenchmarkWhy {
    NoSignal,
    NoConstruct {
        nearest: usize,
    },
    /// The score can follow a `closer` construct even more than the rival that its items follow.
    FollowsRival {
        own: usize,
        rival: usize,
        closer: Option<usize>,
    },
    Partly {
        own: usize,
        rival: usize,
        subsets: Vec<String>,
    },
    /// The score follows the rival, but too few items surely do.
    ScoreOnly {
        own: usize,
        rival: usize,
    },
    Against {
        own: usize,
    },
    Unclear {
        own: usize,
    },
    DoubtfulItems {
        own: usize,
        share: f64,
    },
    Indistinct {
        own: usize,
        same_as: usize,
    },
    Follows {
        own: usize,
    },
    AloneAndIndistinct {
        own: usize,
        same_as: usize,
    },
    /// It alone defines its construct.
    Alone {
        own: usize,
        nearest: Option<usize>,
    },
}

impl BenchmarkWhy {
    fn verdict(&self) -> BenchmarkVerdict {
        match self {
            Self::FollowsRival { .. } => BenchmarkVerdict::MeasuresOther,
            Self::Partly { .. } => BenchmarkVerdict::Mixed,
            Self::Follows { .. } | Self::Alone { .. } => BenchmarkVerdict::MeasuresConstruct,
            _ => BenchmarkVerdict::InsufficientEvidence,
        }
    }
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
    traits: &CrossFit,
) -> Vec<BenchmarkResult> {
    let judge = |group: &Group, odd_subsets: Vec<&str>| {
        Case::new(suite, axes, items, group, traits.correlate(&group.items), odd_subsets).decide()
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
            why: BenchmarkWhy::NoSignal,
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
        let why = self.why();
        self.result.measures = match why {
            BenchmarkWhy::NoConstruct { .. } => {
                self.result.rival.into_iter().filter(|&k| self.follows(k, true)).collect()
            }
            BenchmarkWhy::FollowsRival { rival, closer, .. } => {
                closer.into_iter().chain([rival]).collect()
            }
            BenchmarkWhy::Partly { own, rival: other, .. }
            | BenchmarkWhy::Indistinct { own, same_as: other } => vec![own, other],
            BenchmarkWhy::ScoreOnly { rival: axis, .. }
            | BenchmarkWhy::AloneAndIndistinct { same_as: axis, .. }
            | BenchmarkWhy::DoubtfulItems { own: axis, .. }
            | BenchmarkWhy::Follows { own: axis }
            | BenchmarkWhy::Alone { own: axis, .. } => vec![axis],
            _ => Vec::new(),
        };
        (self.result.verdict, self.result.why) = (why.verdict(), why);
        self.result
    }

    fn why(&self) -> BenchmarkWhy {
        let BenchmarkResult { own, rival, informative, ref correlations, .. } = self.result;
        if informative == 0 || correlations.iter().any(|r| r.value.is_nan()) {
            return BenchmarkWhy::NoSignal;
        }
        let Some(own) = own else {
            return BenchmarkWhy::NoConstruct { nearest: rival.unwrap_or(0) };
        };
        rival.and_then(|rival| self.rivalry(own, rival)).unwrap_or_else(|| self.support(own))
    }

    /// Why the rival matters, if it does.
    fn rivalry(&self, own: usize, rival: usize) -> Option<BenchmarkWhy> {
        let BenchmarkResult { informative, confounded, ref correlations, .. } = self.result;
        let share = confounded as f64 / informative as f64;
        // A construct's only benchmark cannot, as a whole, measure something other than it.
        let axis = &self.axes.list[own];
        let sole = self.result.subset.is_empty() && axis.stated_by == 1 && !axis.anchored;
        if share > 0.5 && !sole && self.leads(rival, own) {
            let strength = |k: usize| correlations[k].value.abs();
            let closer = (0..correlations.len())
                .filter(|&k| k != own && strength(k) > strength(rival) && self.leads(k, own))
                .max_by(|&a, &b| strength(a).total_cmp(&strength(b)));
            return Some(BenchmarkWhy::FollowsRival { own, rival, closer });
        }
        if share >= MATERIAL || !self.odd_subsets.is_empty() {
            let subsets = self.odd_subsets.iter().map(|&name| name.into()).collect();
            return Some(BenchmarkWhy::Partly { own, rival, subsets });
        }
        let doubtful = self.expected_share >= MATERIAL || !self.follows(own, false);
        (doubtful && self.leads(rival, own) && self.follows(rival, true))
            .then_some(BenchmarkWhy::ScoreOnly { own, rival })
    }

    /// How far the score bears out its own construct.
    fn support(&self, own: usize) -> BenchmarkWhy {
        let axis = &self.axes.list[own];
        if !self.follows(own, false) {
            return match self.result.correlations[own].high < 0.0 {
                true => BenchmarkWhy::Against { own },
                false => BenchmarkWhy::Unclear { own },
            };
        }
        if self.expected_share >= 2.0 * MATERIAL {
            return BenchmarkWhy::DoubtfulItems { own, share: self.expected_share };
        }
        if let Some(same_as) = self.axes.double(own).filter(|_| axis.stated_by > 1) {
            return BenchmarkWhy::Indistinct { own, same_as };
        }
        if axis.defined_by != [self.result.benchmark.as_str()] {
            return BenchmarkWhy::Follows { own };
        }
        let closeness = |k: usize| self.axes.correlation(own, k).abs();
        let others = (0..self.axes.list.len()).filter(|&k| k != own && !self.axes.exploratory);
        match others.max_by(|&a, &b| closeness(a).total_cmp(&closeness(b))) {
            Some(same_as) if closeness(same_as) >= DISTINCT => {
                BenchmarkWhy::AloneAndIndistinct { own, same_as }
            }
            nearest => BenchmarkWhy::Alone { own, nearest },
        }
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
