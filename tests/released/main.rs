//! What the release 4f31e07 offered is still there: its Rust API, its flags and its columns.

mod api;
#[path = "../common/mod.rs"]
mod common;

use common::Sandbox;

/// What `record.py` saw the release's binary do.
fn recorded() -> serde_json::Value {
    serde_json::from_str(include_str!("surface.json")).unwrap()
}

fn words(text: &serde_json::Value) -> Vec<&str> {
    text.as_str().unwrap().split(' ').collect()
}

#[test]
fn every_flag_and_value_remains() {
    let sandbox = Sandbox::new();
    for (command, flags) in recorded()["flags"].as_object().unwrap() {
        let help = sandbox.ok(&[command, "--help"]).stdout;
        let offered: Vec<&str> =
            help.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
        for flag in words(flags) {
            assert!(offered.contains(&flag), "mirtle {command} has lost {flag}");
        }
    }
}

#[test]
fn every_file_and_column_remains() {
    let sandbox = Sandbox::new();
    for (command, files) in recorded()["runs"].as_object().unwrap() {
        sandbox.ok(&command.split(' ').collect::<Vec<_>>());
        for (file, columns) in files.as_object().unwrap() {
            assert!(sandbox.path(file).exists(), "mirtle {command} no longer writes {file}");
            let text = sandbox.read(file);
            let header: Vec<&str> = text.lines().next().unwrap_or("").split(',').collect();
            for column in words(columns).into_iter().filter(|column| !column.is_empty()) {
                assert!(header.contains(&column), "{file} has lost the column {column}");
            }
        }
    }
}
