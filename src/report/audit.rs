//! The tables of an audit, and saving it with them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::Output;
use super::wording::{findings_table, verdicts};
use super::{Format, Table, diagnostics, figures, html, reliability};
use crate::audit::constructs::{BenchmarkResult, ItemResult};
use crate::audit::{Audit, Leaderboard};
use crate::data::ItemVerdict;
use crate::error::Result;
use crate::irt::Fit;
use crate::observer::Observer;

impl Audit {
    /// The fit behind the audit. It also knows the construct axes and each item's verdict.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// Things that may be wrong with the data, and what this panel of models cannot show.
    pub fn warnings(&self) -> &[String] {
        self.fit.warnings()
    }

    /// The tables that `mirtle audit` writes, by name: `item_report`, `benchmark_report`, `model_scores`,
    /// `constructs`, `findings`, the reliability tables, and [those of the fit](Fit::tables).
    pub fn tables(&self) -> Vec<(&'static str, Table)> {
        let mut tables = vec![
            ("benchmark_report", self.benchmark_report()),
            ("item_report", self.item_report()),
            ("model_scores", self.model_scores()),
            ("constructs", self.constructs()),
        ];
        tables.extend(reliability::tables(&self.reliability, &self.suite));
        tables.extend(self.fit.tables());
        tables.extend(diagnostics::tables(&self.analysis, &self.fit));
        tables.extend(super::effects::tables(&self.effects, self.suite.models()));
        tables.push(("findings", findings_table(self.worded())));
        tables
    }

    /// Writes everything that `mirtle audit` does into a folder, and returns the paths.
    pub fn save(&self, folder: impl AsRef<Path>, format: Format) -> Result<Vec<PathBuf>> {
        self.write(folder.as_ref(), format, "", &())
    }

    /// `command` is how the audit was asked for, or empty if not by the command line.
    pub(crate) fn write(
        &self,
        folder: &Path,
        format: Format,
        command: &str,
        observer: &dyn Observer,
    ) -> Result<Vec<PathBuf>> {
        observer.step("writing")?;
        let mut output = Output::new(folder, format, &self.fit.origin.sources);
        self.fit.stage(&mut output, &self.tables())?;
        let galleries = figures::of_audit(self);
        html::stage(&html::audit_page(self, &galleries, command), &galleries, &mut output)?;
        output.commit_listed(self.overview(command), observer)
    }

    fn overview(&self, command: &str) -> Value {
        let mut overview = self.fit.overview();
        let with = |verdict: ItemVerdict| {
            self.judgement.items.iter().filter(|item| item.verdict == verdict).count()
        };
        let whole = self.judgement.benchmarks.iter().filter(|result| result.subset.is_empty());
        overview["command"] = json!(Some(command).filter(|command| !command.is_empty()));
        overview["fdr"] = json!(self.options.fdr);
        overview["effective_models"] =
            json!(super::table::rounded(self.judgement.effective_models));
        overview["item_verdicts"] =
            ItemVerdict::ALL.into_iter().map(|verdict| (verdict.name(), with(verdict))).collect();
        overview["benchmark_verdicts"] =
            whole.map(|result| (&result.benchmark, result.verdict.name())).collect();
        overview["findings"] = self
            .worded()
            .iter()
            .map(|finding| json!({ "text": finding.text, "advice": finding.advice }))
            .collect();
        overview
    }

    fn axis_name(&self, axis: Option<usize>) -> &str {
        axis.map_or("", |k| &self.judgement.axes.list[k].name)
    }

    /// The names of the axes that a benchmark's score follows.
    pub(super) fn measures(&self, result: &BenchmarkResult) -> String {
        result.measures.iter().map(|&k| self.axis_name(Some(k))).collect::<Vec<_>>().join(" + ")
    }

