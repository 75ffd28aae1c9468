//! The logs of evaluation harnesses: one reader per harness, all giving the same [`Run`]s.

mod every_eval;
mod helm;
mod inspect;
mod ledger;
mod lighteval;
mod lm_eval;
mod metric;
mod olmes;

use std::path::{Path, PathBuf};

use super::file::format::Format;
use super::file::json::{Document, Json, Lines, Object};
use super::{Input, Limits, ReadOptions};
use crate::data::Source;
use crate::error::Result;
use crate::observer::Observer;
use crate::stats::name_key;
pub(super) use ledger::Ledger;
use metric::Scored;

/// Text is cut to these many bytes, so that memory does not grow with the size of the logs.
const TEXT_BYTES: usize = 2000;
const PREDICTION_BYTES: usize = 200;

const HARNESSES: [&dyn Harness; 6] = [
    &inspect::Inspect,
    &olmes::Olmes,
    &lm_eval::LmEval,
    &every_eval::EveryEval,
    &helm::Helm,
    &lighteval::Lighteval,
];

pub(super) trait Harness: Sync {
    /// Whether a file holds this harness's results for single items.
    fn recognises(&self, input: &Input, format: &Format, limits: &Limits) -> bool;

    /// Why a file that this harness writes is not worth reading, if it is one.
    fn passes_over(&self, _input: &Input, _format: &Format) -> Option<&'static str> {
        None
    }

    fn read(&self, log: &mut Log) -> Result<Vec<Run>>;
}

/// The reader for a file, if it is a log.
pub(super) fn harness_of(
    input: &Input,
    format: &Format,
    limits: &Limits,
) -> Option<&'static dyn Harness> {
    HARNESSES.into_iter().find(|harness| harness.recognises(input, format, limits))
}

/// Why a file that some harness writes is not worth reading, if it is one.
pub(super) fn passed_over(input: &Input, format: &Format) -> Option<&'static str> {
    HARNESSES.iter().find_map(|harness| harness.passes_over(input, format))
}

/// One model on one task.
#[derive(Default)]
pub(super) struct Run {
    model: String,
    task: String,
    /// When it was run, in a form that sorts by time.
    stamp: String,
    /// Settings that the model's name does not show, to tell whether reruns are alike.
    settings: String,
    samples: Vec<Sample>,
    /// The metrics that the task itself puts first.
    headline_metrics: Vec<String>,
    /// The metrics in the order the harness reports them.
    metric_order: Vec<String>,
    lower_is_better: Vec<String>,
    /// The variant to use unless the user chooses; that of the first sample if none has this name.
    headline_variant: Option<String>,
    /// The only metric that the predictions go with, if they do not go with all.
    predictions_for: Option<&'static str>,
    warnings: Vec<String>,
}

/// One response, under every metric.
#[derive(Clone, Default)]
struct Sample {
    item: String,
    subset: String,
    variant: String,
    repeat: String,
    /// NaN where it was not scored, and `None` where the metric is not one number per item.
    scores: Vec<(String, Option<f64>)>,
    prediction: String,
    text: String,
    choices: Option<u32>,
    /// Hashes of the question, and of all that the data set says about it; 0 if unknown.
    question: u64,
    content: u64,
}

impl Sample {
    /// Keeps the text of the question, and knows the question by it.
    fn asks(mut self, text: &str) -> Self {
        self.question = if text.trim().is_empty() { 0 } else { name_key(text.trim()) };
        self.text = shortened(text, TEXT_BYTES);
        self
    }

    fn answers(mut self, prediction: &str) -> Self {
        self.prediction = shortened(prediction, PREDICTION_BYTES);
        self
    }
}

fn shortened(text: &str, bytes: usize) -> String {
    match text.trim() {
        text if text.len() <= bytes => text.into(),
        text => format!("{}…", &text[..text.floor_char_boundary(bytes)]),
    }
}

/// The number of options of a multiple-choice question that has `n`.
fn choices(n: usize) -> Option<u32> {
    (n > 1).then_some(n as u32)
}

