use std::path::PathBuf;

use anyhow::Result;
use graft_sequencer::{Sources, Yield, benchmark_packages, prepare};
use serde_json::json;

use super::Threads;
use crate::commands::Found;
use crate::output::{self, printable};
use crate::progress::StatusLine;

/// Make samples from the one-line fixes of git histories, or from CodRep's datasets
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft sequencer prepare ~/clones/* --out samples
  graft sequencer prepare Datasets/Dataset{1,2,3,5} --test Datasets/Dataset4 --out samples")]
pub(crate) struct Args {
    /// A clone, or a dataset of CodRep. A twentieth of their samples is kept for validation
    #[arg(value_name = "SOURCE", required_unless_present = "test")]
    training: Vec<PathBuf>,

    /// A source for the test samples alone; may be repeated
    #[arg(long, value_name = "SOURCE")]
    test: Vec<PathBuf>,

    /// The folder for training.jsonl, validation.jsonl and test.jsonl
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,

    /// Train on no package that has these whole parts in its name, such as shop.core or core; may be repeated
    #[arg(long, value_name = "PACKAGE")]
    exclude: Vec<String>,

    /// Also train on the projects that graft is evaluated on, such as Apache Commons
    #[arg(long)]
    keep_benchmarks: bool,

    #[command(flatten)]
    pub(super) threads: Threads,
}

pub(super) fn run(args: &Args, json: bool) -> Result<Found> {
    let named = args
        .exclude
        .iter()
        .map(|it| it.trim_end_matches(['.', '*']).to_owned());
    let sources = Sources {
        training: args.training.clone(),
        test: args.test.clone(),
        excluded: benchmark_packages()
            .filter(|_| !args.keep_benchmarks)
            .chain(named.clone())
            .collect(),
    };
    let status = StatusLine::new();
    status.set("Reading the first source");
    let yields = prepare(&sources, &args.out, &|it| {
        status.set(&format!("{}: {} samples", it.source, samples(it)))
    })?;
    drop(status);
    for entry in named.filter(|entry| !yields.iter().any(|it| it.lost_to(entry))) {
        let note = format!(
            "--exclude {entry} left nothing out; it must be whole parts of a package's name"
        );
        output::say(output::labelled("note:", &note));
    }
    if json {
        output::json(&json!({ "sources": yields }))?;
    } else {
        output::lines(table(&yields))?;
    }
    let has_samples = yields.iter().any(|it| samples(it) > 0);
    if !has_samples {
        output::say("No change of one line in a method is left, so nothing was written.");
        output::say(output::labelled(
            "help:",
            match yields.iter().any(|it| it.excluded > 0) {
                true => {
                    "changes were excluded by their package; add --keep-benchmarks, or drop an --exclude"
                }
                false => "name a longer history; `git fetch --unshallow` completes a shallow clone",
            },
        ));
    }
    Ok(Found::when(has_samples))
}

fn samples(of: &Yield) -> usize {
    of.training + of.validation + of.test
}

fn table(yields: &[Yield]) -> Vec<String> {
    let counts = |it: &Yield| {
        [
            it.training,
            it.validation,
            it.test,
            it.duplicate,
            it.excluded,
            it.unfit,
        ]
    };
    let row = |counts: [usize; 6], name: &str| {
        format!(
            "{}  {}",
            counts.map(|it| format!("{it:>11}")).concat(),
            printable(name)
        )
    };
    let heading = [
        "training",
        "validation",
        "test",
        "duplicate",
        "excluded",
        "unfit",
    ]
    .map(|it| format!("{it:>11}"))
    .concat();
    let mut rows = vec![heading + "  source"];
    rows.extend(yields.iter().map(|it| row(counts(it), &it.source)));
    let totals = std::array::from_fn(|column| yields.iter().map(|it| counts(it)[column]).sum());
    rows.extend((yields.len() > 1).then(|| row(totals, "in all")));
    rows
}
