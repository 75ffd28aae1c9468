//! The inner loop: what a tile of sixteen units learns from every unit on the other side.
//!
//! With x and y the two sides' vectors, the logit x . y has mean E x . E y and variance
//! <Cov x, E y y'> + <E x E x', Cov y>. Both are dot products of a vector in the lanes with the other
//! unit's *features*, and the gradient and precision of x are sums of those same features. So a block
//! of rows is two small matrix products around the family's link.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask32x16};
use rayon::prelude::*;

use super::link::{self, Cells, Link, Term};
use super::side::{Layout, Side};
use super::tiles::{Piece, Row};
use crate::data::Cell;
use crate::irt::gaussians::{packed, triangle};
use crate::irt::simd::{LANES, Lanes, Vector, level};

/// Rows per block: the block's buffers stay in the first-level cache.
const BLOCK: usize = 24;
/// Accumulators that are live at once; twelve registers on AVX2.
const UNROLL: usize = 6;

/// One side, unit by unit, as the other side's kernel reads it.
///
/// A unit is: E y; E y y' over the reader's uncertain coordinates; Cov y; the extras.
#[derive(Default)]
pub(super) struct Features {
    values: Vec<f32>,
    width: usize,
}

impl Features {
    pub fn refresh(&mut self, side: &Side, reader: Layout) {
        let own = side.layout;
        let width = own.stride() + triangle(reader.random);
        self.width = width;
        self.values.resize(side.count.next_multiple_of(LANES) * width, 0.0);
        let tiles =
            self.values.par_chunks_mut(LANES * width).zip(side.lanes.par_chunks(own.stride()));
        tiles.with_min_len(32).for_each(|(out, tile)| {
            let mut column = 0;
            let mut put = |lanes: &[f32; LANES]| {
                for (unit, &value) in out.chunks_exact_mut(width).zip(lanes) {
                    unit[column] = value;
                }
                column += 1;
            };
            tile[..own.size].iter().for_each(|mean| put(mean));
            for (r, c) in (0..reader.random).flat_map(|r| (0..=r).map(move |c| (r, c))) {
                let covariance =
                    if r < own.random { &tile[own.size + packed(r, c)] } else { &Lanes::ZERO };
                put(&std::array::from_fn(|l| tile[r][l] * tile[c][l] + covariance[l]));
            }
            tile[own.size..].iter().for_each(|rest| put(rest));
        });
    }
}

/// A tile's sums over its cells, in the order of the other side's [`Features`].
#[derive(Clone, Debug)]
pub(super) struct Sums {
    /// Of residual x E y; of weight x E y y'; of weight x Cov y; then the link's own.
    pub lanes: Vec<Lanes>,
    /// The expected log-likelihood.
    pub value: f64,
}

impl Sums {
    pub fn add(&mut self, other: &Self) {
        for (sum, part) in self.lanes.iter_mut().zip(&other.lanes) {
            sum.iter_mut().zip(part.iter()).for_each(|(s, p)| *s += p);
        }
        self.value += other.value;
    }
}

/// Everything that a half-sweep holds fixed.
pub(super) struct Kernel<'a> {
    pub level: Level,
    pub link: Link,
    pub own: Layout,
    pub other: Layout,
    pub features: &'a Features,
    /// What each model's answers are worth; empty when all are worth one.
    pub weights: &'a [f32],
}

/// The buffers of one block: logit means that become residuals, and variances that become weights.
struct Block {
    starts: [usize; BLOCK],
    first: [Lanes; BLOCK],
    second: [Lanes; BLOCK],
}

impl<'a> Kernel<'a> {
    pub fn new(link: Link, own: Layout, other: Layout, features: &'a Features) -> Self {
        Self { level: level().1, link, own, other, features, weights: &[] }
    }

    /// Where the link's own sums start.
    pub fn moments(&self) -> usize {
        self.own.size + triangle(self.own.random) + triangle(self.other.random)
    }

    pub fn no_sums(&self) -> Sums {
        let statistics = if self.own.extras > 0 { self.link.statistics() } else { 0 };
        Sums { lanes: vec![Lanes::ZERO; self.moments() + statistics], value: 0.0 }
    }

