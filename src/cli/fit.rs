//! `mirtle fit`.

use std::path::PathBuf;

use super::Console;
use super::input::InputArgs;
use super::options::{FitArgs, wrote};
use crate::error::Result;
use crate::irt;
use crate::report::Format;
use crate::report::output::Output;

/// Fit an item response model: traits for every model, slopes and loadings for every item
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirtle fit responses.csv --items items.csv --dims 2 --rotate oblimin --out fit"
)]
pub(super) struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR", default_value = "mirtle-fit")]
    out: PathBuf,
    /// Format of the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    fit: FitArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let suite = self.fit.read(&self.input, console)?;
        let fit = irt::fit(&suite, &self.fit.options(), console)?;
        let mut output = Output::new(&self.out, self.format, &fit.origin.sources);
        fit.stage(&mut output, &fit.tables())?;
        let paths = output.commit_listed(fit.overview(), console)?;
        console.summary(&fit.summary());
        console.remarks(&fit.origin);
        console.summary(&wrote(&self.out, &paths));
        Ok(())
    }
}
