//! A score's correlation with each construct: cross-fitted, with intervals from resampling models.
//!
//! The items are split in two. With S the mean score, S_h the part of it that comes from half h, and
//! T_h a construct's trait estimated without that half, r = sum over h of cov(S_h, T_h) / (sd S sd T_h).
//! So no answer is correlated with itself, and the score keeps its full length.

use rand::RngExt;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::data::Suite;
use crate::irt::panel::Panel;
use crate::irt::variational::place;
use crate::irt::{Construct, Parameters};
use crate::stats::{dot, mix, stream, variance};

const RESAMPLES: usize = 400;
/// Resampling fewer models or families than this says nothing.
const FEWEST_CLUSTERS: usize = 4;

/// What the correlations of every benchmark share.
pub(super) struct CrossFit<'a> {
    suite: &'a Suite,
    clusters: &'a [Vec<usize>],
    /// Each item's half.
    halves: Vec<usize>,
    /// For each construct and model, the trait estimated without each half.
    traits: Vec<Vec<[f64; 2]>>,
    seed: u64,
}

/// A correlation and its 95% interval; NaN where there is none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// One score's correlations with every construct.
pub(super) struct Correlations {
    pub intervals: Vec<Interval>,
    /// For each construct, its value in each resample.
    pub resamples: Vec<Vec<f64>>,
}

/// Sums over models of 1, S, S^2 and, for each half, S_h, T_h, T_h^2 and S_h T_h.
type Sums = [f64; 11];

fn correlation(sums: &Sums) -> f64 {
    let mean = |k: usize| sums[k] / sums[0];
    let sd = |k: usize| {
        Some(mean(k + 1) - mean(k).powi(2)).filter(|&v| v > 1e-12).map_or(f64::NAN, f64::sqrt)
    };
    let half = |at: usize| (mean(at + 3) - mean(at) * mean(at + 1)) / sd(at + 1);
    ((half(3) + half(7)) / sd(1)).clamp(-0.9999, 0.9999)
}

fn add(total: &mut Sums, part: &Sums) {
    total.iter_mut().zip(part).for_each(|(t, p)| *t += p);
}

impl<'a> CrossFit<'a> {
    pub fn new(
        suite: &'a Suite,
        parameters: &Parameters,
        constructs: &[Construct],
        panel: &'a Panel,
        seed: u64,
    ) -> Self {
        let mut halves = vec![0; suite.items.len()];
        let mut dealt = 0;
        for mut subset in suite.items.subsets() {
            subset.items.sort_by_cached_key(|&i| mix(seed, suite.items.list[i].key()));
            for i in subset.items {
                halves[i] = dealt % 2;
                dealt += 1;
            }
        }
        let without = [0, 1]
            .map(|half| place(parameters, &suite.matrix, |i| (halves[i] != half).then_some(i)));
        let along = |c: &Construct| {
            (0..suite.models.len())
                .map(|m| [0, 1].map(|h| dot(&c.weights, without[h].mean(m))))
                .collect()
        };
        Self {
            suite,
            clusters: &panel.clusters,
            traits: constructs.iter().map(along).collect(),
            halves,
            seed,
        }
    }

    /// The correlations of the mean score on `items`, over the models that answered any.
    pub fn correlate(&self, items: &[usize]) -> Correlations {
        let halves = [0, 1].map(|h| {
            self.suite.matrix.model_means(items.iter().copied().filter(|&i| self.halves[i] == h))
        });
        let answers = |m: usize| halves[0][m].0 + halves[1][m].0;
        let sums = |cluster: &Vec<usize>, traits: &[[f64; 2]]| {
            let mut sums = Sums::default();
            for &m in cluster.iter().filter(|&&m| answers(m) > 0) {
                let [a, b] = [0, 1].map(|h| {
                    if halves[h][m].0 == 0 {
                        0.0
                    } else {
                        halves[h][m].1 * halves[h][m].0 as f64 / answers(m) as f64
                    }
                });
                let [s, t] = traits[m];
                add(
                    &mut sums,
                    &[1.0, a + b, (a + b).powi(2), a, s, s * s, a * s, b, t, t * t, b * t],
                );
            }
            sums
        };
        let (intervals, resamples) = self
            .traits
            .iter()
            .map(|traits| {
                self.resample(
                    &self
                        .clusters
                        .iter()
                        .map(|c| sums(c, traits))
                        .filter(|sums| sums[0] > 0.0)
                        .collect::<Vec<_>>(),
                )
            })
            .unzip();
        Correlations { intervals, resamples }
    }

    /// The interval is a t interval on Fisher's z, with the bootstrap's standard error.
    fn resample(&self, clusters: &[Sums]) -> (Interval, Vec<f64>) {
        let (count, mut total) = (clusters.len(), Sums::default());
        clusters.iter().for_each(|cluster| add(&mut total, cluster));
        let value = correlation(&total);
        if count < FEWEST_CLUSTERS || value.is_nan() {
            let reach = if value.is_nan() { f64::NAN } else { 1.0 };
            return (Interval { value, low: -reach, high: reach }, Vec::new());
        }
        // Every construct sees the same resamples, so that their differences are paired.
        let replicate = |k: usize| {
            let (mut rng, mut sums) = (stream(mix(self.seed, 2), k as u64), Sums::default());
            (0..count).for_each(|_| add(&mut sums, &clusters[rng.random_range(0..count)]));
            correlation(&sums)
        };
        let resamples: Vec<f64> = (0..RESAMPLES).map(replicate).collect();
        let z: Vec<f64> = resamples.iter().filter(|r| !r.is_nan()).map(|r| r.atanh()).collect();
        let t = StudentsT::new(0.0, 1.0, count as f64 - 1.0)
            .expect("there are several clusters")
            .inverse_cdf(0.975);
        let reach = t * (variance(&z) * count as f64 / (count as f64 - 1.0)).sqrt();
        (
            Interval {
                value,
                low: (value.atanh() - reach).tanh(),
                high: (value.atanh() + reach).tanh(),
            },
            resamples,
        )
    }
}
