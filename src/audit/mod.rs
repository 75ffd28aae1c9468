//! From a fit to verdicts on items and benchmarks, their causes, and a list to review.

pub(crate) mod blocks;
pub(crate) mod constructs;
mod findings;
pub(crate) mod integrity;
pub(crate) mod keys;
mod outside;
mod purify;
mod review;
mod rules;
mod run;
mod scope;
mod space;

pub(crate) use findings::{Finding, Limit};
pub(crate) use outside::Yardstick;
pub(crate) use purify::{Doubt, Move, Standings};
pub(crate) use review::{Entry, Suspect};
pub(crate) use rules::{DISTINCT, FEWEST_MODELS, SUSPECT_KEY};
pub use run::{Audit, AuditOptions, audit};
pub(crate) use scope::{Placing, Scope};
