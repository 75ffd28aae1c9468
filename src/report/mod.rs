//! Everything that is written: tables, saved fits, the terminal summary and the HTML report.

pub(crate) mod diagnostics;
pub(crate) mod encode;
pub(crate) mod export;
pub(crate) mod output;
pub(crate) mod pipelines;
pub(crate) mod reliability;
mod table;
pub(crate) mod terminal;

pub use encode::Format;
pub use table::{Column, Table};
