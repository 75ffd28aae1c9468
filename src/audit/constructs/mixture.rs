//! A mixture prior on items' slopes, learned from their likelihoods.
//!
//! One normal prior per group would shrink a confounded minority toward its clean neighbours. Here
//! the components are shared by the suite and each group has its own weights on them, so a few odd
//! items borrow strength from their like elsewhere. The fit is EM for a mixture that is seen through
//! normal noise ("extreme deconvolution", Bovy, Hogg and Roweis 2011).

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::error::Result;
use crate::irt::simd::{LANES, Lanes, Vector, exp_neg, invert, level, row_times};
use crate::irt::{Gaussians, packed, triangle};
use crate::observer::Observer;

const ITERATIONS: usize = 60;
/// How many items the weights of a group's whole construct are worth to the group.
const WEIGHT_TIE: f64 = 4.0;
/// Each component also explains this many imaginary items, spread as it began.
const COMPONENT_TIE: f64 = 2.0;
/// Tiles per unit of parallel work.
const BATCH: usize = 32;
/// All but the last few iterations skip tiles, so as to stay under this many operations each.
const BUDGET: usize = 30_000_000;
const FULL_ITERATIONS: usize = 4;

/// Items that share mixture weights, and the construct whose other groups they learn from.
pub(super) struct Group {
    pub items: Vec<usize>,
    pub construct: usize,
}

/// A normal distribution, kept in the form that multiplies with a likelihood.
pub(super) struct Component {
    mean: DVector<f64>,
    pub precision: DMatrix<f64>,
    /// precision x mean
    pub shift: DVector<f64>,
    /// ln|precision| - mean' precision mean
    constant: f64,
}

impl Component {
    fn new(mean: DVector<f64>, covariance: DMatrix<f64>) -> Option<Self> {
        let root = covariance.cholesky()?;
        let precision = root.inverse();
        let shift = &precision * &mean;
        Some(Self { constant: -root.ln_determinant() - mean.dot(&shift), mean, precision, shift })
    }
}

pub(super) struct Mixture {
    pub components: Vec<Component>,
    /// Each item's probability of each component; empty for an item in no group.
    pub memberships: Vec<Vec<f32>>,
}

/// Up to sixteen items of one group.
struct Tile<'a> {
    group: usize,
    items: &'a [usize],
    /// Shifts, then packed information.
    likelihoods: Vec<Lanes>,
}

/// Over a batch of tiles, for each component: the sums of membership times 1, E a and E a a'.
type Moments = Vec<f64>;

/// `likelihoods` are as in [`crate::irt::variational::Relaxed`]. Components start at `seeds`, with `variance`.
pub(super) fn fit(
    likelihoods: &Gaussians,
    groups: &[Group],
    seeds: Vec<DVector<f64>>,
    variance: f64,
    observer: &dyn Observer,
) -> Result<Mixture> {
    let (size, count) = (likelihoods.size, seeds.len());
    let spread = DMatrix::identity(size, size) * variance;
    let mut components: Vec<Component> =
        seeds.into_iter().filter_map(|mean| Component::new(mean, spread.clone())).collect();
    let mut weights = vec![vec![1.0 / count as f64; count]; groups.len()];
    let mut memberships = vec![Vec::new(); likelihoods.len()];
    let tiles = tiles(likelihoods, groups);
    let spacing = (tiles.len() * count * (size + 2).pow(3)).div_ceil(BUDGET);
    for left in (0..ITERATIONS).rev() {
        observer.step("learning what kinds of item there are")?;
        let used: Vec<&Tile> =
            tiles.iter().step_by(if left < FULL_ITERATIONS { 1 } else { spacing }).collect();
        let batch = |batch: &[&Tile]| dispatch!(level().1, simd => expect(simd, batch, &components, &weights));
        let (moments, shares): (Vec<Moments>, Vec<Vec<Lanes>>) =
            used.par_chunks(BATCH).map(batch).unzip();
        let shares = used.iter().zip(shares.iter().flat_map(|batch| batch.chunks(count)));
        if left == 0 {
            for (tile, shares) in shares {
                tile.items.iter().enumerate().for_each(|(lane, &i)| {
                    memberships[i] = shares.iter().map(|s| s[lane]).collect()
                });
            }
            break;
        }
        let mut counts = vec![vec![0.0; count]; groups.len()];
        for (tile, shares) in shares {
            counts[tile.group]
                .iter_mut()
                .zip(shares)
                .for_each(|(n, share)| *n += f64::from(share.iter().sum::<f32>()));
        }
        weights = reweigh(groups, &counts);
        for (k, component) in components.iter_mut().enumerate() {
            let sum = |at: usize| {
                moments.iter().map(|batch| batch[k * (1 + size + triangle(size)) + at]).sum::<f64>()
            };
            let total = sum(0) + COMPONENT_TIE;
            let mean = (DVector::from_fn(size, |r, _| sum(1 + r))
                + COMPONENT_TIE * &component.mean)
                / total;
            let imagined = COMPONENT_TIE * (&spread + &component.mean * component.mean.transpose());
            let second = (DMatrix::from_fn(size, size, |r, c| sum(1 + size + packed(r, c)))
                + imagined)
                / total;
            let covariance = second - &mean * mean.transpose();
            if let Some(updated) = Component::new(mean, covariance) {
                *component = updated;
            }
        }
    }
    Ok(Mixture { components, memberships })
}

