//! `mirtle import`.

use super::Console;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub fn run(self, _console: &Console) -> Result<()> {
        Err(Error::usage("not built yet"))
    }
}
