//! From options to a fit: checks them, chooses the estimator and the dimensions, and rotates.

use super::dimensions::{self, Evidence};
use super::fit::{Comparison, Context};
use super::holdout::Holdout;
use super::panel::{Panel, Screen, Twins, screen};
use super::rotation::{self, Rotated, Rotation};
use super::variational::{Estimator, place};
use super::{Design, Family, Fit, FitOptions, Method, Parameters, Structure, em};
use crate::data::{Item, Items, Suite};
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::words::{count, list};

const MOST_DIMS: usize = 32;
/// One cell in this many is held out to compare fits.
const FOLDS: usize = 10;

/// Fits an item response model to a suite.
///
/// ```
/// # let suite = mirtle::Suite::read(&["data/demo/responses.csv".into()], &Default::default(), &())?;
/// let mut options = mirtle::FitOptions::default();
/// options.dims = Some(2);
/// let fit = mirtle::fit(&suite, &options, &())?;
/// assert_eq!(fit.predict().rows(), suite.models().len());
/// # Ok::<(), mirtle::Error>(())
/// ```
pub fn fit(suite: &Suite, options: &FitOptions, observer: &dyn Observer) -> Result<Fit> {
    let screen = screen(suite, options.family)?;
    let (design, trait_names) = design(suite, options, &screen)?;
    let mut origin = suite.origin.clone();
    let method = choose_method(suite, options, &design, &screen);
    let choose_dims =
        options.dims.is_none() && design.pattern.is_none() && design.family != Family::Rasch;
    let twins = Twins::new(suite, &screen.models);
    let run = Run { suite, screen: &screen, twins: &twins, method, seed: options.seed, observer };
    let (mut parameters, evidence) = run.estimate(&design, choose_dims)?;

    let exploratory = if design.pattern.is_some() {
        run.compare_with_exploratory(&design, &mut origin.notes)?
    } else {
        None
    };
    let rotated = rotate(suite, &parameters, options, &mut origin.warnings)?;
    let panel = Panel::new(suite, &parameters, &screen.models, twins);
    origin.notes.extend(screen.notes.iter().map(ToString::to_string));
    if method == Method::Variational {
        origin.warnings.extend(screen.warnings.iter().map(ToString::to_string));
        origin.warnings.extend(super::linkage::warning(suite));
        origin.warnings.extend(panel.unstated.iter().map(ToString::to_string));
        if !parameters.convergence.converged {
            let sweeps = count(parameters.convergence.iterations, "sweep");
            origin
                .warnings
                .push(format!("the fit had not converged after {sweeps}; raise --max-iterations"));
        }
    }
    origin.warnings.append(&mut parameters.warnings);
    Ok(Fit {
        models: suite.models.names.clone(),
        items: Items::new(suite.items.list.iter().map(Item::without_text).collect()),
        family: options.family,
        method,
        structure: options.structure,
        parameters,
        rotated,
        panel,
        seed: options.seed,
        origin,
        context: Context {
            options: options.clone(),
            evidence,
            exploratory,
            trait_names,
            ..Context::default()
        },
    })
}

/// The most dimensions that the data can identify.
fn most_dims(screen: &Screen) -> usize {
    // Ledermann's bound for the items; the models need two more than the traits they span.
    let by_items = (1..=MOST_DIMS)
        .take_while(|&k| k < screen.varying && (screen.varying - k).pow(2) >= screen.varying + k)
        .count();
    by_items.min(screen.models.len() - 2).max(1)
}