    /// Sums one piece of the tile at `index`.
    pub fn sums(&self, index: usize, tile: &[Lanes], piece: &Piece) -> Sums {
        let mut sums = self.no_sums();
        dispatch!(self.level, simd => self.run(simd, index, tile, piece, &mut sums));
        sums
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, index: usize, tile: &[Lanes], piece: &Piece, sums: &mut Sums) {
        let (size, values) = (self.own.size, self.features.values.as_slice());
        let coefficients = self.coefficients(simd, tile);
        let (moments, statistics) = sums.lanes.split_at_mut(self.moments());
        let mut extras = tile[self.own.extras_start()..].to_vec();
        extras.resize(self.link.extras(), Lanes::ZERO);
        let mut block =
            Block { starts: [0; BLOCK], first: [Lanes::ZERO; BLOCK], second: [Lanes::ZERO; BLOCK] };
        let mut cells = piece.cells.as_slice();
        let models_in_lanes = self.own.random < size;
        let (of_lanes, of_rows) =
            if models_in_lanes { (self.weights, &[][..]) } else { (&[][..], self.weights) };
        let worth =
            Lanes(std::array::from_fn(|l| *of_lanes.get(index * LANES + l).unwrap_or(&1.0)))
                .load(simd);
        for rows in piece.rows.chunks(BLOCK) {
            for (start, row) in block.starts.iter_mut().zip(rows) {
                *start = row.other as usize * self.features.width;
            }
            // Padding repeats an earlier row, whose result is not used.
            let padded = &block.starts[..rows.len().next_multiple_of(UNROLL)];
            products(simd, &tile[..size], values, padded, &mut block.first);
            products(simd, &coefficients, &values[size..], padded, &mut block.second);
            let mut value = Vector::splat(simd, 0.0);
            if self.link == Link::Logistic && piece.cells.is_empty() {
                // The common case has a loop of its own, free of branches.
                for (k, &row) in rows.iter().enumerate() {
                    let cells = block.cells(k, binary(simd, row), weighed(worth, of_rows, row));
                    value += block.replace(k, link::logistic(cells));
                }
            } else {
                for (k, &row) in rows.iter().enumerate() {
                    let own = if piece.cells.is_empty() {
                        binary(simd, row)
                    } else {
                        unpack(simd, row, &mut cells)
                    };
                    let theirs = &values[block.starts[k] + moments.len()..][..self.other.extras];
                    for (extra, &theirs) in extras.iter_mut().zip(theirs) {
                        extra.store(Vector::splat(simd, theirs));
                    }
                    let cells = block.cells(k, own, weighed(worth, of_rows, row));
                    let term = match self.link {
                        Link::Logistic => link::logistic(cells),
                        Link::Bounded => link::bounded(cells, &extras, statistics),
                        Link::Graded { .. } => link::graded(cells, &extras, statistics),
                    };
                    value += block.replace(k, term);
                }
            }
            sums.value += f64::from(value.reduce_sum());
            let starts = &block.starts[..rows.len()];
            accumulate(simd, &block.first, values, starts, &mut moments[..size]);
            accumulate(simd, &block.second, &values[size..], starts, &mut moments[size..]);
        }
    }

    /// Cov x, then E x E x' over the other side's uncertain coordinates; off-diagonals count twice.
    #[inline(always)]
    fn coefficients<S: Simd>(&self, simd: S, tile: &[Lanes]) -> Vec<Lanes> {
        let mut out = vec![Lanes::ZERO; self.moments() - self.own.size];
        let (covariance, square) = out.split_at_mut(triangle(self.own.random));
        for r in 0..self.own.size {
            for c in 0..=r {
                let (at, times) = (packed(r, c), if r == c { 1.0 } else { 2.0 });
                if r < self.own.random {
                    covariance[at].store(tile[self.own.size + at].load(simd) * times);
                }
                if r < self.other.random {
                    square[at].store(tile[r].load(simd) * tile[c].load(simd) * times);
                }
            }
        }
        out
    }
}

impl Block {
    #[inline(always)]
    fn cells<S: Simd>(
        &self,
        k: usize,
        (score, runs): (Vector<S>, Vector<S>),
        worth: Vector<S>,
    ) -> Cells<S> {
        let runs = runs * worth;
        Cells {
            score,
            runs,
            mean: self.first[k].load(score.simd),
            variance: self.second[k].load(score.simd),
        }
    }

    #[inline(always)]
    fn replace<S: Simd>(&mut self, k: usize, term: Term<S>) -> Vector<S> {
        self.first[k].store(term.residual);
        self.second[k].store(term.weight);
        term.value
    }
}

