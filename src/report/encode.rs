//! A table as CSV, Parquet or JSON.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type,
};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::{Column, Table};
use crate::read::needs_guard;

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
        Format::Parquet => parquet(parts.map(|part| stored(part.borrow())), out),
        Format::Json => {
            let mut opening: &[u8] = b"[\n";
            parts.try_for_each(|part| json(part.borrow(), &mut opening, out))?;
            out.write_all(if opening == b"[\n" { b"[]\n" } else { b"\n]\n" })
        }
    }
}

fn csv(table: &Table, with_header: bool, separator: u8, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    if with_header {
        for (name, _) in table.columns() {
            push_text(name, separator, &mut line);
            line.push(separator);
        }
        end_line(&mut line, out)?;
    }
    for row in 0..table.rows() {
        for (_, column) in table.columns() {
            match column {
                Column::Text(values) => push_text(&values[row], separator, &mut line),
                Column::Integer(values) => values[row].map_or(Ok(()), |n| write!(line, "{n}"))?,
                Column::Number(values) => push_number(values[row], &mut line),
                Column::Boolean(values) => values[row].map_or(Ok(()), |b| write!(line, "{b}"))?,
            }
            line.push(separator);
        }
        end_line(&mut line, out)?;
    }
    Ok(())
}

/// Writes out and clears a line whose every cell is followed by a separator.
pub(super) fn end_line(line: &mut Vec<u8>, out: &mut dyn Write) -> io::Result<()> {
    line.pop();
    line.push(b'\n');
    out.write_all(line)?;
    line.clear();
    Ok(())
}

/// Appends a cell of delimited text, quoted if need be, and never as a formula.
pub(super) fn push_text(text: &str, separator: u8, line: &mut Vec<u8>) {
    // A spreadsheet may split at a semicolon or a tab whatever the file's separator is.
    let special = |byte| matches!(byte, b'"' | b'\n' | b'\r' | b';' | b'\t') || byte == separator;
    let quote = text.bytes().any(special).then_some(b'"');
    line.extend(quote);
    line.extend(needs_guard(text).then_some(b'\''));
    for piece in text.split_inclusive('"') {
        line.extend_from_slice(piece.as_bytes());
        line.extend(piece.ends_with('"').then_some(b'"'));
    }
    line.extend(quote);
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

/// The values of a Parquet column, by their type in the file.
pub(super) enum Stored {
    Text(Vec<String>),
    Boolean(Vec<Option<bool>>),
    Byte(Vec<Option<i8>>),
    Integer(Vec<Option<i64>>),
    Single(Vec<Option<f32>>),
    Double(Vec<Option<f64>>),
}

impl Stored {
    fn field(&self, name: &str) -> Result<Arc<Type>, ParquetError> {
        let (physical, logical) = match self {
            Self::Text(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Self::Boolean(_) => (Physical::BOOLEAN, None),
            Self::Byte(_) => (Physical::INT32, Some(LogicalType::integer(8, true))),
            Self::Integer(_) => (Physical::INT64, None),
            Self::Single(_) => (Physical::FLOAT, None),
            Self::Double(_) => (Physical::DOUBLE, None),
        };
        Type::primitive_type_builder(name, physical)
            .with_logical_type(logical)
            .build()
            .map(Arc::new)
    }

    fn write(self, out: SerializedColumnWriter) -> Result<(), ParquetError> {
        fn all<T: DataType>(
            values: Vec<Option<impl Into<T::T>>>,
            mut out: SerializedColumnWriter,
        ) -> Result<(), ParquetError> {
            let present: Vec<i16> = values.iter().map(|value| value.is_some().into()).collect();
            let values: Vec<T::T> = values.into_iter().flatten().map(Into::into).collect();
            out.typed::<T>().write_batch(&values, Some(&present), None)?;
            out.close()
        }
        match self {
            Self::Text(texts) => {
                all::<ByteArrayType>(texts.into_iter().map(|t| Some(t.into_bytes())).collect(), out)
            }
            Self::Boolean(values) => all::<BoolType>(values, out),
            Self::Byte(values) => all::<Int32Type>(values, out),
            Self::Integer(values) => all::<Int64Type>(values, out),
            Self::Single(values) => all::<FloatType>(values, out),
            Self::Double(values) => all::<DoubleType>(values, out),
        }
    }
}

fn stored(table: &Table) -> Vec<(String, Stored)> {
    let values = |column: &Column| match column {
        Column::Text(values) => Stored::Text(values.clone()),
        Column::Integer(values) => Stored::Integer(values.clone()),
        Column::Boolean(values) => Stored::Boolean(values.clone()),
        Column::Number(values) => {
            Stored::Double(values.iter().map(|&x| x.is_finite().then_some(x + 0.0)).collect())
        }
    };
    table.columns().map(|(name, column)| (name.into(), values(column))).collect()
}

/// Writes each set of named columns as a row group of one file.
pub(super) fn parquet(
    groups: impl Iterator<Item = Vec<(String, Stored)>>,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let mut groups = groups.peekable();
    let Some(first) = groups.peek() else { return Ok(()) };
    let fields = first.iter().map(|(name, values)| values.field(name)).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .build();
    let mut file = SerializedFileWriter::new(out, schema.into(), properties.into())?;
    for columns in groups {
        let mut group = file.next_row_group()?;
        for (_, values) in columns {
            group.next_column()?.map_or(Ok(()), |column| values.write(column))?;
        }
        group.close()?;
    }
    file.close()?;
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
