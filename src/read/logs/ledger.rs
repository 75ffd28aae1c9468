//! Runs as they enter the pool: ids checked against questions, and reruns settled.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Sample;
use super::metric::Scored;
use crate::error::{Error, Result};
use crate::read::pool::{Entry, Pool, overlay};
use crate::read::{Duplicates, ReadOptions};
use crate::words::{count, list};

/// A run that is in the pool.
struct Entered {
    stamp: String,
    settings: String,
    entries: Range<usize>,
}

/// The question that an item was first seen to hold, and in which file.
struct Asked {
    question: u64,
    content: u64,
    file: u32,
}

/// Ids of one task that hold different things in different logs, and one of them with two such files.
struct Mismatch {
    ids: BTreeSet<String>,
    example: (String, u32, u32),
}

#[derive(Default)]
pub(in crate::read) struct Ledger {
    /// By (task, model).
    runs: BTreeMap<(String, String), Vec<Entered>>,
    asked: FxHashMap<u32, Asked>,
    /// By task, and whether the questions themselves differ.
    mismatches: BTreeMap<(String, bool), Mismatch>,
    /// The metrics in use, by task and variant.
    metrics: BTreeMap<(String, String), BTreeSet<String>>,
}

impl Ledger {
    /// Adds a run of the pool's current file.
    pub fn add(&mut self, scored: Scored, options: &ReadOptions, pool: &mut Pool) -> Result<()> {
        let Scored { run, scores, metrics } = scored;
        let (model, first) = (pool.model(&run.model), pool.entries.len());
        let stated = metrics.iter().find(|pair| Some(&pair.0) == run.headline_variant.as_ref());
        let headline = pool.variants.number(&stated.unwrap_or(&metrics[0]).0);
        for (sample, score) in run.samples.iter().zip(scores) {
            let item = self.item(&run.task, sample, options, pool);
            pool.headlines.entry(item).or_insert(headline);
            let entry = Entry {
                model,
                item,
                variant: pool.variants.number(&sample.variant),
                repeat: pool.repeats.number(&sample.repeat),
                prediction: pool.answers.number(&sample.prediction),
                line: 0,
                score,
            };
            pool.push(entry)?;
        }
        for (variant, metric) in metrics {
            self.metrics.entry((run.task.clone(), variant)).or_default().insert(metric);
        }
        for warning in run.warnings {
            if !pool.origin.warnings.contains(&warning) {
                pool.warn(warning);
            }
        }
        let entered = Entered {
            stamp: run.stamp,
            settings: run.settings,
            entries: first..pool.entries.len(),
        };
        self.runs.entry((run.task, run.model)).or_default().push(entered);
        Ok(())
    }

    /// The sample's item, which is `ID#2`, `ID#3`... if its id already stands for another question.
    fn item(&mut self, task: &str, sample: &Sample, options: &ReadOptions, pool: &mut Pool) -> u32 {
        let (mut number, file) = (pool.item(task, &sample.item), pool.current_file());
        let Sample { question, content, .. } = *sample;
        for copy in (2..).take_while(|_| question != 0 && !options.trust_ids) {
            let asked = self.asked.entry(number).or_insert(Asked { question, content, file });
            let differs = asked.question != question;
            if differs || (asked.content != content && asked.content != 0 && content != 0) {
                let example = (sample.item.clone(), asked.file, file);
                let mismatch = self.mismatches.entry((task.into(), differs));
                mismatch
                    .or_insert(Mismatch { ids: [].into(), example })
                    .ids
                    .insert(sample.item.clone());
            }
            if !differs {
                break;
            }
            number = pool.item(task, &format!("{}#{copy}", sample.item));
        }
        let item = &mut pool.items[number as usize];
        overlay(&mut item.subset, &sample.subset);
        if item.text.is_empty() {
            item.text.clone_from(&sample.text);
        }
        item.choices = item.choices.or(sample.choices);
        number
    }

