//! Tables that are stored by column, with typed values.

use std::fmt::Write;

use parquet::data_type::ByteArray;

use crate::error::Result;
use crate::read::score::Codes;

pub(in crate::read) trait Columnar: Send + Sync {
    fn names(&self) -> Vec<&str>;

    /// The number of rows in each row group.
    fn groups(&self) -> Vec<usize>;

    fn column(&self, group: usize, column: usize) -> Result<Values>;
}

/// The values of one column in one row group.
pub(in crate::read) enum Values {
    /// NaN where there is none.
    Numbers(Vec<f64>),
    /// Kept whole, because an id may have more digits than a float.
    Integers(Vec<Option<i128>>),
    Text(Vec<Option<ByteArray>>),
    /// A type that is neither a number nor text.
    Other,
}

impl Values {
    /// Integers, as numbers if that loses nothing.
    pub fn whole(values: Vec<Option<i128>>) -> Self {
        if values.iter().flatten().any(|n| n.unsigned_abs() >= 1 << f64::MANTISSA_DIGITS) {
            return Self::Integers(values);
        }
        Self::Numbers(values.iter().map(|n| n.map_or(f64::NAN, |n| n as i64 as f64)).collect())
    }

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
            Self::Text(texts) => {
                text.write_str(texts[row].as_ref().and_then(|t| t.as_utf8().ok()).unwrap_or(""))
            }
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
    pub fn scores(
        self,
        rows: usize,
        codes: &Codes,
    ) -> std::result::Result<Vec<f64>, (usize, String)> {
        match self {
            Self::Numbers(numbers)
                if codes.is_empty() && !numbers.iter().any(|n| n.is_infinite()) =>
            {
                Ok(numbers)
            }
            _ => {
                let mut text = String::new();
                let parse = |row| {
                    self.write(row, &mut text);
                    codes.parse(&text).ok_or_else(|| (row, text.clone()))
                };
                (0..rows).map(parse).collect()
            }
        }
    }
}
