//! Each item's correlation with every construct, and the probability of each verdict.
//!
//! An item's correlation with a construct is its standardised loading along that construct's axis.
//! The posterior comes from refitting the item without its group's pull, under a mixture prior.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};
use rand_distr::{Distribution, StandardNormal};
use rayon::prelude::*;

use super::axes::Axes;
use super::mixture::{self, Group, Mixture};
use super::space::Space;
use crate::audit::AuditOptions;
use crate::data::Suite;
use crate::error::Result;
use crate::irt::variational::{Relaxed, Sample, relax};
use crate::irt::{Fit, Gaussians, latent_sd, principal_axes};
use crate::observer::Observer;
use crate::stats::{dot, quantile, stream};

/// A correlation weaker than this is no relation to speak of.
const WEAK: f64 = 0.2;
/// Posterior draws for each item, shared among its components.
const DRAWS: usize = 256;
const FEWEST_DRAWS: usize = 16;
const NEGLIGIBLE: f32 = 1e-3;
/// Smaller subsets share their benchmark's mixture weights.
const SMALLEST_GROUP: usize = 10;
const MOST_GROUP_SEEDS: usize = 8;

/// The posterior of one item.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    /// (mean, standard deviation) of the correlation with each axis.
    pub correlations: Vec<(f64, f64)>,
    pub confounded: f64,
    /// The axis that most often rivals its own.
    pub rival: Option<usize>,
    /// These three exclude each other and `confounded`.
    pub on_construct: f64,
    pub reversed: f64,
    pub unrelated: f64,
}

/// Every item's evidence; `None` for a constant one.
pub(super) fn weigh(
    suite: &Suite,
    fit: &Fit,
    space: &Space,
    axes: &Axes,
    options: &AuditOptions,
    observer: &dyn Observer,
) -> Result<Vec<Option<Evidence>>> {
    let basis = span(axes);
    let directions: Vec<DVector<f64>> =
        axes.list.iter().map(|axis| basis.tr_mul(&axis.direction).normalize()).collect();
    let (panel, models) = (&fit.panel, fit.panel.models());
    let weights = (panel.clusters.len() < models.len()).then_some(panel.weights.as_slice());
    let relaxed = relax(
        suite,
        fit,
        &Sample { models: &models, weights, whiten: &space.whiten },
        &basis,
        observer,
    )?;

    let groups = groups(suite, space, axes);
    let (seeds, variance) = seeds(&directions, &groups, &relaxed.slopes);
    let mixture = mixture::fit(&relaxed.likelihoods, &groups, seeds, variance, observer)?;
    let sampler = Sampler::new(axes, &directions, options, fit.seed);
    let evidence = |i: usize| space.varying[i].then(|| sampler.evidence(&mixture, &relaxed, i));
    Ok((0..suite.items.len()).into_par_iter().map(evidence).collect())
}

/// An orthonormal basis, as columns, of the space that the axes span.
fn span(axes: &Axes) -> DMatrix<f64> {
    let (sizes, directions) = principal_axes(
        axes.list.iter().map(|axis| &axis.direction * axis.direction.transpose()).sum(),
    );
    directions.columns(0, sizes.iter().filter(|&&size| size > 2e-3).count()).into()
}

fn groups(suite: &Suite, space: &Space, axes: &Axes) -> Vec<Group> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for subset in suite.items.subsets() {
        for &i in subset.items.iter().filter(|&&i| space.varying[i]) {
            let item = &suite.items.list[i];
            let subset = (subset.items.len() >= SMALLEST_GROUP).then_some(&item.subset);
            groups
                .entry((axes.own[i].unwrap_or(axes.list.len()), &item.benchmark, subset))
                .or_default()
                .push(i);
        }
    }
    let group = |((construct, _, _), mut items): (_, Vec<usize>)| {
        items.sort_by_cached_key(|&i| suite.items.list[i].key());
        Group { items, construct }
    };
    groups.into_iter().map(group).collect()
}

/// Where the mixture's components start, and their variance: no relation, each construct either way,
/// blends of two, and the groups that lie far from all of those.
fn seeds(
    directions: &[DVector<f64>],
    groups: &[Group],
    posteriors: &Gaussians,
) -> (Vec<DVector<f64>>, f64) {
    let size = directions[0].len();
    let slopes = |i: usize| DVector::from_column_slice(posteriors.mean(i));
    let mut lengths: Vec<f64> =
        groups.iter().flat_map(|group| &group.items).map(|&i| slopes(i).norm()).collect();
    lengths.sort_by(f64::total_cmp);
    let typical = quantile(&lengths, 0.5).max(0.8);
    let mut candidates = vec![DVector::zeros(size)];
    for (k, own) in directions.iter().enumerate() {
        candidates.extend([0.9, 1.5, -1.0].map(|times| own * (times * typical)));
        for other in directions[..k].iter().filter(|_| directions.len() <= 4) {
            candidates.extend(
                [own + other, own - other, other - own].map(|blend| blend * (0.65 * typical)),
            );
        }
    }
    let mut seeds: Vec<DVector<f64>> = Vec::new();
    let distance = |seeds: &[DVector<f64>], point: &DVector<f64>| {
        seeds.iter().map(|seed| (seed - point).norm()).fold(f64::INFINITY, f64::min)
    };
    for candidate in candidates {
        if distance(&seeds, &candidate) > 0.3 * typical {
            seeds.push(candidate);
        }
    }
    let large = groups.iter().filter(|group| group.items.len() >= SMALLEST_GROUP);
    let centres: Vec<DVector<f64>> = large
        .map(|g| g.items.iter().map(|&i| slopes(i)).sum::<DVector<f64>>() / g.items.len() as f64)
        .collect();
    for _ in 0..MOST_GROUP_SEEDS {
        let farthest = centres
            .iter()
            .map(|centre| (distance(&seeds, centre), centre))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        seeds.extend(
            farthest.filter(|(far, _)| *far > 0.4 * typical).map(|(_, centre)| centre.clone()),
        );
    }
    (seeds, (0.25 * typical).powi(2))
}

