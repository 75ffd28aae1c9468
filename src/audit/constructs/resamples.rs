//! The panel drawn again many times, without refitting.
//!
//! A resample gives each lineage of models an exponential weight (the Bayesian bootstrap, Rubin 1981).
//! Resample 0 is the panel as it is. The weights are a fixed design, keyed on the models' names, so
//! they do not depend on the seed or on the order of the input.

use nalgebra::{DMatrix, DVector};
use rand_distr::{Distribution, Gamma};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::correlations::Interval;
use super::moments::{TraitSums, products};
use crate::audit::rules::{FEWEST_MODELS, RESAMPLES};
use crate::audit::space::Space;
use crate::stats::{name_key, stream, variance};

/// The variance that is left to a dimension which a resample does without.
const DROPPED: f64 = 1e-4;

pub(super) struct Resamples {
    /// One column for each, summing to 1.
    pub weights: DMatrix<f64>,
    traits: TraitSums,
    /// For each, the lower Cholesky factor L of the traits' covariance. For slopes or a direction x,
    /// L' x is in coordinates where a correlation is a cosine.
    pub roots: Vec<DMatrix<f64>>,
    /// For each, how many of the fit's dimensions it believes in.
    dims: Vec<usize>,
    /// The number of independent models that the panel is worth.
    models: f64,
    /// The number of equal lineages that would be as informative.
    lineages: f64,
    /// The t quantile for a 95% interval.
    t: f64,
}

impl Resamples {
    pub fn new(space: &Space) -> Self {
        let (panel, size) = (&space.fit.panel, space.dims());
        let mut factors = DMatrix::from_element(space.suite.models.len(), 1 + RESAMPLES, 1.0);
        let mut squares = 0.0;
        for lineage in &panel.lineages {
            let mut rng = stream(name_key(&space.suite.models.names[lineage[0]]), 0);
            // A lineage that is worth less than one model varies as a part of one would.
            let worth: f64 = lineage.iter().map(|&m| panel.weights[m]).sum();
            let gamma =
                Gamma::new(worth.min(1.0), worth.min(1.0).recip()).expect("weights are positive");
            for b in 1..=RESAMPLES {
                let factor = gamma.sample(&mut rng) + 1e-9;
                lineage.iter().for_each(|&m| factors[(m, b)] = factor);
            }
            squares += worth * worth.max(1.0);
        }
        let mut weights = factors.select_rows(&space.models);
        for mut column in weights.column_iter_mut() {
            column.component_mul_assign(&space.weights);
            column /= column.sum();
        }
        let unsure = space.models.iter().zip(&space.weights);
        let unsure: DMatrix<f64> =
            unsure.map(|(&m, &w)| space.fit.parameters.traits.covariance_matrix(m) * w).sum();
        let unsure = &space.whiten * unsure * space.whiten.transpose();
        let (dims, traits) = (believed_dims(space), TraitSums::new(&space.traits, &weights));
        let root = |b: usize| {
            let mut full = traits.covariance(b) + &unsure;
            for k in dims[b]..size {
                full.row_mut(k).fill(0.0);
                full.column_mut(k).fill(0.0);
                full[(k, k)] = DROPPED;
            }
            full.cholesky().map_or_else(|| DMatrix::identity(size, size), |root| root.unpack())
        };
        let roots = (0..=RESAMPLES).map(root).collect();
        let lineages = panel.effective_models().powi(2) / squares;
        let t =
            StudentsT::new(0.0, 1.0, (lineages - 1.0).max(1.0)).expect("the freedom is positive");
        let t = if panel.effective_models() < FEWEST_MODELS / 2.0 {
            f64::INFINITY
        } else {
            t.inverse_cdf(0.975)
        };
        Self { weights, traits, roots, dims, models: panel.effective_models(), lineages, t }
    }

    /// The covariances of `values` with each trait: a column for each resample.
    pub fn covariances(&self, space: &Space, values: &DVector<f64>) -> DMatrix<f64> {
        let sums = products(&space.traits, values) * &self.weights;
        let mut covariances = sums.rows(1, space.dims()).into_owned();
        for (b, mut column) in covariances.column_iter_mut().enumerate() {
            column.axpy(-sums[(0, b)], &self.traits.mean(b), 1.0);
        }
        covariances
    }

    /// The slopes of a profile on the traits, in each resample's own coordinates: a column for each.
    pub fn regress(&self, space: &Space, profile: &DVector<f64>) -> DMatrix<f64> {
        let mut slopes = self.covariances(space, profile);
        for (b, mut column) in slopes.column_iter_mut().enumerate() {
            column.rows_range_mut(self.dims[b]..).fill(0.0);
            self.roots[b].solve_lower_triangular_mut(&mut column);
        }
        slopes
    }

    /// Takes a column for each resample from its own coordinates back to those of the traits.
    pub fn on_traits(&self, mut columns: DMatrix<f64>) -> DMatrix<f64> {
        for (root, mut column) in self.roots.iter().zip(columns.column_iter_mut()) {
            root.tr_solve_lower_triangular_mut(&mut column);
        }
        columns
    }

    /// The 95% interval of a statistic, from its value in each resample.
    pub fn plain_interval(&self, values: &[f64]) -> Interval {
        self.around(values, 1e-12)
    }

    /// The same for a correlation, on Fisher's z. The bootstrap often understates the variance of a
    /// high one, so it is taken to be at least what independent normal scores would give.
    pub fn interval(&self, values: &[f64]) -> Interval {
        let z: Vec<f64> = values.iter().map(|r| r.clamp(-0.9999, 0.9999).atanh()).collect();
        let Interval { value, low, high } = self.around(&z, (self.models - 3.0).max(1.0).recip());
        Interval { value: value.tanh(), low: low.tanh(), high: high.tanh() }
    }

    fn around(&self, values: &[f64], least_variance: f64) -> Interval {
        let known: Vec<f64> = values[1..].iter().copied().filter(|v| v.is_finite()).collect();
        // The bootstrap's variance is short by (n - 1) / (n + 1).
        let widen = (self.lineages + 1.0) / (self.lineages - 1.0).max(1.0);
        let reach = self.t * (variance(&known) * widen).max(least_variance).sqrt();
        Interval { value: values[0], low: values[0] - reach, high: values[0] + reach }
    }
}

/// Where the dimensions were chosen, a share of the resamples does with the runner-up: the chance,
/// from the held-out gain and its standard error, that the added ones are no gain at all.
fn believed_dims(space: &Space) -> Vec<usize> {
    let (evidence, dims) = (&space.fit.context.evidence, space.dims());
    let chosen = evidence.iter().find(|row| row.dims == dims);
    let z = chosen.and_then(|row| Some(row.gain? / row.gain_se?)).unwrap_or(f64::INFINITY);
    let doubting = (Normal::standard().sf(if z.is_nan() { 0.0 } else { z.clamp(0.0, 9.0) })
        * RESAMPLES as f64) as usize;
    let fewer = evidence.iter().map(|row| row.dims).filter(|&fewer| fewer < dims).max();
    let believed = |b: usize| fewer.filter(|_| (1..=doubting).contains(&b)).unwrap_or(dims);
    (0..=RESAMPLES).map(believed).collect()
}
