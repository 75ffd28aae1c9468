//! The options of every command that reads responses.