/// Checks the options against the data. Also returns the traits' names, where they have any.
fn design(suite: &Suite, options: &FitOptions, screen: &Screen) -> Result<(Design, Vec<String>)> {
    let (names, pattern) = pattern(suite, options.structure)?;
    let dims = if pattern.is_some() { names.len() } else { options.dims.unwrap_or(1) };
    if dims == 0 {
        return Err(Error::usage("a fit needs at least one dimension")
            .help("pass --dims auto, or a number from 1 up"));
    }
    if options.family == Family::Rasch && dims > 1 {
        return Err(
            Error::usage("the Rasch family has one dimension").help("use --family 2pl for more")
        );
    }
    if options.dims.is_some_and(|asked| asked != dims) {
        return Err(Error::usage(format!(
            "this structure has {}: {}",
            count(dims, "dimension"),
            list(&names, 8)
        ))
        .help("leave out --dims"));
    }
    if pattern.is_some() && options.rotation != Rotation::None {
        return Err(Error::usage("only an exploratory fit can be rotated")
            .help("leave out --rotate or --structure"));
    }
    if options.tolerance.is_some_and(|t| !(0.0..1.0).contains(&t))
        || options.max_iterations == Some(0)
    {
        return Err(Error::usage(
            "--tolerance must be from 0 to below 1, and --max-iterations at least 1",
        ));
    }
    if dims > most_dims(screen) {
        let (models, items) = (count(screen.models.len(), "model"), count(screen.varying, "item"));
        return Err(Error::fit(format!(
            "{dims} dimensions cannot be identified from {models} that differ on {items}"
        ))
        .help(format!("use at most {}, or --dims auto", most_dims(screen))));
    }
    if options.family != Family::Graded && !suite.matrix.is_binary() {
        let outside = |item: &usize| {
            suite.matrix.item(*item).any(|(_, cell)| !(0.0..=1.0).contains(&cell.score))
        };
        if let Some(item) = (0..suite.items.len()).find(outside) {
            return Err(Error::input(format!(
                "item \"{}\" has scores that are not between 0 and 1",
                suite.items.list[item].id
            ))
            .help("for rating scales, pass --family graded"));
        }
    }
    let FitOptions { family, structure, prior, max_iterations, tolerance, .. } = *options;
    Ok((Design { dims, family, structure, pattern, prior, max_iterations, tolerance }, names))
}

/// The traits of a constrained structure, and which of them each item loads on.
fn pattern(suite: &Suite, structure: Structure) -> Result<(Vec<String>, Option<Vec<bool>>)> {
    if structure == Structure::Exploratory {
        return Ok((Vec::new(), None));
    }
    let constructs = suite.items.constructs();
    let remedy = "state constructs with --items or --construct BENCHMARK=NAME";
    if constructs.len() < 2 {
        return Err(Error::fit(format!(
            "this structure needs two or more stated constructs; the items state {}",
            constructs.len()
        ))
        .help(remedy));
    }
    let general = structure == Structure::Bifactor;
    if let Some(item) = suite.items.list.iter().find(|item| !general && item.construct.is_empty()) {
        return Err(Error::fit(format!(
            "item \"{}\" of {} states no construct to load on",
            item.id, item.benchmark
        ))
        .help(remedy));
    }
    let row = |item: &Item| {
        general
            .then_some(true)
            .into_iter()
            .chain(constructs.iter().map(|c| *c == item.construct))
            .collect::<Vec<_>>()
    };
    let pattern = suite.items.list.iter().flat_map(row).collect();
    Ok((
        general.then_some("general").into_iter().chain(constructs).map(String::from).collect(),
        Some(pattern),
    ))
}

/// Marginal likelihood where respondents far outnumber items and quadrature is feasible.
fn choose_method(suite: &Suite, options: &FitOptions, design: &Design, screen: &Screen) -> Method {
    let (models, items) = (screen.models.len(), suite.items.len());
    match options.method {
        Method::Auto if items <= 150 && models >= 100.max(2 * items) && design.dims <= 3 => {
            Method::Em
        }
        Method::Auto => Method::Variational,
        chosen => chosen,
    }
}

#[derive(Clone, Copy)]
struct Run<'a> {
    suite: &'a Suite,
    screen: &'a Screen,
    twins: &'a Twins,
    method: Method,
    seed: u64,
    observer: &'a dyn Observer,
}

