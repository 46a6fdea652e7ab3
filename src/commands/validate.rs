use std::path::PathBuf;

use anyhow::Result;
use console::style;
use graft_repair::{Checked, validate};
use serde_json::json;

use super::Found;
use crate::args::Testing;
use crate::output;
use crate::progress::StatusLine;

/// Test patch files against the project's whole suite
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft validate . fix.diff
  graft validate ~/shop candidates/*.diff --json

The exit status is 0 if any patch is plausible.")]
pub(crate) struct Args {
    /// The project's folder
    dir: PathBuf,

    /// Unified diffs, each tested on its own
    #[arg(required = true, value_name = "PATCH")]
    patches: Vec<PathBuf>,

    #[command(flatten)]
    testing: Testing,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let how = args.testing.preparation();
    let checked = validate(&args.dir, &args.patches, &how, &|e| status.show(e))?;
    drop(status);
    if json {
        output::json(&json!({ "patches": checked }))?;
    } else {
        output::lines(checked.iter().map(row))?;
    }
    Ok(Found::when(checked.iter().any(Checked::is_plausible)))
}

fn row(checked: &Checked) -> String {
    let verdict = style(format!("{:16}", checked.verdict));
    let verdict = if checked.is_plausible() {
        verdict.green()
    } else {
        verdict.red()
    };
    let reason = checked
        .reason
        .as_deref()
        .and_then(|reason| reason.lines().next());
    let reason = reason
        .map(|reason| format!("  ({reason})"))
        .unwrap_or_default();
    format!(
        "{verdict}  {}",
        output::printable(&format!("{}{reason}", checked.path.display()))
    )
}
