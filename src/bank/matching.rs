//! Finding a bank's items among new responses, or in another bank.

use rustc_hash::FxHashMap;

use super::{Remark, Row};
use crate::data::{Item, Items, Origin, Suite, UNNAMED};
use crate::error::{Error, Result};
use crate::irt::Fit;
use crate::words::list;

const NAME_THE_BENCHMARK: &str = "write it as BENCHMARK::ID, or pass the --items of the fit";

/// For each of `items`, the item of `bank` with its benchmark and id. Where either side names no
/// benchmark, the id alone decides, and must then be unique.
pub(super) fn positions(bank: &Items, items: &Items) -> Result<Vec<Option<usize>>> {
    let mut by_id: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, item) in bank.list.iter().enumerate() {
        by_id.entry(&item.id).or_default().push(at);
    }
    let with_id = |id: &str| by_id.get(id).map_or(&[][..], Vec::as_slice);
    let exact = |benchmark: &str, id: &str| {
        with_id(id).iter().copied().find(|&at| bank.list[at].benchmark == benchmark)
    };
    let find = |item: &Item| match (exact(&item.benchmark, &item.id), with_id(&item.id)) {
        (Some(at), _) => Ok(Some(at)),
        (None, _) if item.benchmark != UNNAMED => Ok(exact(UNNAMED, &item.id)),
        (None, []) => Ok(item.id.split_once("::").and_then(|(name, id)| exact(name, id))),
        (None, [only]) => Ok(Some(*only)),
        (None, several) => {
            let names = list(several.iter().map(|&at| &bank.list[at].benchmark), 4);
            Err(Error::input(format!("the id {:?} could be an item of any of {names}", item.id))
                .help(NAME_THE_BENCHMARK))
        }
    };
    let found: Vec<Option<usize>> = items.list.iter().map(find).collect::<Result<_>>()?;
    let mut taken = vec![false; bank.len()];
    match found.iter().flatten().find(|&&at| std::mem::replace(&mut taken[at], true)) {
        Some(&at) => Err(Error::input(format!(
            "more than one item matches the fit's item {:?}",
            bank.list[at].id
        ))
        .help("name the benchmarks as the fit does, or leave some out with --exclude")),
        None => Ok(found),
    }
}

/// The lowest and the highest score that a fit's items can have.
pub(crate) fn scale(fit: &Fit) -> (f64, f64) {
    let ranges = fit.parameters.shapes.iter().map(|shape| shape.range());
    ranges.fold((f64::MAX, f64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// New responses, lined up with a bank.
pub(super) struct Matched<'a> {
    suite: &'a Suite,
    /// (item of the bank, item of the suite), in the bank's order.
    pairs: Vec<(usize, usize)>,
    /// The suite's, with a warning of any items that the bank lacks.
    pub origin: Origin,
}

impl<'a> Matched<'a> {
    pub fn new(fit: &Fit, suite: &'a Suite) -> Result<Self> {
        let found = positions(&fit.items, &suite.items)?;
        let mut pairs: Vec<(usize, usize)> =
            found.iter().enumerate().filter_map(|(own, at)| Some(((*at)?, own))).collect();
        pairs.sort_unstable();
        let unknown: Vec<&Item> =
            suite.items.list.iter().zip(&found).filter(|i| i.1.is_none()).map(|i| i.0).collect();
        let source = suite.origin.sources.first().map(|source| source.path.display().to_string());
        let source = source.unwrap_or_else(|| "the responses".into());
        if pairs.is_empty() {
            return Err(Error::input(format!(
                "{source}: no item is in the fit. The responses have {}; the fit has {}",
                list(unknown.iter().map(|item| label(item)), 2),
                list(fit.items.list.iter().map(label), 2)
            ))
            .help("pass the --items of the fit, or rename a benchmark with --alias OLD=NEW"));
        }
        let mut origin = suite.origin.clone();
        if !unknown.is_empty() {
            let labels = unknown.into_iter().map(label).collect();
            origin.warnings.push(Remark::UnknownItems(labels).to_string());
        }
        let matched = Self { suite, pairs, origin };
        matched.check_scale(scale(fit), &source)?;
        Ok(matched)
    }

    fn check_scale(&self, (low, high): (f64, f64), source: &str) -> Result<()> {
        for &(_, item) in &self.pairs {
            let outside = |score: f32| !(low as f32..=high as f32).contains(&score);
            if let Some((model, cell)) = self.suite.matrix.item(item).find(|c| outside(c.1.score)) {
                return Err(Error::input(format!(
                    "{source}: {} scores {} on item {:?}, but the fit's scores run from {low} to {high}",
                    self.suite.models.names[model], cell.score, self.suite.items.list[item].id
                ))
                .help("read the responses with the --scale and --reverse options of the fit"));
            }
        }
        Ok(())
    }

    /// One model's answers, in the bank's order.
    pub fn row(&self, model: usize) -> Row {
        let answer = |&(at, own): &(usize, usize)| Some((at, self.suite.matrix.get(model, own)?));
        self.pairs.iter().filter_map(answer).collect()
    }
}

fn label(item: &Item) -> String {
    match item.benchmark.as_str() {
        UNNAMED => item.id.clone(),
        benchmark => format!("{benchmark}::{}", item.id),
    }
}
