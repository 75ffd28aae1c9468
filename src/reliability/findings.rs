//! The few things about reliability that are worth a reader's first screen.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Benchmark, ModelScore, ModelSpread, Reliability, empirical_logit};
use crate::audit::Finding;
use crate::stats::{mean, variance};
use crate::words::{count, list, percent};

/// Below this alpha, much of the difference between models is the luck of the items.
const LOW_ALPHA: f64 = 0.7;
/// The chance that the bottom of an ordinary panel is called an outlier.
const OUTLIER: f64 = 0.005;
/// The most names in one sentence.
const NAMED: usize = 3;

/// "LEAD: a, b and 2 more.", unless there are no cases.
fn finding(lead: &str, cases: Vec<String>, advice: &str) -> Option<Finding> {
    let text = format!("{lead}: {}.", list(&cases, NAMED));
    (!cases.is_empty()).then(|| Finding { text, advice: advice.into() })
}

/// The cases, the weightiest first.
fn by_weight(mut cases: Vec<(f64, String)>) -> Vec<String> {
    cases.sort_by(|a, b| b.0.total_cmp(&a.0));
    cases.into_iter().map(|(_, case)| case).collect()
}

impl Reliability {
    /// At most one finding of each kind, the most important first.
    pub fn findings(&self) -> Vec<Finding> {
        let cases = |of: fn(&Self, &Benchmark) -> Vec<(f64, String)>| {
            by_weight(self.benchmarks.iter().flat_map(|b| of(self, b)).collect())
        };
        let all = [
            finding(
                "Far above what the other benchmarks predict",
                cases(Self::surprising),
                "Look for test familiarity, for instance with fresh items. This is not proof: a \
                 specialist model looks the same.",
            ),
            finding(
                "Scored on an unrepresentative part of the items",
                cases(Self::selective),
                "Run the missing items, or compare adjusted_score in model_scores.",
            ),
            finding(
                "Too noisy to rank these models",
                cases(Self::noisy),
                "Add items, and treat models in one tier as tied.",
            ),
            finding(
                "Saturated",
                cases(Self::saturated),
                "Use harder items to tell the best models apart.",
            ),
            finding(
                "Stable but low",
                by_weight(self.steadily_bad()),
                "Read a spread beside its level, and check that these models' answers were parsed.",
            ),
            finding(
                "The score depends on which content is asked, beyond noise and difficulty",
                cases(Self::uneven),
                "Report these by set; reliability_models names each model's weakest and strongest.",
            ),
        ];
        all.into_iter().flatten().collect()
    }

    fn surprising(&self, b: &Benchmark) -> Vec<(f64, String)> {
        let case = |(m, model): (usize, &ModelScore)| {
            let surprise = b.surprises[m].filter(|s| s.flagged)?;
            let (name, score, expected) = (&self.models[m], model.score, surprise.expected);
            Some((surprise.z, format!("{name} on {} ({score:.2}, expected {expected:.2})", b.name)))
        };
        b.scores.answered().filter_map(case).collect()
    }

    /// Models whose answered items are easier or harder than a random draw of as many could be.
    fn selective(&self, b: &Benchmark) -> Vec<(f64, String)> {
        let case = |(m, model): (usize, &ModelScore)| {
            let share = model.n as f64 / b.items as f64;
            let chance = b.scores.item_sd * ((1.0 - share) / model.n as f64).sqrt();
            let bias = (model.score - model.adjusted).abs();
            (share < 1.0 && bias > (5.0 * chance).max(0.03 * b.scores.scale.span)).then(|| {
                let (name, answered) = (&self.models[m], percent(share));
                let scores = format!("{:.2}, adjusted {:.2}", model.score, model.adjusted);
                (bias, format!("{name} on {} ({answered} answered; {scores})", b.name))
            })
        };
        b.scores.answered().filter_map(case).collect()
    }

    fn noisy(&self, b: &Benchmark) -> Vec<(f64, String)> {
        let (alpha, tiers) = (b.scores.alpha, count(b.scores.tiers, "tier"));
        let case = || (-alpha, format!("{} (alpha {:.2}, {tiers})", b.name, alpha.max(0.0)));
        (alpha < LOW_ALPHA).then(case).into_iter().collect()
    }

    fn saturated(&self, b: &Benchmark) -> Vec<(f64, String)> {
        let level = b.scores.saturation;
        let case = || {
            (level, format!("{} (the best quarter of models average {})", b.name, percent(level)))
        };
        b.scores.is_saturated().then(case).into_iter().collect()
    }

    /// Every panel has a bottom, so a model that is stable but low on most benchmarks is news only
    /// if its mean logit is also an outlier among the others' (Grubbs's test, one-sided).
    fn steadily_bad(&self) -> Vec<(f64, String)> {
        let spreads = |m: usize| {
            self.benchmarks.iter().filter_map(move |b| Some((b, b.spread.models[m].as_ref()?)))
        };
        let average = |m: usize, of: &dyn Fn(&Benchmark, &ModelSpread) -> f64| {
            mean(&spreads(m).map(|(b, spread)| of(b, spread)).collect::<Vec<_>>())
        };
        let standing = |m: usize| {
            average(m, &|b, s| empirical_logit(b.scores.scale.unit(s.level), b.scores.models[m].n))
        };
        let standings: Vec<f64> = (0..self.models.len()).map(standing).collect();
        let case = |m: usize| {
            (average(m, &|_, s| f64::from(s.stable_but_low)) > 0.5).then_some(())?;
            let others = standings.iter().enumerate().filter(|&(o, x)| o != m && !x.is_nan());
            let others: Vec<f64> = others.map(|(_, &x)| x).collect();
            let n = others.len() as f64;
            let t = (mean(&others) - standings[m]) / (variance(&others) * (1.0 + 1.0 / n)).sqrt();
            let null = StudentsT::new(0.0, 1.0, n - 1.0).ok()?;
            let (level, spread) = (average(m, &|_, s| s.level), average(m, &|_, s| s.spread));
            (t > 0.0 && null.sf(t.min(1e6)) < OUTLIER / (n + 1.0))
                .then(|| (t, format!("{} (level {level:.2}, spread {spread:.2})", self.models[m])))
        };
        (0..self.models.len()).filter_map(case).collect()
    }

    fn uneven(&self, b: &Benchmark) -> Vec<(f64, String)> {
        let models =
            || b.spread.models.iter().enumerate().filter_map(|(m, s)| Some((m, s.as_ref()?)));
        let sensitive: Vec<usize> =
            models().filter(|(_, s)| s.content_sensitive).map(|(m, _)| m).collect();
        let who = match sensitive[..] {
            [] => return Vec::new(),
            [m] => self.models[m].clone(),
            _ => format!("{} of {}", sensitive.len(), count(models().count(), "model")),
        };
        vec![(sensitive.len() as f64, format!("{who} on {}", b.name))]
    }
}
