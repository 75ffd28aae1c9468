//! How reliable scores are.
