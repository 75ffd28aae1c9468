//! Putting a fit to work, through the binary: validate, score, shorten, next and compare.

mod adaptive;
#[path = "../common/mod.rs"]
mod common;
mod comparison;
mod linking;
mod scoring;
mod short_forms;
mod validation;

use common::{Row, Run, Sandbox};

/// A wide table of responses.
#[derive(Clone)]
struct Wide {
    items: Vec<String>,
    models: Vec<(String, Vec<f64>)>,
}

impl Wide {
    fn models(&self, range: std::ops::Range<usize>) -> Self {
        Self { items: self.items.clone(), models: self.models[range].to_vec() }
    }

    /// Writes the items for which `keep(position, id)` holds.
    fn write(&self, sandbox: &Sandbox, name: &str, keep: impl Fn(usize, &str) -> bool) {
        let kept = || (0..self.items.len()).filter(|&i| keep(i, &self.items[i]));
        let mut text = kept().fold("model".to_owned(), |line, i| line + "," + &self.items[i]);
        for (model, scores) in &self.models {
            text += &kept().fold(format!("\n{model}"), |line, i| format!("{line},{}", scores[i]));
        }
        sandbox.write(name, text + "\n");
    }
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn ok(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.ok(&words(command))
}

/// Runs a command that must fail with `status` and say `phrase`.
fn refused(sandbox: &Sandbox, command: &str, status: i32, phrase: &str) {
    let run = sandbox.run(&words(command));
    assert!(run.status == status && run.remarks().contains(phrase), "{command}: {run:?}");
}

/// Simulates a suite in `sim`, with its first `old` models in `old.csv` and the rest in `new.csv`.
fn simulated(options: &str, old: usize) -> (Sandbox, Wide) {
    let sandbox = Sandbox::new();
    ok(&sandbox, &format!("simulate --out sim {options}"));
    let text = sandbox.read("sim/responses.csv");
    let mut lines = text.lines().map(|line| line.split(','));
    let items = lines.next().unwrap().skip(1).map(String::from).collect();
    let model = |mut cells: std::str::Split<char>| {
        (cells.next().unwrap().to_owned(), cells.map(|cell| cell.parse().unwrap()).collect())
    };
    let all = Wide { items, models: lines.map(model).collect() };
    let new = all.models(old..all.models.len());
    all.models(0..old).write(&sandbox, "old.csv", |_, _| true);
    new.write(&sandbox, "new.csv", |_, _| true);
    (sandbox, new)
}

/// The rows of a `score` table that are for the whole suite.
fn whole_suite(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    sandbox.rows(name).into_iter().filter(|row| row.text("benchmark").is_empty()).collect()
}

fn column(rows: &[Row], name: &str) -> Vec<f64> {
    rows.iter().map(|row| row.number(name)).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn correlation(x: &[f64], y: &[f64]) -> f64 {
    let covariance = |x: &[f64], y: &[f64]| {
        mean(x.iter().zip(y).map(|(a, b)| a * b)) - mean(x.to_vec()) * mean(y.to_vec())
    };
    covariance(x, y) / (covariance(x, x) * covariance(y, y)).sqrt()
}
