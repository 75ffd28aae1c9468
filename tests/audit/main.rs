//! `fit`, `audit`, `predict`, `simulate` and `demo`, through the binary.

mod calibration;
mod causes;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod families;
mod invariance;
mod manual;
mod planted;
mod real;
mod saved;
mod simulated;
mod suites;
mod unplanted;
mod verdicts;
