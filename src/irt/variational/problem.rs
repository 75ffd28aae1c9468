//! A suite put into the order, groups and packing that the estimator works on.
//!
//! Items and models are sorted by name, so a fit does not depend on the order of the input.

use std::collections::BTreeMap;

use super::link::Link;
use super::prior::ItemGroup;
use super::tiles::{Selection, Tiles};
use crate::data::{Cell, Suite};
use crate::error::{Error, Result};
use crate::irt::{Design, Family, Structure};
use crate::words::count;

/// Fewer items than this cannot teach a prior, and share one with their neighbours.
const SMALLEST_GROUP: usize = 10;
/// The most distinct scores that a rating scale may have.
const MOST_LEVELS: usize = 21;

pub(super) struct Problem<'a> {
    pub suite: &'a Suite,
    pub family: Family,
    pub structure: Structure,
    pub link: Link,
    /// The suite's items in packed order; a position in this list is a unit.
    pub items: Vec<usize>,
    /// Likewise the models that take part.
    pub models: Vec<usize>,
    /// Each of the suite's models' unit.
    pub places: Vec<Option<u32>>,
    pub groups: Vec<ItemGroup>,
    /// What the answers of each model unit are worth; empty when all are worth one.
    pub weights: Vec<f32>,
    /// For ratings, the scales and each item's index among them.
    scales: (Vec<Vec<f64>>, Vec<usize>),
}

impl<'a> Problem<'a> {
    pub fn new(suite: &'a Suite, design: &Design, mut models: Vec<usize>) -> Result<Self> {
        models.sort_by_key(|&m| &suite.models.names[m]);
        let mut places = vec![None; suite.models.len()];
        for (unit, &model) in models.iter().enumerate() {
            places[model] = Some(unit as u32);
        }
        let scales =
            if design.family.takes_ratings() { rating_scales(suite)? } else { Default::default() };
        let link = match design.family {
            Family::Rasch | Family::TwoPl => Link::Logistic,
            Family::ThreePl | Family::FourPl => Link::Bounded,
            Family::Graded => {
                Link::Graded { thresholds: scales.0.iter().map(|s| s.len() - 1).max().unwrap_or(1) }
            }
        };
        let (items, groups) = grouped(suite, design, &scales.1);
        Ok(Self {
            suite,
            family: design.family,
            structure: design.structure,
            link,
            items,
            models,
            places,
            groups,
            weights: Vec::new(),
            scales,
        })
    }

    /// Discounts some of the suite's models.
    pub fn weigh(&mut self, weights: Option<&[f64]>) {
        self.weights = weights
            .map(|weights| self.models.iter().map(|&m| weights[m] as f32).collect())
            .unwrap_or_default();
    }

    /// The possible ratings of one of the suite's items.
    pub fn levels(&self, item: usize) -> &[f64] {
        &self.scales.0[self.scales.1[item]]
    }

    /// A unit's floor and ceiling, where they are not estimated.
    pub fn fixed_bounds(&self, unit: usize) -> [Option<f64>; 2] {
        let choices = self.suite.items.list[self.items[unit]].choices.filter(|&n| n > 1);
        [choices.map(|n| 1.0 / f64::from(n)), (!self.family.has_ceiling()).then_some(1.0)]
    }

    /// Packs the cells for which `keep(model, item)` holds.
    pub fn pack(&self, keep: impl Fn(usize, usize) -> bool + Sync) -> Tiles {
        let graded = self.family.takes_ratings();
        let recode = |model: usize, item: usize, mut cell: Cell| {
            if graded {
                cell.score =
                    crate::irt::family::nearest_level(self.levels(item), f64::from(cell.score))
                        as f32;
            }

            keep(model, item).then_some(cell)
        };
        let (matrix, items, places) = (&self.suite.matrix, &self.items, &self.places);
        Selection { matrix, items, places, recode, binary: matrix.is_binary() }.pack()
    }
}

/// Sorts the items into groups that share a prior: by subset, or failing that by benchmark.
fn grouped(suite: &Suite, design: &Design, scale_of: &[usize]) -> (Vec<usize>, Vec<ItemGroup>) {
    let list = &suite.items.list;
    let pattern = |i: usize| design.pattern.as_ref().map(|p| &p[i * design.dims..][..design.dims]);
    let mut keys = vec![("", ""); list.len()];
    let (benchmarks, subsets) = (suite.items.benchmarks(), suite.items.subsets());
    for group in
        benchmarks.iter().chain(&subsets).filter(|group| group.items.len() >= SMALLEST_GROUP)
    {
        group.items.iter().for_each(|&i| keys[i] = (&group.benchmark, &group.subset));
    }
    let mut members: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (i, key) in keys.into_iter().enumerate() {
        members.entry((key, pattern(i), scale_of.get(i))).or_default().push(i);
    }
    let (mut items, mut groups) = (Vec::with_capacity(list.len()), Vec::new());
    for ((_, pattern, _), mut members) in members {
        members.sort_unstable_by_key(|&i| (&list[i].id, &list[i].benchmark));
        let slopes = if !design.family.has_slopes() {
            Some(vec![false])
        } else {
            pattern.map(<[bool]>::to_vec)
        };
        groups.push(ItemGroup { units: items.len()..items.len() + members.len(), slopes });
        items.extend(members);
    }
    (items, groups)
}

/// Each benchmark's rating scale: its distinct scores, or the whole numbers when runs were averaged.
fn rating_scales(suite: &Suite) -> Result<(Vec<Vec<f64>>, Vec<usize>)> {
    let (mut scales, mut scale_of) = (Vec::new(), vec![0; suite.items.len()]);
    for benchmark in suite.items.benchmarks() {
        let distinct = |round: fn(f32) -> f32| {
            let mut levels: Vec<f64> = Vec::new();
            for (_, cell) in benchmark.items.iter().flat_map(|&i| suite.matrix.item(i)) {
                let score = f64::from(round(cell.score));
                if let Err(at) = levels.binary_search_by(|level| level.total_cmp(&score)) {
                    levels.insert(at, score);
                    if levels.len() > MOST_LEVELS {
                        return None;
                    }
                }
            }
            Some(levels)
        };
        let whole =
            || distinct(f32::round).filter(|levels| levels.len() > 2 && !suite.repeated.is_empty());
        let mut levels = distinct(|score| score).or_else(whole).ok_or_else(|| {
            Error::fit(format!(
                "benchmark \"{}\" has more than {}, too many for a rating scale",
                benchmark.benchmark,
                count(MOST_LEVELS, "distinct score")
            ))
            .help("bring its scores between 0 and 1 and use --family 2pl, which takes fractions")
        })?;
        // A benchmark with one score or none still needs a threshold; its items are constant.
        match levels[..] {
            [] => levels = vec![0.0, 1.0],
            [only] if only > 0.0 => levels.insert(0, only - 1.0),
            [only] => levels.push(only + 1.0),
            _ => {}
        }
        benchmark.items.iter().for_each(|&i| scale_of[i] = scales.len());
        scales.push(levels);
    }
    Ok((scales, scale_of))
}
