//! `mirtle import`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Console;
use super::input::InputArgs;
use crate::data::{Items, Origin, Record, Records, Suite};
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
            let mut suite = Suite::read(&inputs, &options, console)?;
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

/// Counts of runs, and the mean over cells, each of which is the mean of its runs.
#[derive(Clone, Default)]
struct Tally {
    scored: usize,
    unscored: usize,
    /// The number of cells with a score, and the sum of their means.
    cells: (usize, f64),
    /// The number of items, which arrive in order, and the last of them.
    items: (usize, Option<usize>),
}

impl Tally {
    fn add(&mut self, item: usize, runs: impl Iterator<Item = f64> + Clone) {
        let scores = runs.clone().filter(|score| !score.is_nan());
        let n = scores.clone().count();
        (self.scored, self.unscored) = (self.scored + n, self.unscored + runs.count() - n);
        if n > 0 {
            self.cells = (self.cells.0 + 1, self.cells.1 + scores.sum::<f64>() / n as f64);
        }
        self.items.0 += usize::from(self.items.1.replace(item) != Some(item));
    }

    fn cells(&self) -> [String; 4] {
        let mean = match self.cells {
            (0, _) => "-".into(),
            (n, sum) => format!("{:.4}", sum / n as f64),
        };
        [thousands(self.items.0), thousands(self.scored), thousands(self.unscored), mean]
    }
}

/// A tally of all models, and one for each.
type Tallies = (Tally, BTreeMap<usize, Tally>);

/// What was read, by benchmark and variant and by model.
#[derive(Default)]
struct Summary<'a> {
    /// By (benchmark, variant).
    groups: BTreeMap<(&'a str, &'a str), Tallies>,
}

impl<'a> Summary<'a> {
    fn of_records(records: &'a Records) -> Self {
        let mut summary = Self::default();
        let cell = |row: &Record| (row.model as usize, row.item as usize, row.variant as usize);
        for runs in records.rows.chunk_by(|a, b| cell(a) == cell(b)) {
            let (model, item, variant) = cell(&runs[0]);
            let key = (&*records.items.list[item].benchmark, &*records.variants[variant].name);
            summary.add(key, model, item, runs.iter().map(|run| run.score));
        }
        summary
    }

    fn of_suite(suite: &'a Suite) -> Self {
        let mut summary = Self::default();
        for (at, item) in suite.items.list.iter().enumerate() {
            for (model, cell) in suite.matrix.item(at) {
                summary.add((&item.benchmark, ""), model, at, std::iter::once(cell.score.into()));
            }
        }
        summary
    }

    fn add(
        &mut self,
        key: (&'a str, &'a str),
        model: usize,
        item: usize,
        runs: impl Iterator<Item = f64> + Clone,
    ) {
        let (whole, by_model) = self.groups.entry(key).or_default();
        whole.add(item, runs.clone());
        by_model.entry(model).or_default().add(item, runs);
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
