//! The data of the item explorer, by column, cut to fit the room that the page has for it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::answers::Answers;
use super::texts;
use crate::audit::Audit;
use crate::report::figures::{item_colours, map_axes};
use crate::report::wording::verdicts;
use crate::words::thousands;

const MOST_ITEMS: usize = 50_000;
/// Items x constructs.
const MOST_CORRELATIONS: usize = 750_000;
/// The share of the free room that the models' answers may take. Texts get the rest.
const ANSWERS_SHARE: f64 = 0.6;

/// A column in which values repeat.
#[derive(Serialize)]
struct Coded<'a> {
    values: Vec<&'a str>,
    codes: Vec<usize>,
}

impl<'a> FromIterator<&'a str> for Coded<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(column: I) -> Self {
        let (mut values, mut known) = (Vec::new(), FxHashMap::default());
        let code = |value| {
            *known.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() - 1
            })
        };
        let codes = column.into_iter().map(code).collect();
        Self { values, codes }
    }
}

/// What is kept of every listed item. Real numbers are in hundredths, and axes are indices.
#[derive(Serialize)]
struct Columns<'a> {
    id: Vec<&'a str>,
    benchmark: Coded<'a>,
    subset: Coded<'a>,
    construct: Coded<'a>,
    verdict: Coded<'a>,
    reason: Coded<'a>,
    likely_answer: Coded<'a>,
    own: Vec<i64>,
    rival: Vec<i64>,
    mean: Vec<Option<i64>>,
    p_confounded: Vec<Option<i64>>,
    key_suspicion: Vec<Option<i64>>,
    /// By axis, then item.
    r: Vec<Vec<Option<i64>>>,
}

impl<'a> Columns<'a> {
    fn new(audit: &'a Audit, listed: &[usize], reasons: &'a [String]) -> Self {
        let items = || listed.iter().map(|&i| &audit.suite.items.list[i]);
        let results = || listed.iter().map(|&i| &audit.judgement.items[i]);
        let keys = || listed.iter().map(|&i| &audit.keys[i]);
        let axes = &audit.judgement.axes;
        let index = |axis: Option<usize>| axis.map_or(-1, |k| k as i64);
        let with =
            |k: usize| results().map(|result| hundredths(result.correlations[k].0)).collect();
        Self {
            id: items().map(|item| item.id.as_str()).collect(),
            benchmark: items().map(|item| item.benchmark.as_str()).collect(),
            subset: items().map(|item| item.subset.as_str()).collect(),
            construct: items().map(|item| item.construct.as_str()).collect(),
            verdict: results().map(|result| result.verdict.name()).collect(),
            reason: reasons.iter().map(String::as_str).collect(),
            likely_answer: keys().map(|key| key.likely_answer.as_deref().unwrap_or("")).collect(),
            own: listed.iter().map(|&i| index(axes.own[i])).collect(),
            rival: results().map(|result| index(result.rival)).collect(),
            mean: results().map(|result| hundredths(result.mean)).collect(),
            p_confounded: results().map(|result| hundredths(result.p_confounded)).collect(),
            key_suspicion: keys().map(|key| hundredths(key.score)).collect(),
            r: (0..axes.list.len()).map(with).collect(),
        }
    }
}

pub(super) fn hundredths(value: f64) -> Option<i64> {
    value.is_finite().then(|| (100.0 * value).round() as i64)
}

/// One JSON object of about `room` bytes at most. Its `notes` say what was cut.
pub(super) fn data(audit: &Audit, room: usize) -> String {
    let mut notes = Vec::new();
    let listed = listed(audit, &mut notes);
    let flagged: Vec<bool> =
        listed.iter().map(|&i| audit.judgement.items[i].verdict.is_flagged()).collect();
    let reason = |&i: &usize| verdicts::item(audit, i);
    let reasons: Vec<String> = listed.iter().map(reason).collect();
    let columns = embed(&Columns::new(audit, &listed, &reasons));
    let room = room.saturating_sub(columns.len());
    let for_answers = (ANSWERS_SHARE * room as f64) as usize;
    let answers = embed(&Answers::new(audit, &listed, &flagged, for_answers, &mut notes));
    let whole: Vec<&str> =
        listed.iter().map(|&i| audit.suite.items.list[i].text.as_str()).collect();
    let texts = texts::fit(&whole, &flagged, room.saturating_sub(answers.len()), &mut notes);
    let axes: Vec<&str> = audit.judgement.axes.list.iter().map(|axis| axis.name.as_str()).collect();
    format!(
        r#"{{"notes":{},"axes":{},"map":{},"colours":{},"columns":{columns},"answers":{answers},"texts":{}}}"#,
        embed(&notes),
        embed(&axes),
        embed(&map_axes(audit)),
        embed(&Vec::from_iter(item_colours(audit))),
        embed(&texts)
    )
}

/// JSON with no `<`, so that nothing in it can end or disturb a script element.
fn embed(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("strings and numbers always serialise");
    json.replace('<', r"\u003c")
}

/// The items to list, in order: all of them, or the flagged ones and a sample of the rest.
fn listed(audit: &Audit, notes: &mut Vec<String>) -> Vec<usize> {
    let (items, results) = (&audit.suite.items.list, &audit.judgement.items);
    let most = MOST_ITEMS.min(MOST_CORRELATIONS / audit.judgement.axes.list.len().max(1));
    let mut listed: Vec<usize> = (0..items.len()).collect();
    if listed.len() > most {
        listed.sort_by_cached_key(|&i| (!results[i].verdict.is_flagged(), items[i].key()));
        listed.truncate(most);
        listed.sort_unstable();
        notes.push(format!(
            "Only {} of the {} items are listed: flagged ones first, then a random sample.",
            thousands(most),
            thousands(items.len())
        ));
    }
    listed
}
