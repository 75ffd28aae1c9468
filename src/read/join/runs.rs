//! The responses to one item, brought together from every file, rescaled and rid of duplicates.

use super::catalogue::Catalogue;
use crate::data::Origin;
use crate::error::{Error, Result};
use crate::read::pool::{Entry, Names, Pool};
use crate::read::score::is_outside;
use crate::read::{Duplicates, ReadOptions};
use crate::words::count;

/// How far rounding may carry a score past 0 or 1.
const SLACK: f64 = 1e-6;

/// An entry under the catalogue's numbers, and the file it came from.
#[derive(Clone, Copy)]
pub(in crate::read) struct Run {
    pub entry: Entry,
    file: u32,
}

/// Things grouped by item, in their first order within each.
struct ByItem<T> {
    values: Vec<T>,
    starts: Vec<usize>,
}

impl<T: Copy + Default> ByItem<T> {
    fn new(items: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; items + 1];
        pairs.clone().for_each(|(item, _)| starts[item as usize + 1] += 1);
        (0..items).for_each(|item| starts[item + 1] += starts[item]);
        let (mut values, mut next) = (vec![T::default(); starts[items]], starts.clone());
        for (item, value) in pairs {
            values[next[item as usize]] = value;
            next[item as usize] += 1;
        }
        Self { values, starts }
    }

    fn of(&self, item: usize) -> &[T] {
        &self.values[self.starts[item]..self.starts[item + 1]]
    }
}

/// What is done to the scores of one benchmark.
#[derive(Clone, Copy, Default, PartialEq)]
struct Rescaling {
    /// The scores that become 0 and 1.
    range: Option<(f64, f64)>,
    /// The number that scores are taken from, to turn them round.
    mirror: Option<f64>,
}

pub(in crate::read) struct Joiner<'a> {
    pool: &'a Pool,
    catalogue: &'a Catalogue,
    options: &'a ReadOptions,
    variants: Vec<Vec<u32>>,
    rescalings: Vec<Rescaling>,
    /// Positions in the pool's entries.
    long: ByItem<u32>,
    /// (block, item within it).
    wide: ByItem<(u32, u32)>,
    /// For each block, its (position, model) pairs, and whether no model comes twice.
    block_models: Vec<(Vec<(usize, u32)>, bool)>,
    pub repeats: Names,
    merged: usize,
    first_outside: Option<String>,
}

impl<'a> Joiner<'a> {
    pub fn new(
        pool: &'a Pool,
        catalogue: &'a Catalogue,
        variants: Vec<Vec<u32>>,
        options: &'a ReadOptions,
    ) -> Result<Self> {
        let (items, item_of) =
            (catalogue.items.len(), |item: u32| catalogue.item_of[item as usize]);
        let long =
            (0..).zip(&pool.entries).filter_map(|(at, entry)| Some((item_of(entry.item)?, at)));
        let wide = (0..).zip(&pool.blocks).flat_map(|(b, block)| {
            (0..).zip(&block.items).filter_map(move |(at, &item)| Some((item_of(item?)?, (b, at))))
        });
        let block_models = pool.blocks.iter().map(|block| {
            let kept = |(at, model): (usize, &Option<u32>)| {
                Some((at, catalogue.model_of[(*model)? as usize]?))
            };
            let mut pairs: Vec<_> = block.models.iter().enumerate().filter_map(kept).collect();
            pairs.sort_by_key(|pair| pair.1);
            let distinct = pairs.is_sorted_by(|a, b| a.1 < b.1);
            (pairs, distinct)
        });
        let mut joiner = Self {
            pool,
            catalogue,
            options,
            rescalings: vec![Rescaling::default(); variants.len()],
            variants,
            long: ByItem::new(items, long),
            wide: ByItem::new(items, wide),
            block_models: block_models.collect(),
            repeats: pool.repeats.clone(),
            merged: 0,
            first_outside: None,
        };
        joiner.plan_rescaling()?;
        Ok(joiner)
    }

