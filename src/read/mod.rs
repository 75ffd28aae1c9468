//! Tables and harness logs, read into the validated types.
