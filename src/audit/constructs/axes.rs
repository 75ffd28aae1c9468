//! Each construct's axis: the direction in trait space that most of its benchmarks point in.

use std::collections::BTreeMap;

use globset::Glob;
use nalgebra::DVector;

use super::exploratory;
use super::space::Space;
use crate::data::Suite;
use crate::error::{Error, Result};
use crate::words::list;

/// The cosine from which a subset agrees with an axis.
const AGREEMENT: f64 = 0.6;
/// A subset also disagrees when its cosine with another construct is higher by this much.
const NEARER_ANOTHER: f64 = 0.2;
/// A subset of this many items has half the vote of a very large one.
const HALF_VOTE: f64 = 30.0;
/// A subset whose typical loading is weaker than this has less of a direction, and less of a vote.
const CLEAR_LOADING: f64 = 0.25;
/// Axes that correlate this much are one and the same for this panel.
const SAME_AXIS: f64 = 0.95;

/// The name of the main axis when no construct is stated.
const GENERAL: &str = "general";

/// A construct, or an unnamed dimension that stands in as a rival.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub name: String,
    pub kind: AxisKind,
    /// A unit vector in whitened trait space.
    pub direction: DVector<f64>,
    /// The benchmarks that set the direction.
    pub defined_by: Vec<String>,
    /// Benchmarks and subsets that state the construct but point elsewhere.
    pub dissenting: Vec<String>,
    /// Whether the user chose `defined_by`.
    pub anchored: bool,
    /// The number of benchmarks that state the construct.
    pub stated_by: usize,
    /// The votes of the subsets that set the direction.
    pub support: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AxisKind {
    Stated,
    /// What most items follow, when no construct is stated.
    Main,
    Unnamed,
}

#[derive(Clone, Debug)]
pub(crate) struct Axes {
    pub list: Vec<Axis>,
    /// With fewer than two constructs, the first axis is everyone's own and the rest are unnamed.
    pub exploratory: bool,
    /// Each item's own axis.
    pub own: Vec<Option<usize>>,
}

impl Axes {
    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        self.list[a].direction.dot(&self.list[b].direction)
    }

    /// Another axis that this panel cannot tell from this one.
    pub fn double(&self, own: usize) -> Option<usize> {
        (0..self.list.len()).find(|&k| k != own && self.same(own, k))
    }

    /// Whether this panel cannot tell two axes apart.
    pub fn same(&self, a: usize, b: usize) -> bool {
        self.correlation(a, b).abs() >= SAME_AXIS
    }
}

/// The items of one subset that state one construct.
pub(super) struct Voter<'a> {
    pub benchmark: &'a str,
    pub label: String,
    subset: &'a str,
    construct: &'a str,
    /// The spatial median of the items' loadings.
    pub centre: DVector<f64>,
    direction: DVector<f64>,
    pub vote: f64,
}

pub(super) fn find(suite: &Suite, space: &Space, anchors: &[String]) -> Result<Axes> {
    let mut names = suite.items.constructs();
    let exploratory = names.len() < 2;
    if names.is_empty() {
        names.push(GENERAL);
    }
    let construct_of =
        |i: usize| if exploratory { names[0] } else { suite.items.list[i].construct.as_str() };
    let voters = voters(suite, space, construct_of);
    let anchored = anchored(&voters, &names, anchors)?;
    let pass = |others: &[Axis]| -> Vec<Axis> {
        names
            .iter()
            .zip(&anchored)
            .map(|(name, anchored)| axis(name, &voters, anchored, others, space.dims()))
            .collect()
    };
    // The first pass shows where the other constructs lie, which settles close calls in the second.
    let mut list = pass(&pass(&[]));
    if exploratory {
        if suite.items.constructs().is_empty() {
            list[0].kind = AxisKind::Main;
        }
        list.extend(exploratory::rivals(space, &list[0].direction, &voters));
    }
    let own = (0..suite.items.len()).map(|i| names.binary_search(&construct_of(i)).ok()).collect();
    Ok(Axes { list, exploratory, own })
}