    fn plan_rescaling(&mut self) -> Result<()> {
        for (pattern, low, high) in &self.options.scales {
            if !(low < high && (high - low).is_finite()) {
                return Err(Error::usage(format!("--scale: {low} is not below {high}"))
                    .help("give the lowest score first; --reverse turns a benchmark round"));
            }
            for benchmark in self.catalogue.matching(pattern, "--scale")? {
                self.rescalings[benchmark].range = Some((*low, *high));
            }
        }
        for pattern in &self.options.reverse {
            for benchmark in self.catalogue.matching(pattern, "--reverse")? {
                let raw = self.rescalings[benchmark].range.is_none()
                    && (self.options.ordinal || self.options.any_scale);
                self.rescalings[benchmark].mirror =
                    Some(if raw { self.mirror(benchmark) } else { 1.0 });
            }
        }
        Ok(())
    }

    /// The sum of the two ends of a benchmark's scale.
    fn mirror(&self, benchmark: usize) -> f64 {
        let (mut low, mut high, mut runs) = (f64::INFINITY, f64::NEG_INFINITY, Vec::new());
        for item in
            (0..self.catalogue.items.len()).filter(|&item| self.benchmark(item) == benchmark)
        {
            self.collect(item, &mut runs);
            for run in &runs {
                (low, high) = (low.min(run.entry.score), high.max(run.entry.score));
            }
        }
        if low >= 0.0 && high <= 1.0 { 1.0 } else { low + high }
    }

    fn benchmark(&self, item: usize) -> usize {
        self.catalogue.benchmark_of[item] as usize
    }

    /// Writes each model's code (0 missing, 1 wrong, 2 right), if the item is simply one column of
    /// one binary table. This is the usual case, and far quicker than [`Joiner::runs`].
    pub fn binary(&self, item: usize, codes: &mut [u8]) -> bool {
        let (&[(b, at)], []) = (self.wide.of(item), self.long.of(item)) else { return false };
        let (block, (models, distinct)) =
            (&self.pool.blocks[b as usize], &self.block_models[b as usize]);
        let benchmark = self.benchmark(item);
        let plain =
            self.rescalings[benchmark] == Rescaling::default() && self.variants[benchmark] == [0];
        let Some(grid) = block.grid.binary().filter(|_| *distinct && plain) else { return false };
        let start = at as usize * block.strides.1;
        codes.fill(0);
        for &(position, model) in models {
            codes[model as usize] = grid[start + position * block.strides.0];
        }
        true
    }

    fn collect(&self, item: usize, runs: &mut Vec<Run>) {
        runs.clear();
        let variants = &self.variants[self.benchmark(item)];
        for &(b, at) in self.wide.of(item).iter().filter(|_| variants.contains(&0)) {
            let (block, at) = (&self.pool.blocks[b as usize], at as usize);
            for &(position, model) in &self.block_models[b as usize].0 {
                let score = block.grid.get(at * block.strides.1 + position * block.strides.0);
                if !score.is_nan() {
                    let line = block.lines[if block.transposed { at } else { position }];
                    let entry = Entry { model, item: item as u32, line, score, ..Entry::default() };
                    runs.push(Run { entry, file: block.file });
                }
            }
        }
        for &at in self.long.of(item) {
            let entry = self.pool.entries[at as usize];
            let model = self.catalogue.model_of[entry.model as usize];
            if let Some(model) = model.filter(|_| variants.contains(&entry.variant)) {
                let entry = Entry { model, item: item as u32, ..entry };
                runs.push(Run { entry, file: self.pool.file_of(at as usize) });
            }
        }
    }

    /// Replaces `runs` with those of an item, in order of model, variant and repeat.
    pub fn runs(&mut self, item: usize, runs: &mut Vec<Run>) -> Result<()> {
        self.collect(item, runs);
        let key = |run: &Run| (run.entry.model, run.entry.variant, run.entry.repeat);
        if !runs.is_sorted_by(|a, b| key(a) < key(b)) {
            runs.sort_by_key(|run| (key(run), run.file, run.entry.line));
            if runs.windows(2).any(|pair| key(&pair[0]) == key(&pair[1])) {
                for same in std::mem::take(runs).chunk_by(|a, b| key(a) == key(b)) {
                    self.settle(same, runs)?;
                }
            }
        }
        let rescaling = self.rescalings[self.benchmark(item)];
        let answers = self.catalogue.predictions.get(item);
        for run in runs {
            run.entry.score = self.rescaled(run, rescaling)?;
            if let Some(answers) = answers {
                let found = answers.binary_search_by_key(&run.entry.model, |pair| pair.0);
                run.entry.prediction = found.map_or(run.entry.prediction, |at| answers[at].1);
            }
        }
        Ok(())
    }

