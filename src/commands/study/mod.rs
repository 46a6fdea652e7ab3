mod agreement;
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
}

pub(crate) fn run(command: Command, json: bool) -> Result<Found> {
    match command {
        Command::Reach(args) => reach::run(args, json),
        Command::Agreement(args) => agreement::run(args, json),
        Command::Hints(args) => run_as(args, Some(Study::Hints), json),
    }
}