fn voters<'a>(
    suite: &'a Suite,
    space: &Space,
    construct_of: impl Fn(usize) -> &'a str,
) -> Vec<Voter<'a>> {
    let mut groups: BTreeMap<(&str, &str, &str), Vec<usize>> = BTreeMap::new();
    for (i, item) in suite.items.list.iter().enumerate().filter(|(i, _)| space.varying[*i]) {
        groups.entry((&item.benchmark, &item.subset, construct_of(i))).or_default().push(i);
    }
    let size = |items: &Vec<usize>| items.len() as f64 / (items.len() as f64 + HALF_VOTE);
    let mut sizes: BTreeMap<(&str, &str), (f64, usize)> = BTreeMap::new();
    for ((benchmark, _, construct), items) in &groups {
        let total = sizes.entry((benchmark, construct)).or_default();
        *total = (total.0 + size(items), total.1 + 1);
    }
    let voter =
        |(&(benchmark, subset, construct), items): (&(&'a str, &'a str, &'a str), &Vec<usize>)| {
            let points: Vec<(&[f64], f64)> = items
                .iter()
                .map(|&i| (&space.loadings.as_slice()[i * space.dims()..][..space.dims()], 1.0))
                .collect();
            let centre = spatial_median(&points);
            let (total, subsets) = sizes[&(benchmark, construct)];
            Voter {
                benchmark,
                label: if subsets == 1 || subset.is_empty() {
                    benchmark.into()
                } else {
                    crate::words::subset_label(benchmark, subset)
                },
                subset,
                construct,
                direction: centre.try_normalize(1e-12).unwrap_or_else(|| centre.clone()),
                // A benchmark's subsets together get the square root of their votes.
                vote: size(items) / total.max(1.0).sqrt()
                    * (centre.norm() / CLEAR_LOADING).min(1.0)
                    + 1e-9,
                centre,
            }
        };
    groups.iter().map(voter).collect()
}

/// For each construct, the voters that `[CONSTRUCT=]GLOB` anchors name.
fn anchored(voters: &[Voter], names: &[&str], anchors: &[String]) -> Result<Vec<Vec<usize>>> {
    let mut chosen = vec![Vec::new(); names.len()];
    for anchor in anchors {
        let (construct, patterns) = match anchor.split_once('=') {
            Some((construct, patterns)) if names.contains(&construct) => {
                (Some(construct), patterns)
            }
            _ => (None, anchor.as_str()),
        };
        let matching = |pattern: &str| -> Vec<usize> {
            let glob = Glob::new(pattern).ok().map(|glob| glob.compile_matcher());
            let matches = |name: &str| {
                name == pattern
                    || glob.as_ref().is_some_and(|glob| !name.is_empty() && glob.is_match(name))
            };
            (0..voters.len())
                .filter(|&v| matches(voters[v].benchmark) || matches(voters[v].subset))
                .collect()
        };
        let whole = Some(matching(patterns)).filter(|found| !found.is_empty());
        for found in
            whole.map_or_else(|| patterns.split(',').map(matching).collect(), |found| vec![found])
        {
            let owners: Vec<(usize, usize)> = found
                .into_iter()
                .filter_map(|v| {
                    Some((names.binary_search(&construct.unwrap_or(voters[v].construct)).ok()?, v))
                })
                .collect();
            if owners.is_empty() {
                let benchmarks: std::collections::BTreeSet<&str> =
                    voters.iter().map(|voter| voter.benchmark).collect();
                return Err(Error::usage(format!(
                    "--anchor {anchor} names no benchmark or subset of a construct"
                ))
                .help(format!(
                    "write CONSTRUCT=BENCHMARK; the constructs are {}, and the benchmarks {}",
                    list(names, 10),
                    list(benchmarks, 20)
                )));
            }
            owners.into_iter().for_each(|(construct, voter)| chosen[construct].push(voter));
        }
    }
    Ok(chosen)
}