/// What a row's cells are worth: the row's own weight if it has one, and otherwise the lanes'.
#[inline(always)]
fn weighed<S: Simd>(of_lanes: Vector<S>, of_rows: &[f32], row: Row) -> Vector<S> {
    match of_rows.get(row.other as usize) {
        Some(&weight) => Vector::splat(of_lanes.simd, weight),
        None => of_lanes,
    }
}

/// A binary row's (scores, runs).
#[inline(always)]
fn binary<S: Simd>(simd: S, row: Row) -> (Vector<S>, Vector<S>) {
    let (zero, one) = (Vector::splat(simd, 0.0), Vector::splat(simd, 1.0));
    (
        mask32x16::from_bitmask(simd, u64::from(row.ones)).select(one, zero),
        mask32x16::from_bitmask(simd, u64::from(row.observed)).select(one, zero),
    )
}

/// Takes a row's (scores, runs) from the front of `cells`.
#[inline(always)]
fn unpack<S: Simd>(simd: S, row: Row, cells: &mut &[Cell]) -> (Vector<S>, Vector<S>) {
    let (own, rest) = cells.split_at(row.observed.count_ones() as usize);
    *cells = rest;
    let (mut scores, mut runs) = (Lanes::ZERO, Lanes::ZERO);
    if let Ok(full) = <&[Cell; LANES]>::try_from(own) {
        for (lane, cell) in full.iter().enumerate() {
            (scores[lane], runs[lane]) = (cell.score, cell.weight);
        }
    } else {
        let mut left = row.observed;
        for cell in own {
            let lane = left.trailing_zeros() as usize % LANES;
            (scores[lane], runs[lane]) = (cell.score, cell.weight);
            left &= left - 1;
        }
    }
    (scores.load(simd), runs.load(simd))
}

/// out[row] = the sum over f of coefficients[f] x values[starts[row] + f].
#[inline(always)]
fn products<S: Simd>(
    simd: S,
    coefficients: &[Lanes],
    values: &[f32],
    starts: &[usize],
    out: &mut [Lanes; BLOCK],
) {
    let n = coefficients.len();
    for (starts, out) in starts.as_chunks::<UNROLL>().0.iter().zip(out.as_chunks_mut::<UNROLL>().0)
    {
        let mut rows = [&values[..n]; UNROLL];
        for k in 0..UNROLL {
            rows[k] = &values[starts[k]..][..n];
        }
        let mut sums = [Vector::splat(simd, 0.0); UNROLL];
        for f in 0..n {
            let coefficient = coefficients[f].load(simd);
            for k in 0..UNROLL {
                sums[k] = coefficient.mul_add(rows[k][f], sums[k]);
            }
        }
        for k in 0..UNROLL {
            out[k].store(sums[k]);
        }
    }
}

/// sums[f] += the sum over rows of weights[row] x values[starts[row] + f].
#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    weights: &[Lanes],
    values: &[f32],
    starts: &[usize],
    sums: &mut [Lanes],
) {
    let (mut done, mut rest) = (0, sums);
    while !rest.is_empty() {
        // Even groups, since a narrow one would wait on its own additions.
        let width = rest.len().div_ceil(rest.len().div_ceil(UNROLL));
        let (now, later) = rest.split_at_mut(width);
        let values = &values[done..];
        match width {
            1 => accumulate_columns::<S, 1>(simd, weights, values, starts, now),
            2 => accumulate_columns::<S, 2>(simd, weights, values, starts, now),
            3 => accumulate_columns::<S, 3>(simd, weights, values, starts, now),
            4 => accumulate_columns::<S, 4>(simd, weights, values, starts, now),
            5 => accumulate_columns::<S, 5>(simd, weights, values, starts, now),
            _ => accumulate_columns::<S, UNROLL>(simd, weights, values, starts, now),
        }
        (done, rest) = (done + width, later);
    }
}

#[inline(always)]
fn accumulate_columns<S: Simd, const N: usize>(
    simd: S,
    weights: &[Lanes],
    values: &[f32],
    starts: &[usize],
    sums: &mut [Lanes],
) {
    let mut block = [Vector::splat(simd, 0.0); N];
    for (weight, &start) in weights.iter().zip(starts) {
        let (weight, row) = (weight.load(simd), &values[start..start + N]);
        for f in 0..N {
            block[f] = weight.mul_add(row[f], block[f]);
        }
    }
    for f in 0..N {
        sums[f].store(sums[f].load(simd) + block[f]);
    }
}
