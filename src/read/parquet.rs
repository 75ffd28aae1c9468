//! A Parquet file, decoded one column of one row group at a time.
//!
//! Reading through a data frame would parse the schema again for every batch of columns, which for
//! a hundred thousand of them takes longer than the data does.

use std::fmt::Write;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use polars::io::mmap::MmapBytesReader;
use polars::io::parquet::read::{_internal::to_deserializer, FileMetadata};
use polars::prelude::{
    ArrowDataType as Type, ArrowField, ArrowSchema, DataType, ParquetReader, PolarsResult,
    SerReader, Series, StringChunked, polars_ensure,
};

use super::guard::decoding;
use super::input::{Exceeded, Seekable};
use super::{Input, Limits, score};
use crate::error::Result;

impl MmapBytesReader for dyn Seekable {}

pub(super) struct Parquet {
    input: Input,
    file: Mutex<Box<dyn Seekable>>,
    metadata: Arc<FileMetadata>,
    schema: Arc<ArrowSchema>,
}

/// The values of one column in one row group.
pub(super) enum Values {
    /// NaN where there is none.
    Numbers(Vec<f64>),
    /// Kept whole, because an id may have more digits than a float.
    Integers(Vec<Option<i128>>),
    Text(StringChunked),
    /// A type that is neither a number nor text.
    Other,
}

impl Parquet {
    pub fn open(input: &Input, limits: &Limits) -> Result<Self> {
        let mut file = input.seekable(limits)?;
        let (metadata, schema) = decoding(input, || {
            let mut reader = ParquetReader::new(&mut file);
            PolarsResult::Ok((reader.get_metadata()?.clone(), reader.schema()?))
        })?;
        let groups = &metadata.row_groups;
        let rows =
            groups.iter().fold(0, |rows: u64, group| rows.saturating_add(group.num_rows() as u64));
        if rows != metadata.num_rows as u64 {
            return Err(input.damaged("its row counts disagree"));
        }
        if rows.saturating_mul(schema.len() as u64) > limits.cells {
            return Err(input.exceeds(Exceeded::Cells(limits.cells)));
        }
        if rows > limits.rows {
            return Err(input.exceeds(Exceeded::Rows(limits.rows)));
        }
        let mut chunks = groups.iter().flat_map(|group| group.parquet_columns());
        if chunks.any(|chunk| chunk.uncompressed_size() as u64 > limits.bytes) {
            return Err(input.exceeds(Exceeded::Bytes(limits.bytes)));
        }
        Ok(Self { input: input.clone(), file: Mutex::new(file), metadata, schema })
    }

    /// The size of a file's metadata, found without parsing it.
    pub fn footer_bytes(input: &Input, limits: &Limits) -> Option<u32> {
        let (mut file, mut length) = (input.seekable(limits).ok()?, [0; 4]);
        file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(&mut length)).ok()?;
        Some(u32::from_le_bytes(length))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.schema.iter_names().map(|name| name.as_str())
    }

    /// The number of rows in each row group.
    pub fn groups(&self) -> Vec<usize> {
        self.metadata.row_groups.iter().map(|group| group.num_rows()).collect()
    }

    /// The names of the members of a column of structures.
    pub fn members(&self, column: &str) -> Vec<String> {
        match self.schema.get(column).map(|field| &field.dtype) {
            Some(Type::Struct(members)) => members.iter().map(|m| m.name.to_string()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn column(&self, group: usize, column: usize) -> Result<Values> {
        let name = self.schema.get_at_index(column).map_or("", |(name, _)| name);
        self.nested(group, &[name], false)
    }

    /// The values at a path through structures. With `first`, a list stands for its first element.
    pub fn nested(&self, group: usize, path: &[&str], first: bool) -> Result<Values> {
        let Some(field) = self.schema.get(path[0]).and_then(|root| pruned(root, &path[1..], first))
        else {
            return Ok(Values::Other);
        };
        decoding(&self.input, || {
            let mut series = self.decode(group, field, path)?;
            for member in &path[1..] {
                series = series.struct_()?.field_by_name(member)?;
            }
            values(&series)
        })
    }

    fn decode(&self, group: usize, field: ArrowField, path: &[&str]) -> PolarsResult<Series> {
        let group = &self.metadata.row_groups[group];
        let mut chunks = Vec::new();
        for chunk in group.columns_under_root_iter(path[0]).into_iter().flatten() {
            if chunk.descriptor().path_in_schema.iter().zip(path).all(|(own, step)| own == step) {
                let (range, mut bytes) = (chunk.byte_range(), Vec::new());
                let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start))?;
                file.by_ref().take(range.end - range.start).read_to_end(&mut bytes)?;
                chunks.push((chunk, bytes.into()));
            }
        }
        let (arrays, _) = to_deserializer(chunks, field.clone(), None)?;
        let series = Series::try_from((&field, arrays))?;
        polars_ensure!(series.len() == group.num_rows(), ComputeError: "a column is the wrong length");
        Ok(series)
    }
}

