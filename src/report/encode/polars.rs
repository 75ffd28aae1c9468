//! Tables as Polars data frames, under the `polars` feature.

use polars_core::prelude::{self as pl, DataFrame};

use crate::data::Column;
use crate::error::{Error, Result};
use crate::report::Table;

impl Table {
    /// The table as a Polars data frame, with null for an empty cell. Needs the `polars` feature.
    ///
    /// ```
    /// use mirtle::{FitOptions, ReadOptions, Suite};
    ///
    /// let scores: Vec<f64> = (0..48).map(|at| f64::from(at % 6 <= at / 6 || at % 7 == 0)).collect();
    /// let (models, items) = (["a", "b", "c", "d", "e", "f", "g", "h"], ["1", "2", "3", "4", "5", "6"]);
    /// let suite = Suite::from_matrix(&models, &items, &scores, &ReadOptions::default())?;
    /// let mut options = FitOptions::default();
    /// options.dims = Some(1);
    /// let frame = mirtle::fit(&suite, &options, &())?.predict().to_polars()?;
    /// assert_eq!(frame.shape(), (8, 7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_polars(&self) -> Result<DataFrame> {
        let column = |(name, values): (&str, &Column)| match values {
            Column::Text(all) => {
                let stated = all.iter().map(|text| (!text.is_empty()).then_some(text.as_str()));
                pl::Column::new(name.into(), stated.collect::<Vec<_>>())
            }
            Column::Number(all) => {
                let known = all.iter().map(|&x| x.is_finite().then_some(x));
                pl::Column::new(name.into(), known.collect::<Vec<_>>())
            }
            Column::Integer(all) => pl::Column::new(name.into(), all),
            Column::Boolean(all) => pl::Column::new(name.into(), all),
        };
        DataFrame::new(self.rows(), self.columns().map(column).collect()).map_err(|cause| {
            Error::output(format!("cannot make a data frame: {cause}")).caused_by(cause)
        })
    }
}
