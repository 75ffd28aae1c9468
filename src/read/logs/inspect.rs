//! Inspect: `.eval` archives and `.json` logs.

use std::collections::BTreeMap;

use super::{Harness, Log, Run, Sample, choices, texts};
use crate::error::Result;
use crate::read::file::format::{Format, archive};
use crate::read::file::guard::decoding;
use crate::read::file::json::{Document, Json, Object};
use crate::read::file::{Exceeded, input::slurp};
use crate::read::pool::Names;
use crate::read::{Input, Limits, score};
use crate::stats::name_key;
use crate::words::list;

/// An unfinished log has only the second.
const HEADERS: [&str; 2] = ["header.json", "_journal/start.json"];

pub(super) struct Inspect;

/// Each scorer's view of a sample, after one that has no scorer, by (numeric id, id, epoch).
type Samples = BTreeMap<(Option<u64>, String, u64), Vec<Sample>>;

impl Harness for Inspect {
    fn recognises(&self, input: &Input, format: &Format, limits: &Limits) -> bool {
        match format {
            Format::Archive => archive(input, limits)
                .is_ok_and(|zip| HEADERS.iter().any(|name| zip.index_for_name(name).is_some())),
            _ => !format.is_json_array() && format.has_keys(&["version", "eval"]),
        }
    }

    fn read(&self, log: &mut Log) -> Result<Vec<Run>> {
        let mut samples = Samples::new();
        let header = match log.format {
            Format::Archive => read_archive(log, &mut samples)?,
            _ => Document::read(log.input, log.limits)?,
        };
        let header = header.root().object();
        for sample in header.get("samples").array() {
            add(&sample.object(), &mut samples, log.input)?;
        }
        let eval = header.get("eval").object();
        let reported = header.get("results").get("scores").array();
        let mut run = Run {
            model: eval.text("model"),
            task: eval.text("task"),
            stamp: in_utc(&eval.text("created")),
            settings: ["task_args", "model_args", "model_generate_config"]
                .map(|k| eval.text(k))
                .concat(),
            headline_variant: reported.first().map(|score| score.get("scorer").text()),
            metric_order: reported.iter().map(|score| score.get("name").text()).collect(),
            samples: for_every_scorer(samples),
            ..Run::default()
        };
        if run.model.is_empty() || run.task.is_empty() {
            return Err(log.input.damaged("it names no model or no task"));
        }
        run.warnings = warnings(&header, &run, log.input);
        Ok(vec![run])
    }
}

/// Adds the archive's samples, and returns its header.
fn read_archive(log: &Log, samples: &mut Samples) -> Result<Document> {
    let (input, limits) = (log.input, log.limits);
    let (mut zip, mut headers) = (archive(input, limits)?, [None, None]);
    // In order of writing, since a member that was written again replaces the earlier one.
    for index in 0..zip.len() {
        log.step()?;
        let name =
            decoding(input, || zip.name_for_index(index).transpose().map(|n| n.map(String::from)))?;
        let name = name.unwrap_or_default();
        let header = HEADERS.iter().position(|header| *header == name);
        if header.is_none() && !(name.starts_with("samples/") && name.ends_with(".json")) {
            continue;
        }
        let mut member = zip.by_index(index).map_err(|cause| input.damaged(cause))?;
        if member.size() > limits.bytes {
            return Err(input.exceeds(Exceeded::Bytes(limits.bytes)));
        }
        let bytes = slurp(&mut member, limits).map_err(|cause| input.unreadable(cause))?;
        let document = Document::parse(bytes, input, limits)?;
        match header {
            Some(at) => headers[at] = Some(document),
            None => add(&document.root().object(), samples, input)?,
        }
    }
    headers.into_iter().flatten().next().ok_or_else(|| input.damaged("it has no header"))
}

fn add(record: &Object, samples: &mut Samples, input: &Input) -> Result<()> {
    let (item, epoch, mut options) =
        (record.text("id"), record.text("epoch"), texts(record.get("choices")));
    if item.is_empty() {
        return Err(input.damaged("a sample has no id"));
    }
    // A task may shuffle the options for each run.
    options.sort();
    let key = (item.parse().ok(), item.clone(), epoch.parse().unwrap_or(0));
    let (choices, content) = (choices(options.len()), name_key(&options.join("\n")));
    let bare = Sample { item, repeat: epoch, choices, content, ..Sample::default() }
        .asks(&question(record));
    let mut views = vec![bare.clone()];
    for (scorer, score) in record.get("scores").object().0 {
        let score = score.object();
        let scores = match score.get("value") {
            value if value.is_object() => {
                value.object().0.into_iter().map(|(k, v)| (k, number(v))).collect()
            }
            value => vec![(scorer.clone(), number(value))],
        };
        views.push(
            Sample { variant: scorer, scores, ..bare.clone() }.answers(&score.text("answer")),
        );
    }
    samples.insert(key, views);
    Ok(())
}

