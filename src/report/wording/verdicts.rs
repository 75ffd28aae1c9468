//! Why an item or a benchmark got its verdict, in words.

use crate::audit::constructs::{
    Axes, Axis, AxisKind, BenchmarkResult, BenchmarkWhy, Interval, ItemResult, ItemWhy,
};
use crate::audit::{Doubt, Leaderboard};
use crate::words::{chance, count, list, percent, thousands};

/// How a sentence refers to an axis.
pub(crate) fn phrase(axis: &Axis) -> &str {
    match axis.kind {
        AxisKind::Main => "the suite's main trait",
        AxisKind::Stated | AxisKind::Unnamed => &axis.name,
    }
}

/// What an unnamed dimension is made of; empty for any other axis.
pub(crate) fn hint(axis: &Axis) -> String {
    match axis.kind {
        AxisKind::Stated | AxisKind::Main => String::new(),
        AxisKind::Unnamed if axis.defined_by.is_empty() => "spread over scattered items".into(),
        AxisKind::Unnamed => format!("strongest in {}", list(&axis.defined_by, 2)),
    }
}

/// The axis as a sentence names it, with a figure in brackets.
fn with(axis: &Axis, figure: &str) -> String {
    let hint = hint(axis);
    format!("{} ({hint}{}{figure})", phrase(axis), if hint.is_empty() { "" } else { "; " })
}

/// Why the purified scores should not be relied on; empty when they can be.
pub(crate) fn purified(board: &Leaderboard) -> String {
    match board.doubt {
        None => String::new(),
        Some(Doubt::TooFewItems { left, of }) => format!(
            "too few items remain to trust the purified score: {} of {}",
            thousands(left),
            count(of, "informative item")
        ),
    }
}

pub(crate) fn item(result: &ItemResult, axes: &Axes) -> String {
    let r = |k: usize| result.correlations[k].0;
    let shown = |k: usize| with(&axes.list[k], &format!("r = {:.2}", r(k)));
    let (sure, models) = (chance(result.p_confounded), || count(result.answers, "model"));
    match result.why {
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
        ItemWhy::NoConstruct { nearest } => format!(
            "It states no construct to be judged against, and is nearest to {}.",
            shown(nearest)
        ),
        ItemWhy::FollowsRival { own, rival } if r(rival) < 0.0 => format!(
            "Models higher on {} do worse on it, which rivals its link to {}; {sure} likely confounded.",
            shown(rival),
            shown(own)
        ),
        ItemWhy::FollowsRival { own, rival } => {
            let how = if r(rival) > r(own).abs() { "more than" } else { "nearly as much as" };
            format!("It follows {} {how} {}; {sure} likely confounded.", shown(rival), shown(own))
        }
        ItemWhy::Reversed { own } => format!(
            "Models higher on {} do worse on it, so check its key or scoring; {} likely reversed.",
            shown(own),
            chance(result.p_reversed)
        ),
        ItemWhy::Follows { own, same_as: Some(k) } => format!(
            "It follows {}, which on these models cannot be told from {}.",
            shown(own),
            axes.list[k].name
        ),
        ItemWhy::Follows { own, same_as: None } => {
            format!("It follows {}, and no other construct rivals that.", shown(own))
        }
        ItemWhy::MayFollow { own, rival } => format!(
            "It may follow {} as well as {}, but at {sure} that is too unsure to flag.",
            shown(rival),
            shown(own)
        ),
        ItemWhy::OtherTrait { own } => {
            format!("It tells models apart, but not by {} or any other named trait.", shown(own))
        }
        ItemWhy::Unsettled { own } => {
            format!("The answers of {} do not settle whether it follows {}.", models(), shown(own))
        }
    }
}

pub(crate) fn benchmark(result: &BenchmarkResult, axes: &Axes) -> String {
    let BenchmarkResult { informative, confounded, ref correlations, .. } = *result;
    let shown = |k: usize| {
        let Interval { value, low, high } = correlations[k];
        with(&axes.list[k], &format!("r = {value:.2}, 95% interval {low:.2} to {high:.2}"))
    };
    let flagged = format!(
        "{} of its {} ({}) {} confounded",
        thousands(confounded),
        count(informative, "informative item"),
        percent(confounded as f64 / informative as f64),
        if confounded == 1 { "is" } else { "are" }
    );
    let circular = |own: usize| {
        let own = phrase(&axes.list[own]);
        format!("This benchmark alone defines {own}, so agreeing with it proves nothing")
    };
    match result.why {
        BenchmarkWhy::NoSignal => {
            "Its items do not tell these models apart, so there is nothing to judge.".into()
        }
        BenchmarkWhy::NoConstruct { nearest } => format!(
            "It states no construct to be judged against; its score is nearest to {}.",
            shown(nearest)
        ),
        BenchmarkWhy::FollowsRival { own, rival, closer } => {
            let how = if correlations[rival].value < 0.0 { "runs against" } else { "follows" };
            let also = closer.map(|k| format!(" It is also related to {}.", shown(k)));
            format!(
                "Its score {how} {} more than it follows {}, and {flagged}.{}",
                shown(rival),
                shown(own),
                also.unwrap_or_default()
            )
        }
        BenchmarkWhy::Partly { own, rival, ref subsets } => {
            let part = match &subsets[..] {
                [] => String::new(),
                [only] => format!(", and its subset {only} measures something else"),
                _ => format!(", and its subsets {} measure something else", list(subsets, 3)),
            };
            let (ours, theirs) = (shown(own), shown(rival));
            format!("{flagged}{part}. Its score correlates with {ours} and with {theirs}.")
        }
        BenchmarkWhy::ScoreOnly { own, rival } => format!(
            "Its score follows {} more than {}, but only {flagged}.",
            shown(rival),
            shown(own)
        ),
        BenchmarkWhy::Against { own } => format!(
            "Its score runs against {}; if lower is better here, pass --reverse.",
            shown(own)
        ),
        BenchmarkWhy::Unclear { own } => {
            format!("Its score does not clearly follow {} or any other construct.", shown(own))
        }
        BenchmarkWhy::DoubtfulItems { own, share } => format!(
            "Its score follows {}, but about {} of its items may be confounded, none surely enough to settle it.",
            shown(own),
            percent(share)
        ),
        BenchmarkWhy::Indistinct { own, same_as } => format!(
            "Its score follows {}, but on these models that cannot be told from {}.",
            shown(own),
            axes.list[same_as].name
        ),
        BenchmarkWhy::Follows { own } => {
            format!("Its score follows {}, and {flagged}.", shown(own))
        }
        BenchmarkWhy::AloneAndIndistinct { own, same_as } => format!(
            "{}, and on these models that cannot be told from {} (correlation {:.2}).",
            circular(own),
            axes.list[same_as].name,
            axes.correlation(own, same_as)
        ),
        BenchmarkWhy::Alone { own, nearest } => {
            let apart = nearest.map(|k| {
                format!(
                    ", and it stands apart from the nearest other construct, {} (correlation {:.2})",
                    axes.list[k].name,
                    axes.correlation(own, k)
                )
            });
            let apart = apart.unwrap_or_default();
            format!("{}. Its items do hang together: {flagged}{apart}.", circular(own))
        }
    }
}
