//! The pool's responses, joined across files under one catalogue of models and items.

mod assemble;
mod catalogue;
mod identity;
mod runs;
mod variants;

pub(super) use assemble::{records, suite};
pub(super) use catalogue::{Catalogue, Sides};
