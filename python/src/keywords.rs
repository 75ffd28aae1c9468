//! Keyword arguments, named as the command line's options, turned into the library's options.

use clap::ValueEnum;
use mirtle::{
    AuditOptions, FitOptions, ImportOptions, NextOptions, Observer, ReadOptions, ShortenOptions,
    SimulateOptions,
};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::input::Input;
use crate::outcome::{Kind, Outcome};
use crate::work::{self, UsageError};

/// The keywords that have not been taken yet. A value of `None` stands for the default.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// The variant of an enum that the command line knows as `name`.
pub fn choice<T: ValueEnum>(keyword: &str, name: &str) -> PyResult<T> {
    T::from_str(name, true).map_err(|_| {
        let known = T::value_variants().iter().filter_map(T::to_possible_value);
        let known: Vec<String> = known.map(|value| value.get_name().to_owned()).collect();
        UsageError::new_err(format!(
            "{keyword} is {name:?}, but must be one of {}",
            known.join(", ")
        ))
    })
}

fn extract<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<T> {
    value.extract().map_err(|cause| {
        let cause: PyErr = Into::into(cause);
        UsageError::new_err(format!("{name} cannot be {value:?}: {}", cause.value(value.py())))
    })
}

impl<'py> Keywords<'py> {
    fn pop(&mut self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = self.0.call_method1("pop", (name, self.0.py().None()))?;
        Ok((!value.is_none()).then_some(value))
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&mut self, name: &str) -> PyResult<Option<T>> {
        self.pop(name)?.map(|value| extract(name, &value)).transpose()
    }

