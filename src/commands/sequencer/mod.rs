mod evaluate;
mod prepare;
mod train;

use anyhow::Result;

use super::Found;
use crate::args::{cores, jobs};

/// Train and score the learned one-line model
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Prepare(prepare::Args),
    Train(train::Args),
    Evaluate(evaluate::Args),
}

pub(crate) fn run(command: Command, json: bool) -> Result<Found> {
    match command {
        Command::Prepare(args) => args.threads.run(|| prepare::run(&args, json)),
        Command::Train(args) => args.threads.run(|| train::run(&args, json)),
        Command::Evaluate(args) => args.threads.run(|| evaluate::run(&args, json)),
    }
}

#[derive(clap::Args)]
struct Threads {
    /// How many threads work, which does not change the result [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    jobs: Option<usize>,
}

impl Threads {
    fn run(&self, work: impl FnOnce() -> Result<Found> + Send) -> Result<Found> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.unwrap_or_else(cores))
            .build()?
            .install(work)
    }
}
