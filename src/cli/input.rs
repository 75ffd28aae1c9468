//! The options of every command that reads responses.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::read::{ColumnNames, Duplicates, Errors, Input, Limits, ReadOptions};

const ABOUT: &str = "What the responses are";
const CHOICE: &str = "What to read";
const LAYOUT: &str = "How tables are laid out";
const LIMITS: &str = "Limits on input";

#[derive(clap::Args)]
pub(super) struct InputArgs {
    /// Tables, harness logs or folders of them; - is standard input
    #[arg(required = true, value_name = "RESPONSES")]
    responses: Vec<PathBuf>,

    /// Table of items: item, and any of benchmark, subset, construct, text, choices
    #[arg(long, value_name = "FILE", help_heading = ABOUT)]
    items: Option<PathBuf>,
    /// Table of models: model, and any of family, alias and your own columns
    #[arg(long, value_name = "FILE", help_heading = ABOUT)]
    models: Option<PathBuf>,
    /// Table of the answers that models gave, shaped like the responses
    #[arg(long, value_name = "FILE", help_heading = ABOUT)]
    predictions: Option<PathBuf>,
    /// An edited review.csv, whose decisions are applied: drop, keep or move:BENCHMARK
    #[arg(long, value_name = "FILE", help_heading = ABOUT)]
    decisions: Option<PathBuf>,
    /// Each column is a benchmark's total, on any scale
    #[arg(long, help_heading = ABOUT)]
    leaderboard: bool,
    /// A value that means "no score", such as -1 or 99 (repeatable)
    #[arg(long, value_name = "CODE", allow_hyphen_values = true, help_heading = ABOUT)]
    missing: Vec<String>,
    /// What an errored response counts as [default: missing; fail for agent harnesses]
    #[arg(long, value_name = "RULE", help_heading = ABOUT)]
    errors: Option<Errors>,
    /// What a benchmark says it measures (repeatable; globs allowed)
    #[arg(long, value_name = "BENCHMARK=NAME", help_heading = ABOUT)]
    construct: Vec<String>,
    /// A benchmark or BENCHMARK/SUBSET on which lower is better in the file (repeatable; globs allowed)
    #[arg(long, value_name = "BENCHMARK", help_heading = ABOUT)]
    reverse: Vec<String>,
    /// Leave a benchmark or subset as it was logged, though lower is known to be better
    #[arg(long, value_name = "BENCHMARK", help_heading = ABOUT)]
    no_reverse: Vec<String>,
    /// Rescale scores from this range to between 0 and 1 (repeatable)
    #[arg(long, value_name = "[BENCHMARK=]LOW:HIGH", allow_hyphen_values = true, help_heading = ABOUT)]
    scale: Vec<String>,
    /// Another name for a model or a benchmark (repeatable)
    #[arg(long, value_name = "OLD=NEW", help_heading = ABOUT)]
    alias: Vec<String>,

    /// The variant to use where a benchmark has several (repeatable)
    #[arg(long, value_name = "[BENCHMARK=]NAME", help_heading = CHOICE)]
    variant: Vec<String>,
    /// The metric to take from harness logs (repeatable) [default: the task's headline metric]
    #[arg(long, value_name = "[BENCHMARK=]NAME", help_heading = CHOICE)]
    metric: Vec<String>,
    /// Keep only matching models or benchmarks; model:, benchmark: or subset: in front says which
    #[arg(long, value_name = "GLOB", help_heading = CHOICE)]
    include: Vec<String>,
    /// Leave out matching models or benchmarks
    #[arg(long, value_name = "GLOB", help_heading = CHOICE)]
    exclude: Vec<String>,
    /// What to do with unlabelled reruns [default: last for harness logs; tables are refused]
    #[arg(long, value_name = "RULE", help_heading = CHOICE)]
    duplicates: Option<Duplicates>,
    /// Join the items of harness logs by id, even where their questions differ
    #[arg(long, help_heading = CHOICE)]
    trust_ids: bool,
    /// Pass over damaged harness logs with a warning
    #[arg(long, help_heading = CHOICE)]
    skip_damaged: bool,

