//! A table as CSV, Parquet or JSON.

mod columnar;
#[cfg(feature = "polars")]
mod polars;

use std::io::{self, Write};

use super::{Column, Table};
use crate::data::formula::needs_guard;
pub(super) use columnar::{Stored, parquet};

/// Numbers outside this range keep their exponent, rather than a long run of zeros.
const PLAIN: std::ops::Range<f64> = 1e-15..1e21;

/// The file format of result tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated text
    #[default]
    Csv,
    /// Parquet, with typed columns
    Parquet,
    /// A JSON array with one object per row
    Json,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Json => "json",
        }
    }
}

/// Writes a table.
pub(crate) fn write(table: &Table, format: Format, out: &mut (dyn Write + Send)) -> io::Result<()> {
    write_parts([table], format, b',', out)
}

/// Writes tables with the same columns as one. `separator` is that of delimited text.
pub(super) fn write_parts<T: std::borrow::Borrow<Table>>(
    parts: impl IntoIterator<Item = T>,
    format: Format,
    separator: u8,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let mut parts = parts.into_iter();
    match format {
        Format::Csv => {
            parts.enumerate().try_for_each(|(k, part)| csv(part.borrow(), k == 0, separator, out))
        }
        Format::Parquet => parquet(parts.map(|part| columnar::stored(part.borrow())), out),
        Format::Json => {
            let mut opening: &[u8] = b"[\n";
            parts.try_for_each(|part| json(part.borrow(), &mut opening, out))?;
            out.write_all(if opening == b"[\n" { b"[]\n" } else { b"\n]\n" })
        }
    }
}

fn csv(table: &Table, with_header: bool, separator: u8, out: &mut dyn Write) -> io::Result<()> {
    let texts = table.columns().flat_map(|(name, column)| {
        let cells = if let Column::Text(cells) = column { &cells[..] } else { &[] };
        cells.iter().map(String::as_str).chain([name])
    });
    let (mut out, mut cell) = (dialect(separator, texts).from_writer(out), Vec::new());
    if with_header {
        out.write_record(table.columns().map(|(name, _)| guarded(name)))?;
    }
    let mut record = csv::ByteRecord::new();
    for row in 0..table.rows() {
        record.clear();
        for (_, column) in table.columns() {
            cell.clear();
            match column {
                Column::Text(values) => cell = guarded(&values[row]),
                Column::Integer(values) => values[row].map_or(Ok(()), |n| write!(cell, "{n}"))?,
                Column::Number(values) => push_number(values[row], &mut cell),
                Column::Boolean(values) => values[row].map_or(Ok(()), |b| write!(cell, "{b}"))?,
            }
            record.push_field(&cell);
        }
        out.write_byte_record(&record)?;
    }
    out.flush()
}

/// How to write a table that holds these texts. A spreadsheet may split at a semicolon or a tab
/// whatever the file's separator is, so text with either has to be in quotes.
pub(super) fn dialect<'a>(
    separator: u8,
    mut texts: impl Iterator<Item = &'a str>,
) -> csv::WriterBuilder {
    let mut builder = csv::WriterBuilder::new();
    // A cell that holds the comment character is quoted.
    builder.delimiter(separator).comment(Some(b';'));
    let bare_tab = |text: &str| text.contains('\t') && !text.contains([',', ';', '"', '\n', '\r']);
    if separator != b'\t' && texts.any(bare_tab) {
        builder.quote_style(csv::QuoteStyle::NonNumeric);
    }
    builder
}

/// Text that no spreadsheet takes for a formula.
pub(super) fn guarded(text: &str) -> Vec<u8> {
    [if needs_guard(text) { "'" } else { "" }, text].concat().into_bytes()
}

/// Appends the shortest digits that read back as `value`, or nothing if it is not finite.
#[inline]
pub(super) fn push_number<F>(value: F, line: &mut Vec<u8>)
where
    F: ryu::Float + Into<f64> + std::fmt::Display,
{
    let wide: f64 = value.into();
    if wide == 0.0 || wide == 1.0 {
        line.push(b'0' + u8::from(wide == 1.0));
    } else if wide.is_finite() {
        let mut buffer = ryu::Buffer::new();
        match buffer.format_finite(value) {
            text if text.contains('e') && PLAIN.contains(&wide.abs()) => {
                line.extend_from_slice(value.to_string().as_bytes());
            }
            text => line.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes()),
        }
    }
}

fn json(table: &Table, opening: &mut &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    for row in 0..table.rows() {
        line.clear();
        line.extend_from_slice(std::mem::replace(opening, b",\n"));
        for (k, (name, column)) in table.columns().enumerate() {
            line.push(if k == 0 { b'{' } else { b',' });
            serde_json::to_writer(&mut line, name)?;
            line.push(b':');
            match column {
                Column::Text(values) => serde_json::to_writer(&mut line, &values[row]),
                Column::Integer(values) => serde_json::to_writer(&mut line, &values[row]),
                Column::Number(values) => serde_json::to_writer(&mut line, &(values[row] + 0.0)),
                Column::Boolean(values) => serde_json::to_writer(&mut line, &values[row]),
            }?;
        }
        line.push(b'}');
        out.write_all(&line)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(format: Format) -> String {
        let mut table = Table::default();
        table
            .text("=id", ["=1+1", "a,\"b\"", "-5", "'@x"])
            .exact("x", [-0.0, 1.5e-7, f64::NAN, 2.0])
            .integer("n", [Some(1), None, Some(3), Some(4)]);
        let mut out = Vec::new();
        write(&table, format, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn csv_holds_no_formula_and_no_odd_number() {
        let expected = "'=id,x,n\n'=1+1,0,1\n\"a,\"\"b\"\"\",0.00000015,\n-5,,3\n''@x,2,4\n";
        assert_eq!(encoded(Format::Csv), expected);
    }

    #[test]
    fn json_keeps_types_and_leaves_text_alone() {
        let rows: serde_json::Value = serde_json::from_str(&encoded(Format::Json)).unwrap();
        assert_eq!(rows[0], serde_json::json!({"=id": "=1+1", "x": 0.0, "n": 1}));
        assert!(rows[1]["n"].is_null() && rows[2]["x"].is_null());
    }
}