impl Run<'_> {
    fn estimate(&self, design: &Design, choose_dims: bool) -> Result<(Parameters, Vec<Evidence>)> {
        let Self { suite, screen, twins, observer, .. } = *self;
        if self.method == Method::Em {
            return match choose_dims {
                true => dimensions::by_bic(suite, design, most_dims(screen), observer),
                false => Ok((em::estimate(suite, design, observer)?, Vec::new())),
            };
        }
        let mut estimator =
            Estimator::new(suite, design, &screen.models)?.weighted(twins.weights.as_deref());
        let (dims, evidence) = if choose_dims {
            let most = most_dims(screen).min(screen.models.len() / 2);
            let holdout = Holdout::by_units(suite, twins.units(suite), self.seed, 0, FOLDS);
            dimensions::by_held_out_loss(
                &mut estimator,
                (suite, &screen.models),
                &holdout,
                most,
                observer,
            )?
        } else {
            (design.dims, Vec::new())
        };
        let mut parameters = estimator.finish(dims, observer)?;
        if !screen.extreme.is_empty() {
            let placed = place(
                &parameters,
                &suite.matrix.masked(|model, _| screen.extreme.contains(&model)),
                Some,
            );
            for &m in &screen.extreme {
                parameters.traits.set(m, placed.mean(m), &placed.covariance_matrix(m));
            }
        }
        Ok((parameters, evidence))
    }

    /// The held-out loss of a constrained structure, beside that of a free one with as many dimensions.
    fn compare_with_exploratory(
        &self,
        design: &Design,
        notes: &mut Vec<String>,
    ) -> Result<Option<Comparison>> {
        let holdout = Holdout::new(self.suite, self.seed, 0, FOLDS);
        let training = self.suite.masked(|model, item| !holdout.hides(model, item));
        // Twins that were found with the hidden cells in view would give those away.
        let twins = &Twins::new(&training, &self.screen.models);
        let losses = |design: &Design| -> Result<_> {
            let (parameters, _) =
                Run { suite: &training, twins, ..*self }.estimate(design, false)?;
            Ok(holdout.losses(self.suite, &self.screen.models, &parameters))
        };
        let free = Design { structure: Structure::Exploratory, pattern: None, ..design.clone() };
        match losses(design).and_then(|own| Ok((own, losses(&free)?))) {
            Ok((own, free)) => Ok(Some(Comparison {
                held_out_loss: own.mean(),
                exploratory_loss: free.mean(),
                difference_se: free.gain_over(&own).1,
            })),
            Err(error) if error.kind() == crate::ErrorKind::Fit => {
                notes.push(
                    "the data is too thin to compare this structure with an exploratory fit".into(),
                );
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn rotate(
    suite: &Suite,
    parameters: &Parameters,
    options: &FitOptions,
    warnings: &mut Vec<String>,
) -> Result<Option<Rotated>> {
    let dims = parameters.dims();
    if options.rotation == Rotation::None || dims == 1 {
        return Ok(None);
    }
    let mut target = None;
    if options.rotation == Rotation::Target {
        let constructs = suite.items.constructs();
        if constructs.is_empty() {
            return Err(Error::usage("a target rotation needs stated constructs")
                .help("pass --items or --construct BENCHMARK=NAME"));
        }
        if let Some(left) = constructs.get(dims..).filter(|left| !left.is_empty()) {
            warnings.push(format!("the fit has {dims} dimensions, so the target leaves out {}; raise --dims to include them", list(left, 5)));
        }
        let row = |item: &Item| {
            (0..dims)
                .map(|k| constructs.get(k) == Some(&item.construct.as_str()))
                .collect::<Vec<_>>()
        };
        target = Some(suite.items.list.iter().flat_map(row).collect::<Vec<bool>>());
    }
    rotation::rotate(&parameters.loadings(), options.rotation, target.as_deref(), options.seed)
}