/// The input, or what the user says in it if it is a conversation.
fn question(record: &Object) -> String {
    let attached = |text: String| match text.strip_prefix("attachment://") {
        Some(hash) => record.get("attachments").get(hash).text(),
        None => text,
    };
    let input = record.get("input");
    if !input.is_array() {
        return attached(input.text());
    }
    let mut parts = Vec::new();
    for message in input.array().into_iter().filter(|message| message.get("role").text() == "user")
    {
        match message.get("content") {
            content if content.is_array() => {
                parts.extend(content.array().iter().map(|p| p.get("text").text()))
            }
            content => parts.push(content.text()),
        }
    }
    parts.into_iter().map(attached).collect::<Vec<_>>().join("\n")
}

/// A value as Inspect converts it, except that one it would not recognise is not taken for 0.
fn number(value: Json) -> Option<f64> {
    match value.text().as_str() {
        _ if !value.is_string() => value.number(),
        "C" => Some(1.0),
        "P" => Some(0.5),
        "I" | "N" => Some(0.0),
        // Other letters are a task's own grades.
        text if text.len() == 1 && text.parse::<u8>().is_err() => None,
        text => score::parse(text),
    }
}

/// The samples under every scorer of the run, so that one that failed is counted as unscored.
fn for_every_scorer(samples: Samples) -> Vec<Sample> {
    let mut scorers = Names::default();
    for view in samples.values().flat_map(|views| &views[1..]) {
        scorers.number(&view.variant);
    }
    if scorers.list.is_empty() {
        scorers.number("");
    }
    let view =
        |views: &[Sample], scorer: &String| match views.iter().find(|view| view.variant == *scorer)
        {
            Some(view) => view.clone(),
            None => Sample { variant: scorer.clone(), ..views[0].clone() },
        };
    let all = |views: Vec<Sample>| scorers.list.iter().map(|s| view(&views, s)).collect::<Vec<_>>();
    samples.into_values().flat_map(all).collect()
}

fn warnings(header: &Object, run: &Run, input: &Input) -> Vec<String> {
    let mut warnings = Vec::new();
    match header.text("status").as_str() {
        "success" => {}
        "" | "started" => warnings.push(format!("{input}: the run had not finished")),
        status => warnings.push(format!("{input}: the run ended with status {status:?}")),
    }
    let reducers = texts(header.get("eval").get("config").get("epochs_reducer"));
    if !reducers.is_empty() && !reducers.iter().any(|reducer| reducer == "mean") {
        let (task, reducers) = (&run.task, list(&reducers, 3));
        warnings
            .push(format!("{task} reduces its epochs by {reducers}, but here they are averaged"));
    }
    let odd =
        run.samples.iter().filter(|s| matches!(&s.scores[..], [(_, None)])).collect::<Vec<_>>();
    if let Some(Sample { item, variant, .. }) = odd.first() {
        warnings.push(format!(
            "{input}: {} of the values, such as that of {variant} for sample {item:?}, are neither \
             numbers nor C, P, I or N; they are missing here, where Inspect counts them as 0",
            odd.len()
        ));
    }
    warnings
}

/// A time such as `2025-02-11T15:17:00-05:00` as seconds, padded so that it sorts as text.
fn in_utc(time: &str) -> String {
    let seconds = || {
        let field = |at: usize, length: usize| time.get(at..at + length)?.parse::<i64>().ok();
        // Counting from March puts the leap day at the end of the year.
        let months = 12 * field(0, 4)? + field(5, 2)? - 3;
        let (year, month) = (months / 12, months % 12);
        let days =
            365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + field(8, 2)?;
        let zone = time.len() - 6;
        let offset = match time.as_bytes()[zone] {
            b'+' => 60 * field(zone + 1, 2)? + field(zone + 4, 2)?,
            b'-' => -60 * field(zone + 1, 2)? - field(zone + 4, 2)?,
            _ => 0,
        };
        Some(60 * (1440 * days + 60 * field(11, 2)? + field(14, 2)? - offset) + field(17, 2)?)
    };
    seconds().map_or_else(|| time.into(), |seconds| format!("{seconds:015}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_sort_across_zones() {
        assert_eq!(in_utc("2024-02-29T23:30:00-05:00"), in_utc("2024-03-01T04:30:00+00:00"));
        assert!(in_utc("2025-01-01T01:00:00+09:00") < in_utc("2024-12-31T17:00:00Z"));
    }
}
