//! From a fit to plain verdicts on items, benchmarks, pipelines and scores.

pub(crate) mod constructs;
mod findings;
pub(crate) mod keys;
mod leaderboard;
mod run;

pub(crate) use findings::{Finding, Limit, SUSPECT_KEY};
pub(crate) use leaderboard::{Doubt, Leaderboard};
pub use run::{Audit, AuditOptions, audit};
