//! The tables and summaries of an adaptive test and of its replay.

use crate::bank::{NextItems, Replay};
use crate::report::Table;
use crate::report::terminal::{columns, header, paragraph};
use crate::words::{count, list};

impl NextItems {
    /// The tables `next_items` (`item`, `benchmark`) and `traits` (`trait`, `estimate`, `estimate_se`).
    pub fn tables(&self) -> Vec<(&'static str, Table)> {
        let mut traits = Table::default();
        traits
            .text("trait", self.traits.iter().map(|t| &t.0))
            .estimate("estimate", self.traits.iter().map(|t| (t.1, t.2)));
        vec![("next_items", self.table()), ("traits", traits)]
    }

    pub(crate) fn table(&self) -> Table {
        let mut table = Table::default();
        table
            .text("item", self.items.iter().map(|item| &item.id))
            .text("benchmark", self.items.iter().map(|item| &item.benchmark));
        table
    }

    /// Things that may be wrong with the answers.
    pub fn warnings(&self) -> &[String] {
        &self.origin.warnings
    }

    /// The traits so far, and whether to go on.
    pub fn summary(&self) -> String {
        paragraph("", &self.status())
    }

    pub(crate) fn status(&self) -> String {
        let traits = self
            .traits
            .iter()
            .map(|(name, at, se)| format!("{name} {at:.2} (standard error {se:.2})"));
        let goal = self.target_se;
        let verdict = match self.items.len() {
            _ if self.reached() => {
                format!("Target precision reached: every standard error is within {goal}.")
            }
            0 => format!("No items are left to ask, and a standard error is still above {goal}."),
            more => {
                format!("Ask {} next; the goal is a standard error of {goal}.", count(more, "item"))
            }
        };
        format!("After {}: {}. {verdict}", count(self.answered, "answer"), list(traits, 8))
    }
}

impl Replay {
    /// The table `replay`: for each number of `items` asked, the `error` and the reported `se` of
    /// adaptive order, and the same of random order.
    pub fn tables(&self) -> Vec<(&'static str, Table)> {
        vec![("replay", self.table())]
    }

    pub(crate) fn table(&self) -> Table {
        let mut table = Table::default();
        table.integer("items", self.stops.iter().map(|stop| stop.items));
        for (order, prefix) in ["", "random_"].into_iter().enumerate() {
            table
                .number(format!("{prefix}error"), self.stops.iter().map(|stop| stop.error[order]))
                .number(format!("{prefix}se"), self.stops.iter().map(|stop| stop.se[order]));
        }
        table
    }

    /// Things that may be wrong with the answers or the replay.
    pub fn warnings(&self) -> &[String] {
        &self.origin.warnings
    }

    /// Items asked against error, as `mirtle next --replay` prints it.
    pub fn summary(&self) -> String {
        let lead = format!(
            "Replayed {}. The error is the root mean square distance of {} from the estimate that all recorded answers give.",
            count(self.models, "model"),
            list(&self.targets, 6)
        );
        let mut rows = header(&["items", "adaptive error", "random error"]);
        rows.extend(self.stops.iter().map(|stop| {
            vec![
                stop.items.to_string(),
                format!("{:.3}", stop.error[0]),
                format!("{:.3}", stop.error[1]),
            ]
        }));
        let saving = self.stops.last().and_then(|last| {
            let enough =
                self.stops.iter().find(|s| s.error[0] <= last.error[1] && s.items < last.items)?;
            let (fewer, all) = (count(enough.items, "item"), last.items);
            Some(format!(
                "\nAdaptive order needs {fewer} to be as accurate as {all} in random order.\n"
            ))
        });
        format!("{}\n{}{}", paragraph("", &lead), columns("rrr", &rows), saving.unwrap_or_default())
    }
}
