//! `mirtle pipelines`.

use std::path::PathBuf;

use super::Console;
use super::input::InputArgs;
use super::options::wrote;
use crate::audit::pipelines::{AnswerKey, PipelineOptions, compare};
use crate::error::Result;
use crate::read::{self, Input, ReadOptions};
use crate::report::Format;
use crate::report::pipelines::Invocation;

/// Show how scores and ranks depend on the prompt, the extractor or the grader
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mirtle pipelines responses.csv\n  \
    mirtle pipelines answers.csv --gold original.csv --gold corrected.csv\n  \
    mirtle pipelines judged.csv --threshold 0.5 --threshold 0.8 --slice language")]
pub(super) struct Args {
    /// The folder to write to
    #[arg(long, short, value_name = "DIR", default_value = "mirtle-pipelines")]
    out: PathBuf,
    /// The format of the tables
    #[arg(long, default_value = "csv")]
    format: Format,
    /// Regrade the predictions against this key: item, answer; an empty answer drops the item (repeatable)
    #[arg(long, value_name = "FILE")]
    gold: Vec<PathBuf>,
    /// Regrade continuous scores: this or more passes (repeatable)
    #[arg(long, value_name = "SCORE", value_delimiter = ',', allow_negative_numbers = true)]
    threshold: Vec<f64>,
    /// Compare the slices of the items that this column makes, or two of them
    #[arg(long, value_name = "COLUMN[=A,B]")]
    slice: Option<String>,
    /// Scores are ratings, to be kept on their own scale
    #[arg(long)]
    ordinal: bool,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        // A pass mark is on the scores' own scale, whatever that is.
        let ordinal = self.ordinal || !self.threshold.is_empty();
        let reading =
            ReadOptions { ordinal, regrading: !self.gold.is_empty(), ..self.input.options()? };
        let mut records = read::records(&self.input.inputs(), &reading, console)?;
        let mut gold = Vec::new();
        for path in &self.gold {
            let key = read::gold(&Input::from(path), &reading)?;
            records.origin.sources.push(key.source);
            gold.push(AnswerKey::new(key.name, key.rows));
        }
        let options = PipelineOptions {
            gold,
            thresholds: self.threshold,
            slice: self.slice,
            seed: self.seed,
        };
        let result = compare(records, &options, console)?;
        console.remarks(&result.origin);
        let invocation = Invocation { command: &console.command, seed: self.seed };
        let paths = result.write(&self.out, self.format, Some(invocation), console)?;
        console.summary(&result.summary());
        console.summary(&format!("\n{}", wrote(&self.out, &paths)));
        Ok(())
    }
}