    /// Wide tables have a row per item and a column per model
    #[arg(long, help_heading = LAYOUT)]
    transpose: bool,
    /// Items that state no benchmark take their file's name as one
    #[arg(long, help_heading = LAYOUT)]
    benchmark_from_file: bool,
    /// A column that is part of the variant, such as prompt or judge (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    factor: Vec<String>,
    /// A column to pass over (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    ignore_column: Vec<String>,
    /// The sheet to read from a workbook
    #[arg(long, value_name = "NAME", help_heading = LAYOUT)]
    sheet: Option<String>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
struct ColumnArgs {
    /// The column that names the model
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    model_column: Option<String>,
    /// The column that names the item
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    item_column: Option<String>,
    /// The column that holds the score
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    score_column: Option<String>,
    /// The column that names the benchmark
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    benchmark_column: Option<String>,
    /// The column that names the subset
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    subset_column: Option<String>,
    /// The column that names the construct
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    construct_column: Option<String>,
    /// The column that names the variant
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    variant_column: Option<String>,
    /// The column that labels repeated runs
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    repeat_column: Option<String>,
    /// The column that holds the model's answer
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    prediction_column: Option<String>,
    /// The column that holds the question
    #[arg(long, value_name = "COLUMN", help_heading = LAYOUT)]
    text_column: Option<String>,
}

#[derive(clap::Args)]
struct LimitArgs {
    /// Cells in one table
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().cells)]
    max_cells: u64,
    /// Responses held in long form
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().rows)]
    max_rows: u64,
    /// Bytes in one line of text
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().line_bytes)]
    max_line_bytes: u64,
    /// Levels of nesting in JSON
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().depth)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=127))]
    max_depth: u8,
    /// Bytes that one file may decompress to, or take up when it is held whole
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().bytes)]
    max_bytes: u64,
}

impl InputArgs {
    pub fn inputs(&self) -> Vec<Input> {
        self.responses.iter().map(Input::from).collect()
    }

    pub fn options(&self) -> Result<ReadOptions> {
        let LimitArgs { max_cells, max_rows, max_line_bytes, max_depth, max_bytes } = self.limits;
        Ok(ReadOptions {
            items: self.items.as_ref().map(Input::from),
            models: self.models.as_ref().map(Input::from),
            predictions: self.predictions.as_ref().map(Input::from),
            constructs: pairs(&self.construct, "--construct BENCHMARK=NAME")?,
            variants: self.variant.iter().map(|text| for_benchmark(text)).collect(),
            metrics: self.metric.iter().map(|text| for_benchmark(text)).collect(),
            factors: self.factor.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            aliases: pairs(&self.alias, "--alias OLD=NEW")?,
            reverse: self.reverse.clone(),
            no_reverse: self.no_reverse.clone(),
            decisions: self.decisions.as_ref().map(Input::from),
            leaderboard: self.leaderboard,
            missing: self.missing.clone(),
            errors: self.errors,
            scales: self.scale.iter().map(|text| scale(text)).collect::<Result<_>>()?,
            transpose: self.transpose,
            benchmark_from_file: self.benchmark_from_file,
            columns: self.columns.names(),
            ignore_columns: self.ignore_column.clone(),
            sheet: self.sheet.clone(),
            duplicates: self.duplicates,
            trust_ids: self.trust_ids,
            skip_damaged: self.skip_damaged,
            limits: Limits {
                cells: max_cells,
                rows: max_rows,
                line_bytes: max_line_bytes,
                depth: max_depth,
                bytes: max_bytes,
            },
            ..ReadOptions::default()
        })
    }
}

impl ColumnArgs {
    fn names(&self) -> ColumnNames {
        ColumnNames {
            model: self.model_column.clone(),
            item: self.item_column.clone(),
            score: self.score_column.clone(),
            benchmark: self.benchmark_column.clone(),
            subset: self.subset_column.clone(),
            construct: self.construct_column.clone(),
            variant: self.variant_column.clone(),
            repeat: self.repeat_column.clone(),
            prediction: self.prediction_column.clone(),
            text: self.text_column.clone(),
        }
    }
}

/// Splits at the last `=`, since the names of HELM's benchmarks hold some of their own.
fn split(text: &str) -> Option<(String, String)> {
    let (left, right) = text.rsplit_once('=')?;
    (!left.is_empty() && !right.is_empty()).then(|| (left.into(), right.into()))
}

fn pairs(texts: &[String], form: &str) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| {
        split(text).ok_or_else(|| {
            Error::usage(format!("cannot read {text:?}")).help(format!("write {form}"))
        })
    };
    texts.iter().map(pair).collect()
}

/// `[BENCHMARK=]VALUE`, where no benchmark means all.
fn for_benchmark(text: &str) -> (String, String) {
    split(text).unwrap_or_else(|| ("*".into(), text.into()))
}

fn scale(text: &str) -> Result<(String, f64, f64)> {
    let (benchmark, range) = for_benchmark(text);
    let ends =
        range.split_once(':').and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
    ends.map(|(low, high)| (benchmark, low, high)).ok_or_else(|| {
        Error::usage(format!("cannot read {text:?}"))
            .help("write --scale [BENCHMARK=]LOW:HIGH, as in --scale 1:10")
    })
}
