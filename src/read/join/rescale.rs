//! Scores on their way from the scale of the file to the scale of a fit.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::Catalogue;
use crate::data::{Origin, Scale};
use crate::error::{Error, Result};
use crate::read::score::{is_outside, off_scale};
use crate::read::{Errors, ReadOptions};
use crate::words::{list, subset_label};

/// How far rounding may carry a score past 0 or 1.
const SLACK: f64 = 1e-6;
/// A benchmark with more distinct scores than this has no scale that a code could stand out from.
const MOST_VALUES: usize = 2000;

pub(super) struct Rescaler<'a> {
    catalogue: &'a Catalogue,
    options: &'a ReadOptions,
    leaderboard: bool,
    /// For each benchmark, the scores that become 0 and 1.
    ranges: Vec<Option<(f64, f64)>>,
    /// For each benchmark that has a range, the highest score in the files.
    highest: Vec<f64>,
    /// For each benchmark, how often each score occurs, in millionths, and the two ends.
    seen: Vec<(BTreeMap<i64, usize>, f64, f64)>,
    /// For each item, whether `--reverse` and `--no-reverse` name it, and whether it was turned.
    reversed: Vec<bool>,
    exempt: Vec<bool>,
    pub turned: Vec<bool>,
    first_outside: Option<String>,
}

impl<'a> Rescaler<'a> {
    pub fn new(
        catalogue: &'a Catalogue,
        options: &'a ReadOptions,
        leaderboard: bool,
    ) -> Result<Self> {
        let mut ranges = vec![None; catalogue.benchmarks.list.len()];
        for (pattern, low, high) in &options.scales {
            if !(low < high && (high - low).is_finite()) {
                return Err(Error::usage(format!("--scale: {low} is not below {high}"))
                    .help("give the lowest score first; --reverse turns a benchmark round"));
            }
            for benchmark in catalogue.matching(pattern, "--scale")? {
                ranges[benchmark] = Some((*low, *high));
            }
        }
        Ok(Self {
            catalogue,
            options,
            leaderboard,
            seen: vec![(BTreeMap::new(), f64::INFINITY, f64::NEG_INFINITY); ranges.len()],
            highest: vec![0.0; ranges.len()],
            ranges,
            reversed: catalogue.marked(&options.reverse, "--reverse")?,
            exempt: catalogue.marked(&options.no_reverse, "--no-reverse")?,
            turned: vec![false; catalogue.items.len()],
            first_outside: None,
        })
    }

    fn benchmark(&self, item: usize) -> usize {
        self.catalogue.benchmark_of[item] as usize
    }

    /// Whether an item's scores stay on a scale of their own, which must then be [`Self::survey`]ed.
    pub fn keeps_scale(&self, item: usize) -> bool {
        let any = self.options.ordinal || self.options.any_scale;
        any && !self.leaderboard && self.ranges[self.benchmark(item)].is_none()
    }

    pub fn survey(&mut self, item: usize, score: f64) {
        let benchmark = self.benchmark(item);
        let (counts, low, high) = &mut self.seen[benchmark];
        (*low, *high) = (low.min(score), high.max(score));
        if !score.is_nan() && counts.len() <= MOST_VALUES {
            *counts.entry((score * 1e6).round() as i64).or_default() += 1;
        }
    }

    /// Whether a 0 and a 1 of a table stay what they are.
    pub fn leaves(&self, item: usize) -> bool {
        !self.reversed[item] && self.ranges[self.benchmark(item)].is_none()
    }

    /// A score as it is fitted. `lower` says that a log declares lower to be better.
    #[inline]
    pub fn score(
        &mut self,
        item: usize,
        raw: f64,
        lower: bool,
        place: impl Fn() -> String,
    ) -> Result<f64> {
        let benchmark = self.benchmark(item);
        let range = self.ranges[benchmark];
        let mut score = raw;
        if let Some((low, high)) = range {
            self.highest[benchmark] = self.highest[benchmark].max(raw);
            score = (raw - low) / (high - low);
        }
        if is_outside(score, -SLACK, 1.0 + SLACK) {
            self.admit(raw, range, place)?;
        } else {
            score = score.clamp(0.0, 1.0);
        }
        if self.leaderboard {
            self.survey(item, raw);
            return Ok(raw);
        }
        let (low, high) = match self.seen[benchmark] {
            (_, low, high) if low < 0.0 || high > 1.0 => (low, high),
            _ => (0.0, 1.0),
        };
        if raw.is_nan() {
            return Ok(if self.options.errors == Some(Errors::Fail) { low } else { raw });
        }
        if self.reversed[item] || lower && !self.exempt[item] {
            self.turned[item] = true;
            // Rounded, so that 1 - 0.9 is 0.1.
            score = ((low + high - score) * 1e12).round() / 1e12;
        }
        Ok(score)
    }

