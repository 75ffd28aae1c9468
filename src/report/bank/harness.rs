//! A list of items as evaluation harnesses take it.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::{Item, UNNAMED};

/// The (task, id) of each item that a harness can be asked for.
fn known<'a>(items: &[&'a Item]) -> Vec<(&'a str, &'a str)> {
    let mut seen = BTreeSet::new();
    items.iter().filter_map(|item| item.in_harness()).filter(|&own| seen.insert(own)).collect()
}

/// The value of lm-eval's `--samples`: each task's document indices, as JSON.
///
/// They are sorted because the harness logs its k-th document under the k-th index. `None` unless
/// every item that a harness knows is an index into a named task.
pub(super) fn lm_eval(items: &[&Item]) -> Option<String> {
    let mut tasks: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    for (task, id) in known(items) {
        tasks.entry(task).or_default().push(id.parse().ok().filter(|_| task != UNNAMED)?);
    }
    tasks.values_mut().for_each(|indices| indices.sort_unstable());
    serde_json::to_string(&tasks).ok().filter(|_| !tasks.is_empty())
}

/// The value of Inspect's `--sample-id`: ids between commas, as `TASK:ID` where `scoped`.
///
/// `None` if an id has a comma, which the option cannot express.
pub(super) fn inspect(items: &[&Item], scoped: bool) -> Option<String> {
    let known = known(items);
    let scoped = scoped || known.iter().any(|own| own.0 != known[0].0);
    let selector = |(task, id): &(&str, &str)| {
        let text = if scoped { format!("{task}:{id}") } else { id.to_string() };
        (!text.contains(',')).then_some(text)
    };
    let selectors = known.iter().map(selector).collect::<Option<Vec<_>>>()?;
    (!selectors.is_empty()).then(|| selectors.join(","))
}
