//! `mirtle simulate`.

use std::path::PathBuf;

use super::Console;
use super::options::wrote;
use crate::error::Result;
use crate::irt::simulate::Recipe;
use crate::report::output::Output;
use crate::report::{Format, export, simulation};

/// Simulate a suite whose truth is known
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirtle simulate --models 60 --items 5000 --seed 1 --out simulated"
)]
pub(super) struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR", default_value = "mirtle-simulated")]
    out: PathBuf,
    /// Format of the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the responses in long form, one row each
    #[arg(long)]
    long: bool,
    #[command(flatten)]
    recipe: Recipe,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let simulation = self.recipe.simulate(console)?;
        let mut output = Output::new(&self.out, self.format, &[]);
        let s = &simulation.suite;
        let mut t = crate::Table::default();
        t.text("model", &s.models.names);
        for (i, h) in s.items.headers().into_iter().enumerate() {
            t.exact(
                h,
                (0..s.models.len())
                    .map(|m| s.matrix.get(m, i).map_or(f64::NAN, |c| c.score.into())),
            );
        }
        output.table("responses", &t)?;
        output.tables(&simulation::tables(&simulation))?;
        console.summary(&wrote(&self.out, &output.commit(console)?));
        Ok(())
    }
}
