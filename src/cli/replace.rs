//! Stopping before the work if it would end by replacing something of the user's.

use std::path::PathBuf;

use crate::data::listing;
use crate::error::Result;
use crate::report::output::{spare, spare_decisions};

const FIT: &str = "summary fit item_parameters model_traits";
const AUDIT: &str = "report review findings item_report benchmark_report constructs model_scores";

/// Checks the main files that a command writes. Any other is checked when it is ready.
pub(super) fn check(matches: &clap::ArgMatches) -> Result<()> {
    let Some((command, own)) = matches.subcommand() else { return Ok(()) };
    let Ok(Some(folder)) = own.try_get_one::<PathBuf>("out") else { return Ok(()) };
    let stems = match command {
        "audit" | "demo" => [FIT, AUDIT],
        "fit" => [FIT, ""],
        "shorten" => [FIT, "short_form short_form_error"],
        "validate" => ["summary", "validation calibration"],
        "pipelines" => ["summary", "report pipeline_scores"],
        "compare" => ["summary", "comparison congruence"],
        "versus" => ["summary", "report model_differences changed_items"],
        _ => return Ok(()),
    };
    let format =
        own.try_get_raw("format").ok().flatten().and_then(|mut values| values.next()?.to_str());
    let path = |stem: &str| {
        folder.join(stem).with_extension(match stem {
            "summary" | "fit" => "json",
            "report" => "html",
            _ => format.unwrap_or("csv"),
        })
    };
    let paths: Vec<PathBuf> = stems.iter().flat_map(|s| s.split_whitespace()).map(path).collect();
    let listed = listing::of(folder);
    spare(&paths, |path| listed.contains(path)).and_then(|()| spare_decisions(&listed))
}
