//! A saved fit among a command's files.

use std::path::Path;

use crate::data::Source;
use crate::irt::Fit;
use crate::irt::saved::locate;
pub(super) use crate::irt::saved::{FILE, write};

/// What a command that opened `fit` from `path` must not overwrite: the saved fit, and the data behind it.
pub(crate) fn inputs(path: &Path, fit: &Fit) -> Vec<Source> {
    let saved = Source { path: locate(path), checksum: String::new() };
    std::iter::once(saved).chain(fit.origin.sources.iter().cloned()).collect()
}
