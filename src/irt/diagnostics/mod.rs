//! Item analysis and fit statistics.
