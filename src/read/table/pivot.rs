//! Headers of several levels, as pandas writes them for a pivot table.

use super::headers::{BENCHMARK, ITEM, LOOSE_ITEM, MODEL, SCORE, is_one_of};
use crate::data::names::composed;

/// The one-line header that the first rows of a table amount to, and how many rows those are.
/// `None` if they are not a pivot's, and an error if its levels cannot be told apart.
pub(super) fn from_rows(rows: &[Vec<&str>]) -> Option<Result<(Vec<String>, usize), String>> {
    let width = rows.iter().map(Vec::len).max()?;
    let is_key = |name: &str| [MODEL, ITEM, LOOSE_ITEM].iter().any(|names| is_one_of(name, names));
    let filled =
        |row: &Vec<&str>| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
    // Under the levels comes a row that holds only the names of the index, if it has any.
    let names_index = |row: &Vec<&str>| {
        filled(row) <= 2 && filled(row) < width && row.iter().any(|name| is_key(name))
    };
    let (depth, index) = match rows.iter().position(names_index) {
        Some(at) if at > 0 => (at, rows[at][..filled(&rows[at])].to_vec()),
        _ if is_one_of(rows[0].first()?, BENCHMARK) && is_one_of(rows.get(1)?.first()?, ITEM) => {
            (2, vec![""])
        }
        _ => return None,
    };
    let keys = index.len();
    if filled(&rows[depth - 1]) < width || rows[..depth].iter().any(|row| filled(row) <= keys) {
        return None;
    }
    let (mut names, mut varying) = (Vec::new(), Vec::new());
    for (at, row) in rows[..depth].iter().enumerate() {
        // A workbook merges the cells that repeat.
        let carried = (keys..width).scan("", |last, column| {
            *last = row.get(column).copied().filter(|cell| !cell.is_empty()).unwrap_or(*last);
            Some(*last)
        });
        let level: Vec<&str> = carried.collect();
        let name = row[..keys].iter().find(|name| !name.is_empty()).copied().unwrap_or("");
        if at + 1 == depth || is_one_of(name, BENCHMARK) || level.iter().any(|v| *v != level[0]) {
            names.push(name);
            varying.push(level);
        }
    }
    let columns = match (&names[..], &varying[..]) {
        (_, [only]) => only.iter().map(|name| name.to_string()).collect(),
        ([a, b], [ids, groups]) if is_one_of(b, BENCHMARK) && !is_one_of(a, MODEL) => {
            qualified(groups, ids)
        }
        ([a, b], [groups, ids])
            if is_one_of(a, BENCHMARK) && !is_one_of(b, MODEL)
                || a.is_empty() && !groups.iter().any(|group| is_one_of(group, SCORE)) =>
        {
            qualified(groups, ids)
        }
        _ => return Some(Err(format!("its columns have {} levels", varying.len()))),
    };
    let used = depth + usize::from(index != [""]);
    Some(Ok((index.into_iter().map(String::from).chain::<Vec<_>>(columns).collect(), used)))
}

fn qualified(benchmarks: &[&str], ids: &[&str]) -> Vec<String> {
    benchmarks.iter().zip(ids).map(|(benchmark, id)| format!("{benchmark}::{id}")).collect()
}

/// Headers, of which those like `('score', 'q1')` become `q1`, and `('sums', 'q1')` `sums::q1`.
pub(super) fn from_tuples(headers: &[&str]) -> Vec<String> {
    let header = |text: &&str| match text.strip_prefix("('").and_then(|rest| rest.strip_suffix(')'))
    {
        Some(levels) => {
            let levels = levels.split(", ").map(|level| level.trim_matches('\''));
            let mut levels: Vec<&str> = levels.filter(|level| !level.is_empty()).collect();
            if levels.len() > 1 && is_one_of(levels[0], SCORE) {
                levels.remove(0);
            }
            composed(&levels.join("::")).into_owned()
        }
        None => composed(text.trim()).into_owned(),
    };
    headers.iter().map(header).collect()
}