    /// Settles reruns, and says what was chosen and what looks wrong.
    pub fn close(mut self, options: &ReadOptions, pool: &mut Pool) -> Result<()> {
        self.report_metrics(options, pool)?;
        self.report_mismatches(pool);
        let mut superseded = vec![false; pool.entries.len()];
        let (mut rerun, mut unlike) = (Vec::new(), Vec::new());
        for ((task, model), runs) in self.runs.iter_mut().filter(|(_, runs)| runs.len() > 1) {
            runs.sort_by(|a, b| a.stamp.cmp(&b.stamp));
            if mark_superseded(runs, pool, &mut superseded) {
                let alike = runs.iter().all(|run| run.settings == runs[0].settings);
                if alike { &mut rerun } else { &mut unlike }.push(format!("{model} on {task}"));
            }
        }
        let rule = if options.duplicates == Some(Duplicates::Repeats) {
            "every run was kept as a repeat"
        } else {
            pool.remove(&superseded);
            "each item is from the latest run that scored it; --duplicates repeats keeps them all"
        };
        if !rerun.is_empty() {
            pool.note(format!("found reruns of {}: {rule}", list(&rerun, 4)));
        }
        if !unlike.is_empty() {
            pool.warn(format!(
                "found reruns with different settings of {}: {rule}",
                list(&unlike, 4)
            ));
        }
        Ok(())
    }

    fn report_metrics(&self, options: &ReadOptions, pool: &mut Pool) -> Result<()> {
        let mut tasks: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for ((task, _), metrics) in &self.metrics {
            for metric in metrics {
                tasks.entry(metric).or_default().insert(task);
            }
            if metrics.len() > 1 {
                let metrics = list(metrics, 4);
                pool.warn(format!("the logs of {task} are scored by different metrics, {metrics}; --metric chooses one"));
            }
        }
        let used = tasks.iter().map(|(metric, tasks)| format!("{metric} for {}", list(tasks, 4)));
        let used = used.collect::<Vec<_>>().join("; ");
        if let Some((_, name)) = options.metrics.iter().find(|pair| !tasks.contains_key(&*pair.1)) {
            return Err(Error::input(format!("--metric: no matching log has a metric {name:?}"))
                .help(if tasks.is_empty() {
                    "in a table, choose the score with --score-column".into()
                } else {
                    format!("the defaults are {used}; --metric TASK={name} lists a task's own")
                }));
        }
        if !tasks.is_empty() {
            pool.note(format!("using the metric {used}; --metric chooses another"));
        }
        Ok(())
    }

    fn report_mismatches(&self, pool: &mut Pool) {
        for ((task, differs), Mismatch { ids, example: (id, first, second) }) in &self.mismatches {
            let (ids, first, second) =
                (count(ids.len(), "id"), pool.file(*first), pool.file(*second));
            let place = format!("{ids} of {task}, such as {id:?} in {first} and {second}");
            pool.warn(if *differs {
                format!(
                    "the logs give different questions to {place}; they were not joined, and the \
                     later ones end in #2, #3...; --trust-ids joins them anyway"
                )
            } else {
                format!(
                    "the logs give the same question but different options, keys or other data to \
                     {place}; they were joined"
                )
            });
        }
    }
}

/// Marks the entries for which another of `runs`, oldest first, is a later or a scored one, and says
/// whether there are any. Runs that share no item are shards, not reruns.
fn mark_superseded(runs: &[Entered], pool: &Pool, superseded: &mut [bool]) -> bool {
    let entries =
        || (0..).zip(runs).flat_map(|(k, run)| run.entries.clone().map(move |at| (k, at)));
    let mut best: FxHashMap<(u32, u32), (bool, u32)> = FxHashMap::default();
    for (run, at) in entries() {
        let entry = &pool.entries[at];
        let known = best.entry((entry.item, entry.variant)).or_default();
        *known = (!entry.score.is_nan(), run).max(*known);
    }
    let mut any = false;
    for (run, at) in entries() {
        superseded[at] = best[&(pool.entries[at].item, pool.entries[at].variant)].1 != run;
        any |= superseded[at];
    }
    any
}
