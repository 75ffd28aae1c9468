//! Why an item is on the review list.

use super::{blocks, verdicts};
use crate::audit::{Audit, Entry, Scope, Suspect};
use crate::words::{count, percent};

/// The `suspect` column.
pub(crate) fn code(audit: &Audit, entry: &Entry) -> &'static str {
    match entry.suspect {
        Suspect::WrongKey => "wrong_key",
        Suspect::Unsolved | Suspect::UnsolvedBlock(_) => "unsolved",
        Suspect::Misfiled => "misfiled",
        Suspect::Reversed => "reversed",
        Suspect::Duplicate(_) => "duplicate",
        Suspect::Example { of: Scope::Group(split, _), .. }
            if audit.judgement.splits[split].broken =>
        {
            "broken_grader"
        }
        Suspect::Example { of: Scope::Group(..), .. } => "block",
        Suspect::Confounded | Suspect::Example { .. } => "confounded",
    }
}

pub(crate) fn reason(audit: &Audit, &Entry { item, ref suspect, .. }: &Entry) -> String {
    let (key, result) = (&audit.keys[item], &audit.judgement.items[item]);
    match *suspect {
        Suspect::WrongKey => {
            let agreed =
                key.likely_answer.as_ref().map(|answer| format!(" They agree on \"{answer}\"."));
            format!(
                "Strong models miss it {} of the time, against {} for its neighbours.{} Check its key and its wording.",
                percent(key.missed),
                percent(key.usual),
                agreed.unwrap_or_default()
            )
        }
        Suspect::Unsolved => format!(
            "None of {} solves it. It may be only hard, or have a wrong key or a broken test.",
            count(result.answers, "model")
        ),
        Suspect::Misfiled | Suspect::Confounded | Suspect::Reversed => verdicts::item(audit, item),
        Suspect::Duplicate(ref pair) => {
            let of = &audit.suite.items.list[pair.of];
            let how = if pair.similarity < 1.0 { "nearly repeats" } else { "repeats" };
            format!("Its text {how} that of {} in {}.", of.id, of.benchmark)
        }
        Suspect::Example { of: Scope::Group(split, side), items } => {
            let split = &audit.judgement.splits[split];
            format!(
                "An example of {} of {} ({}) that rank the models unlike its others.",
                count(items, "item"),
                blocks::place(split),
                blocks::name(split, side)
            )
        }
        Suspect::Example { of: Scope::Benchmark(row) | Scope::Subset(row), items } => format!(
            "An example of {} in {}. {}",
            count(items, "flagged item"),
            audit.judgement.benchmarks[row].label(),
            verdicts::item(audit, item)
        ),
        Suspect::Example { of: Scope::Item, .. } => verdicts::item(audit, item),
        Suspect::UnsolvedBlock(block) => {
            let block = &audit.unsolved[block];
            let (items, condition) =
                (count(block.items.len(), "item"), blocks::condition(&block.column, &block.value));
            format!("An example of {items} with {condition}, none of which any model solves.")
        }
    }
}
