//! Find out what an AI benchmark really measures.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod audit;
mod cli;
mod data;
mod error;
mod irt;
mod observer;
mod read;
mod report;
mod stats;
mod words;

pub use audit::bank::{
    Comparison, NextItems, NextOptions, Replay, Scores, ShortForm, ShortenOptions, Size, compare,
    next_items, replay, score, shorten,
};
pub use audit::pipelines::{AnswerKey, PipelineOptions, Pipelines};
pub use audit::validation::{ValidateOptions, Validation, validate};
pub use audit::{Audit, AuditOptions, audit};
pub use cli::run_command;
pub use data::Suite;
pub use error::{Error, ErrorKind, Result};
pub use irt::diagnostics::AnalysisOptions;
pub use irt::rotation::Rotation;
pub use irt::{Family, Fit, FitOptions, Method, Structure, fit};
pub use observer::Observer;
pub use read::{ColumnNames, Duplicates, Input, Limits, ReadOptions};
pub use report::{Column, Format, Table};
