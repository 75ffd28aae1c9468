//! Models that are not independent of each other: stated families, and near-duplicates.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Parameters;
use crate::data::Suite;
use crate::stats::dot;
use crate::words::{count, list};

/// Residuals are compared on at most this many items, and this many cells.
const SAMPLED_ITEMS: usize = 1024;
const SAMPLED_CELLS: usize = 8_000_000;
/// Each model is compared with this many of its neighbours on the first trait.
const NEIGHBOURS: usize = 200;
/// Residuals are taken from this many of the leading dimensions.
const BROAD_DIMS: usize = 2;
/// The correlation of residuals from which two models are near-duplicates.
const ALIKE: f32 = 0.7;
/// A model whose residuals come from fewer items than this can match another by chance.
const FEWEST_SURPRISES: f32 = 20.0;

/// Each model's residuals on a fixed sample of items, scaled to unit length.
struct Residuals(Vec<Vec<f32>>);

impl Residuals {
    /// The later dimensions of a rich fit describe the very quirks that twins share, so they are left out.
    fn new(suite: &Suite, parameters: &Parameters) -> Self {
        let mut items: Vec<(u64, usize)> =
            suite.items.list.iter().enumerate().map(|(i, item)| (item.key(), i)).collect();
        items.sort_unstable();
        let most = SAMPLED_ITEMS.min(SAMPLED_CELLS / suite.models.len());
        let items: Vec<usize> = items
            .into_iter()
            .map(|(_, i)| i)
            .filter(|&i| !suite.matrix.is_constant(i))
            .take(most)
            .collect();
        let mut rows = vec![vec![0.0_f32; items.len().next_multiple_of(8)]; suite.models.len()];
        for (k, &item) in items.iter().enumerate() {
            let (broad, rest) = parameters.slopes(item).split_at(parameters.dims().min(BROAD_DIMS));
            let unexplained = dot(rest, rest);
            for (model, cell) in suite.matrix.item(item) {
                let logit = dot(broad, parameters.traits.mean(model)) + parameters.intercept(item);
                rows[model][k] =
                    cell.score - parameters.shapes[item].expected(logit, unexplained) as f32;
            }
        }
        for row in &mut rows {
            let (squares, fourths) =
                row.iter().fold((0.0, 0.0), |(s, f), r| (s + r * r, f + r.powi(4)));
            let scale = if squares * squares > FEWEST_SURPRISES * fourths {
                squares.sqrt().recip()
            } else {
                0.0
            };
            row.iter_mut().for_each(|r| *r *= scale);
        }
        Self(rows)
    }

    fn correlation(&self, a: usize, b: usize) -> f32 {
        let mut sums = [0.0; 8];
        for (x, y) in self.0[a].as_chunks::<8>().0.iter().zip(self.0[b].as_chunks::<8>().0) {
            sums = std::array::from_fn(|k| sums[k] + x[k] * y[k]);
        }
        sums.iter().sum()
    }

    /// How much of an independent model each member of a cluster is worth: 1 / (1 + (n - 1) rho),
    /// with rho the mean correlation of the n members' residuals (Kish's design effect).
    fn weight(&self, cluster: &[usize]) -> f64 {
        let mut total = vec![0.0; self.0[cluster[0]].len()];
        cluster.iter().for_each(|&m| total.iter_mut().zip(&self.0[m]).for_each(|(t, r)| *t += r));
        let effect = total.iter().map(|t| f64::from(t * t)).sum::<f64>() / cluster.len() as f64;
        if cluster.len() == 1 { 1.0 } else { effect.max(1.0).recip() }
    }
}

/// The models in clusters that count as one draw from the population.
pub(crate) struct Kinship {
    /// In order of their members' names.
    pub clusters: Vec<Vec<usize>>,
    /// How much of an independent model each one is worth; 0 for one that takes no part.
    pub weights: Vec<f64>,
    /// Near-duplicates that no stated family accounts for, the closest pair first.
    unstated: Vec<(usize, usize)>,
}

impl Kinship {
    /// Joins `models` that share a family, or whose residuals from the fit are nearly the same.
    pub fn new(suite: &Suite, parameters: &Parameters, models: &[usize]) -> Self {
        let (names, families) = (&suite.models.names, suite.models.families());
        let mut leaders: BTreeMap<&str, usize> = BTreeMap::new();
        let mut leader: Vec<usize> = families
            .iter()
            .enumerate()
            .map(|(m, family)| *leaders.entry(family).or_insert(m))
            .collect();
        let residuals = Residuals::new(suite, parameters);
        let mut unstated = near_duplicates(suite, parameters, &residuals, models);
        unstated.retain(|&(a, b)| families[a] != families[b]);
        for &(a, b) in &unstated {
            let (keep, replace) = (leader[a], leader[b]);
            if keep != replace {
                leader.iter_mut().filter(|l| **l == replace).for_each(|l| *l = keep);
            }
        }
        let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut sorted = models.to_vec();
        sorted.sort_by_key(|&m| &names[m]);
        sorted.into_iter().for_each(|m| clusters.entry(leader[m]).or_default().push(m));
        let mut clusters: Vec<Vec<usize>> = clusters.into_values().collect();
        clusters.sort_by_key(|cluster| &names[cluster[0]]);
        let mut weights = vec![0.0; names.len()];
        for cluster in &clusters {
            let weight = residuals.weight(cluster);
            cluster.iter().for_each(|&m| weights[m] = weight);
        }
        Self { clusters, weights, unstated }
    }

    pub fn warning(&self, suite: &Suite) -> Option<String> {
        let &(a, b) = self.unstated.first()?;
        let involved: std::collections::BTreeSet<usize> =
            self.unstated.iter().flat_map(|&(a, b)| [a, b]).collect();
        Some(format!(
            "{} are near-duplicates of another, such as {}. An audit counts each such group as little more than one model; state other relatives in a `family` column of --models",
            count(involved.len(), "model"),
            list([a, b].map(|m| &suite.models.names[m]), 2)
        ))
    }
}

fn near_duplicates(
    suite: &Suite,
    parameters: &Parameters,
    residuals: &Residuals,
    models: &[usize],
) -> Vec<(usize, usize)> {
    // On a short test, many respondents give the same answers by chance.
    if suite.items.len() < 200 {
        return Vec::new();
    }
    let names = &suite.models.names;
    let mut order = models.to_vec();
    order.sort_by(|&a, &b| {
        parameters.traits.mean(a)[0]
            .total_cmp(&parameters.traits.mean(b)[0])
            .then(names[a].cmp(&names[b]))
    });
    let alike = |(k, &a): (usize, &usize)| {
        let pairs =
            order[k + 1..].iter().take(NEIGHBOURS).map(|&b| (residuals.correlation(a, b), a, b));
        pairs.filter(|pair| pair.0 >= ALIKE).collect::<Vec<_>>()
    };
    let mut pairs: Vec<(f32, usize, usize)> =
        order.par_iter().enumerate().flat_map_iter(alike).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, a, b)| (a, b)).collect()
}
