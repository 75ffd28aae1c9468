//! Any result of the library, as one Python class.

use std::path::PathBuf;

use mirtle::{
    Audit, Column, Comparison, Fit, Import, ItemAnalysis, Leaderboard, NextItems, Pipelines,
    Replay, Scores, ShortForm, Simulation, Table, Validation, Versus,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::keywords::choice;
use crate::work;

pub enum Kind {
    Audit(Box<Audit>),
    Comparison(Box<Comparison>),
    Fit(Box<Fit>),
    Import(Box<Import>),
    ItemAnalysis(Box<ItemAnalysis>),
    Leaderboard(Box<Leaderboard>),
    NextItems(Box<NextItems>),
    Pipelines(Box<Pipelines>),
    Replay(Box<Replay>),
    Scores(Box<Scores>),
    ShortForm(Box<ShortForm>),
    Simulation(Box<Simulation>),
    Validation(Box<Validation>),
    Versus(Box<Versus>),
}

/// Evaluates `body` for whichever result this is, except for those that have an arm of their own.
macro_rules! each {
    ($outcome:expr, $result:ident => $body:expr) => {
        each!($outcome, $result => $body, [Import, NextItems, Replay])
    };
    ($outcome:expr, $result:ident => $body:expr, [$($also:ident),*] $(, $other:pat => $instead:expr)?) => {
        match &$outcome.kind {
            Kind::Audit($result) => $body,
            Kind::Comparison($result) => $body,
            Kind::Fit($result) => $body,
            Kind::ItemAnalysis($result) => $body,
            Kind::Simulation($result) => $body,
            Kind::Pipelines($result) => $body,
            Kind::Scores($result) => $body,
            Kind::ShortForm($result) => $body,
            Kind::Validation($result) => $body,
            Kind::Versus($result) => $body,
            Kind::Leaderboard($result) => $body,
            $(Kind::$also($result) => $body,)*
            $($other => $instead,)?
        }
    };
}

#[pyclass(frozen, module = "mirtle._native")]
pub struct Outcome {
    pub kind: Kind,
    /// As the call that made it was given them, for the work that follows.
    pub threads: Option<usize>,
}

/// Each column's name, kind and values.
type Columns = Vec<(String, &'static str, Py<PyAny>)>;

fn lacks(what: &str) -> PyErr {
    PyTypeError::new_err(format!("this result has no {what}"))
}

impl Outcome {
    pub fn bank(&self) -> PyResult<&Fit> {
        match &self.kind {
            Kind::Audit(audit) => Ok(audit.fit()),
            Kind::Fit(fit) => Ok(fit),
            Kind::ItemAnalysis(analysis) => Ok(analysis.fit()),
            Kind::ShortForm(form) => Ok(form.fit()),
            Kind::Leaderboard(_) => Err(lacks("items: only score and predict take a leaderboard")),
            _ => Err(lacks("fit")),
        }
    }

    fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        work::run(py, self.threads, |_| Ok(work()))
    }
}

#[pymethods]
impl Outcome {
    fn summary(&self) -> String {
        each!(self, result => result.summary())
    }

    fn warnings(&self) -> Vec<String> {
        each!(self, result => result.warnings().to_vec())
    }

    fn notes(&self) -> Vec<String> {
        each!(self, result => result.notes().to_vec())
    }

    fn tables(&self, py: Python) -> PyResult<Vec<(&'static str, Columns)>> {
        let tables = self.run(py, || each!(self, result => result.tables()))?;
        tables.iter().map(|(name, table)| Ok((*name, columns(py, table)?))).collect()
    }

    fn save(
        &self,
        py: Python,
        folder: PathBuf,
        format: &str,
        force: bool,
    ) -> PyResult<Vec<PathBuf>> {
        let format = choice("format", format)?;
        let save = || each!(self, result => result.save(folder, format).map_err(work::exception), [], _ => Err(lacks("files")));
        self.run(py, || if force { mirtle::force(save) } else { save() })?
    }

    fn figures(&self, py: Python) -> PyResult<Vec<(String, String)>> {
        self.run(py, || match &self.kind {
            Kind::Audit(audit) => audit.figures(),
            Kind::Pipelines(pipelines) => pipelines.figures(),
            Kind::Versus(versus) => versus.figures(),
            Kind::Leaderboard(board) => board.figures(),
            _ => Vec::new(),
        })
    }

    fn html(&self, py: Python) -> PyResult<String> {
        match &self.kind {
            Kind::Audit(audit) => self.run(py, || audit.html()),
            Kind::Pipelines(pipelines) => self.run(py, || pipelines.html()),
            Kind::Versus(versus) => self.run(py, || versus.html()),
            Kind::Leaderboard(board) => {
                self.run(py, || board.html())?.ok_or_else(|| lacks("report"))
            }
            _ => Err(lacks("report")),
        }
    }

    fn fit(&self) -> PyResult<Self> {
        if let Kind::Leaderboard(board) = &self.kind {
            return Ok(Self { kind: Kind::Leaderboard(board.clone()), threads: self.threads });
        }
        Ok(Self { kind: Kind::Fit(self.bank()?.clone().into()), threads: self.threads })
    }

    fn predict(&self, py: Python) -> PyResult<Columns> {
        if let Kind::Leaderboard(board) = &self.kind {
            return columns(py, &self.run(py, || board.predict())?);
        }
        let fit = self.bank()?;
        columns(py, &self.run(py, || fit.predict())?)
    }
}

fn columns(py: Python, table: &Table) -> PyResult<Columns> {
    let convert = |(name, column): (&str, &Column)| {
        let (kind, values) = match column {
            Column::Text(values) => ("text", values.into_py_any(py)?),
            Column::Integer(values) => ("integer", values.into_py_any(py)?),
            Column::Boolean(values) => ("boolean", values.into_py_any(py)?),
            Column::Number(values) => {
                let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_ne_bytes()).collect();
                ("number", PyByteArray::new(py, &bytes).into_py_any(py)?)
            }
            _ => return Err(PyTypeError::new_err(format!("{name} is of an unknown type"))),
        };
        Ok((name.to_owned(), kind, values))
    };
    table.columns().map(convert).collect()
}
