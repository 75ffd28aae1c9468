//! Blocks of items, and the models' lean to a key, in words.

use super::verdicts::yardstick;
use super::{Case, Worded};
use crate::audit::Audit;
use crate::audit::blocks::{Block, Cause, Mark, Split, Telling, Unsolved, Value};
use crate::report::rows::FindingKind;
use crate::words::{count, list, percent, subset_label, thousands};

/// A lean of this much of the score's range is worth a row of its own.
const LARGE_LEAN: f64 = 0.5;

/// "key = Yes".
pub(crate) fn condition(column: &str, value: &Value) -> String {
    match value {
        Value::Is(value) => format!("{column} = {value}"),
        Value::IsNot(value) => format!("{column} other than {value}"),
        Value::Above(value) => format!("{column} above {value}"),
        Value::AtMost(value) => format!("{column} up to {value}"),
    }
}

/// A block's name in the `group` column.
pub(crate) fn name(split: &Split, side: usize) -> String {
    let value = split.blocks[side].value.as_ref();
    value.map_or_else(|| format!("block {}", side + 1), |value| condition(split.column(), value))
}

/// The key itself.
pub(crate) fn key(value: &Value) -> String {
    match value {
        Value::Is(key) => key.clone(),
        Value::IsNot(key) => format!("not {key}"),
        Value::Above(_) | Value::AtMost(_) => condition("a key", value),
    }
}

pub(crate) fn place(split: &Split) -> String {
    if split.subset.is_empty() {
        split.benchmark.clone()
    } else {
        subset_label(&split.benchmark, &split.subset)
    }
}

/// "lettered options (98% against 0%) and the words "option" and "letter"".
pub(crate) fn marks(marks: &[Telling], most: usize, with_shares: bool) -> String {
    let mut words = Vec::new();
    let mut others = Vec::new();
    for Telling { mark, shares } in marks {
        let name = match mark {
            Mark::Word(word) => {
                words.push(format!("\"{word}\""));
                continue;
            }
            Mark::Value { column, value } => format!("{column} = {value}"),
            Mark::LetteredOptions => "lettered options".into(),
            Mark::Code => "code".into(),
            Mark::Formula => "formulas".into(),
            Mark::OtherScript => "a script other than Latin".into(),
            Mark::Digits => "digits".into(),
            Mark::Question => "a closing question mark".into(),
            Mark::LongerThan(length) => format!("over {}", count(*length, "character")),
        };
        let shares = format!(" ({} against {})", percent(shares[0]), percent(shares[1]));
        others.push(if with_shares { name + &shares } else { name });
    }
    others.truncate(most);
    others.extend((!words.is_empty()).then(|| {
        format!("the word{} {}", if words.len() == 1 { "" } else { "s" }, words.join(", "))
    }));
    list(others, most + 1)
}

/// "401 items with key = Yes".
fn some(split: &Split, side: usize) -> String {
    let block = &split.blocks[side];
    let items = count(block.items.len(), "item");
    if block.value.is_some() {
        format!("{items} with {}", name(split, side))
    } else {
        format!("{items} in {}", name(split, side))
    }
}

/// "401 items with key = Yes and 550 items with key = No rank the models differently (r = -0.63)."
pub(super) fn contrast(split: &Split) -> String {
    let how = if split.correlation < 0.0 { "in opposite ways" } else { "differently" };
    let r = if split.correlation.is_nan() {
        String::new()
    } else {
        format!(" (r = {:.2})", split.correlation)
    };
    format!("{} and {} rank the models {how}{r}.", some(split, 0), some(split, 1))
}

/// What the items of an unlabelled block are like.
fn portrait(audit: &Audit, split: &Split, side: usize) -> String {
    let Block { marks: telling, typical, favours, .. } = &split.blocks[side];
    let typical = || list(typical.iter().map(|&i| &audit.suite.items.list[i].id), 3);
    match telling.is_empty() {
        false => format!(" Block {} has {}.", side + 1, marks(telling, 2, true)),
        true => format!(
            " Block {} is typified by {}, and favours {}.",
            side + 1,
            typical(),
            audit.suite.models.names[*favours]
        ),
    }
}

