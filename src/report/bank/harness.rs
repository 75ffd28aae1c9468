//! A list of items as evaluation harnesses take it.

use std::collections::BTreeMap;

use crate::data::{Item, UNNAMED};

/// The value of lm-eval's `--samples`: each task's document indices, as JSON.
///
/// They are sorted because the harness logs its k-th document under the k-th index. `None` unless
/// every item is an index into a named task.
pub(super) fn lm_eval(items: &[&Item]) -> Option<String> {
    let mut tasks: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    for item in items {
        let index = item.id.parse().ok().filter(|_| item.benchmark != UNNAMED)?;
        tasks.entry(&item.benchmark).or_default().push(index);
    }
    tasks.values_mut().for_each(|indices| indices.sort_unstable());
    serde_json::to_string(&tasks).ok()
}

/// The value of Inspect's `--sample-id`: ids between commas, as `TASK:ID` where `scoped`.
///
/// `None` if an id has a comma, which the option cannot express.
pub(super) fn inspect(items: &[&Item], scoped: bool) -> Option<String> {
    let selector = |item: &&Item| {
        let id = &item.id;
        let text = if scoped { format!("{}:{id}", item.benchmark) } else { id.clone() };
        (!text.contains(',')).then_some(text)
    };
    Some(items.iter().map(selector).collect::<Option<Vec<_>>>()?.join(","))
}
