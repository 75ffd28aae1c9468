//! The logs of evaluation harnesses: one reader per harness, all giving the same [`Run`]s.

mod every_eval;
mod harbor;
mod helm;
mod inspect;
mod ledger;
mod lighteval;
mod lm_eval;
mod metric;
mod olmes;
mod openai_evals;
mod opencompass;
mod promptfoo;
mod questions;
mod reruns;
mod run;
mod settings;
mod swe_bench;
mod tasks;
mod terminal_bench;

use std::path::{Path, PathBuf};

use super::file::format::Format;
use super::file::json::{Document, Json, Lines, Object};
use super::{Input, Limits, ReadOptions};
use crate::data::Source;
use crate::error::Result;
use crate::observer::Observer;
pub(super) use ledger::Ledger;
use metric::Scored;
use run::{Run, Sample};

const HARNESSES: [&dyn Harness; 12] = [
    &inspect::Inspect,
    &olmes::Olmes,
    &lm_eval::LmEval,
    &every_eval::EveryEval,
    &helm::Helm,
    &lighteval::Lighteval,
    &swe_bench::SweBench,
    &terminal_bench::TerminalBench,
    &harbor::Harbor,
    &promptfoo::Promptfoo,
    &openai_evals::OpenAiEvals,
    &opencompass::OpenCompass,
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
        let mut lines = Lines::of(self.input, self.format.is_json_array(), self.limits)?;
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
        self.above(0)
    }

    /// The name of the folder this many levels above the log's own.
    fn above(&self, levels: usize) -> Option<String> {
        folder_above(self.input, levels)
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

fn folder_above(input: &Input, levels: usize) -> Option<String> {
    let folder = std::path::absolute(input.on_disk()?).ok()?.parent()?.canonicalize().ok()?;
    Some(folder.ancestors().nth(levels)?.file_name()?.to_string_lossy().into_owned())
}

/// Whether there is a file at this path from an input's folder.
fn has_near(input: &Input, path: &str) -> bool {
    input.on_disk().is_some_and(|own| own.with_file_name(path).is_file())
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
