//! Staging a table that is too large to hold at once.

use super::output::Output;
use super::{Format, Table, encode};
use crate::error::Result;
use crate::observer::Observer;

/// Stages tables with the same columns as one file. They end early if the work is cancelled,
/// and the commit then discards them.
pub(super) fn stage(
    output: &mut Output,
    (name, format): (&str, Format),
    parts: impl Iterator<Item = Table>,
    observer: &dyn Observer,
) -> Result<()> {
    let wanted = parts.take_while(|_| observer.step("writing").is_ok());
    output.file(format!("{name}.{}", format.extension()), |out| {
        encode::write_parts(wanted, format, b',', out)
    })
}
