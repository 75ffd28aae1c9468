//! The few things that a reader of an audit should know, each with what to do about it.

use super::Leaderboard;
use super::constructs::{BenchmarkResult, FEWEST_TO_FLAG, Judgement};
use super::keys::KeySuspicion;
use crate::data::{BenchmarkVerdict, ItemVerdict, Suite};
use crate::irt::Fit;
use crate::irt::screen::SMALL_PANEL;
use crate::words::{count, list, percent, thousands};

/// This many misfiled benchmarks get a finding each; the rest share one.
const LEADING: usize = 2;
/// The suspicion from which a key that strong models outvote is worth a mention.
pub(crate) const SUSPECT_KEY: f64 = 0.8;
/// A move of this share of the leaderboard is worth a mention.
const LARGE_MOVE: f64 = 0.1;

/// One thing a reader should know, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub text: String,
    pub advice: String,
}

/// Findings on what benchmarks and items measure, most important first.
pub(super) fn of_constructs(
    suite: &Suite,
    judgement: &Judgement,
    leaderboards: &[Leaderboard],
    fdr: f64,
) -> Vec<Finding> {
    let (mut misfiled, mixed) = culprits(&judgement.benchmarks);
    let stated = !suite.items.constructs().is_empty();
    let later = misfiled.split_off(misfiled.len().min(LEADING));
    let mut findings: Vec<Finding> =
        misfiled.into_iter().map(|result| measures_other(judgement, result)).collect();
    findings.extend(also_listed(
        &later,
        if stated {
            "Also measuring something other than they state"
        } else {
            "Also apart from the main trait"
        },
        "Report each on its own; the benchmark report says what it follows.",
    ));
    findings.extend(also_listed(
        &mixed,
        if stated {
            "Only partly measuring what they state"
        } else {
            "Only partly following the main trait"
        },
        "Use their purified scores, or review their flagged items.",
    ));
    findings.extend(undecided(judgement));
    findings.extend(disagreements(judgement));
    findings.extend(flagged_items(judgement, fdr));
    findings.extend(largest_move(suite, leaderboards));
    findings
}

/// The benchmarks or subsets that measure something else, and the other mixed benchmarks; worst first.
fn culprits(results: &[BenchmarkResult]) -> (Vec<&BenchmarkResult>, Vec<&BenchmarkResult>) {
    let mut culprits = Vec::new();
    for rows in results.chunk_by(|a, b| a.benchmark == b.benchmark) {
        let (whole, subsets) = (&rows[0], &rows[1..]);
        let odd: Vec<_> =
            subsets.iter().filter(|s| s.verdict == BenchmarkVerdict::MeasuresOther).collect();
        match whole.verdict {
            BenchmarkVerdict::Mixed | BenchmarkVerdict::MeasuresOther
                if !odd.is_empty() && odd.len() < subsets.len() =>
            {
                culprits.extend(odd)
            }
            BenchmarkVerdict::Mixed | BenchmarkVerdict::MeasuresOther => culprits.push(whole),
            _ => {}
        }
    }
    culprits.sort_by_key(|result| std::cmp::Reverse(result.confounded));
    culprits.into_iter().partition(|result| result.verdict == BenchmarkVerdict::MeasuresOther)
}

fn measures_other(judgement: &Judgement, result: &BenchmarkResult) -> Finding {
    let own = result.own.map_or("", |own| &judgement.axes.list[own].phrase);
    let filed = if result.construct.is_empty() {
        own.to_owned()
    } else {
        format!("the {own} it is filed under")
    };
    Finding {
        text: format!("{} does not measure {filed}. {}", result.label(), result.reason),
        advice: format!("Report it on its own, not as part of a score for {own}."),
    }
}

fn also_listed(results: &[&BenchmarkResult], lead: &str, advice: &str) -> Option<Finding> {
    let named = results.iter().map(|result| {
        format!(
            "{} ({} of its items confounded)",
            result.label(),
            percent(result.confounded as f64 / result.items as f64)
        )
    });
    let text = format!(
        "{lead}: {}.",
        list(
            named.enumerate().map(|(k, name)| if k == 0 {
                name
            } else {
                name.replace(" of its items confounded)", ")")
            }),
            5
        )
    );
    (!results.is_empty()).then(|| Finding { text, advice: advice.into() })
}

/// Benchmarks without a verdict whose score still points somewhere: against its construct, or at another.
fn undecided(judgement: &Judgement) -> impl Iterator<Item = Finding> {
    let open = judgement
        .benchmarks
        .iter()
        .filter(|r| r.subset.is_empty() && r.verdict == BenchmarkVerdict::InsufficientEvidence);
    let finding = |result: &BenchmarkResult| {
        let own = result.own?;
        let advice = match result.measures[..] {
            _ if result.correlations[own].high < 0.0 => {
                "Its items will look reversed until it is turned round."
            }
            [other] if other != own => {
                "Do not take its score as evidence of what it states until more models or benchmarks tell the two apart."
            }
            _ => return None,
        };
        Some(Finding {
            text: format!(
                "{} may not measure {}. {}",
                result.label(),
                judgement.axes.list[own].phrase,
                result.reason
            ),
            advice: advice.into(),
        })
    };
    open.filter_map(finding).take(LEADING)
}

