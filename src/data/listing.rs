//! The list of its own files that a run leaves in its folder.

use std::path::{Component, Path, PathBuf};

pub(crate) const SUMMARY: &str = "summary.json";

#[derive(serde::Deserialize)]
struct Listing {
    mirtle_files: Vec<PathBuf>,
}

/// The files in `folder` that the last run there wrote.
pub(crate) fn of(folder: &Path) -> Vec<PathBuf> {
    let bytes = std::fs::read(folder.join(SUMMARY)).unwrap_or_default();
    let Ok(Listing { mirtle_files: names }) = serde_json::from_slice(&bytes) else {
        return Vec::new();
    };
    let is_inside =
        |name: &PathBuf| name.components().all(|part| matches!(part, Component::Normal(_)));
    names
        .into_iter()
        .filter(is_inside)
        .chain([SUMMARY.into()])
        .map(|name| folder.join(name))
        .collect()
}
