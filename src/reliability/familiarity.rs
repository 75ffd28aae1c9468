//! Whether a model scores far above what its results on the other benchmarks predict.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Benchmark, empirical_logit, quantile_of};
use crate::stats::{correlation, logistic, mean, variance};

/// The chance that anything in a clean suite is flagged, shared by every model and benchmark.
const FALSE_ALARM: f64 = 0.01;
/// The least excess worth a flag, as a share of the score range.
const MATERIAL: f64 = 0.08;
const FEWEST_MODELS: usize = 8;
const FEWEST_ANSWERS: usize = 10;
const MOST_PREDICTORS: usize = 8;

/// One score against its prediction from the other benchmarks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surprise {
    /// On the raw score scale.
    pub expected: f64,
    /// Standard errors above (+) or below (-) the prediction.
    pub z: f64,
    /// Too far above for chance, and by enough to matter.
    pub flagged: bool,
}

/// A benchmark's logit scores, standardised over models; NaN for a model with too few answers.
struct Standard {
    values: Vec<f64>,
    centre: f64,
    sd: f64,
}

impl Standard {
    fn new(benchmark: &Benchmark) -> Self {
        let scores = &benchmark.scores;
        let logits = scores.models.iter().map(|m| match m.n {
            0..FEWEST_ANSWERS => f64::NAN,
            n => empirical_logit(scores.scale.unit(m.adjusted), n),
        });
        let known: Vec<f64> = logits.clone().filter(|x| !x.is_nan()).collect();
        let sd = Some(variance(&known).sqrt()).filter(|&sd| sd > 1e-9).unwrap_or(f64::NAN);
        let centre = mean(&known);
        Self { values: logits.map(|x| (x - centre) / sd).collect(), centre, sd }
    }

    /// The share of the score range that a standardised value stands for.
    fn share(&self, value: f64) -> f64 {
        logistic(self.centre + self.sd * value)
    }
}

/// Every benchmark's surprises, by model.
pub(super) fn surprises(benchmarks: &[Benchmark]) -> Vec<Vec<Option<Surprise>>> {
    let all: Vec<Standard> = benchmarks.iter().map(Standard::new).collect();
    let tests = all.iter().flat_map(|s| &s.values).filter(|x| !x.is_nan()).count();
    let one = |(b, benchmark): (usize, &Benchmark)| {
        let mut out = vec![None; all[b].values.len()];
        if let Some(regression) = Regression::new(&all, b, benchmark) {
            let found = regression.screen(FALSE_ALARM / tests as f64);
            regression.models.iter().zip(found).for_each(|(&m, surprise)| out[m] = Some(surprise));
        }
        out
    };
    benchmarks.par_iter().enumerate().map(one).collect()
}

/// The other benchmarks that share enough models with `target`, the most correlated first.
fn related(all: &[Standard], target: usize) -> Vec<&[f64]> {
    let mut others: Vec<(f64, &[f64])> = Vec::new();
    for (_, other) in all.iter().enumerate().filter(|&(b, _)| b != target) {
        let pairs =
            all[target].values.iter().zip(&other.values).filter(|(x, y)| !(*x + *y).is_nan());
        let (x, y): (Vec<f64>, Vec<f64>) = pairs.unzip();
        // Weighted by the overlap, so that a chance fit on a few models does not lead.
        let evidence = correlation(&x, &y).abs() * (x.len() as f64).sqrt();
        if x.len() >= FEWEST_MODELS && evidence.is_finite() {
            others.push((evidence, &other.values));
        }
    }
    others.sort_by(|a, b| b.0.total_cmp(&a.0));
    others.into_iter().map(|(_, values)| values).collect()
}

/// One benchmark's standardised scores, regressed over models on the others.
struct Regression<'a> {
    benchmark: &'a Benchmark,
    target: &'a Standard,
    models: Vec<usize>,
    design: DMatrix<f64>,
    /// Each model's median standing on the other benchmarks.
    elsewhere: Vec<f64>,
}

/// One model under the regression fitted without it.
struct Residual {
    predicted: f64,
    t: f64,
    chance: f64,
}

