//! Variational EM with learned item priors: the estimator for few models and many items.
//!
//! Each item has a normal posterior over its slopes and intercept, and each model one over its traits.
//! A sweep improves one objective, the evidence lower bound, in each in turn; see `docs/methods.md`.

mod accelerate;
mod extras;
mod information;
mod kernel;
mod link;
mod place;
mod prior;
mod problem;
mod relax;
mod side;
mod start;
mod step;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;

use nalgebra::{DMatrix, DVector};

use super::holdout::Holdout;
use super::{Convergence, Design, Gaussians, Parameters, Shape, Structure};
use crate::data::Suite;
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::words::count;
use accelerate::{Stop, TOLERANCE, converge};
pub(crate) use place::place;
use problem::Problem;
pub(crate) use relax::{Relaxed, Sample, relax};
use sweep::{State, Sweeper};
use tiles::Tiles;

/// A trial fit only has to rank numbers of dimensions, and stops this many times sooner.
const TRIAL_LOOSENING: f64 = 20.0;
const SWEEPS: usize = 1000;

fn breakdown() -> Error {
    Error::fit("the fit broke down numerically").help("try fewer dimensions, or a simpler --family")
}

/// Fits of one suite, each of which starts from an earlier one.
pub(crate) struct Estimator<'a> {
    problem: Problem<'a>,
    stop: Stop,
    /// The cells outside the holdout, once a trial has needed them.
    training: Option<Tiles>,
    /// The trials so far, by increasing dimensions.
    trials: Vec<State>,
}

impl<'a> Estimator<'a> {
    /// Only `models` shape the items. The others come back with the prior as their traits.
    pub fn new(suite: &'a Suite, design: &Design, models: &[usize]) -> Result<Self> {
        let stop = Stop {
            tolerance: design.tolerance.unwrap_or(TOLERANCE),
            sweeps: design.max_iterations.unwrap_or(SWEEPS),
        };
        Ok(Self {
            problem: Problem::new(suite, design, models.to_vec())?,
            stop,
            training: None,
            trials: Vec::new(),
        })
    }

    /// Sets what each of the suite's models' answers is worth.
    pub fn weighted(mut self, weights: Option<&[f64]>) -> Self {
        self.problem.weigh(weights);
        self
    }

    /// A quick fit without the `holdout`, which must be the same in every trial.
    pub fn trial(
        &mut self,
        dims: usize,
        holdout: &Holdout,
        observer: &dyn Observer,
    ) -> Result<Parameters> {
        let keep = |model, item| !holdout.hides(model, item);
        let mut state = self.start(dims, &keep);
        let mut sweeper = Sweeper::new(
            &self.problem,
            self.training.get_or_insert_with(|| self.problem.pack(keep)),
        );
        let stop = Stop { tolerance: TRIAL_LOOSENING * TOLERANCE, sweeps: SWEEPS };
        let convergence = converge(
            &mut sweeper,
            &mut state,
            stop,
            &format!("trying {}", count(dims, "dimension")),
            observer,
        )?;
        let parameters = export(&sweeper, &state, convergence);
        self.trials.push(state);
        Ok(parameters)
    }

    /// The fit of every cell.
    pub fn finish(mut self, dims: usize, observer: &dyn Observer) -> Result<Parameters> {
        self.training = None;
        let mut state = self.start(dims, &|_, _| true);
        self.trials.clear();
        let tiles = self.problem.pack(|_, _| true);
        let mut sweeper = Sweeper::new(&self.problem, &tiles);
        let convergence = converge(
            &mut sweeper,
            &mut state,
            self.stop,
            &format!("fitting {}", count(dims, "dimension")),
            observer,
        )?;
        sweeper
            .standardise(&mut state, None)
            .and_then(|()| orient(&self.problem, &mut state))
            .ok_or_else(breakdown)?;
        let mut parameters = export(&sweeper, &state, convergence);
        prior::learn(&state.items, &self.problem.groups)
            .and_then(|learned| {
                information::widen_errors(&self.problem, &learned.priors, &mut parameters)
            })
            .ok_or_else(breakdown)?;
        // Whitening, wider errors and discounts all leave the traits a little off what scoring the same
        // answers would give. Scoring them again makes the two agree.
        let Self { problem, .. } = &self;
        if problem.link != link::Link::Logistic {
            problem
                .items
                .iter()
                .enumerate()
                .for_each(|(unit, &item)| state.items.import(unit, &parameters.items, item));
        }
        sweeper.place_models(&mut state, &parameters.trait_covariance);
        problem
            .models
            .iter()
            .enumerate()
            .for_each(|(unit, &model)| state.models.export(unit, &mut parameters.traits, model));
        Ok(parameters)
    }

    fn start(&self, dims: usize, keep: start::Keep) -> State {
        match self.trials.iter().rfind(|trial| trial.dims() <= dims) {
            Some(trial) if trial.dims() == dims => trial.clone(),
            Some(trial) => start::widen(&self.problem, trial, dims, keep),
            None => {
                start::widen(&self.problem, &start::item_means(&self.problem, keep), dims, keep)
            }
        }
    }
}

/// Turns exploratory traits to the principal axes of the standardised loadings, largest first, and
/// signs every trait so that a model higher on it does better on the whole.
fn orient(problem: &Problem, state: &mut State) -> Option<()> {
    if !problem.family.has_slopes() {
        return Some(());
    }
    let dims = state.dims();
    let mut loadings =
        DMatrix::from_fn(dims, state.items.count, |k, unit| f64::from(state.items.get(unit, k)));
    for mut item in loadings.column_iter_mut() {
        item /= super::fit::latent_sd(item.norm_squared());
    }
    let mut axes = DMatrix::identity(dims, dims);
    if problem.structure == Structure::Exploratory {
        axes = super::principal_axes(&loadings * loadings.transpose()).1;
    }
    let total = loadings.column_sum();
    for mut axis in axes.column_iter_mut() {
        axis *= axis.dot(&total).signum();
    }
    state.rescale(&DVector::zeros(dims), &axes.transpose())
}

fn export(sweeper: &Sweeper, state: &State, convergence: Convergence) -> Parameters {
    let (problem, dims) = (sweeper.problem, state.dims());
    let mut items = Gaussians::zeros(problem.items.len(), dims + 1);
    let mut shapes = vec![Shape::Logistic; problem.items.len()];
    for (unit, &item) in problem.items.iter().enumerate() {
        state.items.export(unit, &mut items, item);
        shapes[item] = extras::shape(problem, &state.items, unit);
    }
    let trait_covariance = sweeper.trait_covariance(state);
    let mut traits = Gaussians::zeros(problem.places.len(), dims);
    for (model, place) in problem.places.iter().enumerate() {
        match place {
            Some(unit) => state.models.export(*unit as usize, &mut traits, model),
            None => traits.set(model, &vec![0.0; dims], &trait_covariance),
        }
    }
    Parameters {
        items,
        shapes,
        traits,
        trait_covariance,
        convergence,
        likelihood: None,
        warnings: Vec::new(),
    }
}
