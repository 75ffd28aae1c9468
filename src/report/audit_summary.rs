//! An audit on one screen of the terminal.

use super::terminal::{columns, paragraph};
use crate::audit::Audit;
use crate::audit::constructs::BenchmarkResult;
use crate::data::BenchmarkVerdict;
use crate::words::{count, percent, thousands};

const MOST_ROWS: usize = 24;
const MOST_FINDINGS: usize = 6;

impl Audit {
    /// The verdict on each benchmark and the main findings, as `mirtle audit` prints them.
    pub fn summary(&self) -> String {
        let fit = [
            Some(self.fit.headline()),
            self.fit.dimension_evidence(),
            self.fit.structure_evidence(),
        ];
        let mut out = paragraph("", &fit.into_iter().flatten().collect::<Vec<_>>().join(" "));
        if self.judgement.axes.exploratory {
            let stated = if self.suite.items.constructs().is_empty() {
                "No construct is"
            } else {
                "Only one construct is"
            };
            out += &paragraph(
                "",
                &format!(
                    "{stated} stated, so items are compared with the suite's main trait and rivals are named by dimension. State more with --construct BENCHMARK=NAME."
                ),
            );
        }
        out += &format!("\n{}", self.verdict_table());
        let findings = self.worded();
        if !findings.is_empty() {
            out += "\nFindings\n";
        }
        for (k, finding) in findings.iter().take(MOST_FINDINGS).enumerate() {
            out += &paragraph(
                &format!("  {}. ", k + 1),
                &format!("{} {}", finding.text, finding.advice),
            );
        }
        if findings.len() > MOST_FINDINGS {
            out += &format!("  ... and {} more in the report.\n", findings.len() - MOST_FINDINGS);
        }
        out + "\n"
            + &super::effects::summary(&self.effects)
            + &super::diagnostics::summary(&self.analysis, &self.fit)
    }

    /// Worst first; under a benchmark, the subsets that measure something else.
    fn verdict_table(&self) -> String {
        let mut benchmarks: Vec<&[BenchmarkResult]> =
            self.judgement.benchmarks.chunk_by(|a, b| a.benchmark == b.benchmark).collect();
        benchmarks.sort_by_key(|rows| rows[0].verdict);
        let header = [
            "benchmark",
            "states",
            "verdict",
            "measures",
            "r with stated (95%)",
            "items",
            "confounded",
        ];
        let (mut rows, mut shown) = (vec![header.map(String::from).to_vec()], 0);
        for results in &benchmarks {
            if rows.len() > MOST_ROWS {
                break;
            }
            shown += 1;
            rows.push(self.verdict_row(results[0].benchmark.clone(), &results[0]));
            let odd = results[1..].iter().filter(|s| {
                s.verdict == BenchmarkVerdict::MeasuresOther && s.items < results[0].items
            });
            rows.extend(
                odd.take(3).map(|subset| self.verdict_row(format!("  {}", subset.subset), subset)),
            );
        }
        let rest = if shown < benchmarks.len() {
            format!(
                "  ... and {} in the benchmark report.\n",
                count(benchmarks.len() - shown, "more benchmark")
            )
        } else {
            String::new()
        };
        columns("lllllrr", &rows) + &rest
    }

    fn verdict_row(&self, name: String, result: &BenchmarkResult) -> Vec<String> {
        let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
        let own = result.own.map(|own| result.correlations[own]).filter(|r| r.value.is_finite());
        vec![
            name,
            or_dash(result.construct.clone()),
            result.verdict.name().into(),
            or_dash(self.measures(result)),
            or_dash(
                own.map(|r| format!("{:5.2} ({:.2} to {:.2})", r.value, r.low, r.high))
                    .unwrap_or_default(),
            ),
            thousands(result.items),
            percent(result.confounded as f64 / result.items as f64),
        ]
    }
}
