//! The command line: arguments, progress and printing.

mod args;
mod commands;
mod diagnostic;
mod interrupt;
mod output;
mod progress;
mod sarif;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::experiment::{coordinate, status, work};
use crate::commands::{
    Found, doctor, hint, index, label, localize, manuals, repair, search, sequencer, study, tables,
    validate,
};

/// Mends Java programs whose tests fail, by finding and adapting existing code
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  graft doctor             see what graft finds of the project in this folder
  graft repair             print a patch that makes its tests pass
  graft repair --apply     and write it into the project

Exit status: 0 found or done, 1 ran and found nothing, 2 could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100, help_heading = None)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Repair(Box<repair::Args>),
    Hint(hint::Args),
    Validate(validate::Args),
    Localize(localize::Args),
    Split(commands::split::Args),
    Doctor(doctor::Args),
    Search(search::Args),
    #[command(subcommand)]
    Index(index::Command),
    Run(coordinate::RunArgs),
    Coordinator(coordinate::CoordinatorArgs),
    Worker(work::Args),
    Status(status::Args),
    Label(label::Args),
    Tables(tables::Args),
    #[command(subcommand)]
    Study(study::Command),
    #[command(subcommand)]
    Sequencer(sequencer::Command),
    Completions(manuals::CompletionsArgs),
    Man(manuals::ManArgs),
    /// One task of a worker, in a process of its own
    #[command(hide = true)]
    Task,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Found::Something) => ExitCode::SUCCESS,
        Ok(Found::Nothing) => ExitCode::from(1),
        Err(error) => {
            interrupt::yield_to_clean_up();
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(Cli { command, json }: Cli) -> anyhow::Result<Found> {
    interrupt::clean_up_on_signals()?;
    match command {
        Command::Repair(args) => repair::run(*args, json),
        Command::Hint(args) => hint::run(args, json),
        Command::Validate(args) => validate::run(args, json),
        Command::Localize(args) => localize::run(args, json),
        Command::Split(args) => commands::split::run(args, json),
        Command::Search(args) => search::run(args, json),
        Command::Index(command) => index::run(command, json),
        Command::Run(args) => coordinate::run(args, json),
        Command::Coordinator(args) => coordinate::coordinator(args, json),
        Command::Worker(args) => work::run(args, json),
        Command::Status(args) => status::run(args, json),
        Command::Label(args) => label::run(args, json),
        Command::Tables(args) => tables::run(args, json),
        Command::Study(command) => study::run(command, json),
        Command::Sequencer(command) => sequencer::run(command, json),
        Command::Doctor(args) => doctor::run(args, json),
        Command::Completions(args) => {
            manuals::completions(args, manuals::public(&Cli::command()), json)
        }
        Command::Man(args) => manuals::man(args, manuals::public(&Cli::command()), json),
        Command::Task => graft_worker::serve_one_job().map(|()| Found::Something),
    }
}
