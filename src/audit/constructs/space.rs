//! The fit in whitened coordinates, where a correlation is a dot product.

use nalgebra::{DMatrix, DVector};

use crate::data::Suite;
use crate::irt::Parameters;

pub(super) struct Space {
    /// Takes the fit's traits to whitened ones.
    pub whiten: DMatrix<f64>,
    /// One column for each item: its slopes on the whitened traits.
    pub slopes: DMatrix<f64>,
    /// Likewise its standardised loadings, l = a / sqrt(|a|^2 + 1.702^2).
    pub loadings: DMatrix<f64>,
    /// Whether models differ on the item at all.
    pub varying: Vec<bool>,
}

impl Space {
    pub fn new(suite: &Suite, parameters: &Parameters) -> Self {
        let (dims, count) = (parameters.dims(), suite.items.len());
        let identity = || DMatrix::identity(dims, dims);
        let root = parameters
            .trait_covariance
            .clone()
            .cholesky()
            .map_or_else(identity, |root| root.unpack());
        let slopes =
            root.transpose() * DMatrix::from_fn(dims, count, |k, i| parameters.slopes(i)[k]);
        let mut loadings = slopes.clone();
        loadings
            .column_iter_mut()
            .enumerate()
            .for_each(|(i, mut item)| item /= parameters.latent_sd(i));
        let varying = (0..count).map(|i| !suite.matrix.is_constant(i)).collect();
        Self { whiten: root.try_inverse().unwrap_or_else(identity), slopes, loadings, varying }
    }

    pub fn dims(&self) -> usize {
        self.slopes.nrows()
    }

    /// The weights on the fit's traits that give a model's position along a whitened direction.
    pub fn weights(&self, direction: &DVector<f64>) -> Vec<f64> {
        self.whiten.tr_mul(direction).data.into()
    }
}
