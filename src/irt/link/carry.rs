//! Keeping what a saved fit holds and the new responses lack, so that a bank only grows.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::irt::Fit;
use crate::irt::matching::positions;

/// Appends to a linked `fit` the items and the models that only `saved` has.
pub(crate) fn carry_over(fit: &mut Fit, saved: &Fit) -> Result<()> {
    let mut scores = HashMap::new();
    for from in [saved, &*fit] {
        for (benchmark, own) in from.items.benchmarks().into_iter().zip(&from.context.scores) {
            let known =
                from.models.iter().zip(own).filter_map(|(model, score)| Some((model, (*score)?)));
            scores.extend(
                known.map(|(model, score)| ((benchmark.benchmark.clone(), model.clone()), score)),
            );
        }
    }
    let (own, bank) = (&mut fit.parameters, &saved.parameters);
    let present: HashSet<usize> =
        positions(&saved.items, &fit.items)?.into_iter().flatten().collect();
    for item in (0..saved.items.len()).filter(|item| !present.contains(item)) {
        fit.items.list.push(saved.items.list[item].clone());
        own.items.push(&bank.items, item);
        own.shapes.push(bank.shapes[item].clone());
    }
    let present: HashSet<String> = fit.models.iter().cloned().collect();
    for (model, name) in
        saved.models.iter().enumerate().filter(|(_, name)| !present.contains(*name))
    {
        fit.models.push(name.clone());
        own.traits.push(&bank.traits, model);
    }
    let of_benchmark = |name: String| {
        fit.models.iter().map(|model| scores.get(&(name.clone(), model.clone())).copied()).collect()
    };
    fit.context.scores =
        fit.items.benchmarks().into_iter().map(|b| of_benchmark(b.benchmark)).collect();
    Ok(())
}
