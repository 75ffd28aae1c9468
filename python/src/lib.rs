//! `mirtle._native`: one function for each entry point of the library.

#![forbid(unsafe_code)]

mod input;
mod keywords;
mod outcome;
mod work;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use mirtle::{
        AnalyseOptions, CompareOptions, Fit, Leaderboard, PipelineOptions, Suite, ValidateOptions,
        VersusOptions,
    };
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::input::Input;
    use crate::input::inputs;
    use crate::keywords::Keywords;
    use crate::outcome::Kind;
    #[pymodule_export]
    use crate::outcome::Outcome;
    use crate::work;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn audit(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let options = keywords.audit()?;
        let reading = keywords.reading(options.fit.takes_ratings().map_err(work::exception)?)?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            if suite.is_leaderboard() {
                return Ok(Kind::Leaderboard(
                    Leaderboard::audit(&suite, &options, observer)?.into(),
                ));
            }
            Ok(Kind::Audit(mirtle::audit(suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn fit(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let (mut analysis, mut item_stats) = (AnalyseOptions::default(), false);
        analysis.fit = keywords.fit()?;
        analysis.dif = keywords.take("dif")?;
        keywords.set("item_stats", &mut item_stats)?;
        keywords.set("item_fit", &mut analysis.item_fit)?;
        keywords.set("dependence", &mut analysis.dependence)?;
        keywords.set("fdr", &mut analysis.fdr)?;
        let options = analysis.fit.clone();
        let reading = keywords.reading(options.takes_ratings().map_err(work::exception)?)?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            if item_stats || analysis.item_fit || analysis.dependence || analysis.dif.is_some() {
                return Ok(Kind::ItemAnalysis(
                    mirtle::analyse(&suite, &analysis, observer)?.into(),
                ));
            }
            if suite.is_leaderboard() {
                return Ok(Kind::Leaderboard(Leaderboard::fit(&suite, &options, observer)?.into()));
            }
            Ok(Kind::Fit(mirtle::fit(&suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn validate(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let mut options = ValidateOptions::default();
        options.fit = keywords.fit()?;
        keywords.set("folds", &mut options.folds)?;
        keywords.set("shown", &mut options.shown)?;
        let reading = keywords.reading(options.fit.takes_ratings().map_err(work::exception)?)?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            if suite.is_leaderboard() {
                return Ok(Kind::Leaderboard(
                    Leaderboard::validate(&suite, &options, observer)?.into(),
                ));
            }
            Ok(Kind::Validation(mirtle::validate(&suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn shorten(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let options = keywords.shorten()?;
        let reading = keywords.reading(options.fit.takes_ratings().map_err(work::exception)?)?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            Ok(Kind::ShortForm(mirtle::shorten(&suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn pipelines(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let mut options = PipelineOptions::default();
        options.gold = inputs(keywords.several("gold")?);
        options.thresholds = keywords.several("threshold")?;
        options.slice = keywords.take("slice")?;
        options.neighbours = keywords.take("neighbours")?;
        keywords.set("seed", &mut options.seed)?;
        let mut reading = keywords.reading(false)?;
        keywords.set("ordinal", &mut reading.ordinal)?;
        keywords.run(|observer| {
            let compared = mirtle::pipelines(&inputs(responses), &reading, &options, observer)?;
            Ok(Kind::Pipelines(compared.into()))
        })
    }

    #[pyfunction]
    fn versus(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let mut options = VersusOptions::default();
        keywords.set("baseline", &mut options.baseline)?;
        options.cluster = keywords.take("cluster")?;
        let mut reading = keywords.reading(false)?;
        keywords.set("ordinal", &mut reading.ordinal)?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            Ok(Kind::Versus(mirtle::versus(suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn score(fit: &Outcome, responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        if let Kind::Leaderboard(board) = &fit.kind {
            let mut reading = keywords.reading(false)?;
            reading.leaderboard = true;
            return keywords.run(|observer| {
                let suite = Suite::read(&inputs(responses), &reading, observer)?;
                Ok(Kind::Leaderboard(board.score(&suite, observer)?.into()))
            });
        }
        let fit = fit.bank()?;
        let reading = keywords.reading(fit.family().takes_ratings())?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            Ok(Kind::Scores(mirtle::score(fit, &suite, observer)?.into()))
        })
    }

    /// Also returns the items to ask, and whether the target precision is reached.
    #[pyfunction]
    fn next_items(
        fit: &Outcome,
        answers: Vec<Input>,
        mut keywords: Keywords,
    ) -> PyResult<(Outcome, Vec<String>, bool)> {
        let (fit, options) = (fit.bank()?, keywords.next()?);
        let reading = keywords.reading(fit.family().takes_ratings())?;
        let (mut items, mut reached) = (Vec::new(), false);
        let outcome = keywords.run(|observer| {
            let read = Suite::read_answers(&inputs(answers), &reading, observer)?;
            let next = mirtle::next_items(fit, read.as_ref(), &options)?;
            (items, reached) = (next.items().to_vec(), next.reached());
            Ok(Kind::NextItems(next.into()))
        })?;
        Ok((outcome, items, reached))
    }

    #[pyfunction]
    fn replay(fit: &Outcome, responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let (fit, options) = (fit.bank()?, keywords.next()?);
        let reading = keywords.reading(fit.family().takes_ratings())?;
        keywords.run(|observer| {
            let suite = Suite::read(&inputs(responses), &reading, observer)?;
            Ok(Kind::Replay(mirtle::replay(fit, &suite, &options, observer)?.into()))
        })
    }

    #[pyfunction]
    fn import_(responses: Vec<Input>, mut keywords: Keywords) -> PyResult<Outcome> {
        let (options, mut reading) = (keywords.import()?, keywords.reading(false)?);
        keywords.set("ordinal", &mut reading.ordinal)?;
        keywords.run(|observer| {
            Ok(Kind::Import(
                mirtle::import(&inputs(responses), &reading, &options, observer)?.into(),
            ))
        })
    }

    #[pyfunction]
    fn simulate(mut keywords: Keywords) -> PyResult<Outcome> {
        let options = keywords.simulate()?;
        keywords.run(|observer| Ok(Kind::Simulation(mirtle::simulate(&options, observer)?.into())))
    }

    #[pyfunction]
    fn compare(before: &Outcome, after: &Outcome, mut keywords: Keywords) -> PyResult<Outcome> {
        let (before, after, mut options) =
            (before.bank()?, after.bank()?, CompareOptions::default());
        keywords.set("fdr", &mut options.fdr)?;
        keywords.run(|_| Ok(Kind::Comparison(mirtle::compare(before, after, &options)?.into())))
    }

    #[pyfunction]
    fn load(py: Python, path: PathBuf) -> PyResult<Outcome> {
        let kind = work::run(py, None, |_| match Leaderboard::is_saved_at(&path) {
            true => Ok(Kind::Leaderboard(Leaderboard::load(path)?.into())),
            false => Ok(Kind::Fit(Fit::load(path)?.into())),
        })?;
        Ok(Outcome { kind, threads: None })
    }

    #[pyfunction]
    fn run_command(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| {
            let status = mirtle::run_command(args);
            // Python does not know of Rust's buffer, and would exit without emptying it.
            let _ = std::io::stdout().flush();
            status
        })
    }
}