fn axis(name: &str, voters: &[Voter], anchored: &[usize], others: &[Axis], dims: usize) -> Axis {
    let own: Vec<&Voter> = voters.iter().filter(|voter| voter.construct == name).collect();
    let centre = |members: &[&Voter]| {
        let points: Vec<(&[f64], f64)> =
            members.iter().map(|voter| (voter.direction.as_slice(), voter.vote)).collect();
        (!points.is_empty())
            .then(|| spatial_median(&points))
            .and_then(|centre| centre.try_normalize(1e-9))
    };
    // How closely a subset repeats, either way round, another construct that has at least this much support.
    let echo = |voter: &Voter, support: f64| {
        let rivals = others.iter().filter(|axis| axis.name != name && axis.support >= support);
        rivals.map(|axis| axis.direction.dot(&voter.direction).abs()).fold(0.0, f64::max)
    };
    let agrees = |voter: &Voter, with: &DVector<f64>| {
        voter.direction.dot(with) >= AGREEMENT.max(echo(voter, 0.0) - NEARER_ANOTHER)
    };
    let own_support = others.iter().find(|axis| axis.name == name).map_or(0.0, |axis| axis.support);
    let agreeing = |with: &DVector<f64>| {
        own.iter().copied().filter(|voter| agrees(voter, with)).collect::<Vec<_>>()
    };
    let mut members: Vec<&Voter> = anchored.iter().map(|&v| &voters[v]).collect();
    if anchored.is_empty() {
        // A group that merely repeats a better supported construct has the weaker claim to define this one.
        let claim = |voter: &Voter| {
            let support: f64 = own
                .iter()
                .map(|v| v.vote * v.direction.dot(&voter.direction).max(0.0).powi(3))
                .sum();
            support * (1.0 - 0.7 * echo(voter, own_support).powi(8))
        };
        let leader =
            own.iter().map(|voter| (claim(voter), voter)).max_by(|a, b| a.0.total_cmp(&b.0));
        members = leader.map(|(_, voter)| agreeing(&voter.direction)).unwrap_or_default();
        members = centre(&members).map_or(members, |centre| agreeing(&centre));
    }
    let direction =
        centre(&members).unwrap_or_else(|| DVector::from_fn(dims, |k, _| f64::from(k == 0)));
    let distinct = |voters: &[&Voter]| {
        voters.iter().map(|v| v.benchmark.to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    let dissents = |voter: &&&Voter| voter.vote > 0.15 && !agrees(voter, &direction);
    Axis {
        name: name.into(),
        kind: AxisKind::Stated,
        defined_by: distinct(&members).into_iter().collect(),
        dissenting: own.iter().filter(dissents).map(|voter| voter.label.clone()).collect(),
        anchored: !anchored.is_empty(),
        stated_by: distinct(&own).len(),
        support: members.iter().map(|voter| voter.vote).sum(),
        direction,
    }
}

/// The point with the least weighted sum of distances to `points`, by Weiszfeld's iteration.
fn spatial_median(points: &[(&[f64], f64)]) -> DVector<f64> {
    // Distances shorter than this count as equal, so that near-equal votes are averaged.
    const SOFTENING: f64 = 0.02;
    let mut centre = DVector::zeros(points[0].0.len());
    for round in 0..20 {
        let (mut sum, mut total) = (DVector::zeros(centre.len()), 0.0);
        for &(point, weight) in points {
            let squared: f64 =
                point.iter().zip(centre.as_slice()).map(|(a, b)| (a - b) * (a - b)).sum();
            let weight =
                if round == 0 { weight } else { weight / (squared + SOFTENING * SOFTENING).sqrt() };
            sum.as_mut_slice().iter_mut().zip(point).for_each(|(s, p)| *s += weight * p);
            total += weight;
        }
        centre = sum / total;
    }
    centre
}
