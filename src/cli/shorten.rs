//! `mirtle shorten`.

use std::path::PathBuf;

use super::Console;
use super::flags::FlagArgs;
use super::input::InputArgs;
use super::options::{FitArgs, wrote};
use crate::bank::{ShortenOptions, Size, shorten};
use crate::error::Result;
use crate::report::Format;

/// Choose a short form of a suite, and measure its error on held-out models
#[derive(clap::Args)]
#[command(
    after_help = "The form is also written for Inspect's --sample-id and, where the item ids are its document indices, for lm-eval's --samples.\n\nExample:\n  mirtle shorten responses.csv --items items.csv --size 100 --clean --out short"
)]
pub(super) struct Args {
    /// Items to choose: a number, or a share such as 10% or 0.1
    #[arg(long, value_name = "N", default_value = "100")]
    size: Size,
    /// Choose that many from each benchmark, to predict each one's own score
    #[arg(long)]
    per_benchmark: bool,
    /// A construct or trait to measure (repeatable) [default: predict the full score]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Leave out confounded and reversed items, and those with a suspect answer key
    #[arg(long)]
    clean: bool,
    /// Groups of models held out in turn to measure the error; 0 measures nothing
    #[arg(long, value_name = "K", default_value_t = ShortenOptions::default().folds)]
    folds: usize,
    /// Folder for the results
    #[arg(long, value_name = "DIR", default_value = "mirtle-shorten")]
    out: PathBuf,
    /// Format of the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: FlagArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    fit: FitArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let suite = self.fit.read(&self.input, console)?;
        let Self { size, per_benchmark, target: targets, clean, folds, .. } = self;
        let FlagArgs { fdr, anchor: anchors, rival_ratio, added_variance } = self.flags;
        let fit = self.fit.options();
        let options = ShortenOptions {
            fit,
            size,
            per_benchmark,
            targets,
            clean,
            fdr,
            anchors,
            rival_ratio,
            added_variance,
            folds,
        };
        let form = shorten(&suite, &options, console)?;
        let paths = form.save(&self.out, self.format)?;
        console.summary(&form.summary());
        console.remarks(&form.fit.origin);
        if form.inspect_sample_ids().is_none() {
            console.note("there is no list for Inspect, which cannot take an id with a comma");
        }
        console.summary(&wrote(&self.out, &paths));
        Ok(())
    }
}
