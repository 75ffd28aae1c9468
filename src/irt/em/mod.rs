//! Marginal maximum likelihood.