/// An object's members as metrics.
fn metrics(object: Object) -> Vec<(String, Option<f64>)> {
    object.0.into_iter().map(|(name, value)| (name, value.number())).collect()
}

fn texts(array: Json) -> Vec<String> {
    array.array().into_iter().map(Json::text).collect()
}

/// A log that is being read, and the files beside it that were needed.
pub(super) struct Log<'a> {
    input: &'a Input,
    format: &'a Format,
    limits: &'a Limits,
    observer: &'a dyn Observer,
    companions: Vec<Source>,
}

/// What one file gave.
pub(super) struct Read {
    /// Each run with its metric chosen, or the reason that it has no scores.
    pub runs: Vec<std::result::Result<Scored, String>>,
    pub sources: Vec<Source>,
}

pub(super) fn read(
    harness: &dyn Harness,
    input: &Input,
    format: &Format,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Read> {
    let mut log = Log { input, format, limits: &options.limits, observer, companions: Vec::new() };
    log.step()?;
    let (runs, source) = rayon::join(|| harness.read(&mut log), || input.source());
    let runs =
        runs?.into_iter().map(|run| metric::choose(run, input, options)).collect::<Result<_>>()?;
    Ok(Read { runs, sources: [source?].into_iter().chain(log.companions).collect() })
}

impl Log<'_> {
    fn step(&self) -> Result<()> {
        self.observer.step("reading logs")
    }

    /// Calls `each` with every object of the log, be it JSON Lines or one array.
    fn objects(&self, mut each: impl FnMut(&Object) -> Option<()>) -> Result<()> {
        let foreign =
            |line: u32| self.input.damaged(format!("record {line} is not like the first"));
        if self.format.is_json_array() {
            let document = Document::read(self.input, self.limits)?;
            let mut elements = (1..).zip(document.root().array());
            return elements
                .try_for_each(|(at, element)| each(&element.object()).ok_or_else(|| foreign(at)));
        }
        let mut lines = Lines::open(self.input, self.limits)?;
        while let Some((object, line)) = lines.next()? {
            each(&object).ok_or_else(|| foreign(line))?;
            if line.is_multiple_of(4096) {
                self.step()?;
            }
        }
        Ok(())
    }

    /// The folder that the log is in, if it is on disk.
    fn folder(&self) -> Option<&Path> {
        self.input
            .on_disk()?
            .parent()
            .map(|p| if p.as_os_str().is_empty() { Path::new(".") } else { p })
    }

    /// The folder's own name, which a relative path may not show.
    fn folder_name(&self) -> Option<String> {
        Some(self.folder()?.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
    }

    /// A file beside the log, compressed or not.
    fn beside(&self, name: &str) -> Option<PathBuf> {
        let path = self.input.on_disk()?;
        [name.into(), format!("{name}.gz")]
            .map(|n: String| path.with_file_name(n))
            .into_iter()
            .find(|p| p.is_file())
    }

    /// Records that a file was read along with the log.
    fn companion(&mut self, path: PathBuf) -> Result<Input> {
        let input = Input::from(path);
        self.companions.push(input.source()?);
        Ok(input)
    }

    /// Reads a JSON file that goes with the log, if there is one.
    fn document(&mut self, path: Option<PathBuf>) -> Result<Option<Document>> {
        path.map(|path| Document::read(&self.companion(path)?, self.limits)).transpose()
    }
}

/// The root of a document that may be absent.
fn root(document: &Option<Document>) -> Object<'_> {
    document.as_ref().map(|document| document.root().object()).unwrap_or_default()
}

/// A file's stem without its last part, and that part, if it is a time such as `2025-08-07T11-42-40.06`.
fn without_stamp(stem: &str) -> (&str, &str) {
    let is_time = |text: &str| {
        text.len() >= 16 && text.bytes().all(|b| b.is_ascii_digit() || b"-T.:".contains(&b))
    };
    stem.rsplit_once('_').filter(|(_, last)| is_time(last)).unwrap_or((stem, ""))
}
