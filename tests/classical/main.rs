//! Marginal likelihood, rotations, item analysis and key suspicion, through the binary.

mod agreement;
mod analysis;
#[path = "../common/mod.rs"]
mod common;
mod keys;
mod scales;
