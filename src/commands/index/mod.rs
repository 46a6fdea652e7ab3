mod build;
mod inspect;
mod serve;

use std::path::PathBuf;

use anyhow::Result;
use graft_project::Problem;

use super::Found;
use crate::output;

/// Build, serve and check an index of other people's code
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Build(build::Args),
    Serve(serve::Args),
    /// Describe an index's shards
    Stats(Folders),
    /// Hold every file of an index against its checksum
    Verify(Folders),
    /// List the libraries that `index build --libraries` fetches
    Libraries,
}

pub(crate) fn run(command: Command, json: bool) -> Result<Found> {
    match command {
        Command::Build(args) => build::run(args, json),
        Command::Serve(args) => serve::run(args, json),
        Command::Stats(folders) => inspect::stats(&folders.shards()?, json),
        Command::Verify(folders) => inspect::verify(&folders.shards()?, json),
        Command::Libraries => list_libraries(json),
    }
}

fn list_libraries(json: bool) -> Result<Found> {
    let libraries: Vec<String> = graft_indexer::well_known_libraries()
        .iter()
        .map(ToString::to_string)
        .collect();
    if json {
        output::json(&serde_json::json!({ "libraries": libraries }))?;
    } else {
        output::lines(libraries)?;
    }
    Ok(Found::Something)
}

#[derive(clap::Args)]
pub(crate) struct Folders {
    /// The folders of indexes, or of single shards
    #[arg(value_name = "INDEX", required_unless_present = "index")]
    folders: Vec<PathBuf>,

    /// The same, as other commands spell it
    #[arg(long, value_name = "INDEX")]
    index: Vec<PathBuf>,
}

impl Folders {
    fn shards(&self) -> Result<Vec<PathBuf>, Problem> {
        let indexes = self.folders.iter().chain(&self.index);
        let shards = indexes.map(|index| graft_indexer::shard_folders(index));
        Ok(shards.collect::<Result<Vec<_>, _>>()?.concat())
    }
}
