//! Blocks of a benchmark's items that rank the models differently. They are found before any item is
//! judged, since they are the cause of most flags.

mod cluster;
mod columns;
mod contrast;
mod describe;
mod lean;
mod search;
mod split;

pub(crate) use columns::Value;
pub(super) use columns::is_key;
pub(super) use describe::describe;
pub(crate) use describe::{Mark, Telling};
pub(super) use lean::balanced_scores;
pub(crate) use search::Unsolved;
pub(super) use search::{find, unsolved};
pub(crate) use split::{Block, Cause, Split};
