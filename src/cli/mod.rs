//! The command line: one small file per command, each of which parses, calls and prints.

mod audit;
mod choices;
mod compare;
mod completions;
mod console;
mod demo;
mod fit;
mod flags;
mod gate;
mod help;
mod import;
mod input;
mod leaderboard;
mod man;
mod next;
mod options;
mod pipelines;
mod predict;
mod replace;
mod score;
mod shorten;
mod simulate;
mod validate;
mod versus;

use std::ffi::OsString;

use clap::{FromArgMatches, Parser, Subcommand};

use crate::error::{Error, ErrorKind, Result};
use console::Console;

/// Find out what an AI benchmark really measures.
#[derive(Parser)]
#[command(
    name = "mirtle",
    version,
    max_term_width = 100,
    after_help = "Start with:\n  mirtle demo\n  mirtle audit responses.csv --items items.csv\n  mirtle versus logs/ --baseline MODEL"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print only warnings and errors
    #[arg(long, short, global = true)]
    quiet: bool,
    /// Replace files in the output folder that mirtle did not write
    #[arg(long, global = true)]
    force: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Audit(audit::Args),
    Versus(versus::Args),
    Fit(fit::Args),
    Predict(predict::Args),
    Validate(validate::Args),
    Pipelines(pipelines::Args),
    Shorten(shorten::Args),
    Score(score::Args),
    Next(next::Args),
    Compare(compare::Args),
    Import(import::Args),
    Simulate(simulate::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    /// Runs the command and returns its exit status.
    fn run(self, console: &Console) -> Result<u8> {
        match self {
            Self::Demo(args) => args.run(console),
            Self::Audit(args) => args.run(console),
            Self::Versus(args) => args.run(console),
            Self::Completions(args) => args.run(console).map(|()| 0),
            Self::Man(args) => args.run(console).map(|()| 0),
            Self::Fit(args) => args.run(console).map(|()| 0),
            Self::Predict(args) => args.run(console).map(|()| 0),
            Self::Simulate(args) => args.run(console).map(|()| 0),
            Self::Pipelines(args) => args.run(console).map(|()| 0),
            Self::Validate(args) => args.run(console).map(|()| 0),
            Self::Shorten(args) => args.run(console).map(|()| 0),
            Self::Score(args) => args.run(console).map(|()| 0),
            Self::Next(args) => args.run(console).map(|()| 0),
            Self::Compare(args) => args.run(console).map(|()| 0),
            Self::Import(args) => args.run(console).map(|()| 0),
        }
    }
}

/// Runs the `mirtle` command on `args`, the first of which is the program, and returns its exit status.
/// It takes over the process's Ctrl-C handler.
///
/// ```
/// assert_eq!(mirtle::run_command(["mirtle", "--version"]), 0);
/// ```
pub fn run_command<T: Into<OsString>>(args: impl IntoIterator<Item = T>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let parsed = help::command().try_get_matches_from(&args);
    let (cli, matches) = match parsed.and_then(|own| Ok((Cli::from_arg_matches(&own)?, own))) {
        Ok(parsed) => parsed,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let console = Console::new(cli.quiet, &args);
    let outcome = rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .build()
        .map_err(|cause| {
            Error::usage(format!("cannot start threads: {cause}")).help("lower --threads")
        })
        .and_then(|pool| {
            pool.install(|| match cli.force {
                true => crate::force(|| cli.command.run(&console)),
                false => replace::check(&matches).and_then(|()| cli.command.run(&console)),
            })
        });
    outcome.unwrap_or_else(|error| {
        console.error(&error);
        match error.kind() {
            ErrorKind::Usage => 2,
            ErrorKind::Interrupted => 130,
            _ => 1,
        }
    })
}
