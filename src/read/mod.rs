//! Tables and harness logs, read into the validated types.
//!
//! Every file is first gathered into a pool under its own names. The catalogue then settles which
//! models and items there are, and each item's responses are joined and assembled.

mod assemble;
mod catalogue;
mod columns;
mod factors;
mod format;
mod gather;
mod grid;
mod guard;
mod identity;
mod input;
mod join;
mod json;
mod layout;
mod logs;
mod long;
mod options;
mod parquet;
mod pattern;
mod pool;
mod score;
mod side;
mod table;
mod variants;
mod wide;

pub use input::Input;
pub use options::{ColumnNames, Duplicates, Limits, ReadOptions};
pub(crate) use side::gold;
pub(crate) use table::needs_guard;

use crate::data::{Records, Suite};
use crate::error::{Error, Result};
use crate::observer::Observer;
use catalogue::{Catalogue, Sides};
use pool::Pool;
use side::Side;

impl Suite {
    /// Reads and joins tables and harness logs as one score per model and item: one variant of each
    /// benchmark, with repeats averaged.
    ///
    /// ```
    /// use mirtle::{Input, ReadOptions, Suite};
    ///
    /// let table = Input::memory("results", "model,q1,q2\nalpha,1,0\nbeta,,1\n".as_bytes());
    /// let suite = Suite::read(&[table], &ReadOptions::default(), &())?;
    /// assert_eq!(suite.models(), ["alpha", "beta"]);
    /// assert_eq!(suite.items(), ["q1", "q2"]);
    /// # Ok::<(), mirtle::Error>(())
    /// ```
    pub fn read(inputs: &[Input], options: &ReadOptions, observer: &dyn Observer) -> Result<Self> {
        let (pool, catalogue) = load(inputs, options, observer)?;
        assemble::suite(pool, catalogue, options, observer)
    }
}

/// Reads responses with every variant and repeat kept apart, in order of item and then model.
pub(crate) fn records(
    inputs: &[Input],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Records> {
    let (pool, catalogue) = load(inputs, options, observer)?;
    assemble::records(pool, catalogue, options, observer)
}

fn load(
    inputs: &[Input],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<(Pool, Catalogue)> {
    if inputs.is_empty() {
        return Err(Error::usage("there are no responses to read").help("give at least one input"));
    }
    let (pool, sides) =
        rayon::join(|| gather::gather(inputs, options, observer), || sides(options));
    let (mut pool, sides) = (pool?, sides?);
    let sources = [
        sides.items.as_ref().map(|side| &side.source),
        sides.models.as_ref().map(|side| &side.source),
        sides.predictions.as_ref().map(|side| &side.source),
    ];
    pool.origin.sources.extend(sources.into_iter().flatten().cloned());
    let catalogue = Catalogue::new(&mut pool, &sides, options)?;
    // Freeing a large item table need not hold up the work.
    rayon::spawn(move || drop(sides));
    Ok((pool, catalogue))
}

fn sides(options: &ReadOptions) -> Result<Sides> {
    let ReadOptions { items, models, predictions, .. } = options;
    Ok(Sides {
        items: items.as_ref().map(|i| Side::read(i, "items", options, side::items)).transpose()?,
        models: models
            .as_ref()
            .map(|i| Side::read(i, "models", options, side::models))
            .transpose()?,
        predictions: predictions
            .as_ref()
            .map(|i| Side::read(i, "predictions", options, side::predictions))
            .transpose()?,
    })
}
