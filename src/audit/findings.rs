//! The few things that a reader of an audit should know, each with what to do about it.

use super::Leaderboard;
use super::constructs::{BenchmarkResult, Judgement};
use crate::data::{BenchmarkVerdict, ItemVerdict, Suite};
use crate::irt::Fit;
use crate::irt::screen::SMALL_PANEL;
use crate::words::{count, list, percent, thousands};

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
    let mut findings: Vec<Finding> = culprits(&judgement.benchmarks)
        .into_iter()
        .map(|result| misfiled(judgement, result))
        .collect();
    findings.extend(disagreements(judgement));
    findings.extend(flagged_items(judgement, fdr));
    findings.extend(largest_move(suite, leaderboards));
    findings
}

/// The benchmarks that measure something else, or the subsets that are to blame where there are any.
fn culprits(results: &[BenchmarkResult]) -> Vec<&BenchmarkResult> {
    let mut culprits = Vec::new();
    for rows in results.chunk_by(|a, b| a.benchmark == b.benchmark) {
        let (whole, subsets) = (&rows[0], &rows[1..]);
        let odd: Vec<_> = subsets
            .iter()
            .filter(|s| s.verdict == BenchmarkVerdict::MeasuresOther && s.items < whole.items)
            .collect();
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
    culprits.sort_by_key(|result| (result.verdict, std::cmp::Reverse(result.confounded)));
    culprits
}

fn misfiled(judgement: &Judgement, result: &BenchmarkResult) -> Finding {
    let name = result.label();
    let own = result.own.map_or("", |own| &judgement.axes.list[own].phrase);
    let filed = if result.construct.is_empty() {
        own.to_owned()
    } else {
        format!("the {own} it is filed under")
    };
    if result.verdict == BenchmarkVerdict::MeasuresOther {
        Finding {
            text: format!("{name} does not measure {filed}. {}", result.reason),
            advice: format!("Report it on its own, not as part of a score for {own}."),
        }
    } else {
        Finding {
            text: format!("{name} only partly measures {filed}: {}", result.reason),
            advice: "Use its purified score, or review its flagged items.".into(),
        }
    }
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
            "they rank these models almost alike"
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
    let unstated = axes.own.iter().filter(|own| own.is_none()).count();
    if unstated > 0 {
        limits.push(format!("no construct is stated for {}, which cannot be judged; state one with --construct BENCHMARK=NAME", count(unstated, "item")));
    }
    limits
}
