//! The exit status of `--fail-on`.

use super::Console;
use crate::words::list;

const TRIPPED: u8 = 3;

/// Warns of the checks that failed, if any did, and returns the exit status.
pub(super) fn status(failed: &[String], console: &Console) -> u8 {
    if failed.is_empty() {
        return 0;
    }
    console.warn(&format!("--fail-on tripped: {}", list(failed, 8)));
    TRIPPED
}
