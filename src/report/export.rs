//! Responses as other tools take them.
