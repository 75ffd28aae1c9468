//! How a model was run, beyond what its name shows.

use std::collections::{BTreeMap, BTreeSet};

use crate::read::file::json::Json;
use crate::stats::name_key;

pub(super) const SHOTS: &str = "shots";
pub(super) const VERSION: &str = "task version";
/// In front of a task's own arguments, which may only choose among its items.
pub(super) const TASK: &str = "task.";

/// The last words of settings that do not change what is being measured, or are secret.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "seed", "key", "token", "secret", "password", "authorization", "headers", "env", "url", "dir",
    "device", "device_map", "batch_size", "parallel_size", "parallelize", "utilization", "cache",
    "connections", "concurrent", "concurrent_requests", "retries", "timeout", "shuffle",
    "trust_remote_code", "max_eval_instances", "eval_splits", "batch", "epochs",
];
const SHOT_NAMES: &[&str] =
    &["fewshot", "few_shot", "num_fewshot", "n_shots", "num_shots", "shots", "max_train_instances"];
/// A longer value is cut, and told from others by a hash.
const VALUE_BYTES: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn set(&mut self, name: &str, value: &str) {
        let last = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let is_idle = |word: &&str| {
            last.strip_suffix(word).is_some_and(|r| r.is_empty() || r.ends_with(['_', '-']))
        };
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        // A bare `limit` counts samples, while one of messages or tokens changes the system.
        if ["", "None", "[]", "N/A"].contains(&&*value)
            || last == "limit"
            || IDLE.iter().any(is_idle)
        {
            return;
        }
        let value = match value.parse::<f64>() {
            Ok(number) if value.len() < 16 && name != VERSION => number.to_string(),
            _ if value.len() <= VALUE_BYTES => value,
            _ => format!(
                "{}…{:04x}",
                &value[..value.floor_char_boundary(VALUE_BYTES - 8)],
                name_key(&value) as u16
            ),
        };
        self.0.insert(if SHOT_NAMES.contains(&&*last) { SHOTS } else { name }.into(), value);
    }

    /// Adds the members of an object, however nested, or of text such as `a=1,b=2`.
    pub fn extend(&mut self, prefix: &str, all: Json) {
        if all.is_string() {
            let text = all.text();
            for (name, value) in text.split(',').filter_map(|pair| pair.split_once('=')) {
                self.set(&format!("{prefix}{}", name.trim()), value);
            }
        }
        for (name, value) in all.object().0 {
            match value.is_object() {
                true if name.ends_with("headers") || name == "env" => {}
                true => self.extend(&format!("{prefix}{name}."), value),
                false => self.set(&format!("{prefix}{name}"), &value.text()),
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The names of the settings in which the two differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(other.0.keys()).map(String::as_str);
        names.filter(|name| self.get(name) != other.get(name)).collect()
    }
}
