//! From a fit to plain verdicts on items, benchmarks, pipelines and scores.

pub(crate) mod bank;
pub(crate) mod constructs;
mod findings;
pub(crate) mod keys;
mod leaderboard;
pub(crate) mod pipelines;
pub(crate) mod reliability;
mod run;
pub(crate) mod validation;

pub(crate) use findings::Finding;
pub(crate) use leaderboard::Leaderboard;
pub use run::{Audit, AuditOptions, audit};
