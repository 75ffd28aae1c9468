//! Each item on its own against a few given traits, under a prior too wide to hide anything.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::information::Panel;
use super::problem::Problem;
use super::side::{Layout, Side};
use super::step::Prior;
use super::sweep::{State, Sweeper};
use super::{extras, start};
use crate::data::Suite;
use crate::error::Result;
use crate::irt::gaussians::triangle;
use crate::irt::{Design, Family, Gaussians, Shape};
use crate::observer::Observer;

const STEPS: usize = 12;
/// The prior variances of a slope and of an intercept around their group's means.
const SLOPE_VARIANCE: f64 = 2.0;
const INTERCEPT_VARIANCE: f64 = 6.0;

/// What each item's own answers say about its slopes.
pub(crate) struct Regression {
    /// The likelihood of slopes a is proportional to exp(h . a - a' J a / 2). Each "mean" is an h,
    /// and each "covariance" a J.
    pub likelihoods: Gaussians,
    /// The most probable slopes and intercept.
    pub modes: Gaussians,
    pub shapes: Vec<Shape>,
}

/// Regresses every item on `traits`, using only `models`, with each model's answers times its weight.
///
/// `initial` has each item's slopes and intercept to start from.
pub(crate) fn regress(
    suite: &Suite,
    family: Family,
    (models, weights): (&[usize], Option<&[f64]>),
    traits: &Gaussians,
    initial: &Gaussians,
    observer: &dyn Observer,
) -> Result<Regression> {
    let dims = traits.size;
    let family = if family == Family::Rasch { Family::TwoPl } else { family };
    let problem = Problem::new(suite, &Design::exploratory(family, dims), models.to_vec())?;
    let tiles = problem.pack(|_, _| true, weights);
    let mut state = State {
        items: start::blank_items(&problem, dims),
        models: Side::new(Layout::models(dims), models.len(), 0.0),
    };
    problem
        .items
        .iter()
        .enumerate()
        .for_each(|(unit, &item)| state.items.import(unit, initial, item));
    problem
        .models
        .iter()
        .enumerate()
        .for_each(|(unit, &model)| state.models.import(unit, traits, model));
    let variances = DVector::from_fn(dims + 1, |k, _| {
        if k < dims { super::prior::knob("SV", SLOPE_VARIANCE) } else { INTERCEPT_VARIANCE }
    });
    let wide = |group: &super::prior::ItemGroup| Prior {
        units: group.units.clone(),
        free: vec![true; dims + 1],
        mean: state.items.moments(group.units.clone()).0 / group.units.len() as f64,
        precision: DMatrix::from_diagonal(&variances.map(f64::recip)),
    };
    let priors: Vec<Prior> = problem.groups.iter().map(wide).collect();
    let mut sweeper = Sweeper::new(&problem, &tiles);
    for _ in 0..STEPS {
        observer.step("measuring each item against the constructs")?;
        // With no variance of its own, an item steps toward its mode rather than its mean.
        for tile in state.items.lanes.chunks_exact_mut(state.items.layout.stride()) {
            tile[dims + 1..][..triangle(dims + 1)].fill(Default::default());
        }
        sweeper.step_items(&mut state, &priors);
    }

    let panel = Panel { problem: &problem, traits, weights };
    let likelihood = |(unit, prior): (usize, &Prior)| {
        let mode: Vec<f64> = (0..=dims).map(|k| f64::from(state.items.get(unit, k))).collect();
        let mut shape = extras::shape(&problem, &state.items, unit);
        let covariance = panel.covariance(unit, &mode, &mut shape, prior)?;
        // The slopes' marginal posterior, divided by their prior.
        let precision = covariance.view((0, 0), (dims, dims)).clone_owned().cholesky()?.inverse();
        let own = prior.precision.view((0, 0), (dims, dims));
        let shift =
            &precision * DVector::from_column_slice(&mode[..dims]) - own * prior.mean.rows(0, dims);
        Some((mode, covariance, shift, precision - own, shape))
    };
    let units: Vec<(usize, &Prior)> =
        priors.iter().flat_map(|p| p.units.clone().map(move |unit| (unit, p))).collect();
    let count = units.len();
    let mut out = Regression {
        likelihoods: Gaussians::zeros(count, dims),
        modes: Gaussians::zeros(count, dims + 1),
        shapes: vec![Shape::Logistic; count],
    };
    for (&item, found) in
        problem.items.iter().zip(units.into_par_iter().map(likelihood).collect::<Vec<_>>())
    {
        let (mode, covariance, shift, information, shape) = found.ok_or_else(super::breakdown)?;
        out.modes.set(item, &mode, &covariance);
        out.likelihoods.set(item, shift.as_slice(), &information);
        out.shapes[item] = shape;
    }
    Ok(out)
}
