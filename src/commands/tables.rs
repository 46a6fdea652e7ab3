use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use graft_evaluation::{Format, Results};
use serde_json::json;

use super::Found;
use crate::output;

/// Make the paper's tables from results
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft tables runs/table-1 --published
  graft tables runs/table-1 other-tool.csv --format html > results.html")]
pub(crate) struct Args {
    /// Runs' folders, or results.csv files
    #[arg(required = true)]
    results: Vec<PathBuf>,

    /// html is one page with plots and diffs too
    #[arg(long, default_value = "markdown", value_parser = PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>()))]
    format: Format,

    /// Show the paper's figures for the same bugs beside them
    #[arg(long)]
    published: bool,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let results = Results::read(&args.results)?;
    for run in args
        .results
        .iter()
        .filter(|run| graft_worker::has_stale_verdicts(run))
    {
        let note = format!(
            "the labels have changed since {0} was written; `graft label {0}` brings it up to date",
            run.display()
        );
        output::say(output::labelled("note:", &note));
    }
    let results = if args.published {
        results.with_published()?
    } else {
        results
    };
    if json {
        output::json(&json!({ "tables": results.tables()? }))?;
    } else if results.is_empty() {
        output::say("The results have no rows yet.");
    } else {
        output::bytes(results.render(args.format)?.as_bytes())?;
    }
    Ok(Found::when(!results.is_empty()))
}
