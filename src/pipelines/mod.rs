//! How much of a score is the pipeline: the same models under several prompts, extractors or graders.

mod bootstrap;
mod components;
mod findings;
mod grid;
mod inputs;
mod movement;
mod pairs;
mod regrade;
mod slices;
#[cfg(test)]
mod tests;

use crate::data::{Origin, Records};
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::stats::ranks;
use crate::words::{count, list};
pub(crate) use components::Components;
pub(crate) use findings::{Finding, Kind};
use grid::Grid;
pub(crate) use grid::Tally;
pub use inputs::{PipelineOptions, pipelines};
pub(crate) use movement::{Agreement, FactorSwing, Mover};
pub(crate) use pairs::{Pair, Standing, Status};
pub(crate) use regrade::AnswerKey;
pub(crate) use slices::Gap;

/// [`PipelineOptions`](crate::PipelineOptions), once the answer keys have been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub gold: Vec<AnswerKey>,
    pub thresholds: Vec<f64>,
    pub slice: Option<String>,
    pub seed: u64,
}

/// How scores and ranks depend on the pipeline, benchmark by benchmark.
#[derive(Clone, Debug)]
pub struct Pipelines {
    /// The benchmarks that have something to compare, sorted by name.
    pub(crate) benchmarks: Vec<Comparison>,
    pub(crate) seed: u64,
    pub(crate) origin: Origin,
}

/// One benchmark under its variants. Indices refer to `models` and `variants`.
#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub name: String,
    /// The models that were scored under every variant.
    pub models: Vec<String>,
    pub variants: Vec<String>,
    /// The number of items that every variant covers.
    pub items: usize,
    /// By variant, then model, on the shared items.
    pub scores: Vec<Vec<f64>>,
    pub ranks: Vec<Vec<Option<usize>>>,
    /// Every model and variant that was recorded, shared or not.
    pub tallies: Vec<Tally>,
    pub agreements: Vec<Agreement>,
    pub pairs: Vec<Pair>,
    /// By score averaged over the variants, best first.
    pub leaderboard: Vec<Standing>,
    pub components: Components,
    /// Every shared item, the one that moves most first.
    pub movers: Vec<Mover>,
    pub factors: Vec<FactorSwing>,
    pub gaps: Vec<Gap>,
    /// The most serious first.
    pub findings: Vec<Finding>,
}

impl Comparison {
    /// The variants under which a model scores lowest and highest.
    pub fn extremes(&self, model: usize) -> (usize, usize) {
        let by_score =
            |a: &usize, b: &usize| self.scores[*a][model].total_cmp(&self.scores[*b][model]);
        let all = || 0..self.variants.len();
        (all().min_by(by_score).unwrap_or(0), all().max_by(by_score).unwrap_or(0))
    }

    /// A model's highest score less its lowest.
    pub fn swing(&self, model: usize) -> f64 {
        let (worst, best) = self.extremes(model);
        self.scores[best][model] - self.scores[worst][model]
    }

    /// A model's best and worst rank.
    pub fn rank_range(&self, model: usize) -> (usize, usize) {
        let own = || self.ranks.iter().filter_map(|ranks| ranks[model]);
        (own().min().unwrap_or(0), own().max().unwrap_or(0))
    }

    /// The lowest rank agreement of any two variants.
    pub fn lowest_tau(&self) -> f64 {
        self.agreements.iter().map(|a| a.tau).fold(f64::NAN, f64::min)
    }

    /// The gaps between slices for the mean of all models.
    pub fn overall_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(|gap| gap.model.is_none())
    }

    /// The shares of all pairs of models that flip, and that flip significantly.
    pub fn flip_shares(&self) -> (f64, f64) {
        let share = |of: fn(&&Pair) -> bool| {
            self.pairs.iter().filter(of).count() as f64 / self.pairs.len() as f64
        };
        (share(|pair| pair.status == Status::Flipped), share(|pair| pair.significant))
    }
}

/// Compares the variants of every benchmark in `records`.
pub(crate) fn compare(
    mut records: Records,
    options: &Plan,
    observer: &dyn Observer,
) -> Result<Pipelines> {
    let slicing =
        options.slice.as_deref().map(|s| slices::Slicing::new(&records, s)).transpose()?;
    regrade::apply(&mut records, options)?;
    let mut origin = std::mem::take(&mut records.origin);
    let (mut benchmarks, mut single, mut disjoint) = (Vec::new(), Vec::new(), Vec::new());
    for (group, rows) in grid::rows_by_benchmark(&records) {
        observer.step(&format!("comparing the variants of {}", group.benchmark))?;
        let whole = Grid::new(&records, &group.items, &rows);
        if whole.variants.len() < 2 {
            single.push(group.benchmark);
            continue;
        }
        let Some(shared) = whole.shared() else {
            disjoint.push(group.benchmark);
            continue;
        };
        origin.warnings.extend(whole.left_out(&shared, &group.benchmark));
        let tallies = whole.tallies(&shared, &rows);
        drop(whole);
        let mut comparison = analyse(group.benchmark, &shared, tallies, options.seed, observer)?;
        comparison.gaps = slicing.as_ref().map_or(Vec::new(), |s| s.gaps(&shared));
        benchmarks.push(comparison);
    }
    account_for(&single, &disjoint, benchmarks.is_empty(), &mut origin)?;
    if let Some(slicing) = slicing {
        origin.warnings.extend(slicing.unsliced(&benchmarks)?);
    }
    Ok(Pipelines { benchmarks, seed: options.seed, origin })
}

fn analyse(
    name: String,
    grid: &Grid,
    tallies: Vec<Tally>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Comparison> {
    let scores = grid.scores();
    let replicates = bootstrap::Replicates::new(grid, &scores, seed, observer)?;
    let pairs = pairs::pairs(&scores, &replicates, observer)?;
    Ok(Comparison {
        name,
        models: (0..grid.models.len()).map(|m| grid.model(m).to_owned()).collect(),
        variants: (0..grid.variants.len()).map(|v| grid.variant(v).to_owned()).collect(),
        items: grid.items.len(),
        ranks: scores.iter().map(|scores| ranks(scores)).collect(),
        agreements: movement::agreements(&scores),
        leaderboard: pairs::leaderboard(&scores, &replicates, &pairs),
        pairs,
        components: Components::new(grid),
        movers: movement::movers(grid),
        factors: movement::factors(grid, &scores),
        gaps: Vec::new(),
        findings: findings::find(grid, &scores, &tallies),
        tallies,
        scores,
    })
}

/// Says which benchmarks could not be compared, as an error if that is all of them.
fn account_for(
    single: &[String],
    disjoint: &[String],
    all: bool,
    origin: &mut Origin,
) -> Result<()> {
    let apart =
        format!("no two variants of {} have two models and an item in common", list(disjoint, 5));
    match (all, disjoint.is_empty()) {
        (true, true) => Err(Error::input(
            "there is nothing to compare: no benchmark has two variants",
        )
        .help(
            "give the responses a `variant` column, or make variants with --gold or --threshold",
        )),
        (true, false) => Err(Error::input(format!("there is nothing to compare: {apart}")).help(
            "score at least two models under each variant, with the same model names and item ids",
        )),
        (false, _) => {
            if !disjoint.is_empty() {
                origin.warnings.push(format!("left out: {apart}"));
            }
            if !single.is_empty() {
                let (number, names) = (count(single.len(), "benchmark"), list(single, 5));
                origin.notes.push(format!("left out {number} with only one variant: {names}"));
            }
            Ok(())
        }
    }
}
