//! Who the models are: which of them shape a fit, which are related, and what each is worth.
//!
//! A fit builds its [`Panel`] once, and everything after it reads that.

mod residuals;
mod screen;
mod twins;

use std::collections::BTreeSet;

use super::Parameters;
use crate::data::Suite;
use residuals::Residuals;
pub(crate) use screen::{Remark, SMALL_PANEL, Screen, screen};
pub(crate) use twins::Twins;
use twins::{ALIKE, Leaders, closest_first};

/// The models that calibrated a fit, in clusters that count as one draw from the population.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    /// In order of their members' names.
    pub clusters: Vec<Vec<usize>>,
    /// How much of an independent model each of the suite's models is worth.
    pub weights: Vec<f64>,
    /// Near-duplicates that no stated family accounts for.
    pub unstated: Option<Remark>,
}

impl Panel {
    /// Joins `models` that share a family, are [`Twins`], or have nearly the same residuals from the fit.
    pub fn new(suite: &Suite, parameters: &Parameters, models: &[usize], twins: Twins) -> Self {
        let residuals = Residuals::of_fit(suite, parameters);
        let (mut leaders, families) = (Leaders::of_families(suite), suite.models.families());
        let alike = residuals.pairs(suite, models).into_iter().filter(|pair| pair.0 >= ALIKE);
        let pairs = closest_first(
            alike.chain(twins.pairs).filter(|&(_, a, b)| families[a] != families[b]).collect(),
        );
        pairs.iter().for_each(|&(_, a, b)| leaders.join(a, b));
        let clusters = leaders.clusters(suite, models);
        let mut weights = residuals.weights(&clusters);
        weights
            .iter_mut()
            .zip(twins.weights.into_iter().flatten())
            .for_each(|(weight, twin)| *weight = weight.min(twin));
        let involved: BTreeSet<usize> = pairs.iter().flat_map(|&(_, a, b)| [a, b]).collect();
        let unstated = pairs.first().map(|&(_, a, b)| Remark::Relatives {
            models: involved.len(),
            closest: [a, b].map(|m| suite.models.names[m].clone()),
        });
        Self { clusters, weights, unstated }
    }

    /// The models, cluster by cluster.
    pub fn models(&self) -> Vec<usize> {
        self.clusters.concat()
    }

    /// The number of independent models that the panel is worth.
    pub fn effective_models(&self) -> f64 {
        self.clusters.iter().flatten().map(|&m| self.weights[m]).sum()
    }
}
