//! Item response theory: families, estimators, rotation, fit statistics and simulation.

pub(crate) mod diagnostics;
mod dimensions;
pub(crate) mod em;
mod estimate;
mod family;
mod fit;
mod gaussians;
pub(crate) mod holdout;
mod linkage;
mod minimise;
mod options;
pub(crate) mod panel;
pub(crate) mod rotation;
pub(crate) mod simd;
pub(crate) mod simulate;
pub(crate) mod variational;

pub(crate) use dimensions::Evidence;
pub use estimate::fit;
pub use family::Family;
pub(crate) use family::Shape;
pub use fit::Fit;
pub(crate) use fit::{Construct, Context, Convergence, Likelihood, Parameters, latent_sd};
pub(crate) use gaussians::{Gaussians, packed, principal_axes, triangle};
pub(crate) use options::Design;
pub use options::{FitOptions, Method, Structure};
