//! Columns as a Parquet file.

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

use crate::report::{Column, Table};

/// The values of a Parquet column, by their type in the file.
pub(in crate::report) enum Stored {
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

pub(super) fn stored(table: &Table) -> Vec<(String, Stored)> {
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
pub(in crate::report) fn parquet(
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
