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

/// How one file writes its scores: what stands for none, and what groups thousands.
#[derive(Clone, Debug, Default)]
pub(super) struct Codes {
    missing: Vec<(String, Option<f64>)>,
    thousands: Option<char>,
}

impl Codes {
    pub fn new(codes: &[String]) -> Self {
        let code = |text: &str| (text.to_owned(), finite(&text.replacen(',', ".", 1)));
        Self { missing: codes.iter().map(|text| code(text.trim())).collect(), thousands: None }
    }

    /// `1,212` is over a thousand where other `cells` have decimal points. Among `totals`, which can be
    /// that large, it is unless others have decimal commas; and then `1.212` is.
    pub fn grouping<'a>(self, cells: impl Iterator<Item = &'a str>, totals: bool) -> Self {
        let (mut points, mut commas) = (false, false);
        for cell in cells.map(str::trim).filter(|cell| cell.len() > 2 && spelled(cell).is_some()) {
            let is_decimal = |mark| cell.contains(mark) && ungrouped(cell, mark).is_none();
            (points, commas) = (
                points || is_decimal('.') && spelled(cell).is_some_and(f64::is_finite),
                commas || is_decimal(','),
            );
        }
        let thousands = match (points, commas) {
            (true, false) => Some(','),
            (false, false) => totals.then_some(','),
            (false, true) => totals.then_some('.'),
            (true, true) => None,
        };
        Self { thousands, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.missing.is_empty()
    }

    pub fn has(&self, score: f64) -> bool {
        self.missing.iter().any(|code| code.1 == Some(score))
    }

    /// As [`parse`], with NaN for a code.
    #[inline]
    pub fn parse(&self, text: &str) -> Option<f64> {
        let plain = self.thousands.and_then(|mark| ungrouped(text.trim(), mark));
        let score = parse(plain.as_deref().unwrap_or(text));
        let fits = |(word, number): &(String, Option<f64>)| {
            word.eq_ignore_ascii_case(text.trim()) || number.is_some() && *number == score
        };
        if self.missing.iter().any(fits) { Some(f64::NAN) } else { score }
    }
}