    /// Adds to `runs` what is kept of several that nothing tells apart.
    fn settle(&mut self, same: &[Run], runs: &mut Vec<Run>) -> Result<()> {
        let scored = || same.iter().filter(|run| !run.entry.score.is_nan());
        let last = scored().next_back().unwrap_or(&same[0]);
        match self.options.duplicates {
            Some(Duplicates::Repeats) if same.len() > 1 => {
                for (k, run) in (1..).zip(same) {
                    let repeat = format!("{}#{k}", self.repeats.name(run.entry.repeat));
                    let repeat = self.repeats.number(repeat.trim_start_matches('#'));
                    runs.push(Run { entry: Entry { repeat, ..run.entry }, ..*run });
                }
                return Ok(());
            }
            Some(_) => {}
            None => {
                let in_one_file = same.windows(2).find(|pair| pair[0].file == pair[1].file);
                let differs = scored().find(|run| run.entry.score != last.entry.score);
                let clash =
                    in_one_file.map(|pair| (&pair[0], &pair[1])).or(differs.map(|run| (run, last)));
                if let Some((first, second)) = clash {
                    return Err(self.duplicate(first, second));
                }
            }
        }
        self.merged += same.len() - 1;
        runs.push(*last);
        Ok(())
    }

    fn duplicate(&self, first: &Run, second: &Run) -> Error {
        let help = if first.file == second.file {
            "add a repeat or variant column, name one with --repeat-column or --factor, or pass \
             --duplicates repeats"
        } else {
            "pass --duplicates repeats if the files are repeated runs, or --benchmark-from-file if \
             they are different benchmarks"
        };
        let (here, there) = (self.place(second), self.place(first));
        Error::input(format!("{here}: duplicate response of {}, also in {there}", self.who(first)))
            .help(help)
    }

    fn place(&self, run: &Run) -> String {
        match (self.pool.file(run.file), run.entry.line) {
            (file, 0) => file.to_string(),
            (file, line) => format!("{file}, row {line}"),
        }
    }

    fn who(&self, run: &Run) -> String {
        let model = &self.catalogue.models.names[run.entry.model as usize];
        format!(
            "model {model:?} on item {:?}",
            self.catalogue.items.list[run.entry.item as usize].id
        )
    }

    #[inline]
    fn rescaled(&mut self, run: &Run, rescaling: Rescaling) -> Result<f64> {
        let raw = run.entry.score;
        let mut score = rescaling.range.map_or(raw, |(low, high)| (raw - low) / (high - low));
        if is_outside(score, -SLACK, 1.0 + SLACK) {
            self.admit(run, rescaling.range)?;
        } else {
            score = score.clamp(0.0, 1.0);
        }
        // Rounded, so that 1 - 0.9 is 0.1.
        Ok(rescaling.mirror.map_or(score, |mirror| ((mirror - score) * 1e12).round() / 1e12))
    }

    /// Fails on a score that is out of range, unless the options allow any scale.
    fn admit(&mut self, run: &Run, range: Option<(f64, f64)>) -> Result<()> {
        let allowed = range.is_none() && (run.entry.score as f32).is_finite();
        if allowed && (self.options.ordinal || self.first_outside.is_some()) {
            return Ok(());
        }
        let ((low, high), score) = (range.unwrap_or((0.0, 1.0)), run.entry.score);
        let (place, who) = (self.place(run), self.who(run));
        let problem = format!("{place}, {who}: {score:?} is not a score between {low} and {high}");
        let problem = problem.replace(".0 is not", " is not");
        if allowed && self.options.any_scale {
            self.first_outside = Some(problem);
            return Ok(());
        }
        Err(Error::input(problem).help(
            "for rating scales, pass --family graded; to rescale, pass --scale [BENCHMARK=]LOW:HIGH",
        ))
    }

    /// Adds what the user should know of the runs handed out so far.
    pub fn remark(&self, origin: &mut Origin) {
        if self.merged > 0 {
            let kept =
                if self.options.duplicates.is_some() { "the last" } else { "one, as they agree" };
            origin.notes.push(format!(
                "found {}, and kept {kept}",
                count(self.merged, "duplicate response")
            ));
        }
        origin.warnings.extend(self.first_outside.iter().map(|problem| {
            format!(
                "{problem}; such scores were kept, and a fit will need --family graded or --scale"
            )
        }));
    }
}
