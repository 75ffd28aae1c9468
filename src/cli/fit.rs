//! `mirtle fit`.

use std::path::PathBuf;

use super::Console;
use super::input::InputArgs;
use super::options::{AnalysisArgs, FitArgs, share, wrote};
use crate::error::{Error, Result};
use crate::irt;
use crate::irt::diagnostics::{AnalysisOptions, analyse};
use crate::leaderboard::Leaderboard;
use crate::report::output::Output;
use crate::report::{Format, diagnostics};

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
    #[command(flatten, next_help_heading = "Item analysis")]
    analysis: AnalysisArgs,
    /// Write each item's item-rest correlation, information, infit and outfit (implied by the options above)
    #[arg(long)]
    item_stats: bool,
    /// Share of the item analysis's findings that may be expected to be false
    #[arg(long, value_name = "SHARE", default_value_t = AnalysisOptions::default().fdr, value_parser = share)]
    fdr: f64,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let suite = self.fit.read(&self.input, console)?;
        let AnalysisArgs { item_fit, dependence, dif } = self.analysis;
        let options = AnalysisOptions { item_fit, dependence, dif, fdr: self.fdr };
        let analysing =
            self.item_stats || options.item_fit || options.dependence || options.dif.is_some();
        if suite.is_leaderboard() {
            if analysing {
                return Err(Error::usage(
                    "item analysis is for answers to items, and a leaderboard has none",
                ));
            }
            let board = Leaderboard::fit(&suite, &self.fit.options(), console)?;
            return super::leaderboard::finish(&board, &self.out, self.format, console);
        }
        options.check(&suite)?;
        let (mut fit, saved) = irt::fit_suite(&suite, &self.fit.options(), console)?;
        let (mut analysed, mut findings) = (Vec::new(), String::new());
        if analysing {
            let analysis = analyse(&suite, &fit, &options, console)?;
            analysed = diagnostics::tables(&analysis, &fit);
            findings = diagnostics::summary(&analysis, &fit);
            fit.origin.warnings.extend(analysis.warnings.iter().map(ToString::to_string));
        }
        if let Some(saved) = &saved {
            irt::link::carry_over(&mut fit, saved)?;
        }
        let (mut tables, summary) = (fit.tables(), fit.summary() + &findings);
        tables.extend(analysed);
        let mut output = Output::new(&self.out, self.format, &fit.origin.sources);
        fit.stage(&mut output, &tables)?;
        let paths = output.commit_listed(fit.overview(), console)?;
        console.summary(&summary);
        console.remarks(&fit.origin);
        console.summary(&wrote(&self.out, &paths));
        Ok(())
    }
}
