//! The scores of a wide table in the order they were read, at a byte each while they allow it.

use rustc_hash::FxHashMap;

/// The scores that codes 0, 1 and 2 always stand for, as they do in the response matrix.
const FIXED: [f64; 3] = [f64::NAN, 0.0, 1.0];

pub(super) enum Grid {
    Coded { codes: Vec<u8>, palette: Vec<f64>, known: FxHashMap<u64, u8> },
    Full(Vec<f64>),
}

impl Grid {
    pub fn new() -> Self {
        Self::Coded { codes: Vec::new(), palette: FIXED.to_vec(), known: FxHashMap::default() }
    }

    /// Appends scores, where NaN is missing.
    pub fn extend(&mut self, scores: &[f64]) {
        let Self::Coded { codes, .. } = self else {
            return scores.iter().for_each(|&score| self.push(score));
        };
        // No branch on the score: for binary data it would be a coin toss.
        let plain = |score: f64| (score == 0.0) | (score == 1.0) | score.is_nan();
        if scores.iter().fold(true, |all, &score| all & plain(score)) {
            codes.extend(scores.iter().map(|&s| u8::from(s == 0.0) + 2 * u8::from(s == 1.0)));
        } else {
            scores.iter().for_each(|&score| self.push(score));
        }
    }

    /// Appends a score for each digit, if each is `0` or `1`, and says whether they were.
    pub fn extend_digits(&mut self, digits: &[u8]) -> bool {
        let binary = digits.iter().fold(true, |all, digit| all & (digit | 1 == b'1'));
        let (Self::Coded { codes, .. }, true) = (self, binary) else { return false };
        codes.extend(digits.iter().map(|digit| digit - b'0' + 1));
        true
    }

    fn push(&mut self, score: f64) {
        let (codes, palette, known) = match self {
            Self::Full(scores) => return scores.push(score),
            Self::Coded { codes, palette, known } => (codes, palette, known),
        };
        let fixed = if score.is_nan() { Some(0) } else { FIXED.iter().position(|&s| s == score) };
        if let Some(code) = fixed.map(|at| at as u8).or(known.get(&score.to_bits()).copied()) {
            codes.push(code);
        } else if let Ok(code) = u8::try_from(palette.len()) {
            palette.push(score);
            known.insert(score.to_bits(), code);
            codes.push(code);
        } else {
            let scores = codes.iter().map(|&code| palette[usize::from(code)]);
            *self = Self::Full(scores.chain([score]).collect());
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> f64 {
        match self {
            Self::Coded { codes, palette, .. } => palette[usize::from(codes[at])],
            Self::Full(scores) => scores[at],
        }
    }

    /// The codes, if every score is 0, 1 or missing.
    pub fn binary(&self) -> Option<&[u8]> {
        match self {
            Self::Coded { codes, palette, .. } if palette.len() == FIXED.len() => Some(codes),
            _ => None,
        }
    }

    /// Replaces every score by `change(score)`, after which the grid is only for reading.
    pub fn map(&mut self, change: impl Fn(f64) -> f64) {
        let (Self::Coded { palette: scores, .. } | Self::Full(scores)) = self;
        scores.iter_mut().for_each(|score| *score = change(*score));
    }
}
