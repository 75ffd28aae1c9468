//! Rival axes for a suite that states one construct or none: the strongest directions beside the main one.

use nalgebra::{DMatrix, DVector};

use super::axes::{Axis, AxisKind, Voter};
use super::space::Space;
use crate::irt::principal_axes;

const MOST_RIVALS: usize = 3;
/// A subset is named for a rival when its typical loading there is at least this, and half the largest.
const NAMING_LOADING: f64 = 0.15;

/// The principal axes of the loadings once `main` is taken out, named by the subsets that load on them.
pub(super) fn rivals(space: &Space, main: &DVector<f64>, voters: &[Voter]) -> Vec<Axis> {
    let dims = space.dims();
    let varying: Vec<usize> = (0..space.varying.len()).filter(|&i| space.varying[i]).collect();
    let residuals = (DMatrix::identity(dims, dims) - main * main.transpose())
        * space.loadings.select_columns(&varying);
    let (_, directions) = principal_axes(&residuals * residuals.transpose());
    let rival = |k: usize| {
        let mut direction: DVector<f64> = directions.column(k).into();
        // Signed so that the items which load most on it do so positively.
        direction *= residuals
            .tr_mul(&direction)
            .iter()
            .map(|loading| loading.powi(3))
            .sum::<f64>()
            .signum();
        let mut loadings: Vec<(f64, &Voter)> =
            voters.iter().map(|voter| (voter.centre.dot(&direction), voter)).collect();
        loadings.sort_by(|a, b| {
            (b.0.abs() * b.1.vote.sqrt()).total_cmp(&(a.0.abs() * a.1.vote.sqrt()))
        });
        let least = loadings.first().map_or(0.0, |top| 0.5 * top.0.abs()).max(NAMING_LOADING);
        loadings.retain(|(loading, _)| loading.abs() >= least);
        loadings.truncate(2);
        let name = format!("dimension_{}", k + 2);
        Axis {
            kind: AxisKind::Unnamed,
            name,
            direction,
            defined_by: loadings.iter().map(|(_, voter)| voter.label.clone()).collect(),
            dissenting: Vec::new(),
            anchored: false,
            stated_by: 0,
            support: 0.0,
        }
    };
    (0..MOST_RIVALS.min(dims - 1)).map(rival).collect()
}
