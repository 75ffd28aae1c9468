//! A Parquet file, decoded one column of one row group at a time.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::{Buf, Bytes};
use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type,
};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
    ParquetStatisticsPolicy,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{Type, TypePtr};

use super::guard::decoding;
use super::input::Seekable;
use super::{Columnar, Exceeded, Input, Limits, Values};
use crate::error::Result;

type Decoded<T> = std::result::Result<T, ParquetError>;

/// What stands for a list.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::read) enum Lists {
    Unread,
    /// Its first element.
    First,
    /// Its texts, with a zero byte between them.
    Joined,
}

pub(in crate::read) struct Parquet {
    input: Input,
    file: Mutex<Box<dyn Seekable>>,
    metadata: ParquetMetaData,
    /// The first leaf of each column. Values are stored by leaf, and a structure has several.
    starts: Vec<usize>,
}

impl Parquet {
    pub fn open(input: &Input, limits: &Limits) -> Result<Self> {
        let mut file = input.seekable(limits)?;
        let metadata = decoding(input, || footer(&mut file))?;
        let (groups, schema) = (metadata.row_groups(), metadata.file_metadata().schema());
        let rows =
            groups.iter().fold(0, |rows: u64, group| rows.saturating_add(group.num_rows() as u64));
        if rows != metadata.file_metadata().num_rows() as u64 {
            return Err(input.damaged("its row counts disagree"));
        }
        if rows.saturating_mul(fields(schema).len() as u64) > limits.cells {
            return Err(input.exceeds(Exceeded::Cells(limits.cells)));
        }
        if rows > limits.rows {
            return Err(input.exceeds(Exceeded::Rows(limits.rows)));
        }
        let mut chunks = groups.iter().flat_map(|group| group.columns());
        if chunks.any(|chunk| chunk.uncompressed_size() as u64 > limits.bytes) {
            return Err(input.exceeds(Exceeded::Bytes(limits.bytes)));
        }
        let after = |next: &mut usize, field| Some(std::mem::replace(next, *next + leaves(field)));
        let starts = fields(schema).iter().scan(0, after).collect();
        Ok(Self { input: input.clone(), file: Mutex::new(file), metadata, starts })
    }

    /// The size of a file's metadata, found without parsing it.
    pub fn footer_bytes(input: &Input, limits: &Limits) -> Option<u32> {
        footer_length(&mut input.seekable(limits).ok()?).ok()
    }

    fn columns(&self) -> &[TypePtr] {
        fields(self.metadata.file_metadata().schema())
    }

    /// The names of the members of a column of structures.
    pub fn members(&self, column: &str) -> Vec<String> {
        let found = self.columns().iter().find(|own| own.name() == column && !is_list(own));
        found.iter().flat_map(|own| fields(own)).map(|member| member.name().into()).collect()
    }

    /// The values at a path through structures.
    pub fn nested(&self, group: usize, path: &[&str], lists: Lists) -> Result<Values> {
        let (mut field, mut leaf) = (self.metadata.file_metadata().schema(), 0);
        for step in path {
            let members = if is_list(field) { &[] } else { fields(field) };
            let Some(at) = members.iter().position(|member| member.name() == *step) else {
                return Ok(Values::Other);
            };
            leaf += members[..at].iter().map(leaves).sum::<usize>();
            field = &members[at];
        }
        self.values(group, field, leaf, lists)
    }

    fn values(&self, group: usize, mut field: &Type, leaf: usize, lists: Lists) -> Result<Values> {
        if is_list(field) {
            if lists == Lists::Unread {
                return Ok(Values::Other);
            }
            // A list wraps its element in up to two groups.
            for _ in 0..2 {
                if let [only] = fields(field) {
                    field = only;
                }
            }
        }
        if field.is_group() {
            return Ok(Values::Other);
        }
        decoding(&self.input, || {
            let group = self.metadata.row_group(group);
            let metadata = group.column(leaf);
            let (start, length) = metadata.byte_range();
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            let bytes = span(&mut file, SeekFrom::Start(start), length)?.into();
            drop(file);
            let pages = Arc::new(Pages { start, bytes });
            Chunk { metadata, pages, rows: group.num_rows() as usize, lists }.values()
        })
    }
}

impl Columnar for Parquet {
    fn names(&self) -> Vec<&str> {
        self.columns().iter().map(|column| column.name()).collect()
    }

    fn groups(&self) -> Vec<usize> {
        self.metadata.row_groups().iter().map(|group| group.num_rows() as usize).collect()
    }

