//! Suspect answer keys.
