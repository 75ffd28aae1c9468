//! The direct answer to "is this score just capability?".

use crate::audit::DISTINCT;
use crate::audit::constructs::{Axes, Axis, Interval};
use crate::words::list;

/// Each stated construct against the mean of the others; `None` where there are no others.
pub(crate) fn headline(axes: &Axes) -> Option<String> {
    let measured = || axes.list.iter().filter_map(|axis| Some((axis, axis.with_others?)));
    measured().next()?;
    let named = |test: &dyn Fn(Interval) -> bool| {
        let each = |(axis, r): (&Axis, Interval)| {
            format!("{} (r = {:.2}, {:.2} to {:.2})", axis.name, r.value, r.low, r.high)
        };
        list(measured().filter(|(_, r)| test(*r)).map(each), 6)
    };
    let distinct = |r: Interval| r.high.max(-r.low) < DISTINCT;
    let answers = [
        ("Little more than that", named(&|r| r.value >= DISTINCT)),
        ("Little more than its opposite", named(&|r| r.value <= -DISTINCT)),
        ("Cannot tell", named(&|r| r.value.abs() < DISTINCT && !distinct(r))),
        ("No, distinct from it", named(&distinct)),
    ];
    let given = answers.iter().filter(|(_, names)| !names.is_empty());
    let answers: Vec<String> = given.map(|(answer, names)| format!("{answer}: {names}.")).collect();
    Some(format!(
        "Is a construct just general ability, as the rest of the suite shows it? {}",
        answers.join(" ")
    ))
}
