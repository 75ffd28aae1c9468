//! A verdict for every benchmark and subset.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::axes::Axes;
use super::correlations::{CrossFit, Interval};
use super::items::{ItemResult, ItemWhy};
use super::rivalry::beyond_general;
use crate::audit::AuditOptions;
use crate::audit::blocks::Split;
use crate::audit::rules::{DISTINCT, FEWEST_ITEMS, FEWEST_MODELS, FOLLOWS, LEAD, MATERIAL, WEAK};
use crate::audit::space::Space;
use crate::data::{BenchmarkVerdict, Group, ItemVerdict};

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
    /// Further confounded items, which a decision keeps from being flagged. They count for its verdict.
    pub kept: usize,
    pub reversed: usize,
    pub verdict: BenchmarkVerdict,
    /// The axes that the score follows, either way: its own, a rival, or both.
    pub measures: Vec<usize>,
    pub own: Option<usize>,
    /// Whether no other benchmark helps to define its construct.
    pub alone: bool,
    /// With each axis.
    pub correlations: Vec<Interval>,
    pub why: BenchmarkWhy,
}

/// How a benchmark's verdict was reached. Axes are indices.
#[derive(Clone, Debug)]
pub(crate) enum BenchmarkWhy {
    TooFewItems,
    TooFewModels,
    NoConstruct {
        nearest: Option<usize>,
    },
    /// Its score and most of its items follow a rival.
    FollowsRival {
        own: usize,
        rival: usize,
    },
    /// A material part is confounded, or these subsets measure something else. Its items follow the `rival`.
    Partly {
        own: usize,
        rival: Option<usize>,
        subsets: Vec<String>,
    },
    /// Blocks of its items rank the models differently: an index into [`super::Judgement::splits`].
    Split(usize),
    /// The score follows a rival more than its own construct, but too few items surely do.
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
    /// This share of its items may be confounded.
    DoubtfulItems {
        own: usize,
        share: f64,
    },
    /// It alone defines its construct. `like` is an axis from which it is not surely distinct.
    Alone {
        own: usize,
        like: Option<usize>,
        nearest: Option<usize>,
    },
    Indistinct {
        own: usize,
        same_as: usize,
    },
    Follows {
        own: usize,
    },
}

impl BenchmarkWhy {
    fn verdict(&self) -> BenchmarkVerdict {
        match self {
            Self::FollowsRival { .. } => BenchmarkVerdict::MeasuresOther,
            Self::Partly { .. } | Self::Split(_) => BenchmarkVerdict::Mixed,
            Self::Follows { .. } => BenchmarkVerdict::MeasuresConstruct,
            Self::TooFewItems
            | Self::TooFewModels
            | Self::NoConstruct { .. }
            | Self::ScoreOnly { .. }
            | Self::Against { .. }
            | Self::Unclear { .. }
            | Self::DoubtfulItems { .. }
            | Self::Alone { .. }
            | Self::Indistinct { .. } => BenchmarkVerdict::InsufficientEvidence,
        }
    }
}

impl BenchmarkResult {
    /// The share of its informative items that are confounded, flagged or kept.
    pub fn confounded_share(&self) -> f64 {
        (self.confounded + self.kept) as f64 / self.informative as f64
    }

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
    space: &Space,
    axes: &Axes,
    items: &[ItemResult],
    splits: &[Split],
    scores: &CrossFit,
    options: &AuditOptions,
) -> Vec<BenchmarkResult> {
    let judge = |group: &Group, subsets: Subsets| {
        let resampled = scores.correlate(axes, group);
        let correlations = resampled.iter().map(|r| scores.resamples.interval(r)).collect();
        let members = group.items.iter().map(|&i| &items[i]).collect();
        Case { space, axes, scores, options, group, members, resampled, correlations }
            .decide(splits, subsets)
    };
    let (wholes, subsets) = (space.suite.items.benchmarks(), space.suite.items.subsets());
    let parts: Vec<&[Group]> = subsets.chunk_by(|a, b| a.benchmark == b.benchmark).collect();
    let with_subsets = |(whole, parts): (&Group, &[Group])| {
        if let [only] = parts {
            let result = judge(whole, Subsets::default());
            let same = BenchmarkResult { subset: only.subset.clone(), ..result.clone() };
            return std::iter::once(result)
                .chain(Some(same).filter(|same| !same.subset.is_empty()))
                .collect();
        }
        let named = parts.par_iter().filter(|group| !group.subset.is_empty());
        let mut results: Vec<BenchmarkResult> =
            named.map(|group| judge(group, Subsets::default())).collect();
        let odd = results.iter().filter(|subset| subset.verdict == BenchmarkVerdict::MeasuresOther);
        let sound = results.iter().any(|subset| {
            matches!(
                subset.why,
                BenchmarkWhy::Follows { .. }
                    | BenchmarkWhy::Alone { .. }
                    | BenchmarkWhy::Indistinct { .. }
            ) || subset.own.is_some_and(|own| subset.measures.contains(&own))
        });
        results.insert(
            0,
            judge(whole, Subsets { odd: odd.map(|subset| subset.subset.clone()).collect(), sound }),
        );
        results
    };
    wholes.par_iter().zip(parts).flat_map_iter(with_subsets).collect()
}

