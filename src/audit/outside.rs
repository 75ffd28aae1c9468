//! What the rest of the suite says of the models, to check a part of one benchmark against.

use std::collections::BTreeMap;

use super::space::Space;
use crate::stats::{mean, variance};

/// Where a yardstick came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Yardstick {
    /// The other benchmarks of the same construct.
    Construct,
    /// All the other benchmarks.
    General,
}

/// Each model's sum of standardised scores, and how many there are.
#[derive(Clone)]
struct Sums(Vec<(f64, f64)>);

impl Sums {
    fn add(&mut self, scores: &[f64], times: f64) {
        for (sum, z) in self.0.iter_mut().zip(scores).filter(|(_, z)| z.is_finite()) {
            *sum = (sum.0 + times * z, sum.1 + times);
        }
    }
}

/// A construct, its part of a benchmark as standardised scores, and whether that is trusted.
type Part<'a> = (&'a str, Vec<f64>, bool);

pub(super) struct Outside<'a> {
    /// By benchmark.
    parts: BTreeMap<&'a str, Vec<Part<'a>>>,
    constructs: BTreeMap<&'a str, Sums>,
    all: Sums,
}

impl<'a> Outside<'a> {
    /// Only a benchmark that is `trusted(benchmark, construct)` speaks for its construct.
    pub fn new(space: &Space<'a>, trusted: impl Fn(&str, &str) -> bool) -> Self {
        let mut members: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
        for (i, item) in space.suite.items.list.iter().enumerate() {
            members.entry((&item.benchmark, &item.construct)).or_default().push(i);
        }
        let none = Sums(vec![(0.0, 0.0); space.suite.models.len()]);
        let mut outside =
            Self { parts: BTreeMap::new(), constructs: BTreeMap::new(), all: none.clone() };
        for ((benchmark, construct), items) in members {
            let scores = space.scores(&items);
            let known: Vec<f64> = scores.iter().copied().filter(|s| s.is_finite()).collect();
            let (centre, spread) = (mean(&known), variance(&known).sqrt());
            let z: Vec<f64> = scores.iter().map(|score| (score - centre) / spread).collect();
            let trusted = !construct.is_empty() && trusted(benchmark, construct);
            outside.all.add(&z, 1.0);
            if trusted {
                outside.constructs.entry(construct).or_insert_with(|| none.clone()).add(&z, 1.0);
            }
            outside.parts.entry(benchmark).or_default().push((construct, z, trusted));
        }
        outside
    }

    /// Each model's mean standardised score on the other benchmarks of a benchmark's construct, and
    /// then on all others, as far as there are any.
    pub fn of(&self, benchmark: &str) -> Vec<(Yardstick, Vec<f64>)> {
        let parts = &self.parts[benchmark];
        let without = |sums: &Sums, all: bool| {
            let mut sums = sums.clone();
            parts.iter().filter(|part| all || part.2).for_each(|part| sums.add(&part.1, -1.0));
            let mean = |&(sum, n): &(f64, f64)| if n > 0.5 { sum / n } else { f64::NAN };
            Some(sums.0.iter().map(mean).collect::<Vec<_>>())
                .filter(|means| means.iter().any(|mean| mean.is_finite()))
        };
        let own = self.constructs.get(parts[0].0).filter(|_| parts.len() == 1);
        let own = own.and_then(|sums| without(sums, false));
        let both = [(Yardstick::Construct, own), (Yardstick::General, without(&self.all, true))];
        both.into_iter().filter_map(|(kind, scores)| Some((kind, scores?))).collect()
    }
}
