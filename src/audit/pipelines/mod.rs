//! How scores and ranks depend on the evaluation pipeline.
