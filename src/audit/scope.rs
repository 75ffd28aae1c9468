//! The level at which each item's flag is explained, so that one fact is not said a thousand times.

use super::constructs::{BenchmarkWhy, ItemWhy, Judgement};
use super::rules::HOLDS_THE_FLAGS;
use crate::data::Suite;

/// An index into [`Judgement::benchmarks`], or into [`Judgement::splits`] and that split's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Benchmark(usize),
    Subset(usize),
    Group(usize, usize),
    Item,
}

/// Where an item stands among its benchmark's blocks, and what explains its flag if it has one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placing {
    /// The first split that has it, and its block there.
    pub block: Option<(usize, usize)>,
    pub scope: Option<Scope>,
}

pub(super) fn place(suite: &Suite, judgement: &Judgement) -> Vec<Placing> {
    let flagged = |i: &usize| judgement.items[*i].verdict.is_flagged();
    let mut placings = vec![Placing::default(); suite.items.len()];
    // From the lowest level up, each overwriting the last.
    (0..placings.len()).filter(flagged).for_each(|i| placings[i].scope = Some(Scope::Item));
    for (s, split) in judgement.splits.iter().enumerate().rev() {
        let shares = split.blocks.each_ref().map(|block| {
            block.items.iter().filter(|i| flagged(i)).count() as f64 / block.items.len() as f64
        });
        for (side, block) in split.blocks.iter().enumerate() {
            let explains = split.off == Some(side)
                || (split.equals().is_empty() && shares[side] > HOLDS_THE_FLAGS * shares[1 - side]);
            for &i in &block.items {
                placings[i].block = Some((s, side));
                placings[i].scope =
                    placings[i].scope.map(|own| if explains { Scope::Group(s, side) } else { own });
            }
        }
    }
    let rows = &judgement.benchmarks;
    let as_a_whole = |row: &usize| match rows[*row].why {
        BenchmarkWhy::FollowsRival { .. } => true,
        BenchmarkWhy::Split(_) => false,
        _ => 2 * rows[*row].confounded > rows[*row].informative && !rows[*row].subset.is_empty(),
    };
    for group in suite.items.subsets().into_iter().chain(suite.items.benchmarks()) {
        let row = rows.binary_search_by_key(&(&group.benchmark, &group.subset), |row| {
            (&row.benchmark, &row.subset)
        });
        let Some(row) = row.ok().filter(as_a_whole) else { continue };
        let scope =
            if group.subset.is_empty() { Scope::Benchmark(row) } else { Scope::Subset(row) };
        // An item that is reversed, or unlike the rest of its subset, is still a case of its own.
        let with_the_rest =
            |i: &&usize| matches!(judgement.items[**i].why, ItemWhy::FollowsRival { .. });
        group.items.iter().filter(with_the_rest).for_each(|&i| placings[i].scope = Some(scope));
    }
    placings
}
