//! Whether each pair of models keeps its order across the variants, and the leaderboard that results.

use rayon::prelude::*;

use super::bootstrap::{REPLICATES, Replicates, interval};
use crate::error::Result;
use crate::observer::Observer;
use crate::stats::{mean, ranks};

/// Differences smaller than this are the rounding of single precision.
pub(super) const ROUNDING: f64 = 1e-6;
/// The share of replicates beyond each end of a 95% interval.
const TAIL: f64 = 0.025;

/// What the variants say of a pair's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    /// One model is ahead under every variant, and no interval includes zero.
    Robust,
    /// The order never reverses, but some variant's interval includes zero.
    Tied,
    /// Each model is ahead under some variant.
    Flipped,
}

/// Two models. Every difference is a's score less b's.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub a: usize,
    pub b: usize,
    pub status: Status,
    /// True for a flip in which both leads are more than noise.
    pub significant: bool,
    /// Averaged over the variants, with its interval; NaN bounds when there are too few answers.
    pub difference: f64,
    pub low: f64,
    pub high: f64,
    /// The variants that favour a least and most, with the difference under each.
    pub least: (usize, f64),
    pub most: (usize, f64),
}

impl Pair {
    /// Whether the interval of the averaged difference excludes zero.
    fn is_separated(&self) -> bool {
        self.low > ROUNDING || self.high < -ROUNDING
    }
}

/// Every pair, with a before b in the order of the models.
pub(super) fn pairs(
    scores: &[Vec<f64>],
    replicates: &Replicates,
    observer: &dyn Observer,
) -> Result<Vec<Pair>> {
    let models = scores[0].len();
    let with_later = |a: usize| {
        observer.step("comparing pairs of models")?;
        Ok((a + 1..models).map(|b| pair(a, b, scores, replicates)).collect())
    };
    let all: Vec<Vec<Pair>> = (0..models).into_par_iter().map(with_later).collect::<Result<_>>()?;
    Ok(all.concat())
}

fn pair(a: usize, b: usize, scores: &[Vec<f64>], replicates: &Replicates) -> Pair {
    let differences: Vec<f64> = scores.iter().map(|under| under[a] - under[b]).collect();
    let enough = replicates.enough[a] && replicates.enough[b];
    // The share of replicates in which each variant's leader loses its lead.
    let doubt = |(v, &difference): (usize, &f64)| {
        let (ahead, behind) = if difference > 0.0 { (a, b) } else { (b, a) };
        let resampled = replicates.under(v, ahead).iter().zip(replicates.under(v, behind));
        let lost: u32 = resampled.map(|(x, y)| u32::from(x - y <= ROUNDING as f32)).sum();
        if enough { f64::from(lost) / REPLICATES as f64 } else { 1.0 }
    };
    let doubts: Vec<f64> = differences.iter().enumerate().map(doubt).collect();
    // Many variants give noise many tries. Two equal models show a lead each way with a chance of
    // about (variants x level)^2, which this level keeps near 2%.
    let level = TAIL.min(0.15 / scores.len() as f64);
    let leads = |sign: f64, level: f64| {
        differences.iter().zip(&doubts).any(|(d, &doubt)| sign * d > ROUNDING && doubt < level)
    };
    let status = if leads(1.0, f64::INFINITY) && leads(-1.0, f64::INFINITY) {
        Status::Flipped
    } else if doubts.iter().all(|&doubt| doubt < TAIL) {
        Status::Robust
    } else {
        Status::Tied
    };
    let resampled = replicates.averaged(a).iter().zip(replicates.averaged(b)).map(|(x, y)| x - y);
    let (low, high) = if enough { interval(resampled) } else { (f64::NAN, f64::NAN) };
    let by_variant = || differences.iter().copied().enumerate();
    Pair {
        a,
        b,
        status,
        significant: leads(1.0, level) && leads(-1.0, level),
        difference: mean(&differences),
        low,
        high,
        least: by_variant().min_by(|x, y| x.1.total_cmp(&y.1)).unwrap_or_default(),
        most: by_variant().max_by(|x, y| x.1.total_cmp(&y.1)).unwrap_or_default(),
    }
}

/// One model's place when the variants are averaged with equal weight.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub model: usize,
    pub rank: usize,
    pub score: f64,
    pub low: f64,
    pub high: f64,
    /// The models whose difference from it has an interval that includes zero, best first.
    pub tied_with: Vec<usize>,
}

pub(super) fn leaderboard(
    scores: &[Vec<f64>],
    replicates: &Replicates,
    pairs: &[Pair],
) -> Vec<Standing> {
    let average = |m: usize| scores.iter().map(|under| under[m]).sum::<f64>() / scores.len() as f64;
    let averages: Vec<f64> = (0..scores[0].len()).map(average).collect();
    let standing = |(model, rank): (usize, Option<usize>)| {
        let (low, high) = match replicates.enough[model] {
            true => interval(replicates.averaged(model).iter().copied()),
            false => (f64::NAN, f64::NAN),
        };
        let rank = rank.unwrap_or(0);
        Standing { model, rank, score: averages[model], low, high, tied_with: Vec::new() }
    };
    let mut board: Vec<Standing> = ranks(&averages).into_iter().enumerate().map(standing).collect();
    for pair in pairs.iter().filter(|pair| !pair.is_separated()) {
        board[pair.a].tied_with.push(pair.b);
        board[pair.b].tied_with.push(pair.a);
    }
    for standing in &mut board {
        standing.tied_with.sort_by(|&a, &b| averages[b].total_cmp(&averages[a]));
    }
    board.sort_by_key(|standing| standing.rank);
    board
}
