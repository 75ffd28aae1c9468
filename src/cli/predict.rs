//! `mirtle predict`.

use std::path::PathBuf;

use super::Console;
use crate::error::Result;
use crate::irt::Fit;
use crate::report::output::write_file;
use crate::report::terminal::paragraph;
use crate::report::{export, saved};
use crate::words::count;

/// Write the expected score of every model on every item
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirtle predict audit --out expected.csv")]
pub(super) struct Args {
    /// The --out folder of `fit` or `audit`
    #[arg(value_name = "FIT_DIR")]
    fit: PathBuf,
    /// The wide table to write: .csv, .parquet or .json
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let fit = Fit::load(&self.fit)?;
        let mut t = crate::Table::default();
        t.text("model", &fit.models);
        for (i, h) in fit.items.headers().into_iter().enumerate() {
            t.number(
                h,
                (0..fit.models.len())
                    .map(|m| fit.parameters.expected(i, &fit.parameters.traits, m)),
            );
        }
        write_file(&self.out, &saved::inputs(&self.fit, &fit), console, |out| {
            crate::report::encode::write(&t, crate::Format::Csv, out)
        })?;
        let (models, items) = (count(fit.models.len(), "model"), count(fit.items.len(), "item"));
        console.summary(&paragraph(
            "",
            &format!("Wrote the expected scores of {models} on {items} to {}", self.out.display()),
        ));
        Ok(())
    }
}
