//! The results of comparing pipelines, as tables, as files and as a terminal summary.

mod summary;
mod tables;

use super::Table;
use super::output::Output;
use crate::audit::pipelines::Pipelines;
use crate::error::Result;

impl Pipelines {
    /// Every table, with the stem of the file that the command line writes it to.
    ///
    /// `pipeline_factors` and `pipeline_slices` have no rows without named factors or a slice.
    pub fn tables(&self) -> Vec<(&'static str, Table)> {
        tables::ALL.iter().map(|&(name, build)| (name, build(&self.benchmarks))).collect()
    }

    /// The main results, in about one terminal screen.
    pub fn summary(&self) -> String {
        summary::summary(&self.benchmarks)
    }

    /// What may be wrong with the input, and what was left out of the comparison.
    pub fn warnings(&self) -> &[String] {
        &self.origin.warnings
    }
}

/// Stages every table, the empty ones too, so that a rerun leaves nothing stale.
pub(crate) fn stage(pipelines: &Pipelines, output: &mut Output) -> Result<()> {
    pipelines.tables().iter().try_for_each(|(name, table)| output.table(name, table))
}
