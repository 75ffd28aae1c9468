//! Why an item or a benchmark got its verdict, in words.

use super::blocks;
use crate::audit::constructs::{
    Axes, Axis, AxisKind, BenchmarkResult, BenchmarkWhy, Interval, ItemWhy,
};
use crate::audit::{Audit, Doubt, FEWEST_MODELS, Standings, Yardstick};
use crate::words::{chance, count, list, percent, thousands};

/// How a sentence refers to an axis.
pub(crate) fn phrase(axis: &Axis) -> &str {
    match axis.kind {
        AxisKind::Main => "the suite's main trait",
        AxisKind::General => "general ability",
        AxisKind::Stated | AxisKind::Unnamed => &axis.name,
    }
}

/// What an unnamed dimension is made of; empty for any other axis.
pub(crate) fn hint(axis: &Axis) -> String {
    match (axis.kind, axis.marks.first()) {
        (AxisKind::Stated | AxisKind::Main | AxisKind::General, _) => String::new(),
        _ if !axis.defined_by.is_empty() => format!("strongest in {}", list(&axis.defined_by, 2)),
        (_, Some(_)) => format!("strongest in items with {}", blocks::marks(&axis.marks, 2, false)),
        (_, None) => "spread over scattered items".into(),
    }
}

/// The axis as a sentence names it, with a figure in brackets.
fn with(axis: &Axis, figure: &str) -> String {
    let hint = hint(axis);
    format!("{} ({hint}{}{figure})", phrase(axis), if hint.is_empty() { "" } else { "; " })
}

/// "r = 0.72, 95% interval 0.55 to 0.83".
pub(crate) fn interval(Interval { value, low, high }: Interval) -> String {
    format!("r = {value:.2}, 95% interval {low:.2} to {high:.2}")
}

pub(super) fn yardstick(yardstick: Yardstick) -> &'static str {
    match yardstick {
        Yardstick::Construct => "the other benchmarks of its construct",
        Yardstick::General => "the rest of the suite",
    }
}

/// Why the purified scores should not be relied on; empty when they can be.
pub(crate) fn purified(board: &Standings) -> String {
    match board.doubt {
        None => String::new(),
        Some(Doubt::TooFewItems { left, of }) => format!(
            "too few items remain to trust the purified score: {} of {}",
            thousands(left),
            count(of, "informative item")
        ),
        Some(Doubt::AgreesLess { yardstick: outside, raw, purified }) => format!(
            "the purified score is withheld: it agrees less with {} than the raw score does (r = {purified:.2} against {raw:.2})",
            yardstick(outside)
        ),
        Some(Doubt::Leans) => "the purified score is withheld: the models lean to one key, and dropping items only tips that balance; use the balanced score".into(),
    }
}

pub(crate) fn item(audit: &Audit, item: usize) -> String {
    let (axes, result) = (&audit.judgement.axes, &audit.judgement.items[item]);
    let r = |k: usize| result.correlations[k].0;
    let shown = |k: usize| with(&axes.list[k], &format!("r = {:.2}", r(k)));
    let (sure, models) = (|| chance(result.p_confounded), || count(result.answers, "model"));
    // Such a verdict rests on other correlations than those in the table.
    let allowed = "once the models' lean to its block of items is allowed for";
    let named = |k: usize| phrase(&axes.list[k]);
    match result.why {
        ItemWhy::Follows { own, .. } if audit.is_balanced(item) => {
            format!("It follows {} {allowed}.", named(own))
        }
        ItemWhy::FollowsRival { own, rival } if audit.is_balanced(item) => format!(
            "Its link to {} rivals its link to {}, {allowed}; {} likely confounded.",
            named(rival),
            named(own),
            sure()
        ),
        ItemWhy::Reversed { own } if audit.is_balanced(item) => format!(
            "Models higher on {} do worse on it {allowed}, so check its key or scoring; {} likely reversed.",
            named(own),
            chance(result.p_reversed)
        ),
        ItemWhy::Constant => match result.answers {
            0 => "No model answered it.".into(),
            1 => "Only one model answered it, so it cannot tell models apart.".into(),
            _ => format!(
                "All {} scored {}, so it cannot tell them apart.",
                models(),
                (result.mean * 1e3).round() / 1e3
            ),
        },
        ItemWhy::Noise => "Scores on it are unrelated to any trait, so it adds only noise.".into(),
        ItemWhy::NoConstruct { nearest } => {
            format!(
                "It states no construct to be judged against, and is nearest to {}.",
                shown(nearest)
            )
        }
        ItemWhy::Misfiled { own, rival } => format!(
            "It behaves like the items of {}, not like its neighbours; {} likely misfiled. Compare {} with {}.",
            audit.belongs_with(item),
            chance(result.p_misfiled),
            shown(rival),
            shown(own)
        ),
        ItemWhy::FollowsRival { own, rival } if r(rival) < 0.0 => format!(
            "Models higher on {} do worse on it, which rivals its link to {}; {} likely confounded.",
            shown(rival),
            shown(own),
            sure()
        ),
        ItemWhy::FollowsRival { own, rival } => {
            let how = if r(rival) > r(own).abs() { "more than" } else { "nearly as much as" };
            format!(
                "It follows {} {how} {}; {} likely confounded.",
                shown(rival),
                shown(own),
                sure()
            )
        }
        ItemWhy::Reversed { own } => format!(
            "Models higher on {} do worse on it, so check its key or scoring; {} likely reversed.",
            shown(own),
            chance(result.p_reversed)
        ),
        ItemWhy::Follows { own, same_as: Some(k) } => {
            format!(
                "It follows {}, which on these models cannot be told from {}.",
                shown(own),
                axes.list[k].name
            )
        }
        ItemWhy::Follows { own, same_as: None } => {
            format!("It follows {}, and nothing else rivals that.", shown(own))
        }
        ItemWhy::Kept { .. } => "It would be flagged, but the decisions file keeps it.".into(),
        ItemWhy::AgainstWithPeers { own } => {
            format!("Models higher on {} do worse on it, as on the rest of its subset.", shown(own))
        }
        ItemWhy::MayFollow { own, rival } => format!(
            "It may {} {} besides {} {}, but at {} that is too unsure to flag.",
            if r(rival) < 0.0 { "run against" } else { "follow" },
            shown(rival),
            if r(own) < 0.0 { "running against" } else { "following" },
            shown(own),
            sure()
        ),
        ItemWhy::OtherTrait { own } => {
            format!("It tells models apart, but not by {} or any other named trait.", shown(own))
        }
        ItemWhy::Unsettled { own } => {
            format!("The answers of {} do not settle whether it follows {}.", models(), shown(own))
        }
    }
}

