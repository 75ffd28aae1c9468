//! The tables and summaries of scores, short forms, adaptive tests and comparisons.

mod adaptive;
mod comparison;
mod harness;
mod scores;
mod short_form;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::output::Output;
use super::saved;
use crate::error::Result;

/// Commits results that are about a fit without being one. In a fit's own folder they are only
/// added, since listing them would replace its summary and remove its files.
pub(super) fn commit_beside_fit(
    output: Output,
    folder: &Path,
    overview: Value,
) -> Result<Vec<PathBuf>> {
    if folder.join(saved::FILE).exists() {
        output.commit(&())
    } else {
        output.commit_listed(overview, &())
    }
}

/// A benchmark's name, where the empty one is the whole suite.
fn or_suite(name: &str) -> String {
    if name.is_empty() { "(whole suite)" } else { name }.into()
}
