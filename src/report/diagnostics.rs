//! The tables of the item analysis.