    /// Fails on a score that is out of range, unless the options allow any scale.
    fn admit(
        &mut self,
        score: f64,
        range: Option<(f64, f64)>,
        place: impl Fn() -> String,
    ) -> Result<()> {
        let allowed = range.is_none() && (score as f32).is_finite();
        if allowed && (self.options.ordinal || self.leaderboard || self.first_outside.is_some()) {
            return Ok(());
        }
        let (low, high) = range.unwrap_or((0.0, 1.0));
        let shown = format!("{score:?}");
        let shown = shown.trim_end_matches(".0");
        let problem = format!("{}: {shown} is not a score between {low} and {high}", place());
        if allowed && self.options.any_scale {
            self.first_outside = Some(problem);
            return Ok(());
        }
        Err(Error::input(problem).help(format!(
            "for ratings, pass --family graded (or --ordinal, where nothing is fitted); to rescale, \
             --scale [BENCHMARK=]LOW:HIGH; for the totals of benchmarks, --leaderboard; only if it \
             means \"no score\", --missing {shown}"
        )))
    }

    /// Each item's scale, if the items are a leaderboard's columns.
    pub fn scales(&self) -> Option<Vec<Scale>> {
        let scale = |item| Scale {
            reversed: self.reversed[item],
            range: self.ranges[self.benchmark(item)],
        };
        self.leaderboard.then(|| (0..self.reversed.len()).map(scale).collect())
    }

    /// Adds what the user should know of the scores handed out so far.
    pub fn remark(&self, origin: &mut Origin) {
        self.remark_on_turns(origin);
        self.remark_on_ranges(origin);
        let (mut codes, mut benchmarks) = (BTreeSet::new(), Vec::new());
        for ((counts, ..), name) in self.seen.iter().zip(&self.catalogue.benchmarks.list) {
            let values: Vec<_> =
                counts.iter().map(|(&value, &n)| (value as f64 / 1e6, n)).collect();
            let found = if values.len() > MOST_VALUES { Vec::new() } else { off_scale(&values) };
            benchmarks.extend((!found.is_empty()).then_some(name));
            codes.extend(found.iter().map(f64::to_string));
        }
        if !codes.is_empty() {
            let flags: Vec<String> = codes.iter().map(|code| format!("--missing {code}")).collect();
            origin.warnings.push(format!(
                "{} lies far off the scale of the other scores in {}, and was read as a score; if \
                 it means \"no score\", pass {}",
                list(&codes, 4),
                list(benchmarks, 4),
                flags.join(" ")
            ));
        }
        origin.warnings.extend(self.first_outside.iter().map(|problem| {
            format!(
                "{problem}; such scores were kept, and a fit will need --family graded or --scale"
            )
        }));
    }

    /// `85%` is 0.85 before any `--scale` applies.
    fn remark_on_ranges(&self, origin: &mut Origin) {
        let shares = (0..self.ranges.len()).filter(|&b| {
            let is_share = self.highest[b] > 0.0 && self.highest[b] <= 1.0;
            is_share && self.ranges[b].is_some_and(|(_, high)| high > 1.0)
        });
        let names: Vec<_> = shares.map(|b| &self.catalogue.benchmarks.list[b]).collect();
        if !names.is_empty() {
            origin.warnings.push(format!(
                "no score in {} passes 1, though --scale goes higher; if they are fractions, or \
                 percentages with a % sign, leave out --scale",
                list(names, 4)
            ));
        }
    }

    fn remark_on_turns(&self, origin: &mut Origin) {
        if !self.turned.contains(&true) {
            return;
        }
        let (items, mut names) = (&self.catalogue.items, Vec::new());
        let subsets = items.subsets();
        for parts in subsets.chunk_by(|a, b| a.benchmark == b.benchmark) {
            let turned = || parts.iter().filter(|part| part.items.iter().any(|&i| self.turned[i]));
            if turned().count() == parts.len() {
                names.push(parts[0].benchmark.clone());
            } else {
                names.extend(turned().map(|part| subset_label(&part.benchmark, &part.subset)));
            }
        }
        let unasked =
            self.turned.iter().zip(&self.reversed).any(|(&turned, &asked)| turned && !asked);
        origin.notes.push(format!(
            "turned {} round, since lower is better in the file; higher is now better{}",
            list(&names, 12),
            if unasked { ", and --no-reverse undoes that" } else { "" }
        ));
    }
}
