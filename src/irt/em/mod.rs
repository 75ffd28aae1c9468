//! Marginal maximum likelihood (Bock and Aitkin 1981), for many respondents and few items.

mod curve;
pub(super) mod grid;
mod information;
mod model;
mod patterns;
mod place;
mod posterior;
mod results;
mod search;
mod setup;
mod start;
#[cfg(test)]
mod tests;

use nalgebra::DMatrix;

use self::curve::Kind;
use self::model::{FLOOR_PRIOR, INTERCEPT_PRIOR, Item, Model, SLIP_PRIOR, SLOPE_PRIOR};
use self::patterns::Patterns;
pub(crate) use self::place::place;
use self::search::State;
use super::{Design, Family, Gaussians, Likelihood, Parameters};
use crate::data::Suite;
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::words::{count, list};

/// A parameter with a larger standard error than this is not determined by the data.
const UNDETERMINED_SE: f64 = 25.0;

/// How many times coarser than it should be the grid can get before estimates suffer.
const COARSE: f64 = 2.0;

/// Maximises the sum over models of log integral(product over items of P(score | traits)) over
/// normal traits. A cell with score y and weight w enters as (P^y (1 - P)^(1 - y))^w.
///
/// An item on which no two models differ takes no part. It gets slopes of 0 (1 under Rasch) and a
/// NaN covariance, as every item does if the search stops where the information is singular.
pub(crate) fn estimate(
    suite: &Suite,
    design: &Design,
    observer: &dyn Observer,
) -> Result<Parameters> {
    let mut model = setup::model(suite, design)?;
    let patterns = Patterns::new(&suite.matrix, &model.items);
    let start = start::start(&model, &patterns);
    let (mut state, mut convergence) =
        search::maximise(&mut model, &patterns, start.clone(), design, observer)?;
    observer.step("computing standard errors")?;
    let mut covariances = item_covariances(&model, &patterns, &state);
    let cut_short = !convergence.converged && design.max_iterations.is_some();
    if !cut_short && restrain_undetermined(&mut model, covariances.as_deref()) {
        (state, convergence) = search::maximise(&mut model, &patterns, start, design, observer)?;
        covariances = item_covariances(&model, &patterns, &state);
    }
    if !state.evaluation.log_likelihood.is_finite()
        || (covariances.is_none() && convergence.converged)
    {
        return Err(Error::fit(format!(
            "this fit cannot be identified: in {}, different parameters explain the data equally well",
            count(design.dims, "dimension")
        ))
        .help("ask for fewer dimensions or a simpler family, or use --method variational"));
    }
    let unknown = |free: &std::ops::Range<usize>| DMatrix::repeat(free.len(), free.len(), f64::NAN);
    let covariances = covariances.unwrap_or_else(|| model.free.iter().map(unknown).collect());
    let z = by_model(&information::traits(&patterns, &state), &patterns);
    let mut parameters =
        results::parameters(suite, design.family, &model, &state.x, &covariances, z);
    let answered = answered(suite, &model);
    let (log_likelihood, free) = (state.evaluation.log_likelihood, model.identified());
    parameters.likelihood = Some(Likelihood {
        log_likelihood,
        free_parameters: free,
        aic: 2.0 * (free as f64 - log_likelihood),
        bic: free as f64 * (answered.iter().filter(|&&any| any).count() as f64).ln()
            - 2.0 * log_likelihood,
    });
    parameters.convergence = convergence;
    parameters.warnings = omissions(suite, &model, &answered);
    parameters.warnings.extend(prior_warnings(suite, &model, design));
    parameters.warnings.extend(fit_warnings(&parameters, &state));
    Ok(parameters)
}

fn item_covariances(
    model: &Model,
    patterns: &Patterns,
    state: &State,
) -> Option<Vec<DMatrix<f64>>> {
    // A sampled remainder can tip a nearly singular matrix over.
    [false, true].into_iter().find_map(|exact| {
        information::covariances(
            model,
            &state.x,
            information::observed(model, patterns, state, exact),
        )
    })
}

/// Gives priors to the items that the data does not determine; false if that changes nothing.
fn restrain_undetermined(model: &mut Model, covariances: Option<&[DMatrix<f64>]>) -> bool {
    let mut changed = false;
    for (i, item) in model.items.iter_mut().enumerate() {
        let determined =
            covariances.is_some_and(|all| all[i].diagonal().max() < UNDETERMINED_SE.powi(2));
        if !determined && !item.restrained {
            (item.restrained, item.anchored, changed) = (true, true, true);
        }
    }
    changed
}

