//! A typed column, of a table on its way in or out.

/// The values of one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// Text; empty where there is none.
    Text(Vec<String>),
    /// Counts and ranks.
    Integer(Vec<Option<i64>>),
    /// Real numbers; NaN where there is none.
    Number(Vec<f64>),
    /// True or false.
    Boolean(Vec<Option<bool>>),
}

impl Column {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Number(values) => values.len(),
            Self::Boolean(values) => values.len(),
        }
    }
}
