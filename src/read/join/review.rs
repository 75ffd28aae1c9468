//! The items as they are after a reviewer's decisions.

use std::collections::BTreeMap;

use super::identity::Index;
use crate::data::names::loosely;
use crate::data::{Item, Items};
use crate::error::{Error, Result};
use crate::read::pool::Pool;
use crate::read::table::decisions::{Decided, Decision};
use crate::read::table::side::Side;
use crate::words::{count, list};

/// The items, kept and moved, and the positions of those to drop. `listed` are the rows of the item
/// table, on which a decision is no mistake even if no model has answered them.
pub(super) fn apply(
    side: &Side<Vec<Decided>>,
    items: &Items,
    listed: &[Item],
    pool: &mut Pool,
) -> Result<(Items, Vec<usize>)> {
    let at_row = |row: &Decided, problem: String| {
        Error::input(format!("{}, row {}: {problem}", side.input, row.line))
    };
    let (index, others, benchmarks) =
        (Index::new(&items.list), Index::new(listed), items.benchmarks());
    let mut decided: BTreeMap<usize, (&Decided, Decision)> = BTreeMap::new();
    for row in &side.content {
        let found = find(row, &index, &items.list).map_err(|error| {
            let problem = error.to_string().lines().next().unwrap_or_default().to_owned();
            at_row(row, problem).help("fill in its benchmark")
        })?;
        let Some(item) = found else {
            if find(row, &others, listed).is_ok_and(|found| found.is_some()) {
                continue;
            }
            let place = if row.benchmark.is_empty() { "the responses" } else { &row.benchmark };
            return Err(at_row(row, format!("there is no item {:?} in {place}", row.id)).help(
                "give the id and the benchmark that the responses use, or empty the decision",
            ));
        };
        let mut decision = row.decision.clone();
        if let Decision::Move(target) = &mut decision {
            let names = || benchmarks.iter().map(|group| &group.benchmark);
            let known = names().find(|name| loosely(name) == loosely(target)).ok_or_else(|| {
                at_row(row, format!("there is no benchmark {target:?} to move to"))
                    .help(format!("the benchmarks are {}", list(names(), 20)))
            })?;
            target.clone_from(known);
        }
        let (first, earlier) = decided.entry(item).or_insert((row, decision.clone()));
        if *earlier != decision {
            let problem = format!("item {:?} has another decision in row {}", row.id, first.line);
            return Err(at_row(row, problem).help("make them agree, or empty one"));
        }
    }
    let (mut after, mut dropped, mut kept) = (items.clone(), Vec::new(), 0);
    for (&at, (_, decision)) in &decided {
        let item = &mut after.list[at];
        match decision {
            Decision::Drop => dropped.push(at),
            Decision::Move(target) if *target != item.benchmark => {
                let group = benchmarks.iter().filter(|group| group.benchmark == *target);
                let neighbours = group.flat_map(|group| &group.items).map(|&i| &items.list[i]);
                item.pin();
                // Where ids start again in each benchmark, the old one keeps this id apart.
                if index.with_id(&item.id).nth(1).is_some() {
                    item.id = format!("{}/{}", item.benchmark, item.id);
                }
                (item.benchmark, item.construct) =
                    (target.clone(), commonest_construct(neighbours));
                item.subset.clear();
            }
            _ => (item.kept, kept) = (true, kept + 1),
        }
    }
    let moved = decided.len() - dropped.len() - kept;
    pool.note(format!(
        "applied {}: dropped {}, moved {moved} and kept {kept}",
        side.input,
        count(dropped.len(), "item")
    ));
    Ok((after, dropped))
}

fn find(row: &Decided, index: &Index, items: &[Item]) -> Result<Option<usize>> {
    // A later review lists an item that was moved under its new benchmark, and perhaps its new id.
    let moved =
        || row.id.rsplit_once('/').and_then(|(benchmark, id)| index.in_benchmark(benchmark, id));
    let found = match row.benchmark.as_str() {
        "" => index.by_header(&row.id)?,
        benchmark => index.in_benchmark(benchmark, &row.id).or_else(moved).or_else(|| {
            let known = items.iter().any(|item| item.benchmark == benchmark);
            index.by_header(&row.id).ok().flatten().filter(|_| known)
        }),
    };
    // A spreadsheet saves 007 as 7, and 1.10 as 1.1.
    let respelled = || {
        let number: f64 = row.id.parse().ok().filter(|n: &f64| n.abs() < 1e15)?;
        let fits = |at: &usize| {
            [&items[*at].benchmark, ""].contains(&&*row.benchmark)
                && items[*at].id.parse() == Ok(number)
        };
        let mut all = (0..items.len()).filter(fits);
        all.next().filter(|_| all.next().is_none())
    };
    let own = |&at: &usize| row.benchmark.is_empty() || items[at].benchmark == row.benchmark;
    Ok(found.filter(own).or_else(respelled).or(found))
}

fn commonest_construct<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(&item.construct).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|pair| pair.1).map(|pair| pair.0.clone()).unwrap_or_default()
}
