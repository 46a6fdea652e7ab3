use std::path::PathBuf;

use anyhow::Result;
use graft_indexer::{BuildEvent, BuildOptions, Share, build, sources};
use graft_search::Variant;

use super::inspect;
use crate::commands::Found;
use crate::output::{self, counted};
use crate::progress::StatusLine;

/// Index a corpus; run it again to resume, to add projects, or to mend a damaged shard
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft index build --libraries --out libraries.index
  graft index build ~/corpus --out corpus.index
  graft index build ~/corpus --out corpus.index --shard 2/8
  graft index build ~/corpus --out both.index --postings k3wmd,ssfix")]
pub(crate) struct Args {
    /// A folder in which each folder, jar and zip is a project; or a file that lists Maven
    /// coordinates, one group:artifact:version a line
    #[arg(required_unless_present = "libraries")]
    corpus: Option<PathBuf>,

    /// Fetch and index the well-known libraries that `graft index libraries` lists
    #[arg(long, conflicts_with = "corpus")]
    libraries: bool,

    /// The index's folder
    #[arg(long, value_name = "INDEX")]
    out: PathBuf,

    /// Index only share I of N, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Share,

    /// What can be searched: k3wmd (sharpFix's), ssfix, k5wmd, k7wmd, k5wc1 to k5wc5 [default: k3wmd]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    postings: Vec<Variant>,

    /// Megabytes of source between checkpoints; memory grows with it
    #[arg(long, value_name = "MB", default_value = "128", value_parser = clap::value_parser!(u64).range(1..=1024))]
    segment_size: u64,
}

pub(super) fn run(args: Args, json: bool) -> Result<Found> {
    let options = BuildOptions {
        share: args.shard,
        postings: args.postings,
        segment_bytes: args.segment_size << 20,
    };
    let status = StatusLine::new();
    status.set("Listing the projects");
    let progress = |event: BuildEvent<'_>| match event {
        BuildEvent::Note(note) => status.note(&note),
        BuildEvent::Fetching { done, total } => {
            status.set(&format!("Fetching source jars: {done} of {total}"))
        }
        BuildEvent::Progress {
            project,
            done,
            total,
        } => {
            status.measure(done, total);
            status.set(project);
        }
    };
    let sources = sources(args.corpus.as_deref(), &args.out, args.shard, &progress)?;
    let built = build(&sources, &args.out, &options, &progress)?;
    drop(status);
    if json {
        output::json(&built)?;
    } else {
        let added = format!(
            "Indexed {}.",
            counted(built.added_projects, "new project", "new projects")
        );
        output::lines([added, inspect::describe(&built.shard)])?;
    }
    Ok(Found::Something)
}
