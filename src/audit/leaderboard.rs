//! A benchmark's leaderboard before and after its confounded and reversed items are removed.

use super::constructs::ItemResult;
use crate::data::{Group, ItemVerdict, Suite};
use crate::stats::ranks;

/// A purified score needs this many informative items, and this share of those it had.
const FEWEST_ITEMS: usize = 20;
const LEAST_SHARE: f64 = 0.2;

/// One model's place. A score is NaN, with no rank, when the model answered none of the items.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    pub answers: usize,
    pub score: f64,
    pub rank: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Leaderboard {
    pub benchmark: String,
    /// For each model.
    pub raw: Vec<Standing>,
    pub purified: Vec<Standing>,
    /// Why the purified scores should not be relied on.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Doubt {
    /// Counts of informative items.
    TooFewItems { left: usize, of: usize },
}

impl Leaderboard {
    pub fn new(suite: &Suite, group: &Group, items: &[ItemResult]) -> Self {
        let standings = |kept: &[usize]| -> Vec<Standing> {
            let means = suite.matrix.model_means(kept.iter().copied());
            let ranks = ranks(&means.iter().map(|mean| mean.1).collect::<Vec<_>>());
            means
                .into_iter()
                .zip(ranks)
                .map(|((answers, score), rank)| Standing { answers, score, rank })
                .collect()
        };
        let kept: Vec<usize> =
            group.items.iter().copied().filter(|&i| !items[i].verdict.is_flagged()).collect();
        let informative = |some: &[usize]| {
            some.iter().filter(|&&i| items[i].verdict != ItemVerdict::Uninformative).count()
        };
        let (before, after) = (informative(&group.items), informative(&kept));
        let few = after < FEWEST_ITEMS || (after as f64) < LEAST_SHARE * before as f64;
        let doubt =
            (after < before && few).then_some(Doubt::TooFewItems { left: after, of: before });
        Self {
            benchmark: group.benchmark.clone(),
            raw: standings(&group.items),
            purified: standings(&kept),
            doubt,
        }
    }

    /// The model whose rank changes most, with its ranks before and after.
    pub fn largest_move(&self) -> Option<(usize, usize, usize)> {
        let moves = self
            .raw
            .iter()
            .zip(&self.purified)
            .enumerate()
            .filter_map(|(m, (raw, pure))| Some((m, raw.rank?, pure.rank?)));
        moves.max_by_key(|&(_, before, after)| (before.abs_diff(after), std::cmp::Reverse(before)))
    }
}
