//! Files and folders, read into one pool.

use super::layout::Layout;
use super::pool::Pool;
use super::table::Table;
use super::{Input, ReadOptions, long, wide};
use crate::error::Result;
use crate::observer::Observer;

pub(super) fn gather(
    inputs: &[Input],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Pool> {
    let mut pool = Pool::new(&options.limits);
    for input in inputs {
        let input = input.settled(&options.limits)?;
        let table = Table::open(&input, None, &options.limits)?;
        pool.begin(&input);
        match Layout::of(&table, options)? {
            Layout::Long(roles) => long::read(table, &roles, options, &mut pool, observer)?,
            Layout::Wide(layout) => wide::read(table, &layout, options, &mut pool, observer)?,
        }
        pool.origin.sources.push(input.source()?);
    }
    Ok(pool)
}