    pub fn set<T: FromPyObjectOwned<'py>>(&mut self, name: &str, field: &mut T) -> PyResult<()> {
        if let Some(value) = self.take(name)? {
            *field = value;
        }
        Ok(())
    }

    /// A repeatable option: one value, or a sequence of them.
    pub fn several<T: FromPyObjectOwned<'py>>(&mut self, name: &str) -> PyResult<Vec<T>> {
        let Some(value) = self.pop(name)? else { return Ok(Vec::new()) };
        extract(name, &value).map(|one| vec![one]).or_else(|_| extract(name, &value))
    }

    /// As [`Self::several`], for values that may be numbers or text.
    fn codes(&mut self, name: &str) -> PyResult<Vec<String>> {
        let Some(value) = self.pop(name)? else { return Ok(Vec::new()) };
        let all = value.extract::<Vec<Bound<PyAny>>>().unwrap_or_else(|_| vec![value]);
        Ok(all.iter().map(Bound::to_string).collect())
    }

    fn pairs<T: FromPyObjectOwned<'py>>(&mut self, name: &str) -> PyResult<Vec<(String, T)>> {
        let Some(value) = self.pop(name)? else { return Ok(Vec::new()) };
        let mapping = value.cast::<PyMapping>().map_err(|_| {
            UsageError::new_err(format!("{name} cannot be {value:?}: it must be a dict"))
        })?;
        mapping.items()?.iter().map(|pair| extract(name, &pair)).collect()
    }

    /// A value for each benchmark, or one for all.
    fn by_benchmark<T: FromPyObjectOwned<'py>>(
        &mut self,
        name: &str,
    ) -> PyResult<Vec<(String, T)>> {
        if self.0.get_item(name)?.is_some_and(|value| value.cast::<PyMapping>().is_ok()) {
            return self.pairs(name);
        }
        Ok(self.take(name)?.map(|value| ("*".into(), value)).into_iter().collect())
    }

    fn choice<T: ValueEnum>(&mut self, name: &str) -> PyResult<Option<T>> {
        self.take::<String>(name)?.map(|value| choice(name, &value)).transpose()
    }

    /// How to read responses which may be `ratings` on their own scale.
    pub fn reading(&mut self, ratings: bool) -> PyResult<ReadOptions> {
        let mut options = ReadOptions::default();
        options.ordinal = ratings;
        options.items = self.take::<Input>("items")?.map(|input| input.0);
        options.models = self.take::<Input>("models")?.map(|input| input.0);
        options.predictions = self.take::<Input>("predictions")?.map(|input| input.0);
        options.decisions = self.take::<Input>("decisions")?.map(|input| input.0);
        options.missing = self.codes("missing")?;
        options.errors = self.choice("errors")?;
        options.no_reverse = self.several("no_reverse")?;
        self.set("leaderboard", &mut options.leaderboard)?;
        options.constructs = self.pairs("construct")?;
        options.aliases = self.pairs("alias")?;
        options.variants = self.by_benchmark("variant")?;
        options.metrics = self.by_benchmark("metric")?;
        let scales = self.by_benchmark::<[f64; 2]>("scale")?.into_iter();
        options.scales = scales.map(|(benchmark, [low, high])| (benchmark, low, high)).collect();
        options.reverse = self.several("reverse")?;
        options.include = self.several("include")?;
        options.exclude = self.several("exclude")?;
        options.factors = self.several("factor")?;
        options.ignore_columns = self.several("ignore_column")?;
        options.duplicates = self.choice("duplicates")?;
        options.sheet = self.take("sheet")?;
        self.set("trust_ids", &mut options.trust_ids)?;
        self.set("skip_damaged", &mut options.skip_damaged)?;
        self.set("transpose", &mut options.transpose)?;
        self.set("benchmark_from_file", &mut options.benchmark_from_file)?;
        self.layout(&mut options)?;
        Ok(options)
    }

    fn layout(&mut self, ReadOptions { columns, limits, .. }: &mut ReadOptions) -> PyResult<()> {
        columns.model = self.take("model_column")?;
        columns.item = self.take("item_column")?;
        columns.score = self.take("score_column")?;
        columns.benchmark = self.take("benchmark_column")?;
        columns.subset = self.take("subset_column")?;
        columns.construct = self.take("construct_column")?;
        columns.variant = self.take("variant_column")?;
        columns.repeat = self.take("repeat_column")?;
        columns.prediction = self.take("prediction_column")?;
        columns.text = self.take("text_column")?;
        self.set("max_cells", &mut limits.cells)?;
        self.set("max_rows", &mut limits.rows)?;
        self.set("max_line_bytes", &mut limits.line_bytes)?;
        self.set("max_depth", &mut limits.depth)?;
        self.set("max_bytes", &mut limits.bytes)
    }

    pub fn fit(&mut self) -> PyResult<FitOptions> {
        let mut options = FitOptions::default();
        let dims = self.pop("dims")?.filter(|dims| !dims.eq("auto").unwrap_or(false));
        options.dims = dims.map(|dims| extract("dims", &dims)).transpose()?;
        options.family = self.choice("family")?.unwrap_or_default();
        options.method = self.choice("method")?.unwrap_or_default();
        options.structure = self.choice("structure")?.unwrap_or_default();
        options.rotation = self.choice("rotate")?.unwrap_or_default();
        options.max_iterations = self.take("max_iterations")?;
        options.tolerance = self.take("tolerance")?;
        options.link = self.take("link")?;
        self.set("prior", &mut options.prior)?;
        self.set("seed", &mut options.seed)?;
        Ok(options)
    }

    pub fn audit(&mut self) -> PyResult<AuditOptions> {
        let mut options = AuditOptions::default();
        options.fit = self.fit()?;
        options.anchors = self.several("anchor")?;
        options.sets = self.take("sets")?;
        options.cluster = self.take("cluster")?;
        options.covariates = self.several("covariate")?;
        options.dif = self.take("dif")?;
        self.set("fdr", &mut options.fdr)?;
        self.set("rival_ratio", &mut options.rival_ratio)?;
        self.set("added_variance", &mut options.added_variance)?;
        self.set("item_fit", &mut options.item_fit)?;
        self.set("dependence", &mut options.dependence)?;
        Ok(options)
    }

    pub fn shorten(&mut self) -> PyResult<ShortenOptions> {
        let mut options = ShortenOptions::default();
        options.fit = self.fit()?;
        if let Some(size) = self.pop("size")? {
            options.size = size.to_string().parse().map_err(work::exception)?;
        }
        options.targets = self.several("target")?;
        self.set("per_benchmark", &mut options.per_benchmark)?;
        self.set("clean", &mut options.clean)?;
        self.set("fdr", &mut options.fdr)?;
        self.set("folds", &mut options.folds)?;
        options.anchors = self.several("anchor")?;
        self.set("rival_ratio", &mut options.rival_ratio)?;
        self.set("added_variance", &mut options.added_variance)?;
        Ok(options)
    }

    pub fn next(&mut self) -> PyResult<NextOptions> {
        let mut options = NextOptions::default();
        options.targets = self.several("target")?;
        self.set("count", &mut options.count)?;
        self.set("target_se", &mut options.target_se)?;
        self.set("clean", &mut options.clean)?;
        Ok(options)
    }

    pub fn import(&mut self) -> PyResult<ImportOptions> {
        let mut options = ImportOptions::default();
        (options.out, options.items_out) = (self.take("out")?, self.take("items_out")?);
        (options.to, options.format) = (self.choice("to")?, self.choice("format")?);
        Ok(options)
    }

    pub fn simulate(&mut self) -> PyResult<SimulateOptions> {
        let mut options = SimulateOptions::default();
        options.family = self.choice("family")?.unwrap_or_default();
        self.set("models", &mut options.models)?;
        self.set("items", &mut options.items)?;
        self.set("correlation", &mut options.correlation)?;
        self.set("clean", &mut options.clean)?;
        self.set("faults", &mut options.faults)?;
        self.set("skewed", &mut options.skewed)?;
        self.set("guessing", &mut options.guessing)?;
        self.set("nuisance", &mut options.nuisance)?;
        self.set("twins", &mut options.twins)?;
        self.set("observed", &mut options.observed)?;
        self.set("long", &mut options.long)?;
        self.set("seed", &mut options.seed)?;
        Ok(options)
    }

    /// Does `work` on as many threads as were asked for, unless a keyword is left that nothing took.
    pub fn run(
        mut self,
        work: impl FnOnce(&dyn Observer) -> mirtle::Result<Kind> + Send,
    ) -> PyResult<Outcome> {
        let threads = self.take("threads")?;
        if threads.is_some_and(|threads| !(1..=1024).contains(&threads)) {
            return Err(UsageError::new_err("threads must be from 1 to 1024"));
        }
        if let Some((name, _)) = self.0.iter().next() {
            return Err(PyTypeError::new_err(format!("unexpected keyword argument {name:?}")));
        }
        Ok(Outcome { kind: work::run(self.0.py(), threads, work)?, threads })
    }
}
