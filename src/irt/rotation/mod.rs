//! Rotations of standardised loadings.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// How the loadings of an exploratory fit are rotated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Rotation {
    /// Principal axes, in order of the variance they explain
    #[default]
    None,
    /// Uncorrelated traits, each with a few large loadings
    Varimax,
    /// Correlated traits (direct quartimin)
    Oblimin,
    /// Correlated traits, tolerant of cross-loadings
    Geomin,
    /// Correlated traits, as near as possible to the stated constructs
    Target,
}

/// A rotation that was found: rotated loadings = loadings x `matrix`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rotated {
    pub rotation: Rotation,
    pub matrix: DMatrix<f64>,
    /// The correlations of the rotated traits.
    pub correlations: DMatrix<f64>,
}
