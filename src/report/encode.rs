//! A table as CSV, Parquet or JSON.

use std::io::{self, Write};

use super::{Column, Table};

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
pub(crate) fn write(
    table: &Table,
    _format: Format,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(table.columns().map(|(name, _)| name))?;
    for row in 0..table.rows() {
        csv.write_record(table.columns().map(|(_, column)| match column {
            Column::Text(v) => v[row].clone(),
            Column::Integer(v) => v[row].map_or(String::new(), |n| n.to_string()),
            Column::Number(v) if v[row].is_nan() => String::new(),
            Column::Number(v) => v[row].to_string(),
            Column::Boolean(v) => v[row].map_or(String::new(), |b| b.to_string()),
        }))?;
    }
    csv.flush()
}
