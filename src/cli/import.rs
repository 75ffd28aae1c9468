//! `mirtle import`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Console;
use super::input::InputArgs;
use crate::data::{Items, Origin, Records, Suite};
use crate::error::{Error, Result};
use crate::read::{self, ReadOptions};
use crate::report::Format;
use crate::report::export::{Export, extension, item_table};
use crate::report::terminal::{columns, paragraph};
use crate::words::{count, thousands};

/// The most rows that a table in the summary has.
const SHOWN: usize = 30;

/// Show what is read from tables and harness logs, and save it as one table
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirtle import results/ --out responses.csv")]
pub(super) struct Args {
    /// The file to write: .csv, .tsv, .parquet, .json, or .jsonl for py-irt; .gz compresses
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The shape to write [default: long, or py-irt for .jsonl]
    #[arg(long, value_name = "SHAPE", requires = "out")]
    to: Option<Shape>,
    /// The format to write [default: from the file's extension]
    #[arg(long, requires = "out")]
    format: Option<Format>,
    /// Also write the item table, which a wide table has no room for
    #[arg(long, value_name = "FILE")]
    items_out: Option<PathBuf>,
    /// Scores are ratings, to be kept on their own scale
    #[arg(long)]
    ordinal: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shape {
    /// A row per response, with every variant and repeat
    Long,
    /// A row per model and a column per item: one variant, repeats averaged
    Wide,
    /// As wide, in py-irt's JSON lines
    PyIrt,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let options =
            ReadOptions { ordinal: self.ordinal, any_scale: true, ..self.input.options()? };
        let (inputs, shape) = (self.input.inputs(), self.shape()?);
        if shape == Shape::Long {
            let records = read::records(&inputs, &options, console)?;
            let summary = Summary::of_records(&records).text(&records.models.names, &records.items);
            self.finish(&records.items, &records.origin, &summary, console, |to| {
                to.records(&records)
            })
        } else {
            let mut suite = read::suite(&inputs, &options, console)?;
            if shape == Shape::PyIrt && !suite.matrix.is_binary() {
                let warning = "py-irt takes scores of 0 and 1, and others were written as they are";
                suite.origin.warnings.push(warning.into());
            }
            let summary = Summary::of_suite(&suite).text(&suite.models.names, &suite.items);
            let score = |m, i| suite.matrix.get(m, i).map_or(f64::NAN, |cell| cell.score.into());
            self.finish(&suite.items, &suite.origin, &summary, console, |to| match shape {
                Shape::PyIrt => to.py_irt(&suite),
                _ => to.wide(&suite.models.names, &suite.items.headers(), score),
            })
        }
    }

    fn shape(&self) -> Result<Shape> {
        if self.out.is_some() && self.out == self.items_out {
            return Err(Error::usage("--out and --items-out are the same file").help("change one"));
        }
        let is_lines = |path: &Path| matches!(&*extension(path), "jsonl" | "jsonlines" | "ndjson");
        let lines = self.format.is_none() && self.out.as_deref().is_some_and(is_lines);
        match self.to {
            Some(Shape::Long | Shape::Wide) if lines => {
                Err(Error::usage("only py-irt's shape is written as JSON lines")
                    .help("end the name in .csv, .tsv, .parquet or .json"))
            }
            Some(shape) => Ok(shape),
            None => Ok(if lines { Shape::PyIrt } else { Shape::Long }),
        }
    }

    fn finish(
        &self,
        items: &Items,
        origin: &Origin,
        summary: &str,
        console: &Console,
        write: impl FnOnce(&Export) -> Result<()>,
    ) -> Result<()> {
        console.remarks(origin);
        if let Some(path) = &self.out {
            write(&Export::new(path, self.format, &origin.sources, console)?)?;
        }
        if let Some(path) = &self.items_out {
            Export::new(path, None, &origin.sources, console)?.table(&item_table(items))?;
        }
        console.summary(summary);
        for path in self.out.iter().chain(&self.items_out) {
            console.summary(&paragraph("Wrote ", &path.display().to_string()));
        }
        Ok(())
    }
}

