use std::path::PathBuf;

use anyhow::Result;
use graft_indexer::problem;
use graft_proto::{Credentials, Token};
use graft_search::Corpus;
use serde_json::json;

use super::Folders;
use crate::args::Serving;
use crate::commands::Found;
use crate::output::{self, counted};
use crate::progress::StatusLine;

/// Serve shards over gRPC until stopped; prints the URL to give to --index
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft index serve corpus.index
  graft index serve corpus.index/shard-2-of-8 --listen 0.0.0.0:7341 \\
      --token-file token --tls-cert host.pem --tls-key host.key")]
pub(crate) struct Args {
    #[command(flatten)]
    folders: Folders,

    /// Where to listen; anything but loopback needs a token and TLS
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7341")]
    listen: String,

    /// The file that holds the token that clients must show [default: the variable GRAFT_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    #[command(flatten)]
    serving: Serving,
}

pub(super) fn run(args: Args, json: bool) -> Result<Found> {
    let shards = args.folders.shards()?;
    let token = Token::find(args.token_file.as_deref()).map_err(problem)?;
    let listener = args.serving.bind(&args.listen, token)?;
    let status = StatusLine::new();
    status.set("Verifying the shards");
    shards
        .iter()
        .try_for_each(|shard| graft_indexer::verify(shard))?;
    let locations: Vec<String> = shards
        .iter()
        .map(|shard| shard.to_string_lossy().into_owned())
        .collect();
    let corpus = graft_indexer::open(&locations, &Credentials::default(), &|note| {
        status.note(note)
    })?;
    drop(status);

    let served = corpus.describe().len();
    output::say(format!(
        "Serving {}. Ctrl-C stops.",
        counted(served, "shard", "shards")
    ));
    let announcement = json!({ "url": listener.url, "shards": served }).to_string();
    output::lines([if json {
        announcement
    } else {
        listener.url.clone()
    }])?;
    graft_indexer::serve(corpus, listener)?;
    Ok(Found::Something)
}
