//! Names that differ only in case or spacing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::data::Item;
use crate::data::names::loosely;
use crate::read::pool::Pool;
use crate::stats::{mix, name_key};
use crate::words::list;

/// Gives each name the commonest of its spellings, and says so.
pub(super) fn unify<'a>(names: impl Iterator<Item = &'a mut String>, kind: &str, pool: &mut Pool) {
    let names: Vec<&mut String> = names.collect();
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let mut spellings: BTreeMap<String, Vec<(usize, &str)>> = BTreeMap::new();
    for (name, count) in counts {
        spellings.entry(loosely(name)).or_default().push((count, name));
    }
    let mut changes = BTreeMap::new();
    for mut alike in spellings.into_values() {
        alike.sort_unstable();
        let usual = alike.pop().unwrap_or_default().1;
        changes.extend(alike.into_iter().map(|(_, name)| (name.to_owned(), usual.to_owned())));
    }
    if changes.is_empty() {
        return;
    }
    for name in names {
        if let Some(usual) = changes.get(name) {
            name.clone_from(usual);
        }
    }
    let changes = list(changes.iter().map(|(name, usual)| format!("{name:?} as {usual:?}")), 4);
    pool.note(format!("{kind} that differ only in case or spacing are one: read {changes}"));
}

/// Warns of ids in one benchmark that differ only so. They may be meant to, and are kept apart.
pub(super) fn warn_of_near_ids(items: &[Item], pool: &mut Pool) {
    let is_plain =
        |item: &Item| item.id.bytes().all(|b| b.is_ascii_graphic() && !b.is_ascii_uppercase());
    if items.iter().all(is_plain) {
        return;
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(items.len(), Default::default());
    let pairs: Vec<String> = (items.iter())
        .filter_map(|item| {
            let key = mix(name_key(&item.benchmark), name_key(&loosely(&item.id)));
            Some(format!("{:?} ~ {:?}", seen.insert(key, &item.id)?, item.id))
        })
        .collect();
    if !pairs.is_empty() {
        pool.warn(format!(
            "item ids differ only in case or spacing, and were kept apart: {}; if they are one \
             item, spell them alike",
            list(&pairs, 3)
        ));
    }
}