/// Turns posterior draws of slopes into correlations and verdicts.
struct Sampler<'a> {
    axes: &'a Axes,
    directions: &'a [DVector<f64>],
    options: &'a AuditOptions,
    /// The same standard normal draws for every item, in mirrored pairs.
    noise: Vec<f64>,
    /// For each own axis, every axis that can be told from it, with their correlation.
    rivals: Vec<Vec<(usize, f64)>>,
}

impl<'a> Sampler<'a> {
    fn new(
        axes: &'a Axes,
        directions: &'a [DVector<f64>],
        options: &'a AuditOptions,
        seed: u64,
    ) -> Self {
        let mut rng = stream(seed, 1);
        let mut noise = Vec::new();
        for _ in 0..DRAWS / 2 {
            let draw: Vec<f64> =
                StandardNormal.sample_iter(&mut rng).take(directions[0].len()).collect();
            noise.extend(draw.iter().copied().chain(draw.iter().map(|x| -x)));
        }
        let all = || 0..directions.len();
        let rivals = all()
            .map(|own| {
                all()
                    .filter(|&k| !axes.same(own, k))
                    .map(|k| (k, axes.correlation(own, k)))
                    .collect()
            })
            .collect();
        Self { axes, directions, options, noise, rivals }
    }

    fn evidence(&self, mixture: &Mixture, relaxed: &Relaxed, item: usize) -> Evidence {
        let likelihoods = &relaxed.likelihoods;
        let (size, count) = (likelihoods.size, self.directions.len());
        let (shift, information) = (
            DVector::from_column_slice(likelihoods.mean(item)),
            likelihoods.covariance_matrix(item),
        );
        let mut found = Evidence { correlations: vec![(0.0, 0.0); count], ..Evidence::default() };
        let (mut slopes, mut r, mut rivalry, mut total) =
            (vec![0.0; size], vec![0.0; count], vec![0.0; count], 0.0);
        for (component, &share) in mixture
            .components
            .iter()
            .zip(&mixture.memberships[item])
            .filter(|(_, share)| **share > NEGLIGIBLE)
        {
            let Some(precision) = (&component.precision + &information).cholesky() else {
                continue;
            };
            let mean = precision.solve(&(&component.shift + &shift));
            // Its columns are the rows of a square root of the covariance.
            let Some(root) =
                precision.l_dirty().solve_lower_triangular(&DMatrix::identity(size, size))
            else {
                continue;
            };
            let draws =
                ((share * DRAWS as f32) as usize).next_multiple_of(2).clamp(FEWEST_DRAWS, DRAWS);
            let weight = f64::from(share) / draws as f64;
            total += f64::from(share);
            for noise in self.noise.chunks_exact(size).take(draws) {
                for ((slope, mean), row) in
                    slopes.iter_mut().zip(mean.as_slice()).zip(root.as_slice().chunks_exact(size))
                {
                    *slope = mean + dot(row, noise);
                }
                let scale = latent_sd(dot(&slopes, &slopes) + relaxed.beyond[item]).recip();
                for ((r, direction), sums) in
                    r.iter_mut().zip(self.directions).zip(&mut found.correlations)
                {
                    *r = scale * dot(direction.as_slice(), &slopes);
                    *sums = (sums.0 + weight * *r, sums.1 + weight * *r * *r);
                }
                self.tally(self.axes.own[item], &r, weight, &mut found, &mut rivalry);
            }
        }
        for (mean, spread) in &mut found.correlations {
            *mean /= total;
            *spread = (*spread / total - *mean * *mean).max(0.0).sqrt();
        }
        for share in [
            &mut found.confounded,
            &mut found.on_construct,
            &mut found.reversed,
            &mut found.unrelated,
        ] {
            *share = (*share / total).min(1.0);
        }
        found.rival = (0..count)
            .filter(|&k| rivalry[k] > 0.0)
            .max_by(|&a, &b| rivalry[a].total_cmp(&rivalry[b]));
        found
    }

    /// Counts one draw toward the verdict that it would get if it were the truth.
    ///
    /// An item is confounded when, for some other axis at correlation phi with its own,
    /// |r_other| >= ratio |r_own| and (r_other - phi r_own)^2 / (1 - phi^2) >= the added variance.
    fn tally(
        &self,
        own: Option<usize>,
        r: &[f64],
        weight: f64,
        found: &mut Evidence,
        rivalry: &mut [f64],
    ) {
        let mut strongest: Option<usize> = None;
        for &(k, phi) in own.iter().flat_map(|&own| &self.rivals[own]) {
            let own = own.map_or(0.0, |own| r[own]);
            let adds =
                (r[k] - phi * own).powi(2) >= self.options.added_variance * (1.0 - phi * phi);
            if adds
                && r[k].abs() >= self.options.rival_ratio * own.abs()
                && strongest.is_none_or(|best| r[k].abs() > r[best].abs())
            {
                strongest = Some(k);
            }
        }
        match (strongest, own.map(|own| r[own])) {
            (Some(rival), _) => {
                found.confounded += weight;
                rivalry[rival] += weight;
            }
            (None, Some(own)) if own >= WEAK => found.on_construct += weight,
            (None, Some(own)) if own <= -WEAK => found.reversed += weight,
            _ if r.iter().all(|r| r.abs() < WEAK) => found.unrelated += weight,
            _ => {}
        }
    }
}
