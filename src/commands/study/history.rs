use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::commands::Found;
use crate::output;

/// Count the kinds of change in the small fixes of git histories, as hdrepair needs them
#[derive(clap::Args)]
#[command(after_help = "Example:
  graft study history ~/clones/*")]
pub(crate) struct Args {
    /// Clones of Java projects
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let kinds = graft_repair::kinds_of_fixes(&args.repositories)?;
    if json {
        let kinds: Vec<_> = kinds
            .iter()
            .map(|(kind, count)| json!({ "kind": kind, "count": count }))
            .collect();
        output::json(&json!({ "kinds": kinds }))?;
    } else if kinds.is_empty() {
        output::say(
            "No commit that says \"fix\" or \"bug\" makes a small change to one Java file.",
        );
    } else {
        output::lines(kinds.iter().map(|(kind, count)| format!("{count}\t{kind}")))?;
    }
    Ok(Found::when(!kinds.is_empty()))
}