    fn item_report(&self) -> Table {
        let (items, results) = (&self.suite.items.list, &self.judgement.items);
        let number = |get: fn(&ItemResult) -> f64| results.iter().map(get);
        let mut table = Table::default();
        table
            .text("item", items.iter().map(|item| &item.id))
            .text("benchmark", items.iter().map(|item| &item.benchmark))
            .text("subset", items.iter().map(|item| &item.subset))
            .text("construct", items.iter().map(|item| &item.construct))
            .integer("n", results.iter().map(|result| result.answers))
            .number("mean", number(|result| result.mean))
            .text("verdict", results.iter().map(|result| result.verdict.name()))
            .text("confounded_with", results.iter().map(|result| self.axis_name(result.rival)))
            .number("p_confounded", number(|result| result.p_confounded))
            .number("p_reversed", number(|result| result.p_reversed))
            .number("key_suspicion", self.keys.iter().map(|key| key.score))
            .text(
                "likely_answer",
                self.keys.iter().map(|key| key.likely_answer.clone().unwrap_or_default()),
            );
        for (k, axis) in self.judgement.axes.list.iter().enumerate() {
            table.estimate(
                format!("r_{}", axis.name),
                results.iter().map(|result| result.correlations[k]),
            );
        }
        table
            .text(
                "reason",
                results.iter().map(|result| verdicts::item(result, &self.judgement.axes)),
            )
            .text("text", items.iter().map(|item| &item.text));
        table
    }

    fn benchmark_report(&self) -> Table {
        let each = || self.judgement.benchmarks.iter();
        let mut table = Table::default();
        table
            .text("benchmark", each().map(|result| &result.benchmark))
            .text("subset", each().map(|result| &result.subset))
            .text("construct", each().map(|result| &result.construct))
            .integer("items", each().map(|result| result.items))
            .text("verdict", each().map(|result| result.verdict.name()))
            .text("measures", each().map(|result| self.measures(result)))
            .number(
                "share_confounded",
                each().map(|result| result.confounded as f64 / result.items as f64),
            )
            .integer("informative", each().map(|result| result.informative))
            .integer("confounded", each().map(|result| result.confounded))
            .integer("reversed", each().map(|result| result.reversed));
        for (k, axis) in self.judgement.axes.list.iter().enumerate() {
            table.number(
                format!("r_{}", axis.name),
                each().map(|result| result.correlations[k].value),
            );
            table.number(
                format!("r_{}_low", axis.name),
                each().map(|result| result.correlations[k].low),
            );
            table.number(
                format!("r_{}_high", axis.name),
                each().map(|result| result.correlations[k].high),
            );
        }
        table
            .text("reason", each().map(|result| verdicts::benchmark(result, &self.judgement.axes)));
        table
    }

    fn model_scores(&self) -> Table {
        let names = &self.suite.models.names;
        let mut rows = Vec::new();
        for (b, board) in self.leaderboards.iter().enumerate() {
            let first = rows.len();
            rows.extend((0..names.len()).map(|m| (m, b)));
            rows[first..]
                .sort_by_key(|&(m, _)| (board.raw[m].rank.unwrap_or(usize::MAX), &names[m]));
        }
        let each =
            || rows.iter().map(|&(m, b)| -> (usize, &Leaderboard) { (m, &self.leaderboards[b]) });
        let mut table = Table::default();
        table
            .text("model", each().map(|(m, _)| &names[m]))
            .text("benchmark", each().map(|(_, board)| &board.benchmark))
            .integer("n", each().map(|(m, board)| board.raw[m].answers))
            .number("score", each().map(|(m, board)| board.raw[m].score))
            .integer("rank", each().map(|(m, board)| board.raw[m].rank))
            .number("purified_score", each().map(|(m, board)| board.purified[m].score))
            .integer("purified_rank", each().map(|(m, board)| board.purified[m].rank))
            .integer("purified_n", each().map(|(m, board)| board.purified[m].answers))
            .text("note", each().map(|(_, board)| verdicts::purified(board)));
        reliability::headline_columns(&self.reliability, &mut table, &rows);
        table
    }

    /// What defines each axis, and how the axes correlate.
    fn constructs(&self) -> Table {
        let axes = &self.judgement.axes;
        let mut table = Table::default();
        table
            .text("construct", axes.list.iter().map(|axis| &axis.name))
            .integer("stated_by", axes.list.iter().map(|axis| axis.stated_by))
            .text("defined_by", axes.list.iter().map(|axis| axis.defined_by.join("; ")))
            .text("disagreeing", axes.list.iter().map(|axis| axis.dissenting.join("; ")))
            .boolean("anchored", axes.list.iter().map(|axis| axis.anchored));
        for (k, axis) in axes.list.iter().enumerate() {
            table.number(
                format!("r_{}", axis.name),
                (0..axes.list.len()).map(|other| axes.correlation(k, other)),
            );
        }
        table
    }
}
