//! The options that decide which items are flagged.

use crate::audit::AuditOptions;

#[derive(clap::Args)]
pub(super) struct FlagArgs {
    /// Share of a benchmark's flags that may be expected to be false
    #[arg(long, value_name = "SHARE", default_value_t = AuditOptions::default().fdr)]
    pub fdr: f64,
    /// Let these benchmarks or subsets define a construct (repeatable; globs allowed)
    #[arg(long, value_name = "[CONSTRUCT=]BENCHMARK")]
    pub anchor: Vec<String>,
    /// How strong a rival construct must be, relative to an item's own
    #[arg(long, value_name = "RATIO", default_value_t = AuditOptions::default().rival_ratio)]
    pub rival_ratio: f64,
    /// Share of an item's variance that a rival must explain beyond its own construct
    #[arg(long, value_name = "SHARE", default_value_t = AuditOptions::default().added_variance)]
    pub added_variance: f64,
}