impl<'a> Regression<'a> {
    /// Takes one predictor for every six models: the closest benchmarks, and the mean of the rest.
    fn new(all: &'a [Standard], b: usize, benchmark: &'a Benchmark) -> Option<Self> {
        let (target, others) = (&all[b], related(all, b));
        let closest = others.first()?;
        let models: Vec<usize> =
            (0..closest.len()).filter(|&m| !(closest[m] + target.values[m]).is_nan()).collect();
        let known = |m: usize, from: usize| -> Vec<f64> {
            others[from..].iter().map(|other| other[m]).filter(|x| !x.is_nan()).collect()
        };
        let elsewhere: Vec<f64> = models.iter().map(|&m| quantile_of(known(m, 0), 0.5)).collect();
        let predictors = (models.len() / 6).clamp(1, MOST_PREDICTORS).min(others.len());
        let design = DMatrix::from_fn(models.len(), predictors + 1, |row, k| {
            let value = match k {
                0 => 1.0,
                k if k < predictors => others[k - 1][models[row]],
                k => mean(&known(models[row], k - 1)),
            };
            if value.is_nan() { elsewhere[row] } else { value }
        });
        Some(Self { benchmark, target, models, design, elsewhere })
    }

    fn observed(&self, row: usize) -> f64 {
        self.target.values[self.models[row]]
    }

    /// The sampling variance of a model's standardised score, were `value` its true one.
    fn sampling(&self, row: usize, value: f64) -> f64 {
        let n = self.benchmark.scores.models[self.models[row]].n as f64;
        let p = self.target.share(value);
        1.0 / ((n * p * (1.0 - p) + 0.5) * self.target.sd.powi(2))
    }

    /// Externally studentised residuals from a fit to the `kept` rows. A model whose score is noisier
    /// than is usual (few answers, or near the floor or the ceiling) has the excess added to its variance.
    fn residuals(&self, kept: &[usize]) -> Vec<Residual> {
        let x = self.design.select_rows(kept);
        let y = DVector::from_iterator(kept.len(), kept.iter().map(|&row| self.observed(row)));
        let width = x.ncols();
        // The ridge only keeps two copies of one benchmark from making the system singular.
        let gram = x.tr_mul(&x) + DMatrix::identity(width, width) * 1e-6;
        let inverse = gram.try_inverse().unwrap_or_else(|| DMatrix::zeros(width, width));
        let weights = &inverse * x.tr_mul(&y);
        let squares = (&y - &x * &weights).norm_squared();
        let fitted = &self.design * weights;
        let leverage = (&self.design * inverse).component_mul(&self.design).column_sum();
        let usual = quantile_of(kept.iter().map(|&row| self.sampling(row, fitted[row])), 0.5);
        let one = |row: usize| {
            let (residual, h) = (self.observed(row) - fitted[row], leverage[row]);
            let (gap, squares, inflation, rows) = if kept.binary_search(&row).is_ok() {
                let free = (1.0 - h).max(1e-9);
                (residual / free, squares - residual * residual / free, 1.0 / free, kept.len() - 1)
            } else {
                (residual, squares, 1.0 + h, kept.len())
            };
            let (predicted, freedom) = (self.observed(row) - gap, (rows - width) as f64);
            // Twice, since whatever makes this score noisy is apt to make its predictors so too.
            let excess = 2.0 * (self.sampling(row, predicted) - usual).max(0.0);
            let t = gap / (inflation * (squares / freedom).max(1e-9) + excess).sqrt();
            let null = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| t > 2.0);
            Residual { predicted, t, chance: null.map_or(1.0, |null| null.sf(t)) }
        };
        (0..self.models.len()).map(one).collect()
    }

    /// Sets the highest residuals aside one by one and keeps them out up to the last that is
    /// significant at `level`, so that several such models cannot hide each other (Rosner 1983).
    fn screen(&self, level: f64) -> Vec<Surprise> {
        let mut kept: Vec<usize> = (0..self.models.len()).collect();
        let mut clean = kept.clone();
        for _ in 0..(kept.len() / 10).clamp(1, 8) {
            let residuals = self.residuals(&kept);
            let highest = (0..kept.len())
                .max_by(|&a, &b| residuals[kept[a]].t.total_cmp(&residuals[kept[b]].t));
            if residuals[kept.remove(highest.unwrap_or(0))].chance < level {
                clean.clone_from(&kept);
            }
        }
        let surprise = |(row, residual): (usize, Residual)| {
            let expected = self.target.share(residual.predicted);
            let material = self.target.share(self.observed(row)) - expected >= MATERIAL;
            // A model that failed one other benchmark is predicted too low here, through no merit.
            let stands_out = self.observed(row) > self.elsewhere[row] + 0.5;
            Surprise {
                expected: self.benchmark.scores.scale.raw(expected),
                z: residual.t,
                flagged: residual.chance < level && material && stands_out,
            }
        };
        self.residuals(&clean).into_iter().enumerate().map(surprise).collect()
    }
}
