//! Polars data frames as inputs, under the `polars` feature.

use polars_core::prelude::{self as pl, DataFrame, DataType, PolarsResult};

use super::Input;
use crate::data::Column;
use crate::error::{Error, Result};

impl Input {
    /// A Polars data frame, which is read by the same rules as a file. Needs the `polars` feature.
    ///
    /// ```
    /// # use polars_core as polars;
    /// use mirtle::{Input, ReadOptions, Suite};
    ///
    /// let frame = polars::df!("model" => ["a", "b"], "q1" => [Some(1), None], "q2" => [0.5, 1.0])?;
    /// let suite = Suite::read(&[Input::polars("results", &frame)?], &ReadOptions::default(), &())?;
    /// assert_eq!(suite.items(), ["q1", "q2"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn polars(name: impl Into<String>, frame: &DataFrame) -> Result<Self> {
        let name = name.into();
        let named = |column: &pl::Column| {
            let header = column.name().to_string();
            let values = values(column).map_err(|cause| {
                Error::input(format!("{name}, column {header:?}: neither text nor numbers"))
                    .help("cast it, or drop it")
                    .caused_by(cause)
            })?;
            Ok((header, values))
        };
        let columns: Vec<_> = frame.columns().iter().map(named).collect::<Result<_>>()?;
        Self::columns(name, columns)
    }
}

fn values(column: &pl::Column) -> PolarsResult<Column> {
    Ok(match column.dtype() {
        DataType::Boolean => Column::Boolean(column.bool()?.iter().collect()),
        DataType::Float64 => {
            Column::Number(column.f64()?.iter().map(|x| x.unwrap_or(f64::NAN)).collect())
        }
        kind if kind.is_signed_integer() => {
            Column::Integer(column.strict_cast(&DataType::Int64)?.i64()?.iter().collect())
        }
        // As text, a single-precision 0.7 stays 0.7, and a long id keeps its digits.
        _ => {
            let texts = column.strict_cast(&DataType::String)?;
            Column::Text(texts.str()?.iter().map(|text| text.unwrap_or("").into()).collect())
        }
    })
}
