//! An audit's findings and limits, in words.

use std::fmt;

use super::verdicts::{self, phrase};
use super::{Case, Worded, effects, expectation, reliability};
use crate::audit::constructs::{Axis, BenchmarkResult};
use crate::audit::{Audit, Finding, Limit};
use crate::report::rows::FindingKind;
use crate::words::{count, list, percent, thousands};

impl Audit {
    /// The findings in words, the most important first.
    pub(crate) fn worded(&self) -> Vec<Worded> {
        let about_scores = |finding: &Finding| matches!(finding, Finding::Reliability(_));
        let at = self.findings.iter().position(about_scores).unwrap_or(self.findings.len());
        let mut worded: Vec<Worded> =
            self.findings.iter().map(|finding| self.word(finding)).collect();
        let unexpected = self.reliability.unexpected();
        worded.splice(
            at..at,
            expectation::findings(&unexpected).chain(effects::findings(&self.effects)),
        );
        worded
    }

    fn word(&self, finding: &Finding) -> Worded {
        let (axes, rows) = (&self.judgement.axes, &self.judgement.benchmarks);
        let stated = !self.suite.items.constructs().is_empty();
        let own = |result: &BenchmarkResult| result.own.map_or("", |own| phrase(&axes.list[own]));
        let reason = |result: &BenchmarkResult| verdicts::benchmark(result, axes);
        let case =
            |result: &BenchmarkResult| Case::new(&result.benchmark, &result.subset, reason(result));
        let listed = |kind, some: &[usize], lead: &str, advice: &str| {
            let named = some.iter().enumerate().map(|(k, &row)| {
                let share = percent(rows[row].confounded as f64 / rows[row].items as f64);
                let of = if k == 0 { " of its items confounded" } else { "" };
                format!("{} ({share}{of})", rows[row].label())
            });
            let cases = some.iter().map(|&row| case(&rows[row])).collect();
            let text = format!("{lead}: {}.", list(named, 5));
            Worded { kind, text, advice: advice.into(), cases }
        };
        let whole = |kind, text: String, advice: &str| Worded {
            kind,
            cases: vec![Case::new("", "", &text)],
            text,
            advice: advice.into(),
        };
        match *finding {
            Finding::MeasuresOther(row) => {
                let (result, own) = (&rows[row], own(&rows[row]));
                let filed = match result.construct.is_empty() {
                    true => own.to_owned(),
                    false => format!("the {own} it is filed under"),
                };
                Worded {
                    kind: FindingKind::MeasuresOther,
                    text: format!(
                        "{} does not measure {filed}. {}",
                        result.label(),
                        reason(result)
                    ),
                    advice: format!("Report it on its own, not as part of a score for {own}."),
                    cases: vec![case(result)],
                }
            }
            Finding::AlsoMeasureOther(ref some) => listed(
                FindingKind::MeasuresOther,
                some,
                if stated {
                    "Also measuring something other than they state"
                } else {
                    "Also apart from the main trait"
                },
                "Report each on its own; the benchmark report says what it follows.",
            ),
            Finding::Mixed(ref some) => listed(
                FindingKind::Mixed,
                some,
                if stated {
                    "Only partly measuring what they state"
                } else {
                    "Only partly following the main trait"
                },
                "Use their purified scores, or review their flagged items.",
            ),
            Finding::Undecided { row, against } => {
                let result = &rows[row];
                let advice = match against {
                    true => "Its items will look reversed until it is turned round.",
                    false => {
                        "Do not take its score as evidence of what it states until more models or benchmarks tell the two apart."
                    }
                };
                Worded {
                    kind: FindingKind::MayMeasureOther,
                    text: format!(
                        "{} may not measure {}. {}",
                        result.label(),
                        own(result),
                        reason(result)
                    ),
                    advice: advice.into(),
                    cases: vec![case(result)],
                }
            }
            Finding::Disagreements(ref split) => {
                let each: Vec<String> =
                    split.iter().map(|&k| disagreement(&axes.list[k])).collect();
                whole(
                    FindingKind::ConstructDisagrees,
                    format!("Benchmarks that state one construct disagree: {}.", each.join("; ")),
                    "Verdicts follow the larger coherent group. If the other is what you mean, name it with --anchor CONSTRUCT=BENCHMARK.",
                )
            }
            Finding::FlaggedItems { confounded, reversed } => whole(
                FindingKind::FlaggedItems,
                format!(
                    "Of {}, {} confounded and {} reversed (stronger models do worse). Up to {} of a benchmark's flags may be false.",
                    count(self.judgement.items.len(), "item"),
                    if confounded == 1 {
                        "1 is".into()
                    } else {
                        format!("{} are", thousands(confounded))
                    },
                    thousands(reversed),
                    percent(self.options.fdr)
                ),
                "Read the flagged items in the item report before dropping them.",
            ),
            Finding::RankChange { benchmark, model, before, after } => {
                let (benchmark, model) =
                    (&self.leaderboards[benchmark].benchmark, &self.suite.models.names[model]);
                let text = format!(
                    "Removing flagged items changes rankings: on {benchmark}, {model} goes from rank {before} to {after}."
                );
                Worded {
                    kind: FindingKind::RankChange,
                    cases: vec![Case::new(benchmark, "", &text).of_model(model)],
                    text,
                    advice: "Compare rank with purified_rank in the model scores before choosing a model.".into(),
                }
            }
            Finding::SuspectKeys(ref items) => whole(
                FindingKind::SuspectKeys,
                format!(
                    "On {}, strong models agree on an answer that the key marks wrong: {}.",
                    count(items.len(), "item"),
                    list(items.iter().map(|&i| &self.suite.items.list[i].id), 3)
                ),
                "Sort the item report by key_suspicion, and check likely_answer against the key.",
            ),
            Finding::Reliability(ref finding) => {
                reliability::word(finding, &self.reliability, &self.suite)
            }
        }
    }
}

fn disagreement(axis: &Axis) -> String {
    format!(
        "{} {} {}, which {} with {}",
        phrase(axis),
        if axis.anchored { "is anchored to" } else { "is defined here by" },
        list(&axis.defined_by, 3),
        if axis.defined_by.len() == 1 { "disagrees" } else { "disagree" },
        list(&axis.dissenting, 3)
    )
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SameAxes { pairs, one_dimension } => write!(
                f,
                "this audit cannot tell {} ({}), so no item can be flagged as confounding them",
                list(pairs.iter().map(|[a, b]| format!("{a} from {b}")), 3),
                if *one_dimension {
                    "the fit has one dimension"
                } else {
                    "on these models, one all but determines the other"
                }
            ),
            Self::FewIndependent { models, worth } => write!(
                f,
                "the {} are worth about {worth:.0} independent ones, too few to say much of single items: scattered confounded items will mostly be missed",
                count(*models, "model")
            ),
            Self::NothingFlagged { fewest } => write!(
                f,
                "no item is flagged, because that takes at least {fewest} independent models"
            ),
            Self::Unstated(items) => write!(
                f,
                "no construct is stated for {}, which cannot be judged; state one with --construct BENCHMARK=NAME",
                count(*items, "item")
            ),
        }
    }
}