pub(crate) fn benchmark(audit: &Audit, result: &BenchmarkResult) -> String {
    let (axes, BenchmarkResult { informative, kept, correlations, .. }) =
        (&audit.judgement.axes, result);
    let shown = |k: usize| with(&axes.list[k], &interval(correlations[k]));
    let follows = |k: usize| if correlations[k].value < 0.0 { "runs against" } else { "follows" };
    let confounded = result.confounded + kept;
    let flagged = format!(
        "{} of its {} ({}{}) {} confounded",
        thousands(confounded),
        count(*informative, "informative item"),
        percent(result.confounded_share()),
        if *kept > 0 {
            format!(", with {} that you kept", thousands(*kept))
        } else {
            String::new()
        },
        if confounded == 1 { "is" } else { "are" }
    );
    match result.why {
        BenchmarkWhy::TooFewItems => {
            "Too few of its items tell these models apart to judge it by.".into()
        }
        BenchmarkWhy::TooFewModels => {
            format!("A verdict takes at least {FEWEST_MODELS} independent models.")
        }
        BenchmarkWhy::NoConstruct { nearest } => {
            let nearest = nearest.map(|k| format!("; its score is nearest to {}", shown(k)));
            format!("It states no construct to be judged against{}.", nearest.unwrap_or_default())
        }
        BenchmarkWhy::FollowsRival { own, rival } => {
            format!(
                "Its score {} {} more than it follows {}, and {flagged}.",
                follows(rival),
                shown(rival),
                shown(own)
            )
        }
        BenchmarkWhy::Partly { rival, ref subsets, .. } => {
            let with = rival.map(|k| format!(", chiefly with {}", phrase(&axes.list[k])));
            let part = match &subsets[..] {
                [] => String::new(),
                [only] => format!(" Its subset {only} measures something else."),
                _ => format!(" Its subsets {} measure something else.", list(subsets, 3)),
            };
            format!("{flagged}{}.{part}", with.unwrap_or_default())
        }
        BenchmarkWhy::Split(split) => {
            let split = &audit.judgement.splits[split];
            match split.subset == result.subset {
                true => format!("Its {}", blocks::contrast(split)),
                false => format!("In {}, {}", blocks::place(split), blocks::contrast(split)),
            }
        }
        BenchmarkWhy::ScoreOnly { own, rival } => {
            format!(
                "Its score {} {} more than it follows {}, but only {flagged}.",
                follows(rival),
                shown(rival),
                shown(own)
            )
        }
        BenchmarkWhy::Against { own } => format!(
            "Its score runs against {} as {} define it. Either it or they are scored the other way round, or they measure opposed things.",
            shown(own),
            list(
                axes.list[own]
                    .defined_by
                    .iter()
                    .filter(|name| **name != result.benchmark)
                    .map(String::as_str)
                    .chain(result.alone.then_some("its other subsets")),
                3
            )
        ),
        BenchmarkWhy::Unclear { own } => {
            format!("Its score does not clearly follow {}.", shown(own))
        }
        BenchmarkWhy::DoubtfulItems { own, share } => format!(
            "Its score follows {}, but about {} of its items may be confounded, too few of them surely enough to settle it.",
            shown(own),
            percent(share)
        ),
        BenchmarkWhy::Indistinct { own, same_as } => {
            format!(
                "Its score follows {}, but on these models that cannot be told from {}.",
                shown(own),
                axes.list[same_as].name
            )
        }
        BenchmarkWhy::Follows { own } => {
            format!("Its score follows {}, and {flagged}.", shown(own))
        }
        BenchmarkWhy::Alone { own, like, nearest } => format!(
            "{} alone defines {}, so agreeing with it proves nothing. Its items hang together: {flagged}. {}",
            if result.subset.is_empty() { "This benchmark" } else { "Its benchmark" },
            phrase(&axes.list[own]),
            apart(axes, result, like, nearest)
        ),
    }
}

/// Whether a benchmark that alone defines its construct is anything apart from the others.
fn apart(
    axes: &Axes,
    result: &BenchmarkResult,
    like: Option<usize>,
    nearest: Option<usize>,
) -> String {
    let shown = |k: usize| with(&axes.list[k], &interval(result.correlations[k]));
    let general = axes.general().filter(|&k| !result.correlations[k].value.is_nan());
    match (like, general.into_iter().chain(nearest).map(shown).collect::<Vec<_>>()) {
        (Some(like), _) => format!("It cannot be told apart from {}.", shown(like)),
        (None, others) if others.is_empty() => {
            "There is nothing else in the suite to tell it from.".into()
        }
        (None, others) => format!("It is distinct from {}.", others.join(" and from ")),
    }
}
