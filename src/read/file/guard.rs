//! Running a decoder that may panic on a damaged file.

use std::panic::{self, AssertUnwindSafe};

use super::Input;
use crate::error::{Cause, Result};

/// Turns a failure or a panic of `decode` into the error that `input` is damaged.
pub(in crate::read) fn decoding<T, E: Into<Cause>>(
    input: &Input,
    decode: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    match panic::catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => result.map_err(|cause| input.damaged(cause)),
        Err(_) => Err(input.damaged("its data cannot be decoded")),
    }
}