fn tiles<'a>(likelihoods: &Gaussians, groups: &'a [Group]) -> Vec<Tile<'a>> {
    let tile = |group: usize, items: &'a [usize]| {
        let mut lanes = vec![Lanes::ZERO; likelihoods.size + triangle(likelihoods.size)];
        for (lane, &i) in items.iter().enumerate() {
            let values = likelihoods.mean(i).iter().chain(likelihoods.covariance(i));
            lanes.iter_mut().zip(values).for_each(|(lanes, &value)| lanes[lane] = value as f32);
        }
        Tile { group, items, likelihoods: lanes }
    };
    groups
        .iter()
        .enumerate()
        .flat_map(|(g, group)| group.items.chunks(LANES).map(move |items| (g, items)))
        .map(|(g, items)| tile(g, items))
        .collect()
}

/// Each group's weights: its own expected counts, drawn toward the shares in its construct.
fn reweigh(groups: &[Group], counts: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let normalised = |values: Vec<f64>| {
        let total: f64 = values.iter().sum();
        values.into_iter().map(|value| value / total).collect::<Vec<_>>()
    };
    let constructs = groups.iter().map(|group| group.construct + 1).max().unwrap_or(0);
    let mut pooled = vec![vec![0.1; counts[0].len()]; constructs];
    for (group, counts) in groups.iter().zip(counts) {
        pooled[group.construct].iter_mut().zip(counts).for_each(|(sum, n)| *sum += n);
    }
    let pooled: Vec<Vec<f64>> = pooled.into_iter().map(normalised).collect();
    let own = |(group, counts): (&Group, &Vec<f64>)| {
        normalised(
            counts.iter().zip(&pooled[group.construct]).map(|(n, p)| n + WEIGHT_TIE * p).collect(),
        )
    };
    groups.iter().zip(counts).map(own).collect()
}

/// The E-step. Also returns each tile's membership of each component.
#[inline(always)]
fn expect<S: Simd>(
    simd: S,
    tiles: &[&Tile],
    components: &[Component],
    weights: &[Vec<f64>],
) -> (Moments, Vec<Lanes>) {
    let size = components[0].mean.len();
    let width = size + triangle(size);
    let mut sums = vec![Lanes::ZERO; components.len() * (1 + width)];
    let mut posteriors = vec![Lanes::ZERO; components.len() * width];
    let mut memberships = vec![Lanes::ZERO; tiles.len() * components.len()];
    let mut shift = vec![Lanes::ZERO; size];
    for (tile, shares) in tiles.iter().zip(memberships.chunks_mut(components.len())) {
        let mut best = Vector::splat(simd, f32::MIN);
        for (k, (component, posterior)) in
            components.iter().zip(posteriors.chunks_mut(width)).enumerate()
        {
            let log = posterior_under(simd, component, &tile.likelihoods, posterior, &mut shift)
                + weights[tile.group][k].ln() as f32;
            shares[k].store(log);
            best = best.max(log);
        }
        let mut total = Vector::splat(simd, 0.0);
        for share in shares.iter_mut() {
            share.store(exp_neg(best - share.load(simd)));
            total += share.load(simd);
        }
        let scale = Lanes(std::array::from_fn(|lane| f32::from(lane < tile.items.len())))
            .load(simd)
            / total;
        for ((share, posterior), sums) in
            shares.iter_mut().zip(posteriors.chunks(width)).zip(sums.chunks_mut(1 + width))
        {
            let own = share.load(simd) * scale;
            share.store(own);
            sums[0].add_product(own, Vector::splat(simd, 1.0));
            for r in 0..size {
                sums[1 + r].add_product(own, posterior[r].load(simd));
                for c in 0..=r {
                    let at = size + packed(r, c);
                    sums[1 + at].add_product(
                        own,
                        posterior[r]
                            .load(simd)
                            .mul_add(posterior[c].load(simd), posterior[at].load(simd)),
                    );
                }
            }
        }
    }
    (sums.iter().map(|lanes| lanes.iter().map(|&sum| f64::from(sum)).sum()).collect(), memberships)
}

/// Writes the posterior's mean and packed covariance, and returns the log evidence for the component.
#[inline(always)]
fn posterior_under<S: Simd>(
    simd: S,
    component: &Component,
    likelihoods: &[Lanes],
    posterior: &mut [Lanes],
    shift: &mut [Lanes],
) -> Vector<S> {
    let size = shift.len();
    let (mean, covariance) = posterior.split_at_mut(size);
    for r in 0..size {
        shift[r].store(likelihoods[r].load(simd) + component.shift[r] as f32);
        for c in 0..=r {
            covariance[packed(r, c)].store(
                likelihoods[size + packed(r, c)].load(simd) + component.precision[(r, c)] as f32,
            );
        }
    }
    let mut twice = -invert(simd, covariance, mean) + component.constant as f32;
    for r in 0..size {
        let own = row_times(simd, covariance, r, shift);
        mean[r].store(own);
        twice = own.mul_add(shift[r].load(simd), twice);
    }
    twice * 0.5
}
