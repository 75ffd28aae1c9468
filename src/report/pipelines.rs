//! The tables and summary of a pipeline comparison.
