//! From options to a fit: checks them, chooses the estimator and the dimensions, and rotates.

use super::check::{design, most_dims};
use super::dimensions;
use super::fit::{Comparison, Context};
use super::holdout::Holdout;
use super::panel::{Panel, Screen, Twins, screen};
use super::rotation::{self, Rotated, Rotation};
use super::variational::{Estimator, place};
use super::{Design, Evidence, Fit, FitOptions, Method, Note, Parameters, Structure, Warning, em};
use crate::data::{Item, Items, Suite};
use crate::error::{Error, Result};
use crate::observer::Observer;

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
        options.dims.is_none() && design.pattern.is_none() && design.family.has_slopes();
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
        origin.warnings.extend(super::linkage::warning(suite).map(|link| link.to_string()));
        origin.warnings.extend(panel.unstated.iter().map(ToString::to_string));
        if !parameters.convergence.converged {
            parameters.warnings.insert(0, Warning::OutOfSweeps(parameters.convergence.iterations));
        }
    }
    origin.warnings.extend(parameters.warnings.drain(..).map(|warning| warning.to_string()));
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
                notes.push(Note::TooThinToCompare.to_string());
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
            let constructs = left.iter().map(|&name| name.into()).collect();
            warnings.push(Warning::Untargeted { dims, constructs }.to_string());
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
