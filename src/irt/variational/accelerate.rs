//! Running sweeps to convergence, with extrapolation that is kept only when it raises the objective.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::prior::knob;
use super::side::Side;
use super::sweep::{State, Sweeper};
use crate::error::Result;
use crate::irt::Convergence;
use crate::irt::simd::Lanes;
use crate::observer::Observer;

/// Sweeps over which the gain is averaged, since an accelerated one is uneven.
const WINDOW: usize = 4;
/// The objective's rounding error, per cell.
const NOISE: f64 = 2e-8;
/// About how many tiles of each side the mixing weights are worked out from.
const SAMPLED_TILES: usize = 48;

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    /// The gain in the objective per sweep and cell.
    pub tolerance: f64,
    pub sweeps: usize,
}

/// Anderson mixing (Anderson 1965): the combination of recent results whose residuals cancel best.
#[derive(Default)]
struct History {
    results: VecDeque<State>,
    residuals: VecDeque<DVector<f64>>,
}

impl History {
    fn push(&mut self, before: &DVector<f64>, result: &State) {
        if self.results.len() > knob("DEPTH", 6.0) as usize {
            self.results.pop_front();
            self.residuals.pop_front();
        }
        self.residuals.push_back(sample(result) - before);
        self.results.push_back(result.clone());
    }

    /// Drops everything but the latest result, and returns it.
    fn restart(&mut self) -> Option<State> {
        let older = self.results.len().checked_sub(1)?;
        self.results.drain(..older);
        self.residuals.drain(..older);
        self.results.back().cloned()
    }

    /// The weight of each older result's difference from the latest.
    fn weights(&self) -> Option<DVector<f64>> {
        let older = self.residuals.len().checked_sub(1).filter(|&n| n > 0)?;
        let latest = &self.residuals[older];
        let differences: Vec<DVector<f64>> =
            self.residuals.iter().take(older).map(|r| r - latest).collect();
        let gram = DMatrix::from_fn(older, older, |r, c| {
            differences[r].dot(&differences[c])
                * if r == c { 1.0 + knob("RIDGE", 1e-4) } else { 1.0 }
        });
        Some(gram.cholesky()?.solve(&DVector::from_fn(older, |r, _| -differences[r].dot(latest))))
    }

    fn extrapolate(&self, weights: &DVector<f64>, state: &mut State) {
        mix(&mut state.items, self.results.iter().map(|s| &s.items).collect(), weights);
        mix(&mut state.models, self.results.iter().map(|s| &s.models).collect(), weights);
    }
}

/// Adds weight x (older - latest) for each older result to `side`, which is the latest.
fn mix(side: &mut Side, results: Vec<&Side>, weights: &DVector<f64>) {
    const CHUNK: usize = 256;
    side.lanes.par_chunks_mut(CHUNK).enumerate().with_min_len(8).for_each(|(k, out)| {
        let part = |result: usize| -> &[Lanes] { &results[result].lanes[k * CHUNK..] };
        for (older, &weight) in weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
            for ((out, older), latest) in
                out.iter_mut().zip(part(older)).zip(part(results.len() - 1))
            {
                *out =
                    Lanes(std::array::from_fn(|l| out[l] + weight as f32 * (older[l] - latest[l])));
            }
        }
    });
}

/// Evenly spaced tiles of both sides, scaled so that each side counts the same.
fn sample(state: &State) -> DVector<f64> {
    let mut values = Vec::new();
    for side in [&state.items, &state.models] {
        let tiles = side.tiles().step_by(side.tiles().len().div_ceil(SAMPLED_TILES));
        let scale = (tiles.len() as f64).sqrt().recip();
        values
            .extend(tiles.flatten().flat_map(|lanes| lanes.map(|value| f64::from(value) * scale)));
    }
    DVector::from_vec(values)
}

/// Sweeps until the objective stops rising.
pub(super) fn converge(
    sweeper: &mut Sweeper,
    state: &mut State,
    stop: Stop,
    stage: &str,
    observer: &dyn Observer,
) -> Result<Convergence> {
    let cells = sweeper.cells() as f64;
    let mut history = History::default();
    let mut convergence = Convergence::default();
    let mut extrapolated = false;
    let mode = knob("MODE", 0.0);
    let mut run = 0.0;
    let mut momentum = mode == 1.0 || mode == 2.0;
    let mut rejected = 0;
    while convergence.iterations < stop.sweeps && !convergence.converged {
        convergence.iterations += 1;
        observer.step(&format!("{stage}, sweep {}", convergence.iterations))?;
        let before = sample(state);
        let objective = sweeper.sweep(state);
        let best = convergence.trace.last().map_or(f64::NEG_INFINITY, |last| last - NOISE * cells);
        let Some(objective) = objective.filter(|&value| value >= best || !extrapolated) else {
            if !extrapolated {
                return Err(super::breakdown());
            }
            *state = history.restart().expect("an extrapolation has a history");
            extrapolated = false;
            run = 0.0;
            rejected += 1;
            if mode == 2.0 {
                momentum = !momentum;
            }
            continue;
        };
        if objective < best - 100.0 * NOISE * cells {
            // Plain steps overshoot.
            sweeper.rate = (0.7 * sweeper.rate).max(0.3);
        }
        convergence.trace.push(objective);
        let recent = convergence.trace.iter().rev().nth(WINDOW);
        convergence.converged = recent.is_some_and(|earlier| {
            (objective - earlier).abs() < stop.tolerance * cells * WINDOW as f64
        });
        history.push(&before, state);
        run += 1.0;
        let last = convergence.converged || convergence.iterations + 1 >= stop.sweeps;
        let older = history.results.len() - 1;
        let weights = if momentum {
            (older > 0).then(|| {
                DVector::from_fn(older, |k, _| {
                    if k + 1 == older {
                        -(run + knob("RUN", 0.0)) / (run + knob("RUN", 0.0) + 3.0)
                    } else {
                        0.0
                    }
                })
            })
        } else {
            history.weights()
        };
        extrapolated =
            weights.filter(|_| !last).map(|weights| history.extrapolate(&weights, state)).is_some();
    }
    if knob("TRACE", 0.0) > 0.0 {
        eprintln!(
            "{stage}: {} sweeps, {rejected} rejected, rate {} objective {:.6}",
            convergence.iterations,
            sweeper.rate,
            convergence.trace.last().unwrap() / cells
        );
    }
    convergence.converged |= stop.tolerance == 0.0
        && convergence
            .trace
            .iter()
            .rev()
            .nth(WINDOW)
            .zip(convergence.trace.last())
            .is_some_and(|(a, b)| (a - b).abs() < super::TOLERANCE * cells);
    Ok(convergence)
}
