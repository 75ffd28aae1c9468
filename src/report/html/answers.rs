//! Each model's answer to each item, packed as text that `page/items.js` unpacks.

use rayon::prelude::*;
use serde::Serialize;

use super::explorer::hundredths;
use crate::audit::Audit;
use crate::stats::dot;
use crate::words::thousands;

/// A plot of more points than this shows nothing more.
const MOST_MODELS: usize = 500;
/// The 64 digits run from `?` to `~`, except that `!` stands for the backslash, which JSON would double.
const FIRST_DIGIT: u8 = b'?';
/// A score between an item's lowest and highest is kept in this many steps, which is exact for
/// halves, thirds, quarters, fifths, sixths and tenths. The next digit means missing.
const STEPS: f32 = 60.0;

#[derive(Serialize)]
pub(super) struct Answers<'a> {
    models: Vec<&'a str>,
    /// By axis, then model, in hundredths.
    traits: Vec<Vec<Option<i64>>>,
    /// For each listed item; empty when there was no room for it.
    packed: Vec<String>,
}

impl<'a> Answers<'a> {
    /// Packs the `listed` items, the `flagged` ones first, until `room` bytes are used.
    pub fn new(
        audit: &'a Audit,
        listed: &[usize],
        flagged: &[bool],
        room: usize,
        notes: &mut Vec<String>,
    ) -> Self {
        let (names, constructs) = (&audit.suite.models.names, &audit.judgement.axes.list);
        let level =
            |k: usize, m: usize| dot(&constructs[k].weights, audit.fit.parameters.traits.mean(m));
        let mut models: Vec<usize> = (0..names.len()).collect();
        if models.len() > MOST_MODELS {
            models.sort_by(|&a, &b| level(0, a).total_cmp(&level(0, b)));
            models = (0..MOST_MODELS)
                .map(|k| models[k * (names.len() - 1) / (MOST_MODELS - 1)])
                .collect();
            notes.push(format!(
                "Answers are plotted for {MOST_MODELS} of the {} models, evenly spaced from weakest to strongest.",
                thousands(names.len())
            ));
        }
        let one = |&i: &usize| {
            let mut scores = vec![None; names.len()];
            audit.suite.matrix.item(i).for_each(|(m, cell)| scores[m] = Some(cell.score));
            pack(&models.iter().map(|&m| scores[m]).collect::<Vec<_>>())
        };
        let mut packed: Vec<String> = listed.par_iter().map(one).collect();
        let mut order: Vec<usize> = (0..listed.len()).collect();
        order.sort_by_key(|&k| !flagged[k]);
        let (mut used, mut dropped) = (0, 0);
        for k in order {
            used += packed[k].len() + r#""","#.len();
            if used > room {
                packed[k].clear();
                dropped += 1;
            }
        }
        if dropped > 0 {
            notes.push(format!(
                "The models' answers are left out for {} items, unflagged ones first.",
                thousands(dropped)
            ));
        }
        let along = |k: usize| models.iter().map(|&m| hundredths(level(k, m))).collect();
        Self {
            models: models.iter().map(|&m| names[m].as_str()).collect(),
            traits: (0..constructs.len()).map(along).collect(),
            packed,
        }
    }
}

/// Right-or-wrong scores go three to a digit, two bits each from the lowest up, with 2 for missing.
/// Any others are written as `LOWEST HIGHEST DIGITS`, with one digit each.
fn pack(scores: &[Option<f32>]) -> String {
    let digit = |value: u8| match FIRST_DIGIT + value {
        b'\\' => '!',
        byte => char::from(byte),
    };
    let known = || scores.iter().flatten().copied();
    if known().all(|score| score == 0.0 || score == 1.0) {
        let bits = |sum: u8, score: &Option<f32>| 4 * sum + score.map_or(2, |score| score as u8);
        return scores.chunks(3).map(|three| digit(three.iter().rev().fold(0, bits))).collect();
    }
    let (low, high) = (known().fold(0.0, f32::min), known().fold(1.0, f32::max));
    let step = |score: f32| (STEPS * (score - low) / (high - low)).round();
    let digits = scores.iter().map(|score| digit(score.map_or(STEPS + 1.0, step) as u8));
    format!("{low} {high} {}", digits.collect::<String>())
}
