//! The `mirtle` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(mirtle::run_command(std::env::args_os()))
}
