//! The direct answer to "is this score just capability?".

use crate::audit::constructs::{Axis, Interval, Judgement};
use crate::audit::{DISTINCT, FEWEST_MODELS};
use crate::words::list;

/// Each stated construct against the mean of the others; `None` without others, or with too few models.
pub(crate) fn headline(judgement: &Judgement) -> Option<String> {
    let axes = (judgement.effective_models >= FEWEST_MODELS).then_some(&judgement.axes)?;
    let measured = || axes.list.iter().filter_map(|axis| Some((axis, axis.with_others?)));
    measured().next()?;
    let named = |test: &dyn Fn(Interval) -> bool| {
        let each = |(axis, r): (&Axis, Interval)| {
            format!("{} (r = {:.2}, {:.2} to {:.2})", axis.name, r.value, r.low, r.high)
        };
        list(measured().filter(|(_, r)| test(*r)).map(each), 6)
    };
    let distinct = |r: Interval| r.high.max(-r.low) < DISTINCT;
    let same = |r: Interval| r.value.abs() >= DISTINCT && r.low * r.high > 0.0;
    let answers = [
        ("Little more than that", named(&|r| same(r) && r.value > 0.0)),
        ("Little more than its opposite", named(&|r| same(r) && r.value < 0.0)),
        ("Cannot tell", named(&|r| !same(r) && !distinct(r))),
        ("No, distinct from it", named(&distinct)),
    ];
    let given = answers.iter().filter(|(_, names)| !names.is_empty());
    let answers: Vec<String> = given.map(|(answer, names)| format!("{answer}: {names}.")).collect();
    Some(format!(
        "Is a construct just general ability, as the rest of the suite shows it? {}",
        answers.join(" ")
    ))
}
