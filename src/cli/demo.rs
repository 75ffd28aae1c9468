//! `mirtle demo`.

use std::path::PathBuf;

use super::Console;
use super::audit::AuditArgs;
use crate::data::Suite;
use crate::error::Result;
use crate::read::{Input, ReadOptions};
use crate::report::terminal::paragraph;

const RESPONSES: &[u8] = include_bytes!("../../data/demo/responses.csv");
const ITEMS: &[u8] = include_bytes!("../../data/demo/items.csv");

/// Audit a small simulated suite that is built in
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirtle demo --out demo")]
pub(super) struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR", default_value = "mirtle-demo")]
    out: PathBuf,
    #[command(flatten)]
    audit: AuditArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<u8> {
        let options = ReadOptions {
            items: Some(Input::memory("simulated items", ITEMS)),
            ..ReadOptions::default()
        };
        let suite =
            Suite::read(&[Input::memory("simulated responses", RESPONSES)], &options, console)?;
        let planted = "This suite is simulated. Confounded items were planted in about 90% of over-refusal, 70% of bias-qa, 15% of jailbreaks and 5% of the rest. Models lean to one key on misinformation, three items of privacy are misfiled, and one model falls short on physics.";
        console.summary(&paragraph("", planted));
        self.audit.run(suite, &self.out, console)
    }
}
