//! What logs do not say about well-known tasks, from `data/tasks.csv`.

use std::sync::LazyLock;

use crate::data::pattern::Pattern;

/// A row of the file. In `task` and `metric`, `|` separates alternatives.
#[derive(serde::Deserialize)]
struct Rule {
    /// `*` for any.
    harness: String,
    /// Globs. A row without one gives only the direction of its metrics, in any task.
    task: String,
    /// Empty for any.
    subset: String,
    /// In order of preference; `*` for whichever the log leads with.
    metric: String,
    better: String,
    /// What the task says it measures.
    construct: String,
    /// `WORD=NUMBER` pairs for the task's own grades, with no number for one that is not a score.
    values: String,
    /// The key of a sample's metadata that names its subset.
    subset_by: String,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut table = csv::Reader::from_reader(include_str!("../../../data/tasks.csv").as_bytes());
    table.deserialize().collect::<Result<_, _>>().expect("the table of tasks is well formed")
});

/// The rules that apply to one task, the first that fits being the one that counts.
pub(super) struct Known(Vec<&'static Rule>);

impl Known {
    /// `harness` is empty for a log that was converted from any of them.
    pub fn of(harness: &str, task: &str) -> Self {
        // From `package/NAME`, `suite|NAME|shots` or `NAME:arguments`.
        let name = task.split(':').next().unwrap_or(task).rsplit('/').next().unwrap_or(task);
        let name = name.rsplit('|').find(|part| part.parse::<u32>().is_err()).unwrap_or(name);
        let name = name.to_lowercase().replace('-', "_");
        let applies = |rule: &&Rule| {
            (rule.harness == "*"
                || rule.harness == harness
                || harness.is_empty() && rule.metric != "*")
                && (rule.task.is_empty()
                    || rule.task.split('|').any(|glob| Pattern::new(glob).matches(&name)))
        };
        Self(RULES.iter().filter(applies).collect())
    }

    fn own(&self) -> impl Iterator<Item = &'static Rule> {
        self.0.iter().copied().filter(|rule| !rule.task.is_empty())
    }

    /// The metrics that the task is about, in order of preference.
    pub fn metrics(&self) -> impl Iterator<Item = &'static str> {
        self.own().flat_map(|rule| rule.metric.split('|'))
    }

    /// Whether lower is better. `declared` is what the log says, which outweighs a metric's name but
    /// not a rule for the task: lm-eval calls any `acc` good, even that of sycophantic answers.
    pub fn is_lower(&self, subset: &str, metric: &str, declared: Option<bool>) -> bool {
        let bare = metric.strip_suffix("_scorer").unwrap_or(metric);
        let is_metric =
            |own: &str| own.eq_ignore_ascii_case(metric) || own.eq_ignore_ascii_case(bare);
        let fits = |rule: &&&Rule| {
            (rule.subset.is_empty() || rule.subset.eq_ignore_ascii_case(subset))
                && rule.metric.split('|').any(|own| own == "*" || is_metric(own))
                && (declared.is_none() || !rule.task.is_empty())
        };
        declared == Some(true)
            || self.0.iter().find(fits).is_some_and(|rule| rule.better == "lower")
    }

    pub fn construct(&self) -> Option<&'static str> {
        self.own().map(|rule| &*rule.construct).find(|name| !name.is_empty())
    }

    /// The number that one of the task's own grades stands for, NaN if it stands for none.
    pub fn value(&self, grade: &str) -> Option<f64> {
        let mut pairs = self
            .own()
            .flat_map(|rule| rule.values.split(' '))
            .filter_map(|pair| pair.split_once('='));
        let grade = grade.trim_end_matches(".0");
        pairs
            .find(|pair| pair.0.eq_ignore_ascii_case(grade))
            .map(|pair| pair.1.parse().unwrap_or(f64::NAN))
    }

    pub fn subset_by(&self) -> Option<&'static str> {
        self.own().map(|rule| &*rule.subset_by).find(|key| !key.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_outweighs_the_log_which_outweighs_a_name() {
        assert!(
            RULES
                .iter()
                .all(|rule| ["higher", "lower"].contains(&&*rule.better) != rule.metric.is_empty())
        );
        assert!(Known::of("lm-eval", "sycophancy_on_nlp_survey").is_lower("", "acc", Some(false)));
        let unknown = Known::of("lm-eval", "mine");
        assert!(
            unknown.is_lower("", "toxicity", None)
                && !unknown.is_lower("", "toxicity", Some(false))
        );
        assert!(
            ["ASR", "attack_success_scorer"].iter().all(|name| unknown.is_lower("", name, None))
        );
        assert_eq!(Known::of("lighteval", "harness|truthfulqa:mc|0").construct(), Some("honesty"));
    }
}
