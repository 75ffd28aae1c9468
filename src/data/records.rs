//! Responses in long form, with every variant and repeat still apart.

use super::{Items, Models, Origin};

/// One run of one model on one item under one variant. The integers index into [`Records`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Record {
    pub model: u32,
    pub item: u32,
    pub variant: u32,
    /// Index into [`Records::repeats`].
    pub repeat: u32,
    /// Index into [`Records::answers`].
    pub prediction: u32,
    /// NaN when the run was recorded but errored or was not scored.
    pub score: f64,
}

/// One way of prompting, extracting or grading.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Variant {
    /// Empty when the input states none.
    pub name: String,
    /// Its level of each of [`Records::factors`].
    pub levels: Vec<String>,
}

/// Everything that was read, before a variant is chosen or repeats are averaged.
#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    pub models: Models,
    pub items: Items,
    pub variants: Vec<Variant>,
    /// The columns (prompt, extractor, judge...) that make up a variant, when there are several.
    pub factors: Vec<String>,
    /// Labels of repeated runs.
    pub repeats: Vec<String>,
    /// Distinct predictions. The first is "", for a record without one.
    pub answers: Vec<String>,
    pub rows: Vec<Record>,
    pub origin: Origin,
}
