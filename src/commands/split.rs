use std::path::PathBuf;

use anyhow::Result;
use graft_history::History;
use serde_json::json;

use super::Found;
use crate::output::{self, counted, printable};
use crate::progress::StatusLine;

/// Copy a git history into a new repository that has one file for each Java method
#[derive(clap::Args)]
#[command(after_help = "Example:
  graft split ~/shop --out shop-methods.git")]
pub(crate) struct Args {
    /// The clone to read, which is never changed
    #[arg(default_value = ".")]
    repository: PathBuf,

    /// A new folder, which becomes a bare repository
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let (history, status) = (History::open(&args.repository)?, StatusLine::new());
    if history.is_shallow() {
        status.say(&output::labelled(
            "note:",
            "this clone is shallow, so the copy lacks the older commits too",
        ));
    }
    let commits = history.rewrite(&args.out, &graft_localize::method_files, &|done, all| {
        status.set(&format!("Commit {done} of {all}"))
    })?;
    drop(status);
    output::say(printable(&format!(
        "Wrote {} to {}; `git clone` it to see the files.",
        counted(commits, "commit", "commits"),
        args.out.display()
    )));
    json.then(|| output::json(&json!({ "commits": commits, "out": args.out.to_string_lossy() })))
        .transpose()?;
    Ok(Found::Something)
}