/// What a benchmark's subsets were found to be.
#[derive(Default)]
struct Subsets {
    /// Those that measure something else.
    odd: Vec<String>,
    /// Whether any follows its construct, so that the whole cannot be said not to.
    sound: bool,
}

/// The evidence on one benchmark or subset.
struct Case<'a> {
    space: &'a Space<'a>,
    axes: &'a Axes,
    scores: &'a CrossFit<'a>,
    options: &'a AuditOptions,
    group: &'a Group,
    members: Vec<&'a ItemResult>,
    /// The score's correlation with each axis in each resample.
    resampled: Vec<Vec<f64>>,
    correlations: Vec<Interval>,
}

impl Case<'_> {
    fn decide(self, splits: &[Split], subsets: Subsets) -> BenchmarkResult {
        let (group, list) = (self.group, &self.space.suite.items.list);
        let stated: BTreeSet<&str> =
            group.items.iter().map(|&i| list[i].construct.as_str()).collect();
        // Of several constructs, the one that most of its items state.
        let stating =
            |k: &usize| group.items.iter().filter(|&&i| self.axes.own[i] == Some(*k)).count();
        let owned: BTreeSet<usize> = group.items.iter().filter_map(|&i| self.axes.own[i]).collect();
        let own = owned.into_iter().max_by_key(stating);
        let alone =
            own.is_some_and(|own| self.axes.list[own].defined_by == [group.benchmark.as_str()]);
        let why = match own {
            _ if self.informative() < FEWEST_ITEMS => BenchmarkWhy::TooFewItems,
            _ if self.space.fit.panel.effective_models() < FEWEST_MODELS => {
                BenchmarkWhy::TooFewModels
            }
            None => BenchmarkWhy::NoConstruct { nearest: self.strongest(0..self.axes.list.len()) },
            Some(own) if self.correlations[own].value.is_nan() => BenchmarkWhy::TooFewItems,
            Some(own) => {
                self.fault(own, alone, splits, subsets).unwrap_or_else(|| self.support(own, alone))
            }
        };
        let shown = |k: &usize| self.follows(*k, true) && !(alone && Some(*k) == own);
        let measures = match why {
            BenchmarkWhy::FollowsRival { rival, .. } | BenchmarkWhy::ScoreOnly { rival, .. } => {
                vec![rival]
            }
            BenchmarkWhy::Follows { own } | BenchmarkWhy::DoubtfulItems { own, .. } => vec![own],
            BenchmarkWhy::Indistinct { own, same_as } => vec![own, same_as],
            BenchmarkWhy::Partly { own, rival, .. } => {
                [own].into_iter().chain(rival).filter(shown).collect()
            }
            BenchmarkWhy::Split(_) => own.into_iter().filter(shown).collect(),
            BenchmarkWhy::NoConstruct { nearest: axis }
            | BenchmarkWhy::Alone { like: axis, .. } => axis.into_iter().filter(shown).collect(),
            BenchmarkWhy::TooFewItems
            | BenchmarkWhy::TooFewModels
            | BenchmarkWhy::Against { .. }
            | BenchmarkWhy::Unclear { .. } => Vec::new(),
        };
        BenchmarkResult {
            benchmark: group.benchmark.clone(),
            subset: group.subset.clone(),
            construct: stated
                .into_iter()
                .filter(|name| !name.is_empty())
                .collect::<Vec<_>>()
                .join("; "),
            items: group.items.len(),
            informative: self.informative(),
            confounded: self.with(ItemVerdict::Confounded),
            kept: self.confounded() - self.with(ItemVerdict::Confounded),
            reversed: self.with(ItemVerdict::Reversed),
            verdict: why.verdict(),
            correlations: self.correlations,
            measures,
            own,
            alone,
            why,
        }
    }

    fn with(&self, verdict: ItemVerdict) -> usize {
        self.members.iter().filter(|item| item.verdict == verdict).count()
    }

    /// Flagged or kept.
    fn confounded(&self) -> usize {
        self.members.iter().filter(|item| item.why.rival().is_some()).count()
    }

    fn informative(&self) -> usize {
        self.members.len() - self.with(ItemVerdict::Uninformative)
    }

    /// The expected share of its informative items that are confounded.
    fn doubtful(&self) -> f64 {
        self.members.iter().map(|item| item.p_confounded).sum::<f64>() / self.informative() as f64
    }

    /// What is wrong with it, if anything surely is.
    fn fault(
        &self,
        own: usize,
        alone: bool,
        splits: &[Split],
        subsets: Subsets,
    ) -> Option<BenchmarkWhy> {
        let holds = |split: &Split| {
            let covered = |block: &crate::audit::blocks::Block| {
                self.group.items.iter().filter(|i| block.items.binary_search(i).is_ok()).count()
            };
            let sizes = || split.blocks.each_ref().map(covered);
            split.strong
                && split.benchmark == self.group.benchmark
                && sizes().iter().all(|&n| n >= FEWEST_ITEMS)
        };
        if let Some(split) = splits.iter().position(holds) {
            return Some(BenchmarkWhy::Split(split));
        }
        let share = self.confounded() as f64 / self.informative() as f64;
        // A construct's only benchmark cannot, as a whole, measure something other than it.
        let leader = self.leader(own).filter(|_| !(alone && self.group.subset.is_empty()));
        match leader {
            Some(rival) if share > 0.5 && !subsets.sound => {
                Some(BenchmarkWhy::FollowsRival { own, rival })
            }
            _ if share >= MATERIAL || !subsets.odd.is_empty() => {
                let followers = |k: &usize| {
                    self.members.iter().filter(|item| item.why.rival() == Some(*k)).count()
                };
                let rival =
                    (0..self.axes.list.len()).filter(|k| followers(k) > 0).max_by_key(followers);
                let rival = rival.and_then(|rival| self.name(own, vec![rival]));
                Some(BenchmarkWhy::Partly { own, rival, subsets: subsets.odd })
            }
            _ if self.correlations[own].high < -WEAK => Some(BenchmarkWhy::Against { own }),
            Some(rival)
                if self.follows(rival, true)
                    && (!self.follows(own, false) || self.doubtful() >= MATERIAL) =>
            {
                Some(BenchmarkWhy::ScoreOnly { own, rival })
            }
            _ => None,
        }
    }

    /// How far the score bears out its own construct.
    fn support(&self, own: usize, alone: bool) -> BenchmarkWhy {
        let share = self.doubtful();
        if !self.follows(own, false) {
            return match self.correlations[own].high < 0.0 {
                true => BenchmarkWhy::Against { own },
                false => BenchmarkWhy::Unclear { own },
            };
        }
        if alone {
            // Slopes that were fitted to noise alone still agree with the score that it gives.
            let noise = self.members.iter().filter(|item| matches!(item.why, ItemWhy::Noise));
            if noise.count() > self.informative() {
                return BenchmarkWhy::TooFewItems;
            }
            let others = self.axes.others(own).filter(|_| !self.axes.exploratory);
            let nearest = self.strongest(others.clone());
            // Against its own construct, so that noise in the score cannot make it look distinct.
            let indistinct = |k: &usize| {
                let Interval { low, high, .. } = self.correlations[*k];
                high.max(-low) >= DISTINCT * self.correlations[own].value
            };
            let like = self.strongest(others.chain(self.axes.general()).filter(indistinct));
            return BenchmarkWhy::Alone { own, like, nearest };
        }
        match self.axes.double(own) {
            _ if share > 0.5 => BenchmarkWhy::DoubtfulItems { own, share },
            Some(same_as) => BenchmarkWhy::Indistinct { own, same_as },
            None => BenchmarkWhy::Follows { own },
        }
    }

    /// The rival that the score surely follows, either way, more than it follows `own`.
    fn leader(&self, own: usize) -> Option<usize> {
        let (resamples, general) = (self.scores.resamples, self.axes.general_rival(own));
        let leads = |k: &usize| {
            let sign = self.correlations[*k].value.signum();
            let pairs = self.resampled[*k].iter().zip(&self.resampled[own]);
            let lead: Vec<f64> = pairs.map(|(theirs, ours)| sign * theirs - ours.abs()).collect();
            lead[0] >= LEAD && resamples.plain_interval(&lead).low > 0.0
        };
        let constructs = self.axes.others(own).filter(|&k| !self.axes.same(own, k));
        self.name(own, constructs.chain(general).filter(leads).collect())
    }

    /// The strongest of some `rivals`. A construct is named only where it surely explains something of
    /// the score beyond general ability, and otherwise that is.
    fn name(&self, own: usize, rivals: Vec<usize>) -> Option<usize> {
        let Some(general) = self.axes.general_rival(own).filter(|_| !rivals.is_empty()) else {
            return self.strongest(rivals.into_iter());
        };
        let resamples = self.scores.resamples;
        let directions = self.scores.draws.for_scores(self.axes, self.group);
        let its_own = |&k: &usize| {
            let phi = |b: usize| directions[k].column(b).dot(&directions[general].column(b));
            let beyond =
                |b: usize| beyond_general(self.resampled[k][b], self.resampled[general][b], phi(b));
            let beyond = resamples
                .plain_interval(&(0..self.resampled[k].len()).map(beyond).collect::<Vec<_>>());
            beyond.low > 0.0 && beyond.value >= self.options.added_variance.sqrt()
        };
        self.strongest(rivals.into_iter().filter(its_own).chain([general]))
    }

    /// Of `some` axes, the one that the score is most related to, either way.
    fn strongest(&self, some: impl Iterator<Item = usize>) -> Option<usize> {
        let strength = |k: &usize| self.correlations[*k].value.abs();
        some.filter(|k| !strength(k).is_nan()).max_by(|a, b| strength(a).total_cmp(&strength(b)))
    }

    fn follows(&self, axis: usize, either_way: bool) -> bool {
        let Interval { value, low, high } = self.correlations[axis];
        (value >= FOLLOWS && low > WEAK) || (either_way && value <= -FOLLOWS && high < -WEAK)
    }
}
