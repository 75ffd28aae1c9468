//! The rows of a table that is stored by column.

use std::sync::Arc;

use crate::error::Result;
use crate::read::file::parquet::Parquet;
use crate::read::file::{Columnar, Exceeded, Input, Limits, Values};
use crate::read::table::pivot;
use crate::read::table::rows::{PREVIEW, Row, Rows, Table};

/// The preview of a wide file fills in only this many columns at either end.
const EDGE: usize = 32;

/// Some columns of a file, row by row.
pub(in crate::read) struct Columns {
    file: Arc<dyn Columnar>,
    columns: Vec<usize>,
    /// The lengths of the row groups, how many have been decoded, and the last of those.
    groups: Vec<usize>,
    decoded: usize,
    values: Vec<Values>,
    /// The rows left in that group.
    left: std::ops::Range<usize>,
    line: u32,
    text: String,
}

impl Columns {
    pub fn new(file: &Arc<dyn Columnar>, columns: Vec<usize>) -> Self {
        let (file, groups, text) = (file.clone(), file.groups(), String::new());
        Self { file, columns, groups, decoded: 0, values: Vec::new(), left: 0..0, line: 0, text }
    }

    /// At most `most` rows.
    pub fn take(mut self, most: usize) -> Result<Vec<Row>> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while rows.len() < most && self.next(&mut row)? {
            rows.push(row.clone());
        }
        Ok(rows)
    }
}

impl Rows for Columns {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        while self.left.is_empty() {
            let Some(&length) = self.groups.get(self.decoded) else { return Ok(false) };
            self.values.clear();
            for &column in self.columns.iter().filter(|_| length > 0) {
                self.values.push(self.file.column(self.decoded, column)?);
            }
            (self.left, self.decoded) = (0..length, self.decoded + 1);
        }
        row.cells.clear();
        for values in &self.values {
            values.write(self.left.start, &mut self.text);
            row.cells.push_field(&self.text);
        }
        (self.left.start, self.line) = (self.left.start + 1, self.line.saturating_add(1));
        row.line = self.line;
        row.compose();
        Ok(true)
    }
}

pub(in crate::read) fn open(input: &Input, limits: &Limits) -> Result<Table> {
    let file: Arc<dyn Columnar> = match input.frame() {
        Some(frame) => frame.clone(),
        None => Arc::new(Parquet::open(input, limits)?),
    };
    let header = pivot::from_tuples(&file.names());
    let width = header.len();
    if file.groups().iter().sum::<usize>() as u64 * width as u64 > limits.cells {
        return Err(input.exceeds(Exceeded::Cells(limits.cells)));
    }
    let rows = Columns::new(&file, (0..width).collect());
    let mut table = Table::new(input, header, Box::new(rows), limits);
    if width <= 2 * EDGE {
        table.look_ahead()?;
    } else {
        let edges = Columns::new(&file, (0..EDGE).chain(width - EDGE..width).collect());
        for row in edges.take(PREVIEW)? {
            let middle = std::iter::repeat_n("", width - 2 * EDGE);
            let cells =
                row.cells.iter().take(EDGE).chain(middle).chain(row.cells.iter().skip(EDGE));
            table.preview.push_back(Row { cells: cells.collect(), line: row.line });
        }
        table.partial_preview = true;
    }
    table.columnar = Some(file);
    Ok(table)
}
