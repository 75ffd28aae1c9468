//! From a fit to plain verdicts on items, benchmarks, pipelines and scores.

pub(crate) mod keys;
pub(crate) mod pipelines;
pub(crate) mod reliability;
