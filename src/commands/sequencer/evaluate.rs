use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use graft_project::Problem;
use graft_sequencer::{BEAM_WIDTH, Model, Split, read_samples};
use serde_json::json;

use super::Threads;
use crate::args::count;
use crate::commands::Found;
use crate::output;
use crate::progress::StatusLine;

const TOPS: [usize; 4] = [1, 5, 10, BEAM_WIDTH];

/// Count how often the developer's line is among a model's first 1, 5, 10 and 50 candidates
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft sequencer evaluate samples
  graft sequencer evaluate samples/validation.jsonl --model model")]
pub(crate) struct Args {
    /// A file of samples, or a folder with test.jsonl
    samples: PathBuf,

    /// A model's file or folder [default: the one built in]
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,

    /// Take only the first of every N samples
    #[arg(long, value_name = "N", default_value = "1", value_parser = count)]
    every: usize,

    #[command(flatten)]
    pub(super) threads: Threads,
}

pub(super) fn run(args: &Args, json: bool) -> Result<Found> {
    let named = args.model.as_deref().map(Model::open).transpose()?;
    let model = Model::or_shipped(named.as_ref());
    let path = if args.samples.is_dir() {
        args.samples.join(Split::Test.file_name())
    } else {
        args.samples.clone()
    };
    let samples: Vec<_> = read_samples(&path, model.recipe().context)?
        .into_iter()
        .step_by(args.every)
        .collect();
    if samples.is_empty() {
        bail!(Problem::new(
            format!("{} has no samples", path.display()),
            "give `graft sequencer prepare` a source with --test, or longer histories for validation.jsonl"
        ));
    }
    let (status, done, total) = (StatusLine::new(), AtomicUsize::new(0), samples.len());
    let ranks = model.ranks(&samples, &|| {
        status.set(&format!(
            "Sample {} of {total}",
            done.fetch_add(1, Ordering::Relaxed) + 1
        ))
    });
    drop(status);
    let matches = TOPS.map(|top| (top, ranks.iter().flatten().filter(|it| **it <= top).count()));
    if json {
        let within = matches.map(|(top, matches)| json!({ "top": top, "matches": matches }));
        output::json(
            &json!({ "model": model.checksum(), "recipe": output::as_written(model.recipe())?, "samples": total, "within": within }),
        )?;
    } else {
        output::lines(matches.map(|(top, matches)| {
            format!(
                "top {top:<2}  {matches} of {total}, {:.1}%",
                100.0 * matches as f64 / total as f64
            )
        }))?;
    }
    Ok(Found::Something)
}
