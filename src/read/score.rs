//! A score as people and spreadsheets write it.

#[rustfmt::skip]
const PASS: &[&str] = &[
    "true", "t", "yes", "y", "pass", "passed", "correct", "right", "success", "wahr", "vrai",
    "verdadero", "✓", "✔", "✅",
];
#[rustfmt::skip]
const FAIL: &[&str] = &[
    "false", "f", "no", "n", "fail", "failed", "incorrect", "wrong", "failure", "falsch", "faux",
    "falso", "✗", "✘", "❌",
];
#[rustfmt::skip]
const MISSING: &[&str] = &[
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "missing", "\\n", ".",
    "-", "--", "–", "—", "?",
];

/// Whether a cell says that there is no value.
pub(super) fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The score in a cell: NaN where it is missing, and `None` where the cell holds something else.
#[inline]
pub(super) fn parse(text: &str) -> Option<f64> {
    match text.as_bytes() {
        [digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
        _ => spelled(text.trim()),
    }
}

fn spelled(text: &str) -> Option<f64> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if let Some(number) = finite(text) {
        Some(number)
    } else if is_missing(text) {
        Some(f64::NAN)
    } else if among(PASS) {
        Some(1.0)
    } else if among(FAIL) {
        Some(0.0)
    } else {
        let plain = text.replacen(',', ".", 1).replacen('−', "-", 1);
        match plain.strip_suffix('%') {
            Some(percentage) => finite(percentage.trim_end()).map(from_percentage),
            None => finite(&plain),
        }
    }
}

fn finite(text: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| number + 0.0)
}

/// Moves the decimal point, because 33.3 / 100 is not the number that 0.333 reads as.
pub(super) fn from_percentage(percentage: f64) -> f64 {
    format!("{percentage}e-2").parse().unwrap_or(percentage)
}

/// Whether a score lies beyond a range. A missing one does not.
#[inline]
pub(super) fn is_outside(score: f64, low: f64, high: f64) -> bool {
    score < low || score > high
}

/// Whether scores are percentages written without the sign. A stray 100 among 0s and 1s is not,
/// and neither is a rating scale.
pub(super) fn are_percentages(scores: impl Iterator<Item = f64>) -> bool {
    let (mut small, mut large, mut highest) = (0_usize, 0_usize, 0.0_f64);
    for score in scores {
        if is_outside(score, 0.0, 100.0) {
            return false;
        }
        small += usize::from(score > 0.0 && score <= 1.0);
        large += usize::from(score > 1.0);
        highest = highest.max(score);
    }
    highest > 50.0 && large > 9 * small
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_as_its_number() {
        let spellings = [" TRUE", "Pass", "1,0", "100 %", "33,3%", "incorrect", "-0", "2.5e-1"];
        let numbers = [1.0, 1.0, 1.0, 1.0, 0.333, 0.0, 0.0, 0.25];
        assert_eq!(spellings.map(parse), numbers.map(Some));
        assert!(["", "NA", "n/a", "null", "NaN"].iter().all(|text| parse(text).unwrap().is_nan()));
        assert_eq!(["inf", "A", "1,2,3", "%"].map(parse), [None; 4]);
    }

    #[test]
    fn only_a_whole_table_can_be_in_percent() {
        assert!(are_percentages([0.0, 100.0, 85.5, f64::NAN].into_iter()));
        assert!(!are_percentages([0.0, 1.0, 1.0, 100.0].into_iter()));
        assert!(!are_percentages([2.0, 7.0, 10.0].into_iter()));
    }
}
