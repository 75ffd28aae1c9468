//! Item response theory: families, estimators, rotation, fit statistics and simulation.

pub(crate) mod diagnostics;
pub(crate) mod em;
mod family;
mod fit;
mod gaussians;
mod minimise;
mod options;
pub(crate) mod rotation;

pub use family::Family;
pub(crate) use family::Shape;
pub use fit::Fit;
pub(crate) use fit::{Convergence, Likelihood, Parameters};
pub(crate) use gaussians::Gaussians;
pub(crate) use options::Design;
pub use options::{FitOptions, Method, Structure};

use crate::data::Suite;
use crate::error::Result;
use crate::observer::Observer;

/// Fits a suite.
pub(crate) fn fit(_suite: &Suite, _options: &FitOptions, _observer: &dyn Observer) -> Result<Fit> {
    Err(crate::Error::fit("no estimator yet"))
}
