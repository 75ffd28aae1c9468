//! `mirtle simulate`.

use std::path::PathBuf;

use super::Console;
use super::options::wrote;
use crate::error::Result;
use crate::irt::simulate::Recipe;
use crate::report::export::Export;
use crate::report::output::Output;
use crate::report::{Format, simulation};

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
        output.tables(&simulation::tables(&simulation))?;
        let (suite, path) =
            (&simulation.suite, self.out.join("responses").with_extension(self.format.extension()));
        let export = Export::new(&path, Some(self.format), &[], console)?;
        if self.long {
            export.long(suite)?;
        } else {
            let score = |model, item| {
                suite.matrix.get(model, item).map_or(f64::NAN, |cell| cell.score.into())
            };
            export.wide(&suite.models.names, &suite.items.headers(), score)?;
        }
        let paths = [vec![path], output.commit(console)?].concat();
        console.summary(&wrote(&self.out, &paths));
        Ok(())
    }
}