    fn column(&self, group: usize, column: usize) -> Result<Values> {
        self.values(group, &self.columns()[column], self.starts[column], Lists::Unread)
    }
}

fn span(file: &mut Box<dyn Seekable>, from: SeekFrom, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    file.seek(from)?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn footer_length(file: &mut Box<dyn Seekable>) -> io::Result<u32> {
    match span(file, SeekFrom::End(-8), 8)?[..] {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => Ok(u32::from_le_bytes([a, b, c, d])),
        _ => Err(io::Error::other("it does not end as a Parquet file does")),
    }
}

fn footer(file: &mut Box<dyn Seekable>) -> Decoded<ParquetMetaData> {
    let length = footer_length(file)?;
    let bytes = span(file, SeekFrom::End(-8 - i64::from(length)), length.into())?;
    // Statistics are most of a wide file's metadata, and nothing here needs them.
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll);
    ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options))
}

fn fields(field: &Type) -> &[TypePtr] {
    if field.is_group() { field.get_fields() } else { &[] }
}

fn leaves(field: &TypePtr) -> usize {
    if field.is_group() { field.get_fields().iter().map(leaves).sum() } else { 1 }
}

fn is_list(field: &Type) -> bool {
    let info = field.get_basic_info();
    matches!(info.converted_type(), ConvertedType::LIST | ConvertedType::MAP)
        || matches!(info.logical_type_ref(), Some(LogicalType::List | LogicalType::Map))
        || info.has_repetition() && info.repetition() == Repetition::REPEATED
}

/// The part of a file from `start` on that holds one chunk.
struct Pages {
    start: u64,
    bytes: Bytes,
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl ChunkReader for Pages {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Decoded<Self::T> {
        Ok(self.get_bytes(start, self.len().saturating_sub(start) as usize)?.reader())
    }

    fn get_bytes(&self, start: u64, length: usize) -> Decoded<Bytes> {
        self.bytes.get_bytes(start.saturating_sub(self.start), length)
    }
}

/// One leaf in one row group.
struct Chunk<'a> {
    metadata: &'a ColumnChunkMetaData,
    pages: Arc<Pages>,
    rows: usize,
    lists: Lists,
}

