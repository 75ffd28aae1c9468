//! The reliability tables.