fn disagreements(judgement: &Judgement) -> Vec<Finding> {
    let split = judgement.axes.list.iter().filter(|axis| !axis.dissenting.is_empty());
    let cases: Vec<String> = split
        .map(|axis| {
            let how = if axis.anchored { "is anchored to" } else { "is defined here by" };
            format!(
                "{} {how} {}, which {} with {}",
                axis.phrase,
                list(&axis.defined_by, 3),
                if axis.defined_by.len() == 1 { "disagrees" } else { "disagree" },
                list(&axis.dissenting, 3)
            )
        })
        .collect();
    let finding = || {
        Finding {
        text: format!("Benchmarks that state one construct disagree: {}.", cases.join("; ")),
        advice: "Verdicts follow the larger coherent group. If the other is what you mean, name it with --anchor CONSTRUCT=BENCHMARK.".into(),
    }
    };
    (!cases.is_empty()).then(finding).into_iter().collect()
}

fn flagged_items(judgement: &Judgement, fdr: f64) -> Option<Finding> {
    let with = |verdict: ItemVerdict| {
        judgement.items.iter().filter(|item| item.verdict == verdict).count()
    };
    let (confounded, reversed) = (with(ItemVerdict::Confounded), with(ItemVerdict::Reversed));
    (confounded + reversed > 0).then(|| Finding {
        text: format!(
            "Of {}, {} confounded and {} reversed (stronger models do worse). Up to {} of a benchmark's flags may be false.",
            count(judgement.items.len(), "item"),
            if confounded == 1 { "1 is".into() } else { format!("{} are", thousands(confounded)) },
            thousands(reversed),
            percent(fdr)
        ),
        advice: "Read the flagged items in the item report before dropping them.".into(),
    })
}

fn largest_move(suite: &Suite, leaderboards: &[Leaderboard]) -> Option<Finding> {
    let trusted = leaderboards.iter().filter(|board| board.note.is_empty());
    let (board, (model, before, after)) = trusted
        .filter_map(|board| Some((board, board.largest_move()?)))
        .max_by_key(|(_, (_, a, b))| a.abs_diff(*b))?;
    (before.abs_diff(after) as f64 >= (LARGE_MOVE * suite.models.len() as f64).max(3.0)).then(|| Finding {
        text: format!("Removing flagged items changes rankings: on {}, {} goes from rank {before} to {after}.", board.benchmark, suite.models.names[model]),
        advice: "Compare rank with purified_rank in the model scores before choosing a model.".into(),
    })
}

/// The items on which most strong models agree with each other and not with the key.
pub(super) fn suspect_keys(suite: &Suite, keys: &[KeySuspicion]) -> Option<Finding> {
    let mut suspects: Vec<usize> = (0..keys.len())
        .filter(|&i| keys[i].score >= SUSPECT_KEY && keys[i].likely_answer.is_some())
        .collect();
    suspects.sort_by(|&a, &b| keys[b].score.total_cmp(&keys[a].score));
    let examples = suspects.iter().map(|&i| &suite.items.list[i].id);
    (!suspects.is_empty()).then(|| Finding {
        text: format!(
            "On {}, strong models agree on an answer that the key marks wrong: {}.",
            count(suspects.len(), "item"),
            list(examples, 3)
        ),
        advice: "Sort the item report by key_suspicion, and check likely_answer against the key."
            .into(),
    })
}

/// What this panel of models cannot show.
pub(super) fn limits(suite: &Suite, fit: &Fit, judgement: &Judgement) -> Vec<String> {
    let (axes, mut limits) = (&judgement.axes, Vec::new());
    let pairs = (0..axes.list.len()).flat_map(|a| (0..a).map(move |b| (b, a)));
    let same: Vec<String> = pairs
        .filter(|&(a, b)| axes.same(a, b))
        .map(|(a, b)| format!("{} from {}", axes.list[a].name, axes.list[b].name))
        .collect();
    if !same.is_empty() {
        let why = if fit.parameters.dims() == 1 {
            "the fit has one dimension"
        } else {
            "on these models, one all but determines the other"
        };
        limits.push(format!(
            "this audit cannot tell {} ({why}), so no item can be flagged as confounding them",
            list(same, 3)
        ));
    }
    if judgement.effective_models < SMALL_PANEL as f64 && suite.models.len() >= SMALL_PANEL {
        limits.push(format!(
            "the {} are worth about {:.0} independent ones, too few to say much of single items: scattered confounded items will mostly be missed",
            count(suite.models.len(), "model"),
            judgement.effective_models
        ));
    }
    if judgement.effective_models < FEWEST_TO_FLAG {
        limits.push(format!(
            "no item is flagged, because that takes at least {FEWEST_TO_FLAG} independent models"
        ));
    }
    let unstated = axes.own.iter().filter(|own| own.is_none()).count();
    if unstated > 0 {
        limits.push(format!("no construct is stated for {}, which cannot be judged; state one with --construct BENCHMARK=NAME", count(unstated, "item")));
    }
    limits
}
