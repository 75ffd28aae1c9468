//! Whether two blocks of items rank the models differently, beyond the luck of which items are in which.
//!
//! Each item is a vector over models: its share of [`Space::profile`]. That is on the scale of the
//! logit, so blocks that differ only in difficulty have the same profile.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::audit::rules::SILENT;
use crate::audit::space::Space;

/// More models than this add time and little power.
const MOST_MODELS: usize = 256;

/// The varying items of a benchmark or subset, in strata within which they are compared.
#[derive(Clone)]
pub(super) struct Vectors {
    pub items: Vec<usize>,
    /// A centred and weighted column for each item.
    values: DMatrix<f64>,
    pub information: Vec<f64>,
    /// The same, less the item's share of its stratum's profile.
    pub residuals: DMatrix<f64>,
    strata: Vec<usize>,
    /// For each row, the half of the panel that it is in. Relatives are in one half.
    halves: Vec<bool>,
}

/// How two blocks differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contrast {
    /// Between their profiles, corrected for noise; 0 if one is silent.
    pub correlation: f64,
    /// The block on which models hardly differ, if there is one.
    pub silent: Option<usize>,
    /// Whether both profiles are more signal than noise.
    pub clear: bool,
    /// The squared distance between the profiles, over what chance gives.
    pub size: f64,
    pub p_value: f64,
    /// The share of the items whose stratum has both blocks.
    pub coverage: f64,
}

impl Vectors {
    pub fn new(space: &Space, items: &[usize]) -> Self {
        let (items, step) = (space.varying(items), space.models.len().div_ceil(MOST_MODELS));
        let places: Vec<usize> = (0..space.models.len()).step_by(step).collect();
        let information: Vec<f64> = items.iter().map(|&i| space.information[i]).collect();
        let weights = space.weights.select_rows(&places);
        let (total, roots) = (weights.sum(), weights.map(f64::sqrt));
        let mut values = space.traits.select_rows(&places) * space.slopes.select_columns(&items);
        for (mut column, &item) in values.column_iter_mut().zip(&items) {
            column *= space.information[item];
            space.residuals(item, |place| place % step == 0, |place, r| column[place / step] += r);
            column.add_scalar_mut(-column.dot(&weights) / total);
            column.component_mul_assign(&roots);
        }
        let side = space.fit.panel.halves(|m| &space.suite.models.names[m]);
        let halves = places.iter().map(|&place| side[space.models[place]]).collect();
        let subsets: Vec<&str> =
            items.iter().map(|&i| &*space.suite.items.list[i].subset).collect();
        let (residuals, strata) = (values.clone(), vec![0; items.len()]);
        Self { items, values, information, residuals, strata, halves }.within(&subsets)
    }

    /// The same items, compared only with those that also have the same label.
    pub fn within<T: Ord>(mut self, labels: &[T]) -> Self {
        let mut known = std::collections::BTreeMap::new();
        for (stratum, label) in self.strata.iter_mut().zip(labels) {
            let next = known.len();
            *stratum = *known.entry((*stratum, label)).or_insert(next);
        }
        let mut sums = DMatrix::zeros(self.values.nrows(), known.len());
        let mut totals = vec![0.0; known.len()];
        for (k, &stratum) in self.strata.iter().enumerate() {
            sums.column_mut(stratum).axpy(1.0, &self.values.column(k), 1.0);
            totals[stratum] += self.information[k];
        }
        self.residuals.copy_from(&self.values);
        for (k, &stratum) in self.strata.iter().enumerate() {
            let share = self.information[k] / totals[stratum];
            self.residuals.column_mut(k).axpy(-share, &sums.column(stratum), 1.0);
        }
        self
    }

    /// The same items, all in one stratum.
    pub fn pooled(&self) -> Self {
        let none = vec![0; self.items.len()];
        Self { strata: none.clone(), ..self.clone() }.within(&none)
    }

    /// The same items as seen by one half of the panel.
    pub fn half(&self, half: bool) -> Self {
        let rows: Vec<usize> = (0..self.halves.len()).filter(|&m| self.halves[m] == half).collect();
        Self {
            items: self.items.clone(),
            values: self.values.select_rows(&rows),
            information: self.information.clone(),
            residuals: self.residuals.select_rows(&rows),
            strata: self.strata.clone(),
            halves: vec![half; rows.len()],
        }
    }

    /// Contrasts the items for which `sides` is 0 with those for which it is 1.
    ///
    /// If the items were dealt to the blocks at random within strata, the squared distance between
    /// the profiles would be a weighted sum of chi-squares, whose mean and variance follow from the
    /// residuals. The p-value is from the chi-square with those moments (Satterthwaite 1946).
    pub fn contrast(&self, sides: &[Option<usize>]) -> Option<Contrast> {
        let mut totals = vec![[0.0; 2]; self.strata.iter().max()? + 1];
        let placed = || sides.iter().enumerate().filter_map(|(k, side)| Some((k, (*side)?)));
        placed().for_each(|(k, side)| totals[self.strata[k]][side] += self.information[k]);
        // Both blocks weigh the strata alike, so that a difference between strata is none between them.
        let harmonic = |[a, b]: [f64; 2]| if a * b > 0.0 { a * b / (a + b) } else { 0.0 };
        let total: f64 = totals.iter().copied().map(harmonic).sum();
        let used: Vec<(usize, usize)> =
            placed().filter(|&(k, _)| harmonic(totals[self.strata[k]]) > 0.0).collect();
        let mut profiles = [0, 1].map(|_| DVector::zeros(self.values.nrows()));
        let (mut noise, mut energy, mut overlap) = ([0.0; 2], 0.0, 0.0);
        for (at, &(k, side)) in used.iter().enumerate() {
            let stratum = totals[self.strata[k]];
            let weight = harmonic(stratum) / (stratum[side] * total);
            let (own, next) = (self.residuals.column(k), used[(at + 1) % used.len()].0);
            profiles[side].axpy(weight, &self.values.column(k), 1.0);
            noise[side] += weight * weight * own.norm_squared();
            energy += own.norm_squared();
            overlap += own.dot(&self.residuals.column(next)).powi(2);
        }
        let freedom = (energy * energy / (overlap * used.len() as f64)).max(1.0);
        let size = (&profiles[0] - &profiles[1]).norm_squared() / (noise[0] + noise[1]);
        let signal = [0, 1].map(|side| (profiles[side].norm_squared() - noise[side]).max(0.0));
        let silent = (0..2).find(|&s| signal[s] + noise[s] < SILENT * SILENT * signal[1 - s]);
        let correlation = profiles[0].dot(&profiles[1]) / (signal[0] * signal[1]).sqrt();
        let null =
            ChiSquared::new(freedom).ok().filter(|_| size > 0.0 && (size * freedom).is_finite())?;
        Some(Contrast {
            correlation: if silent.is_some() { 0.0 } else { correlation.clamp(-1.0, 1.0) },
            silent,
            clear: signal[0] > noise[0] && signal[1] > noise[1],
            size,
            p_value: null.sf(size * freedom),
            coverage: used.len() as f64 / self.items.len() as f64,
        })
    }
}
