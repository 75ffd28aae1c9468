//! py-irt's input, a line of responses per model, as the rows of a long table.

use crate::error::Result;
use crate::read::file::json::{Document, Lines, Object};
use crate::read::pool::Names;
use crate::read::table::rows::{Row, Rows, Table};
use crate::read::{Input, Limits};

pub(in crate::read) const KEYS: [&str; 2] = ["subject_id", "responses"];

struct Subjects {
    input: Input,
    lines: Option<Lines>,
    /// The subjects met so far, and on how many lines each.
    seen: (Names, Vec<usize>),
    pending: std::collections::VecDeque<Subject>,
}

struct Subject {
    name: String,
    repeat: String,
    responses: std::vec::IntoIter<(String, String)>,
    line: u32,
}

pub(in crate::read) fn open(input: &Input, array: bool, limits: &Limits) -> Result<Table> {
    let lines = (!array).then(|| Lines::open(input, limits)).transpose()?;
    let mut rows =
        Subjects { input: input.clone(), lines, seen: Default::default(), pending: [].into() };
    if array {
        for (line, element) in (1..).zip(Document::read(input, limits)?.root().array()) {
            rows.pending.push_back(subject(&element.object(), line, &mut rows.seen, input)?);
        }
    }
    let header = ["model", "item", "repeat", "score"].map(String::from).to_vec();
    let mut table = Table::new(input, header, Box::new(rows), limits);
    table.look_ahead()?;
    Ok(table)
}

fn subject(
    object: &Object,
    line: u32,
    seen: &mut (Names, Vec<usize>),
    input: &Input,
) -> Result<Subject> {
    let (name, responses) = (object.text(KEYS[0]), object.get(KEYS[1]));
    if !responses.is_object() {
        return Err(input.error(format!("line {line} has no object called \"responses\"")));
    }
    // py-irt counts a subject's further lines as further observations.
    let number = seen.0.number(&name) as usize;
    seen.1.resize(seen.0.list.len(), 0);
    seen.1[number] += 1;
    let repeat = if seen.1[number] > 1 { seen.1[number].to_string() } else { String::new() };
    let responses: Vec<_> =
        responses.object().0.into_iter().map(|(id, s)| (id, s.text())).collect();
    Ok(Subject { name, repeat, responses: responses.into_iter(), line })
}

impl Rows for Subjects {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if let Some(subject) = self.pending.front_mut() {
                if let Some((item, score)) = Iterator::next(&mut subject.responses) {
                    row.cells.clear();
                    row.cells.extend([&subject.name, &item, &subject.repeat, &score]);
                    row.line = subject.line;
                    return Ok(true);
                }
                self.pending.pop_front();
            } else if let Some((object, line)) =
                self.lines.as_mut().map_or(Ok(None), Lines::next)?
            {
                self.pending.push_back(subject(&object, line, &mut self.seen, &self.input)?);
            } else {
                return Ok(false);
            }
        }
    }
}