fn by_model(by_pattern: &Gaussians, patterns: &Patterns) -> Gaussians {
    let each = || patterns.of_model.iter();
    Gaussians {
        size: by_pattern.size,
        means: each().flat_map(|&p| by_pattern.mean(p)).copied().collect(),
        covariances: each().flat_map(|&p| by_pattern.covariance(p)).copied().collect(),
    }
}

/// Whether each model answered any item that takes part.
fn answered(suite: &Suite, model: &Model) -> Vec<bool> {
    let mut answered = vec![false; suite.models.len()];
    for item in &model.items {
        suite.matrix.item(item.column).for_each(|(m, _)| answered[m] = true);
        if !answered.contains(&false) {
            break;
        }
    }
    answered
}

fn omissions(suite: &Suite, model: &Model, answered: &[bool]) -> Vec<String> {
    let mut warnings = Vec::new();
    let left_out = |i: &usize| model.items.binary_search_by_key(i, |item| item.column).is_err();
    let constant: Vec<_> =
        (0..suite.items.len()).filter(left_out).map(|i| &suite.items.list[i].id).collect();
    if !constant.is_empty() {
        warnings.push(format!(
            "{} with only one score, or none, cannot be estimated and took no part in the likelihood: {}",
            count(constant.len(), "item"),
            list(&constant, 5)
        ));
    }
    let silent: Vec<_> =
        suite.models.names.iter().zip(answered).filter(|m| !m.1).map(|m| m.0).collect();
    if !silent.is_empty() {
        warnings.push(format!(
            "{} answered no item that was fitted, and got the average traits: {}",
            count(silent.len(), "model"),
            list(&silent, 5)
        ));
    }
    warnings
}

fn prior_warnings(suite: &Suite, model: &Model, design: &Design) -> Vec<String> {
    let curve =
        format!("slopes N(0, {}^2), intercept N(0, {}^2)", SLOPE_PRIOR.1, INTERCEPT_PRIOR.1);
    let on_logit = |name, (mean, sd)| format!("logit of {name} N({mean}, {sd}^2)");
    let mut asymptote = on_logit("guessing", FLOOR_PRIOR);
    if design.family == Family::FourPl {
        asymptote = format!("{asymptote}, {}", on_logit("slipping", SLIP_PRIOR));
    }
    if design.prior {
        return vec![format!(
            "as asked, every item has a weak prior ({curve}; where estimated, {asymptote}), so the log-likelihood is below its maximum"
        )];
    }
    let warning = |applies: fn(&Item) -> bool, what: &str, prior: &str| {
        let ids: Vec<_> = model
            .items
            .iter()
            .filter(|i| applies(i))
            .map(|i| &suite.items.list[i.column].id)
            .collect();
        (!ids.is_empty()).then(|| {
            format!("the data does not pin down the {what} of {}, so a weak prior ({prior}) was used for {}", count(ids.len(), "item"), list(&ids, 5))
        })
    };
    let bounded = |item: &Item| {
        item.anchored && matches!(item.kind, Kind::Binary { .. }) && item.kind.extras() > 0
    };
    [warning(|item| item.restrained, "curve", &curve), warning(bounded, "asymptotes", &asymptote)]
        .into_iter()
        .flatten()
        .collect()
}

fn fit_warnings(parameters: &Parameters, state: &State) -> Vec<String> {
    let mut warnings = Vec::new();
    if !parameters.convergence.converged {
        let iterations = count(parameters.convergence.iterations, "iteration");
        warnings.push(format!(
            "the fit had not converged after {iterations}; raise --max-iterations, or ask for fewer dimensions"
        ));
    }
    if state.grid.coarseness > COARSE {
        warnings.push(
            "the traits are measured more finely than the quadrature grid can follow in this many \
             dimensions, so the estimates are approximate; --method variational has no grid"
                .to_owned(),
        );
    }
    for (j, k) in (1..parameters.dims()).flat_map(|k| (0..k).map(move |j| (j, k))) {
        if parameters.trait_covariance[(j, k)].abs() > 0.99 {
            warnings.push(format!(
                "traits {} and {} correlate almost perfectly: the data shows one trait, not two",
                j + 1,
                k + 1
            ));
        }
    }
    warnings
}
