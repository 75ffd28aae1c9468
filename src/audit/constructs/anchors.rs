//! The benchmarks and subsets that a user names as the definition of a construct.

use std::collections::BTreeSet;

use super::groups::Grouping;
use crate::data::pattern::Pattern;
use crate::error::{Error, Result};
use crate::words::list;

/// For each construct, the groups that `[CONSTRUCT=]GLOB` anchors name. `names` are the constructs'.
pub(super) fn groups(
    grouping: &Grouping,
    names: &[&str],
    anchors: &[String],
) -> Result<Vec<Vec<usize>>> {
    let (groups, mut chosen) = (&grouping.groups, vec![Vec::new(); names.len()]);
    let matching = |pattern: &str| -> Vec<usize> {
        let pattern = Pattern::new(pattern);
        let matches = |name: &str| !name.is_empty() && pattern.matches(name);
        (0..groups.len())
            .filter(|&g| matches(groups[g].benchmark) || matches(groups[g].subset))
            .collect()
    };
    for anchor in anchors {
        let named = anchor.split_once('=').and_then(|(construct, patterns)| {
            Some((Some(names.iter().position(|name| *name == construct)?), patterns))
        });
        let (construct, patterns) = named.unwrap_or((None, anchor));
        let whole = Some(matching(patterns)).filter(|found| !found.is_empty());
        for found in
            whole.map_or_else(|| patterns.split(',').map(matching).collect(), |found| vec![found])
        {
            let owned = |g: usize| Some((construct.or(groups[g].construct)?, g));
            let owners: Vec<(usize, usize)> = found.into_iter().filter_map(owned).collect();
            if owners.is_empty() {
                let benchmarks: BTreeSet<&str> =
                    groups.iter().map(|group| group.benchmark).collect();
                return Err(Error::usage(format!(
                    "--anchor {anchor} names no benchmark, or subset of ten or more items, of a construct"
                ))
                .help(format!(
                    "write CONSTRUCT=BENCHMARK; the constructs are {}, and the benchmarks {}",
                    list(names, 10),
                    list(benchmarks, 20)
                )));
            }
            owners.into_iter().for_each(|(construct, group)| chosen[construct].push(group));
        }
    }
    Ok(chosen)
}
