//! Each item refitted under a prior that is wide in a few chosen directions, so that it can hide nothing there.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::information::widen_errors;
use super::problem::Problem;
use super::side::{Layout, Side};
use super::step::Prior;
use super::sweep::{State, Sweeper};
use super::{breakdown, extras, prior, start};
use crate::data::Suite;
use crate::error::Result;
use crate::irt::{Convergence, Design, Family, Fit, Gaussians, Shape, packed};
use crate::observer::Observer;
use crate::stats::dot;

const STEPS: usize = 10;
/// What is added to the prior variance of the slope in each chosen direction.
const ADDED_VARIANCE: f64 = 2.0;
const LEAST_VARIANCE: f32 = 1e-3;

/// What each item's own answers say about its slopes z in the chosen directions.
pub(crate) struct Relaxed {
    /// The likelihood of z is proportional to exp(h . z - z' J z / 2). Each "mean" is an h, and each
    /// "covariance" a J.
    pub likelihoods: Gaussians,
    /// The posterior of z under the wide prior.
    pub slopes: Gaussians,
    /// The expected squared length of the slopes in all other directions.
    pub beyond: Vec<f64>,
}

/// The panel that items are refitted on.
pub(crate) struct Sample<'a> {
    pub models: &'a [usize],
    /// What each of the suite's models' answers is worth, unless all are worth one.
    pub weights: Option<&'a [f64]>,
    /// Takes the fit's traits to uncorrelated ones of unit variance.
    pub whiten: &'a DMatrix<f64>,
}

/// The columns of `basis` are the chosen directions, orthonormal among the whitened traits.
pub(crate) fn relax(
    suite: &Suite,
    fit: &Fit,
    sample: &Sample,
    basis: &DMatrix<f64>,
    observer: &dyn Observer,
) -> Result<Relaxed> {
    let dims = fit.parameters.dims();
    let family = if fit.family.has_slopes() { fit.family } else { Family::TwoPl };
    let mut problem =
        Problem::new(suite, &Design::exploratory(family, dims), sample.models.to_vec())?;
    problem.weigh(sample.weights);
    problem.adopt_precisions(&fit.parameters.shapes);
    let tiles = problem.pack(|_, _| true);
    let mut state = resume(&problem, fit);
    state.rescale(&DVector::zeros(dims), sample.whiten).ok_or_else(breakdown)?;

    // The chosen directions among an item's slopes and intercept, as rows.
    let chosen = basis.transpose().insert_column(dims, 0.0);
    let mut priors = prior::learn(&state.items, &problem.groups).ok_or_else(breakdown)?.priors;
    for prior in &mut priors {
        let covariance =
            inverse(prior.precision.clone())? + ADDED_VARIANCE * chosen.tr_mul(&chosen);
        prior.precision = inverse(covariance)?;
    }
    let mut sweeper = Sweeper::new(&problem, &tiles);
    for step in 0..STEPS {
        sweeper.damped = step > 1;
        observer.step("measuring each item against the constructs")?;
        sweeper.step_items(&mut state, &priors);
    }
    let mut refit = super::export(&sweeper, &state, Convergence::default());
    widen_errors(&problem, &priors, &mut refit).ok_or_else(breakdown)?;

    let slopes = refit.items.mapped(&chosen);
    let squared = |of: &Gaussians, i: usize, size: usize| {
        dot(&of.mean(i)[..size], of.mean(i)) + (0..size).map(|k| of.se(i, k).powi(2)).sum::<f64>()
    };
    let beyond = (0..slopes.len())
        .map(|i| (squared(&refit.items, i, dims) - squared(&slopes, i, slopes.size)).max(0.0))
        .collect();
    Ok(Relaxed { likelihoods: likelihoods(&problem, &priors, &chosen, &slopes)?, slopes, beyond })
}

fn inverse(matrix: DMatrix<f64>) -> Result<DMatrix<f64>> {
    matrix.cholesky().map(|root| root.inverse()).ok_or_else(breakdown)
}

/// The state that a fit, by either estimator, ended in.
fn resume(problem: &Problem, fit: &Fit) -> State {
    let parameters = &fit.parameters;
    let models = Side::new(Layout::models(parameters.dims()), problem.models.len(), 0.0);
    let mut state = State { items: start::blank_items(problem, parameters.dims()), models };
    for (unit, &item) in problem.items.iter().enumerate() {
        state.items.import(unit, &parameters.items, item);
        // A slope that the fit held fixed has no variance, and no prior can be learned from none.
        for entry in (0..=parameters.dims()).map(|k| parameters.dims() + 1 + packed(k, k)) {
            state.items.set(unit, entry, state.items.get(unit, entry).max(LEAST_VARIANCE));
        }
        // Marginal likelihood leaves out the ratings that nobody gave, so its scale can differ.
        let shape = &parameters.shapes[item];
        if !fit.family.takes_ratings()
            || matches!(shape, Shape::Graded { levels, .. } if levels == problem.levels(item))
        {
            state.items.set_extras(unit, &extras::of_shape(shape, problem.link));
        }
    }
    extras::centre_thresholds(problem, &mut state.items);
    extras::repair(problem, &mut state.items);
    problem
        .models
        .iter()
        .enumerate()
        .for_each(|(unit, &model)| state.models.import(unit, &parameters.traits, model));
    state
}

/// Each item's posterior in the chosen directions, divided by its prior there.
fn likelihoods(
    problem: &Problem,
    priors: &[Prior],
    chosen: &DMatrix<f64>,
    slopes: &Gaussians,
) -> Result<Gaussians> {
    let mut likelihoods = Gaussians::zeros(slopes.len(), slopes.size);
    for prior in priors {
        let assumed = inverse(chosen * inverse(prior.precision.clone())? * chosen.transpose())?;
        let pull = &assumed * chosen * &prior.mean;
        let divide = |&item: &usize| {
            let precision = inverse(slopes.covariance_matrix(item))?;
            Ok((
                &precision * DVector::from_column_slice(slopes.mean(item)) - &pull,
                precision - &assumed,
            ))
        };
        let items = &problem.items[prior.units.clone()];
        for (&item, (shift, information)) in
            items.iter().zip(items.par_iter().map(divide).collect::<Result<Vec<_>>>()?)
        {
            likelihoods.set(item, shift.as_slice(), &information);
        }
    }
    Ok(likelihoods)
}