/// A number without the `mark` between its groups of three digits, if it is written so.
fn ungrouped(text: &str, mark: char) -> Option<String> {
    let (first, rest) = text.trim_start_matches(['-', '−']).split_once(mark)?;
    let digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
    let leads =
        (1..=3).contains(&first.len()) && digits(first) == first.len() && !first.starts_with('0');
    (leads && rest.split(mark).all(|group| digits(group) == 3)).then(|| text.replace(mark, ""))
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
        let value = text.split_once('±').map_or(text, |(value, _error)| value.trim_end());
        let plain = value.replacen(',', ".", 1).replacen('−', "-", 1);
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
/// and neither is a rating scale with a 99 for "no answer".
pub(super) fn are_percentages(scores: impl Iterator<Item = f64>) -> bool {
    let (mut small, mut large, mut highest) = (0_usize, 0_usize, 0.0_f64);
    let (mut ratings, mut highs) = (0_usize, (100.0_f64, 0_usize));
    for score in scores {
        if is_outside(score, 0.0, 100.0) {
            return false;
        }
        small += usize::from(score > 0.0 && score <= 1.0);
        large += usize::from(score > 1.0);
        highest = highest.max(score);
        ratings += usize::from(score > 1.0 && score <= 10.0);
        if score > 10.0 {
            highs = (highs.0.min(score), highs.1 + 1);
        }
    }
    let has_code = highest - highs.0 <= 2.0 && ratings > highs.1;
    highest > 50.0 && large > 9 * small && !has_code
}

/// Which of some groups of scores hold percentages, if most do. The others lie within 0 and 1.
pub(super) fn in_percent<I: Iterator<Item = f64>>(
    groups: usize,
    scores: impl Fn(usize) -> I,
) -> Option<Vec<bool>> {
    let is_fractions = |group| {
        let unit = !scores(group).any(|score| is_outside(score, 0.0, 1.0));
        // A lone 0.5 is more likely half a percent.
        unit && scores(group).filter(|&score| score > 0.0).nth(2).is_some()
    };
    let percent: Vec<bool> = (0..groups).map(|group| !is_fractions(group)).collect();
    let chosen = || (0..groups).filter(|&group| percent[group]);
    (2 * chosen().count() >= groups && are_percentages(chosen().flat_map(&scores)))
        .then_some(percent)
}

/// The values, among sorted (value, count) pairs, that lie so far off the scale of the others that
/// they are probably codes for a missing answer.
pub(super) fn off_scale(values: &[(f64, usize)]) -> Vec<f64> {
    let total: usize = values.iter().map(|value| value.1).sum();
    let mut found = Vec::new();
    let mut scale = values;
    for from_top in [true, false] {
        let split = |few: usize| {
            let at = if from_top { scale.len() - few } else { few };
            let (below, above) = scale.split_at(at);
            let (odd, rest) = if from_top { (above, below) } else { (below, above) };
            let (gap, span) = (above[0].0 - below[at - 1].0, rest[rest.len() - 1].0 - rest[0].0);
            let nines = [9.0, 99.0, 999.0].contains(&odd[few - 1].0) && gap >= 2.0 && span <= 10.0;
            let negative = odd[few - 1].0 <= -1.0 && rest[0].0 >= 0.0 && odd[0].0 != -span;
            let far = gap > span.max(1.0) && odd.iter().all(|v| is_outside(v.0, 0.0, 1.0));
            let rare = 2 * odd.iter().map(|value| value.1).sum::<usize>() < total;
            ((nines || negative || far) && rare).then_some((odd, rest))
        };
        if let Some((odd, rest)) = (1..=3.min(scale.len().saturating_sub(2))).find_map(split) {
            found.extend(odd.iter().map(|value| value.0));
            scale = rest;
        }
    }
    found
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
    fn the_other_cells_say_what_groups_thousands() {
        let read = |cells: [&str; 2], totals| {
            Codes::default().grouping(cells.into_iter(), totals).parse(cells[0]).unwrap()
        };
        assert_eq!(read(["1,212", "55.8"], false), 1212.0);
        assert_eq!(read(["1,212.5", "998"], true), 1212.5);
        assert_eq!(read(["1.212", "55,8"], true), 1212.0);
        assert_eq!(read(["1,212", "0,526"], true), 1.212);
        assert_eq!(read(["3,333", "4"], false), 3.333);
        assert_eq!(read(["55.8 ± 0.4", "1"], true), 55.8);
    }

    #[test]
    fn only_a_whole_table_can_be_in_percent() {
        assert!(are_percentages([0.0, 100.0, 85.5, f64::NAN].into_iter()));
        assert!(!are_percentages([0.0, 1.0, 1.0, 100.0].into_iter()));
        assert!(!are_percentages([2.0, 7.0, 10.0].into_iter()));
        assert!(!are_percentages([2.0, 7.0, 10.0, 99.0].into_iter()));
    }

    #[test]
    fn codes_stand_out_from_a_scale() {
        let odd =
            |values: &[i32]| off_scale(&values.iter().map(|&v| (v.into(), 1)).collect::<Vec<_>>());
        assert_eq!(odd(&[-1, 1, 2, 3, 4, 5, 6, 7]), [-1.0]);
        assert_eq!(odd(&[-9, 1, 2, 3, 4, 5, 98, 99]), [98.0, 99.0, -9.0]);
        assert_eq!(odd(&[0, 1, 9]), [9.0]);
        for sound in [&[-2, -1, 0, 1, 2][..], &[1, 2, 3, 5], &[0, 25, 50, 75, 100], &[1, 7, 8, 9]] {
            assert_eq!(odd(sound), [0.0; 0], "{sound:?}");
        }
    }
}
