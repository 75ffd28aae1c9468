//! A verdict and a reason for every item, with flags held to a false discovery rate.

use rayon::prelude::*;

use super::axes::Axes;
use super::evidence::Evidence;
use super::space::Space;
use crate::data::{ItemVerdict, Suite};

/// The probability from which an item is called on construct, or unrelated to any.
const SURE: f64 = 0.75;
/// An item with a standardised loading this long follows some trait, named or not.
const SOME_TRAIT: f64 = 0.45;

#[derive(Clone, Debug)]
pub(crate) struct ItemResult {
    pub answers: usize,
    pub mean: f64,
    pub verdict: ItemVerdict,
    /// The axis that a confounded item follows.
    pub rival: Option<usize>,
    pub p_confounded: f64,
    pub p_reversed: f64,
    /// (estimate, standard error) for each axis; NaN for a constant item.
    pub correlations: Vec<(f64, f64)>,
    pub why: ItemWhy,
}

/// How an item's verdict was reached. Axes are indices.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ItemWhy {
    Constant,
    Noise,
    NoConstruct { nearest: usize },
    FollowsRival { own: usize, rival: usize },
    Reversed { own: usize },
    Follows { own: usize, same_as: Option<usize> },
    MayFollow { own: usize, rival: usize },
    OtherTrait { own: usize },
    Unsettled { own: usize },
}

/// With no `fdr`, nothing is flagged.
pub(super) fn judge(
    suite: &Suite,
    space: &Space,
    axes: &Axes,
    evidence: Vec<Option<Evidence>>,
    fdr: Option<f64>,
) -> Vec<ItemResult> {
    let mut flags = vec![None; evidence.len()];
    // Within each benchmark: pooled, one benchmark's many true flags would pay for false ones elsewhere.
    for benchmark in suite.items.benchmarks() {
        for verdict in [ItemVerdict::Confounded, ItemVerdict::Reversed] {
            let probability = |e: &Evidence| {
                if verdict == ItemVerdict::Confounded { e.confounded } else { e.reversed }
            };
            let open = benchmark.items.iter().filter(|&&i| flags[i].is_none());
            let candidates = open
                .filter_map(|&i| {
                    Some((probability(evidence[i].as_ref()?), suite.items.list[i].key(), i))
                })
                .collect();
            if let Some(fdr) = fdr {
                discoveries(candidates, fdr).for_each(|i| flags[i] = Some(verdict));
            }
        }
    }
    let result = |(i, evidence): (usize, Option<Evidence>)| {
        let (answers, mean) = suite.matrix.item_mean(i);
        let Some(evidence) = evidence else {
            let correlations = vec![(f64::NAN, f64::NAN); axes.list.len()];
            return ItemResult {
                answers,
                mean,
                verdict: ItemVerdict::Uninformative,
                rival: None,
                p_confounded: 0.0,
                p_reversed: 0.0,
                correlations,
                why: ItemWhy::Constant,
            };
        };
        let elsewhere = space.loadings.column(i).norm() >= SOME_TRAIT;
        let verdict = flags[i].unwrap_or(match &evidence {
            e if e.on_construct >= SURE => ItemVerdict::OnConstruct,
            e if e.unrelated >= SURE && !elsewhere => ItemVerdict::Uninformative,
            _ => ItemVerdict::Undetermined,
        });
        ItemResult {
            answers,
            mean,
            verdict,
            rival: evidence.rival.filter(|_| verdict == ItemVerdict::Confounded),
            p_confounded: evidence.confounded,
            p_reversed: evidence.reversed,
            why: why(verdict, &evidence, axes, axes.own[i]),
            correlations: evidence.correlations,
        }
    };
    evidence.into_par_iter().enumerate().map(result).collect()
}

/// The longest list of the most probable (probability, tie-break, item) candidates whose expected
/// share of false flags is within `fdr` (Newton and others 2004).
///
/// An item that is more likely clean than not is never flagged, however many sure ones could pay for it.
fn discoveries(mut candidates: Vec<(f64, u64, usize)>, fdr: f64) -> impl Iterator<Item = usize> {
    candidates.retain(|candidate| candidate.0 > 0.5);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut expected_false = 0.0;
    let within = move |(k, candidate): &(usize, (f64, u64, usize))| {
        expected_false += 1.0 - candidate.0;
        expected_false <= fdr * (k + 1) as f64
    };
    candidates.into_iter().enumerate().take_while(within).map(|(_, candidate)| candidate.2)
}

fn why(verdict: ItemVerdict, evidence: &Evidence, axes: &Axes, own: Option<usize>) -> ItemWhy {
    if verdict == ItemVerdict::Uninformative {
        return ItemWhy::Noise;
    }
    let Some(own) = own else {
        let strength = |k: &usize| evidence.correlations[*k].0.abs();
        let nearest = (0..axes.list.len()).max_by(|a, b| strength(a).total_cmp(&strength(b)));
        return ItemWhy::NoConstruct { nearest: nearest.unwrap_or(0) };
    };
    match (verdict, evidence.rival) {
        (ItemVerdict::Confounded, Some(rival)) => ItemWhy::FollowsRival { own, rival },
        (ItemVerdict::Reversed, _) => ItemWhy::Reversed { own },
        (ItemVerdict::OnConstruct, _) => ItemWhy::Follows { own, same_as: axes.double(own) },
        (_, Some(rival)) if evidence.confounded >= 0.2 => ItemWhy::MayFollow { own, rival },
        _ if evidence.unrelated >= SURE => ItemWhy::OtherTrait { own },
        _ => ItemWhy::Unsettled { own },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_stop_at_the_false_discovery_rate() {
        let flagged = |ps: &[f64], fdr| {
            discoveries(ps.iter().enumerate().map(|(i, &p)| (p, 0, i)).collect(), fdr)
                .collect::<Vec<_>>()
        };
        assert_eq!(flagged(&[0.6, 1.0, 0.85, 0.99], 0.1), [1, 3, 2]);
        assert_eq!(flagged(&[0.6, 1.0, 0.85, 0.99], 0.01), [1, 3]);
        assert_eq!(flagged(&[1.0, 1.0, 1.0, 1.0, 0.4], 0.2), [0, 1, 2, 3]);
    }
}
