mod agreement;
mod reach;

use anyhow::Result;

use super::Found;

/// Measure one part of repair
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Reach(reach::Args),
    Agreement(agreement::Args),
}

pub(crate) fn run(command: Command, json: bool) -> Result<Found> {
    match command {
        Command::Reach(args) => reach::run(args, json),
        Command::Agreement(args) => agreement::run(args, json),
    }
}
