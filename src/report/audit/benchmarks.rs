//! The audit's tables of benchmarks and of constructs.

use super::link;
use crate::audit::Audit;
use crate::audit::constructs::{Axis, AxisKind, BenchmarkResult, Interval};
use crate::report::Table;
use crate::report::wording::{blocks, verdicts};

/// Adds `NAME`, `NAME_low` and `NAME_high`.
fn intervals(table: &mut Table, name: &str, values: impl Iterator<Item = Interval> + Clone) {
    table
        .number(name, values.clone().map(|r| r.value))
        .number(format!("{name}_low"), values.clone().map(|r| r.low))
        .number(format!("{name}_high"), values.map(|r| r.high));
}

impl Audit {
    pub(super) fn benchmark_report(&self) -> Table {
        let (each, axes) = (|| self.judgement.benchmarks.iter(), &self.judgement.axes.list);
        let joined = |result: &BenchmarkResult, of: &dyn Fn(usize) -> String| {
            result.measures.iter().map(|&k| of(k)).collect::<Vec<_>>().join(" + ")
        };
        let mut table = Table::default();
        table
            .text("benchmark", each().map(|result| &result.benchmark))
            .text("subset", each().map(|result| &result.subset))
            .text("construct", each().map(|result| &result.construct))
            .integer("items", each().map(|result| result.items))
            .text("verdict", each().map(|result| result.verdict.name()))
            .text("measures", each().map(|result| joined(result, &|k| axes[k].name.clone())))
            .number(
                "share_confounded",
                each().map(|result| result.confounded as f64 / result.items as f64),
            )
            .integer("informative", each().map(|result| result.informative))
            .integer("confounded", each().map(|result| result.confounded))
            .integer("reversed", each().map(|result| result.reversed));
        for (k, axis) in axes.iter().enumerate() {
            intervals(
                &mut table,
                &format!("r_{}", axis.name),
                each().map(|result| result.correlations[k]),
            );
        }
        table.text("reason", each().map(|result| verdicts::benchmark(self, result))).text(
            "direction",
            each().map(|result| joined(result, &|k| link(result.correlations[k].value).into())),
        );
        table
    }

    /// What defines each axis, and how the axes correlate.
    pub(super) fn constructs(&self) -> Table {
        let (axes, count) = (&self.judgement.axes, self.judgement.constructs.len());
        let each = || axes.list[..count].iter();
        let mut table = Table::default();
        table
            .text("construct", each().map(|axis| &axis.name))
            .integer("stated_by", each().map(|axis| axis.stated_by))
            .text("defined_by", each().map(|axis| axis.defined_by.join("; ")))
            .text("disagreeing", each().map(|axis| axis.dissenting.join("; ")))
            .boolean("anchored", each().map(|axis| axis.anchored));
        for (k, axis) in each().enumerate() {
            table.number(
                format!("r_{}", axis.name),
                (0..count).map(|other| axes.correlation(k, other)),
            );
        }
        if let Some(general) = axes.general() {
            let none = Interval { value: f64::NAN, low: f64::NAN, high: f64::NAN };
            let name = format!("r_{}", axes.list[general].name);
            intervals(&mut table, &name, each().map(|axis| axis.with_others.unwrap_or(none)));
        }
        let end = |k: usize, sign: f64| {
            let (levels, models) = (self.judgement.levels(&self.fit, k), self.fit.panel.models());
            let end = models
                .into_iter()
                .max_by(|&a, &b| (sign * levels[a]).total_cmp(&(sign * levels[b])));
            end.map_or("", |model| &self.suite.models.names[model])
        };
        let typical = |axis: &Axis| {
            axis.typical
                .iter()
                .map(|&i| &*self.suite.items.list[i].id)
                .collect::<Vec<_>>()
                .join("; ")
        };
        let marks = |axis: &Axis| {
            if axis.kind == AxisKind::Unnamed {
                blocks::marks(&axis.marks, 2, true)
            } else {
                String::new()
            }
        };
        table
            .text("highest_model", (0..count).map(|k| end(k, 1.0)))
            .text("lowest_model", (0..count).map(|k| end(k, -1.0)))
            .text("items_have", each().map(marks))
            .text("typical_items", each().map(typical));
        table
    }
}