impl Chunk<'_> {
    fn values(&self) -> Decoded<Values> {
        use ConvertedType::*;
        let leaf = self.metadata.column_descr();
        let kind = match (leaf.logical_type_ref(), leaf.converted_type()) {
            (Some(LogicalType::Unknown), _) => {
                return Ok(Values::Numbers(vec![f64::NAN; self.rows]));
            }
            (Some(LogicalType::Float16), _) => {
                return self.numbers::<FixedLenByteArrayType>(|bytes| from_half(bytes.data()));
            }
            (Some(LogicalType::Timestamp(time)), _) => {
                let per_second = match time.unit {
                    TimeUnit::MILLIS => 1_000,
                    TimeUnit::MICROS => 1_000_000,
                    TimeUnit::NANOS => 1_000_000_000,
                };
                return self
                    .decode::<Int64Type, _>(None, |n| date(n / per_second))
                    .map(Values::Text);
            }
            (Some(_), NONE) => return Ok(Values::Other),
            (_, kind) => kind,
        };
        let decimal = |n: i128| format!("{n}e-{}", leaf.type_scale()).parse().unwrap_or(f64::NAN);
        match (leaf.physical_type(), kind) {
            (Physical::INT32, DECIMAL) => self.numbers::<Int32Type>(|n| decimal(n.into())),
            (Physical::INT64, DECIMAL) => self.numbers::<Int64Type>(|n| decimal(n.into())),
            (Physical::BYTE_ARRAY, DECIMAL) => {
                self.numbers::<ByteArrayType>(|n| decimal(signed(n.data())))
            }
            (Physical::FIXED_LEN_BYTE_ARRAY, DECIMAL) => {
                self.numbers::<FixedLenByteArrayType>(|n| decimal(signed(n.data())))
            }
            (Physical::INT32, DATE) => self
                .decode::<Int32Type, _>(None, |days| date(86_400 * i64::from(days)))
                .map(Values::Text),
            (Physical::BOOLEAN, NONE) => self.numbers::<BoolType>(f64::from),
            (Physical::FLOAT, NONE) => self.numbers::<FloatType>(widen),
            (Physical::DOUBLE, NONE) => self.numbers::<DoubleType>(f64::from),
            (Physical::INT32, NONE | INT_8 | INT_16 | INT_32) => {
                self.numbers::<Int32Type>(f64::from)
            }
            (Physical::INT32, UINT_8 | UINT_16 | UINT_32) => {
                self.numbers::<Int32Type>(|n| n.cast_unsigned().into())
            }
            (Physical::INT64, NONE | INT_64) => self.integers(i128::from),
            (Physical::INT64, UINT_64) => self.integers(|n| n.cast_unsigned().into()),
            (Physical::BYTE_ARRAY, UTF8 | ENUM | JSON) => {
                let join = |all: &mut Option<ByteArray>, more: Option<ByteArray>| {
                    if let (Some(all), Some(more), Lists::Joined) = (all, more, self.lists) {
                        *all = [all.data(), more.data()].join(&0).into();
                    }
                };
                let texts = self.fold::<ByteArrayType, _>(None, Some, join)?;
                texts.iter().flatten().try_for_each(|text| text.as_utf8().map(drop))?;
                Ok(Values::Text(texts))
            }
            _ => Ok(Values::Other),
        }
    }

    fn numbers<T: DataType>(&self, number: impl Fn(T::T) -> f64) -> Decoded<Values> {
        self.decode::<T, _>(f64::NAN, number).map(Values::Numbers)
    }

    fn integers(&self, whole: impl Fn(i64) -> i128) -> Decoded<Values> {
        let values = self.decode::<Int64Type, _>(None, |n| Some(whole(n)))?;
        Ok(Values::whole(values))
    }

    /// The first value of each row, or `absent`.
    fn decode<T: DataType, V: Clone>(
        &self,
        absent: V,
        convert: impl Fn(T::T) -> V,
    ) -> Decoded<Vec<V>> {
        self.fold::<T, V>(absent, convert, |_, _| {})
    }

    /// As [`Self::decode`], with each further value of a row's list merged into the first.
    fn fold<T: DataType, V: Clone>(
        &self,
        absent: V,
        convert: impl Fn(T::T) -> V,
        merge: impl Fn(&mut V, V),
    ) -> Decoded<Vec<V>> {
        let pages = SerializedPageReader::new(self.pages.clone(), self.metadata, self.rows, None)?;
        let leaf = self.metadata.column_descr_ptr();
        let present = leaf.max_def_level();
        let (mut depths, mut repeats, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        let (rows, ..) = ColumnReaderImpl::<T>::new(leaf, Box::new(pages)).read_records(
            self.rows,
            Some(&mut depths),
            Some(&mut repeats),
            &mut stored,
        )?;
        let whole = repeats.is_empty() && stored.len() == rows;
        let mut stored = stored.into_iter().map(convert);
        let values: Vec<V> = if whole {
            stored.collect()
        } else {
            let mut values = Vec::with_capacity(rows);
            for (at, &depth) in depths.iter().enumerate() {
                let value = if depth == present { stored.next() } else { None };
                let value = value.unwrap_or_else(|| absent.clone());
                match values
                    .last_mut()
                    .filter(|_| repeats.get(at).is_some_and(|&repeat| repeat > 0))
                {
                    Some(first) => merge(first, value),
                    None => values.push(value),
                }
            }
            values
        };
        if values.len() != self.rows {
            return Err(ParquetError::General("a column is the wrong length".into()));
        }
        Ok(values)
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

/// The shortest decimal that a half-precision number stands for.
fn from_half(bytes: &[u8]) -> f64 {
    let bits = bytes.try_into().map_or(u16::MAX, u16::from_le_bytes);
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), bits & 1023);
    if exponent == 31 {
        return f64::NAN;
    }
    let step = 2.0_f64.powi(exponent.max(1) - 25);
    let size = step * f64::from(fraction + if exponent > 0 { 1024 } else { 0 });
    let mut rounded = (0..5).filter_map(|digits| format!("{size:.digits$e}").parse::<f64>().ok());
    let size = rounded.find(|short| (short - size).abs() < step / 2.0).unwrap_or(size);
    if bits >> 15 == 1 { 0.0 - size } else { size }
}

/// A big-endian integer in two's complement.
fn signed(bytes: &[u8]) -> i128 {
    let sign = -i128::from(bytes.first().is_some_and(|&first| first > 127));
    bytes.iter().fold(sign, |n, &byte| n << 8 | i128::from(byte))
}

/// Seconds since 1970 as a date, with the time unless it is midnight.
fn date(seconds: i64) -> Option<ByteArray> {
    let text = jiff::Timestamp::from_second(seconds).ok()?.to_string();
    Some(text.trim_end_matches("T00:00:00Z").into())
}