/// Counts and sums of scores.
#[derive(Clone, Default)]
struct Tally {
    scored: usize,
    unscored: usize,
    sum: f64,
    /// The items met, which arrive in order, and the last of them.
    items: (usize, Option<usize>),
}

impl Tally {
    fn add(&mut self, item: usize, score: f64) {
        if score.is_nan() {
            self.unscored += 1;
        } else {
            self.scored += 1;
            self.sum += score;
        }
        self.items.0 += usize::from(self.items.1.replace(item) != Some(item));
    }

    fn cells(&self) -> [String; 4] {
        let mean = if self.scored == 0 {
            "-".into()
        } else {
            format!("{:.4}", self.sum / self.scored as f64)
        };
        [thousands(self.items.0), thousands(self.scored), thousands(self.unscored), mean]
    }
}

/// What was read, by benchmark and variant and by model.
#[derive(Default)]
struct Summary<'a> {
    /// Each (benchmark, variant), as a whole and by model.
    groups: BTreeMap<(&'a str, &'a str), (Tally, BTreeMap<usize, Tally>)>,
}

impl<'a> Summary<'a> {
    fn of_records(records: &'a Records) -> Self {
        let mut summary = Self::default();
        for rows in records.rows.chunk_by(|a, b| (a.item, a.variant) == (b.item, b.variant)) {
            let (item, variant) =
                (rows[0].item as usize, &records.variants[rows[0].variant as usize]);
            let scores = rows.iter().map(|row| (row.model as usize, row.score));
            summary.add((&records.items.list[item].benchmark, &variant.name), item, scores);
        }
        summary
    }

    fn of_suite(suite: &'a Suite) -> Self {
        let mut summary = Self::default();
        for (at, item) in suite.items.list.iter().enumerate() {
            let scores = suite.matrix.item(at).map(|(model, cell)| (model, cell.score.into()));
            summary.add((&item.benchmark, ""), at, scores);
        }
        summary
    }

    fn add(
        &mut self,
        key: (&'a str, &'a str),
        item: usize,
        scores: impl Iterator<Item = (usize, f64)>,
    ) {
        let (whole, by_model) = self.groups.entry(key).or_default();
        for (model, score) in scores {
            whole.add(item, score);
            by_model.entry(model).or_default().add(item, score);
        }
    }

    /// A row for each model where that is short enough, since those are the means a harness prints.
    fn text(&self, models: &[String], items: &Items) -> String {
        let by_model = self.groups.values().map(|group| group.1.len()).sum::<usize>() <= SHOWN;
        let who = if by_model { "model" } else { "models" };
        let header = ["benchmark", "variant", who, "items", "scored", "unscored", "mean"];
        let mut rows = vec![header.map(String::from).to_vec()];
        for (&(benchmark, variant), (whole, each)) in self.groups.iter().take(SHOWN) {
            let row = |who: String, tally: &Tally| {
                [benchmark.into(), variant.into(), who].into_iter().chain(tally.cells()).collect()
            };
            if by_model {
                rows.extend(each.iter().map(|(&model, tally)| row(models[model].clone(), tally)));
            } else {
                rows.push(row(thousands(each.len()), whole));
            }
        }
        let mut align = String::from(if by_model { "lllrrrr" } else { "llrrrrr" });
        if self.groups.keys().all(|key| key.1.is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(1)));
            align.remove(1);
        }
        let scored = self.groups.values().map(|group| group.0.scored).sum();
        let rest = match self.groups.len().saturating_sub(SHOWN) {
            0 => String::new(),
            more => format!("  and {} more\n", thousands(more)),
        };
        format!(
            "Read {} of {} on {} in {}.\n\n{}{rest}\n",
            count(scored, "score"),
            count(models.len(), "model"),
            count(items.len(), "item"),
            count(items.benchmarks().len(), "benchmark"),
            columns(&align, &rows)
        )
    }
}
