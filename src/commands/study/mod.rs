mod agreement;
mod history;
mod reach;

use anyhow::Result;

use graft_worker::Study;

use super::Found;
use super::experiment::coordinate::{RunArgs, run_as};

/// Measure one part of repair
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Reach(reach::Args),
    Agreement(agreement::Args),
    /// Hold hints against the developers' fixes, beside three baselines
    #[command(after_help = "Example:\n  graft study hints hints.toml --out runs/hints")]
    Hints(RunArgs),
    /// Classify the simple fixes, and look for their ingredients in the program and the corpus
    #[command(
        after_help = "Example:\n  graft study ingredients table-1.toml --out runs/ingredients"
    )]
    Ingredients(RunArgs),
    /// Tell how soon each way to search finds a simple fix's ingredient
    #[command(after_help = "Example:\n  graft study search table-1.toml --out runs/search")]
    Search(RunArgs),
    /// Repair from the faulty statement and a candidate that holds the ingredient
    #[command(after_help = "Example:\n  graft study reuse reuse.toml --out runs/reuse")]
    Reuse(RunArgs),
    /// Hold the rankings by bug reports against what the fixes changed
    #[command(after_help = "Example:\n  graft study localization reports.toml --out runs/reports")]
    Localization(RunArgs),
    /// Tell whether the learned model has the developer's fix among its candidates for the line
    #[command(after_help = "Example:\n  graft study sequencer one-line.toml --out runs/one-line")]
    Sequencer(RunArgs),
    History(history::Args),
}

pub(crate) fn run(command: Command, json: bool) -> Result<Found> {
    match command {
        Command::Reach(args) => reach::run(args, json),
        Command::Agreement(args) => agreement::run(args, json),
        Command::Hints(args) => run_as(args, Some(Study::Hints), json),
        Command::Ingredients(args) => run_as(args, Some(Study::Ingredients), json),
        Command::Search(args) => run_as(args, Some(Study::Search), json),
        Command::Reuse(args) => run_as(args, Some(Study::Reuse), json),
        Command::Localization(args) => run_as(args, Some(Study::Localization), json),
        Command::Sequencer(args) => run_as(args, Some(Study::Sequencer), json),
        Command::History(args) => history::run(args, json),
    }
}
