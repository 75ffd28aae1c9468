//! Long tables: a row per response.

use super::columns::{Picker, Roles};
use super::factors::Factors;
use super::headers::{fold, is_index};
use super::layout::cell;
use super::rows::{Row, Table};
use crate::error::Result;
use crate::observer::Observer;
use crate::read::pool::{Entry, Pool, set_attribute};
use crate::read::{ReadOptions, score};
use crate::words::list;

/// A column that describes the item or the model for as long as it has one value for each.
struct Constant {
    column: usize,
    of_model: bool,
    values: Vec<Option<String>>,
}

impl Constant {
    /// Takes in a row, and says whether the column is still constant.
    fn holds(&mut self, row: &Row, entry: &Entry) -> bool {
        let at = if self.of_model { entry.model } else { entry.item } as usize;
        if self.values.len() <= at {
            self.values.resize(at + 1, None);
        }
        let value = row.stated(Some(self.column));
        value.is_empty() || self.values[at].get_or_insert_with(|| value.into()) == value
    }

    fn store(self, name: &str, pool: &mut Pool) {
        let attributes =
            if self.of_model { &mut pool.model_attributes } else { &mut pool.item_attributes };
        for (at, value) in self.values.iter().enumerate() {
            set_attribute(attributes, name, at, value.as_deref().unwrap_or_default());
        }
    }
}

pub(in crate::read) fn read(
    mut table: Table,
    roles: &Roles,
    options: &ReadOptions,
    pool: &mut Pool,
    observer: &dyn Observer,
) -> Result<()> {
    let Some(item) = roles.item else { return Ok(()) };
    let (stem, benchmark) = (table.input.stem(), options.default_benchmark(&table.input));
    let (stage, first) = (format!("reading {}", table.input), pool.entries.len());
    let mut factors = Factors::new(&table, roles, options)?;
    let mut constants = other_columns(&table, roles, options);
    let repeats: Vec<usize> = roles.repeat.iter().copied().filter(|&at| !factors.has(at)).collect();
    let (mut row, mut repeat, mut totals) = (Row::default(), String::new(), Vec::new());
    remark_on_columns(&table, roles, options, pool);
    while table.next(&mut row)? {
        if pool.entries.len().is_multiple_of(1 << 16) {
            observer.step(&stage)?;
        }
        if is_total(&row, roles.model, item) {
            totals.push(row.line.to_string());
            continue;
        }
        let stated = row.stated(roles.benchmark);
        row.join(&repeats, '/', &mut repeat);
        let entry = Entry {
            model: pool.model(roles.model.map_or(Ok(&*stem), |at| table.key(&row, at))?),
            item: pool
                .item(if stated.is_empty() { &benchmark } else { stated }, table.key(&row, item)?),
            variant: factors.combination(&row),
            repeat: if repeats.is_empty() { 0 } else { pool.repeats.number(&repeat) },
            prediction: roles.prediction.map_or(0, |at| pool.answers.number(row.stated(Some(at)))),
            line: row.line,
            score: roles.score.map_or(Ok(f64::NAN), |at| cell(&table, &row, at))?,
        };
        describe_item(&table, &row, roles, entry.item, pool)?;
        constants.retain_mut(|constant| constant.holds(&row, &entry));
        pool.push(entry)?;
    }
    if !totals.is_empty() {
        let (input, rows) = (&table.input, list(&totals, 4));
        pool.warn(format!("{input}: left out a total or an average in row {rows}"));
    }
    for constant in constants {
        let name = &table.header[constant.column];
        constant.store(name, pool);
    }
    factors.settle(&table, first, pool);
    let entries = &mut pool.entries[first..];
    if options.reads_percentages() && score::are_percentages(entries.iter().map(|e| e.score)) {
        entries.iter_mut().for_each(|entry| entry.score = score::from_percentage(entry.score));
        pool.note(format!("{}: scores run up to 100, and were read as percentages", table.input));
    }
    Ok(())
}

#[inline]
fn is_total(row: &Row, model: Option<usize>, item: usize) -> bool {
    let says_so =
        |text: &str| ["total", "average", "overall"].iter().any(|w| w.eq_ignore_ascii_case(text));
    match row.text(item) {
        "" => says_so(row.stated(model)),
        id => says_so(id),
    }
}

fn other_columns(table: &Table, roles: &Roles, options: &ReadOptions) -> Vec<Constant> {
    let mut picker = Picker::new(table);
    let mut taken: Vec<usize> = roles.about_item().chain(roles.about_run()).collect();
    taken.extend(roles.score.into_iter().chain(roles.prediction));
    taken.extend(options.ignore_columns.iter().filter_map(|name| picker.find(name)));
    let columns = table.header.iter().enumerate();
    let free = columns.filter(|(at, name)| !taken.contains(at) && !is_index(name));
    free.map(|(column, name)| Constant { column, of_model: fold(name) == "family", values: vec![] })
        .collect()
}

fn remark_on_columns(table: &Table, roles: &Roles, options: &ReadOptions, pool: &mut Pool) {
    let input = &table.input;
    let chosen = roles.score.map_or("", |at| &table.header[at]);
    if options.columns.score.is_none()
        && roles.score.is_some()
        && fold(chosen) != "score"
        && !roles.other_scores.is_empty()
    {
        let others = list(roles.other_scores.iter().map(|&at| &table.header[at]), 4);
        pool.note(format!(
            "{input}: the score is column {chosen:?}, not {others}; --score-column chooses another"
        ));
    }
    if roles.model.is_none() {
        pool.note(format!(
            "{input} has no model column, so it was read as the answers of {:?}; --model-column \
             names one",
            input.stem()
        ));
    }
}

fn describe_item(
    table: &Table,
    row: &Row,
    roles: &Roles,
    item: u32,
    pool: &mut Pool,
) -> Result<()> {
    if roles.subset.or(roles.construct).or(roles.text).is_none() {
        return Ok(());
    }
    let item = &mut pool.items[item as usize];
    if item.text.is_empty() {
        item.text.push_str(row.stated(roles.text));
    }
    for (column, known) in
        [(roles.subset, &mut item.subset), (roles.construct, &mut item.construct)]
    {
        let (Some(at), value) = (column, row.stated(column)) else { continue };
        if known.is_empty() {
            known.push_str(value);
        } else if !value.is_empty() && value != known {
            let problem =
                format!("item {:?} is under {value:?} here and {known:?} earlier", item.id);
            return Err(table.error(row.line, at, problem).help(format!(
                "if ids start again in each, pass --benchmark-column {:?}",
                table.header[at]
            )));
        }
    }
    Ok(())
}