pub(super) fn split(audit: &Audit, split: &Split) -> Worded {
    let mut detail = format!("Its {}", contrast(split));
    if matches!(split.cause, Cause::Unlabelled) {
        detail.extend((0..2).map(|side| portrait(audit, split, side)));
    }
    if let Some((off, (outside, r))) = split.off.zip(split.outside) {
        let (odd, sound) = (r[off], r[1 - off]);
        detail += &format!(
            " Against {}, {} has r = {sound:.2} and {} only {odd:.2}.",
            yardstick(outside),
            name(split, 1 - off),
            name(split, off)
        );
    }
    let lead = match (&split.cause, split.column()) {
        _ if split.broken => format!("Part of {} seems to be graded wrongly.", place(split)),
        (Cause::Key { .. }, _) => format!("{} rewards a lean to one answer.", place(split)),
        (_, "") => format!("{} holds two kinds of item.", place(split)),
        (_, column) => format!("{} splits by {column}.", place(split)),
    };
    let advice = match (&split.cause, split.off) {
        (Cause::Key { .. }, _) => "Rank by the balanced score. Keep the items of every key: dropping one key's makes the lean count for more.".into(),
        (_, Some(off)) if split.broken => format!(
            "Check how the {} are graded, before you trust this score. If they are right, they measure something that nothing else here does.",
            some(split, off)
        ),
        (_, Some(off)) => format!("Read the examples in the review list, and report the {} apart.", some(split, off)),
        (Cause::Unlabelled, None) => "Nothing says which block is the right one, so drop neither. Read their examples in the review list; if their keys differ, add a key column to --items.".into(),
        (Cause::Column(_), None) => "Nothing says which block is the right one, so drop neither: report a score for each.".to_owned(),
    };
    Worded {
        kind: FindingKind::SplitItems,
        text: format!("{lead} {detail}"),
        advice,
        cases: vec![case(split, format!("{lead} {detail}"))],
    }
}

fn case(split: &Split, detail: String) -> Case {
    Case { column: split.column().into(), ..Case::new(&split.benchmark, &split.subset, detail) }
}

pub(super) fn more_splits(audit: &Audit, splits: &[&Split]) -> Worded {
    let by = |split: &Split| {
        if split.column().is_empty() { String::new() } else { format!(" by {}", split.column()) }
    };
    let named = splits
        .iter()
        .map(|split| format!("{}{} (r = {:.2})", place(split), by(split), split.correlation));
    Worded {
        kind: FindingKind::SplitItems,
        text: format!("Blocks of items rank the models differently: {}.", list(named, 4)),
        advice: "Report a score for each block. The group column of the item report says which items are in which.".into(),
        cases: splits.iter().flat_map(|one| split(audit, one).cases).collect(),
    }
}

pub(super) fn unsolved(Unsolved { benchmark, column, value, items }: &Unsolved) -> Worded {
    let text = format!(
        "Part of {benchmark} may be graded wrongly. No model scores on any of its {} with {}, though most of its other items are solved by some.",
        count(items.len(), "item"),
        condition(column, value)
    );
    Worded {
        kind: FindingKind::UnsolvedItems,
        cases: vec![Case { column: column.clone(), ..Case::new(benchmark, "", &text) }],
        advice: "Check their keys and their grader. They may also just be too hard.".into(),
        text,
    }
}

/// `said` tells whether a split has a finding of its own already.
pub(super) fn answer_bias(
    audit: &Audit,
    splits: &[&Split],
    said: impl Fn(&Split) -> bool,
) -> Worded {
    let names = &audit.suite.models.names;
    let (mut cases, mut worst) = (Vec::new(), None);
    for &split in splits {
        let leans = split.leans(&audit.suite);
        let (low, high) = audit.fit.parameters.shapes[split.blocks[0].items[0]].range();
        let large = leans.iter().take_while(|own| own.lean >= LARGE_LEAN * (high - low)).count();
        let detail = format!(
            "Models lean to particular answers on {}. Its {} {} of {} score at least {} of the scale higher on one key than on the others.",
            place(split),
            contrast(split),
            thousands(large),
            count(leans.len(), "model"),
            percent(LARGE_LEAN)
        );
        cases.extend(
            (!said(split)).then(|| Case {
                kind: Some(FindingKind::SplitItems),
                ..case(split, detail.clone())
            }),
        );
        cases.push(case(split, detail));
        for own in &leans[..large] {
            let detail = format!(
                "It scores {:.2} higher where the key is {}; balanced over the keys, it scores {:.2}.",
                own.lean,
                key(own.key),
                own.balanced
            );
            cases.push(case(split, detail).of_model(&names[own.model]));
        }
        worst = worst.or(leans.first().map(|own| {
            format!(
                " On {}, {} scores {:.2} higher where the key is {}.",
                place(split),
                names[own.model],
                own.lean,
                key(own.key)
            )
        }));
    }
    let places = splits
        .iter()
        .map(|split| format!("{} (r = {:.2} between keys)", place(split), split.correlation));
    Worded {
        kind: FindingKind::AnswerBias,
        text: format!("Models lean to particular answers: {}.{}", list(places, 4), worst.unwrap_or_default()),
        advice: "Rank by the balanced score, which weighs the keys equally. The answer_bias table has each model's lean.".into(),
        cases,
    }
}
