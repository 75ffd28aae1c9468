//! A score's correlation with each axis, cross-fitted, in every resample of the panel.
//!
//! The items are split in two. With S the mean score, S_h the part of it that comes from half h, and
//! T_h the level on an axis estimated without that half, r = sum over h of cov(S_h, T_h) / (sd S sd T_h).
//! So no answer is correlated with itself, and the score keeps its full length.

use nalgebra::{DMatrix, DVector};

use super::axes::{Axes, Draws};
use super::resamples::{Resamples, covariance, covariances};
use crate::audit::space::Space;
use crate::data::Group;
use crate::irt::variational::place;

/// An estimate and its 95% interval; NaN where there is none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// What the correlations of every benchmark share.
pub(super) struct CrossFit<'a> {
    space: &'a Space<'a>,
    pub resamples: &'a Resamples,
    pub draws: &'a Draws<'a>,
    /// Each item's half.
    halves: Vec<usize>,
    /// The whitened traits as estimated without each half, and their covariance in each resample.
    traits: [(DMatrix<f64>, Vec<DMatrix<f64>>); 2],
}

fn in_each(traits: &DMatrix<f64>, weights: &DMatrix<f64>) -> Vec<DMatrix<f64>> {
    weights.column_iter().map(|weights| covariance(traits, &weights.into())).collect()
}

impl<'a> CrossFit<'a> {
    pub fn new(space: &'a Space<'a>, resamples: &'a Resamples, draws: &'a Draws<'a>) -> Self {
        let (suite, mut halves) = (space.suite, vec![0; space.suite.items.len()]);
        let subsets = suite.items.subsets();
        let dealt = subsets.iter().flat_map(|subset| space.varying(&subset.items));
        dealt.enumerate().for_each(|(turn, item)| halves[item] = turn % 2);
        let traits = [0, 1].map(|half| {
            let placed =
                place(&space.fit.parameters, &suite.matrix, |i| (halves[i] != half).then_some(i));
            let traits = DMatrix::from_fn(space.models.len(), space.dims(), |m, k| {
                placed.mean(space.models[m])[k]
            }) * space.whiten.transpose();
            let covariances = in_each(&traits, &resamples.weights);
            (traits, covariances)
        });
        Self { space, resamples, draws, halves, traits }
    }

    /// For each axis and resample, the correlation of a group's mean score, over the models that answered any of it.
    pub fn correlate(&self, axes: &Axes, group: &Group) -> Vec<Vec<f64>> {
        let (models, matrix) = (&self.space.models, &self.space.suite.matrix);
        let halves = [0, 1].map(|h| {
            matrix.model_means(group.items.iter().copied().filter(|&i| self.halves[i] == h))
        });
        let answers = |m: usize| (halves[0][models[m]].0 + halves[1][models[m]].0) as f64;
        let parts = halves.each_ref().map(|means| {
            let part = |m: usize, (n, mean): (usize, f64)| {
                if n == 0 { 0.0 } else { mean * n as f64 / answers(m) }
            };
            DVector::from_fn(models.len(), |m, _| part(m, means[models[m]]))
        });
        let absent: Vec<usize> = (0..models.len()).filter(|&m| answers(m) == 0.0).collect();
        let partial = (!absent.is_empty()).then(|| {
            let mut weights = self.resamples.weights.clone();
            absent.iter().for_each(|&m| weights.row_mut(m).fill(0.0));
            weights.column_iter_mut().for_each(|mut column| column /= column.sum());
            (self.traits.each_ref().map(|(traits, _)| in_each(traits, &weights)), weights)
        });
        let weights = partial.as_ref().map_or(&self.resamples.weights, |partial| &partial.1);
        let spread = |h: usize| partial.as_ref().map_or(&self.traits[h].1, |partial| &partial.0[h]);
        let score = &parts[0] + &parts[1];
        let variances =
            covariances(&DMatrix::from_columns(std::slice::from_ref(&score)), &score, weights);
        let shared = [0, 1].map(|h| covariances(&self.traits[h].0, &parts[h], weights));
        let with = |directions: &DMatrix<f64>| {
            let directions = self.resamples.on_traits(directions.clone());
            let r = |(b, axis): (usize, nalgebra::DVectorView<f64>)| {
                let half = |h: usize| {
                    shared[h].column(b).dot(&axis) / (&spread(h)[b] * axis).dot(&axis).sqrt()
                };
                if variances[b] > 1e-12 {
                    (half(0) + half(1)) / variances[b].sqrt()
                } else {
                    f64::NAN
                }
            };
            directions.column_iter().enumerate().map(r).collect()
        };
        self.draws.for_scores(axes, group).into_iter().map(with).collect()
    }
}