/// The part of `field` that lies along `path`, if it ends in a type that can be read.
fn pruned(field: &ArrowField, path: &[&str], lists: bool) -> Option<ArrowField> {
    let kind = match (&field.dtype, path) {
        (Type::Struct(members), [step, rest @ ..]) => {
            Type::Struct(vec![pruned(members.iter().find(|m| m.name == step)?, rest, lists)?])
        }
        (_, [_, ..]) => return None,
        (Type::LargeList(element), []) if lists => {
            Type::LargeList(Box::new(pruned(element, &[], false)?))
        }
        // A category is stored as its text.
        (Type::Dictionary(_, values, _), []) => plain(values)?,
        (kind, []) => plain(kind)?,
    };
    Some(ArrowField::new(field.name.clone(), kind, field.is_nullable))
}

fn plain(kind: &Type) -> Option<Type> {
    use Type::*;
    match kind {
        Utf8 | LargeUtf8 | Utf8View => Some(Utf8View),
        Null | Boolean | Float32 | Float64 | Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16
        | UInt32 | UInt64 => Some(kind.clone()),
        _ => None,
    }
}

fn values(series: &Series) -> PolarsResult<Values> {
    fn numbers<T>(values: impl Iterator<Item = Option<T>>, widen: impl Fn(T) -> f64) -> Values {
        Values::Numbers(values.map(|value| value.map_or(f64::NAN, &widen)).collect())
    }
    Ok(match series.dtype() {
        DataType::Null => Values::Numbers(vec![f64::NAN; series.len()]),
        DataType::Boolean => numbers(series.bool()?.iter(), f64::from),
        DataType::Int8 => numbers(series.i8()?.iter(), f64::from),
        DataType::Int16 => numbers(series.i16()?.iter(), f64::from),
        DataType::Int32 => numbers(series.i32()?.iter(), f64::from),
        DataType::UInt8 => numbers(series.u8()?.iter(), f64::from),
        DataType::UInt16 => numbers(series.u16()?.iter(), f64::from),
        DataType::UInt32 => numbers(series.u32()?.iter(), f64::from),
        DataType::Float32 => numbers(series.f32()?.iter(), widen),
        DataType::Float64 => numbers(series.f64()?.iter(), f64::from),
        DataType::Int64 => {
            let whole = series.i64()?;
            integers(|| whole.iter().map(|n| n.map(i128::from)))
        }
        DataType::UInt64 => {
            let whole = series.u64()?;
            integers(|| whole.iter().map(|n| n.map(i128::from)))
        }
        DataType::String => Values::Text(series.str()?.rechunk().into_owned()),
        DataType::List(_) => {
            let list = series.list()?;
            let first = |row| {
                let mut text = String::new();
                if let Some(elements) = list.get_as_series(row).filter(|e| !e.is_empty()) {
                    values(&elements)?.write(0, &mut text);
                }
                Ok(text)
            };
            let firsts: Vec<String> = (0..series.len()).map(first).collect::<PolarsResult<_>>()?;
            Values::Text(firsts.into_iter().collect())
        }
        _ => Values::Other,
    })
}

fn integers<I: Iterator<Item = Option<i128>>>(values: impl Fn() -> I) -> Values {
    if values().flatten().all(|n| n.unsigned_abs() < 1 << f64::MANTISSA_DIGITS) {
        Values::Numbers(values().map(|n| n.map_or(f64::NAN, |n| n as i64 as f64)).collect())
    } else {
        Values::Integers(values().collect())
    }
}

/// The double with the same shortest digits, so that 0.1 in single precision is 0.1.
#[inline]
fn widen(value: f32) -> f64 {
    if (value == 0.0) | (value == 1.0) | !value.is_finite() {
        return value.into();
    }
    ryu::Buffer::new().format_finite(value).parse().unwrap_or(value.into())
}

impl Values {
    /// Replaces `text` with the value in a row.
    #[inline]
    pub fn write(&self, row: usize, text: &mut String) {
        text.clear();
        // Writing to a string cannot fail.
        let _ = match self {
            Self::Numbers(numbers) => match numbers[row] {
                n if n.is_nan() => Ok(()),
                n if (n == 0.0) | (n == 1.0) => {
                    text.write_char(char::from(b'0' + u8::from(n == 1.0)))
                }
                n if n == f64::from(n as i32) => write!(text, "{}", n as i32),
                n => write!(text, "{n}"),
            },
            Self::Integers(integers) => integers[row].map_or(Ok(()), |n| write!(text, "{n}")),
            Self::Text(texts) => text.write_str(texts.get(row).unwrap_or_default()),
            Self::Other => text.write_str("(neither text nor a number)"),
        };
    }

    /// The value in a row; empty for a type that cannot be read.
    pub fn text(&self, row: usize) -> String {
        let mut text = String::new();
        if !matches!(self, Self::Other) {
            self.write(row, &mut text);
        }
        text
    }

    /// The number in a row, if this is a column of numbers.
    pub fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(numbers) => {
                Some(Some(numbers[row]).filter(|n| n.is_finite()).unwrap_or(f64::NAN))
            }
            _ => None,
        }
    }

    /// The scores in `rows` rows, or else the first row that holds something else, with its text.
    pub fn scores(self, rows: usize) -> std::result::Result<Vec<f64>, (usize, String)> {
        match self {
            Self::Numbers(numbers) if !numbers.iter().any(|n| n.is_infinite()) => Ok(numbers),
            _ => {
                let mut text = String::new();
                let parse = |row| {
                    self.write(row, &mut text);
                    score::parse(&text).ok_or_else(|| (row, text.clone()))
                };
                (0..rows).map(parse).collect()
            }
        }
    }
}
