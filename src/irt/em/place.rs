//! Expected a posteriori traits of new models, on items whose parameters are already known.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::grid::{Grid, MOST_DIMS, Resolution};
use crate::data::{Cell, Matrix};
use crate::irt::family::nearest_level;
use crate::irt::{Gaussians, Parameters, Shape};
use crate::stats::dot;

/// The models whose posteriors are held at once, and which share the work of tabulating an item.
const BATCH: usize = 64;

/// The mean and covariance of each model's traits given its answers, by quadrature (Bock and
/// Mislevy 1982). Column `k` of `matrix` is item `items[k]` of the bank.
///
/// `None` when there are more traits than a grid can cover.
pub(crate) fn place(bank: &Parameters, matrix: &Matrix, items: &[usize]) -> Option<Gaussians> {
    let dims = Some(bank.dims()).filter(|&dims| dims <= MOST_DIMS)?;
    let root = bank.trait_covariance.clone().cholesky()?.l();
    // As in the fit, an item on which no two models differed says nothing.
    let estimated = |item: usize| !bank.items.se(item, dims).is_nan();
    let singular = !(0..bank.items.len()).any(estimated);
    let mut resolution = Resolution::new(dims);
    let mut columns = Vec::new();
    for (column, &item) in items.iter().enumerate().filter(|c| singular || estimated(*c.1)) {
        let slopes = root.tr_mul(&DVector::from_row_slice(bank.slopes(item)));
        let runs = matrix.item(column).map(|(_, cell)| cell.weight).fold(1.0, f32::max);
        resolution.add(slopes.as_slice(), bank.intercept(item), &bank.shapes[item], runs.into());
        columns.push((column, item, slopes));
    }
    let grid = Grid::new(resolution.spacing());
    let batch = |first: usize| {
        let models = first..matrix.models().min(first + BATCH);
        let mut posteriors = vec![grid.log_weights.clone(); models.len()];
        for (column, item, slopes) in &columns {
            let shape = &bank.shapes[*item];
            let table = tabulate(shape, slopes.as_slice(), bank.intercept(*item), &grid);
            for (model, posterior) in models.clone().zip(&mut posteriors) {
                let cells = matrix.get(model, *column).into_iter();
                for (outcome, share) in cells.flat_map(|cell| shares(shape, cell)) {
                    posterior.iter_mut().zip(&table[outcome]).for_each(|(p, l)| *p += share * l);
                }
            }
        }
        posteriors.into_iter().map(|posterior| moments(posterior, &grid)).collect::<Vec<_>>()
    };
    let all: Vec<_> =
        (0..matrix.models()).into_par_iter().step_by(BATCH).flat_map_iter(batch).collect();
    let mut z = Gaussians::zeros(all.len(), dims);
    for (model, (mean, covariance)) in all.iter().enumerate() {
        z.set(model, mean, covariance);
    }
    Some(z.mapped(&root))
}

/// The log-probability of each outcome at every node.
fn tabulate(shape: &Shape, slopes: &[f64], intercept: f64, grid: &Grid) -> Vec<Vec<f64>> {
    let mut table = Vec::new();
    shape.outcomes(0.0, |_, _, _| table.push(Vec::with_capacity(grid.len())));
    for node in 0..grid.len() {
        let along: f64 = grid.axes.iter().zip(slopes).map(|(axis, a)| a * axis[node]).sum();
        let mut rows = table.iter_mut();
        shape.outcomes(along + intercept, |_, p, _| {
            rows.next().into_iter().for_each(|row| row.push(p.max(1e-100).ln()));
        });
    }
    table
}

/// The outcomes that a cell counts toward, and by how much.
fn shares(shape: &Shape, cell: Cell) -> impl Iterator<Item = (usize, f64)> {
    let (score, weight) = (f64::from(cell.score), f64::from(cell.weight));
    let both = match shape {
        Shape::Graded { levels, .. } => [(nearest_level(levels, score), weight), (0, 0.0)],
        _ => [(0, weight * (1.0 - score)), (1, weight * score)],
    };
    both.into_iter().filter(|&(_, share)| share > 0.0)
}

fn moments(mut posterior: Vec<f64>, grid: &Grid) -> (Vec<f64>, DMatrix<f64>) {
    let peak = posterior.iter().copied().fold(f64::MIN, f64::max);
    posterior.iter_mut().for_each(|p| *p = (*p - peak).exp());
    let total: f64 = posterior.iter().sum();
    let mean: Vec<f64> = grid.axes.iter().map(|axis| dot(axis, &posterior) / total).collect();
    let covariance = DMatrix::from_fn(mean.len(), mean.len(), |r, c| {
        let nodes = posterior.iter().zip(&grid.axes[r]).zip(&grid.axes[c]);
        nodes.map(|((p, x), y)| p * (x - mean[r]) * (y - mean[c])).sum::<f64>() / total
    });
    (mean, covariance)
}
