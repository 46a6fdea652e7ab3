use std::path::PathBuf;

use anyhow::Result;
use console::style;
use graft_project::Problem;
use graft_repair::{Likeness, Place, Similar, similar_code};
use graft_search::{Corpus, LocalTokens, Variant};
use serde_json::json;

use super::Found;
use crate::args::{self, Indexes};
use crate::output::{self, counted, printable};
use crate::progress::StatusLine;

const LINES_SHOWN: usize = 12;

/// Show the code that is like a given line, in an index or in the project itself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft search --index corpus.index --at src/Cart.java:42
  graft search --index http://127.0.0.1:7341 --at src/Cart.java:42 --top 50 --json
  graft search --at src/Cart.java:42")]
pub(crate) struct Args {
    /// The folder that FILE lies in
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// The line to find code like
    #[arg(long, value_name = "FILE:LINE")]
    at: Place,

    /// How many hits to show, up to 10,240 from an index
    #[arg(long, value_name = "N", default_value = "10", value_parser = args::count)]
    top: usize,

    /// What to compare: k3wmd, k5wmd, k7wmd, k5wc1 to k5wc5 or ssfix in an index, lcs0 to lcs2 in
    /// the project [default: the index's first postings, or lcs1]
    #[arg(long)]
    variant: Option<Likeness>,

    #[command(flatten)]
    indexes: Indexes,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let corpus = args.indexes.open(&status)?;
    let likeness = match (args.variant, args.indexes.locations.is_empty()) {
        (None, true) => Likeness::Local(LocalTokens::Lcs1),
        (None, false) => Likeness::Indexed(
            Variant::all()
                .find(|&it| corpus.has(it))
                .unwrap_or(Variant::K3WMD),
        ),
        (Some(Likeness::Indexed(variant)), true) => {
            return Err(Problem::new(
                format!("{variant} searches an index"),
                "name one with --index",
            )
            .into());
        }
        (Some(Likeness::Local(_)), false) => {
            return Err(Problem::new(
                "lcs0 to lcs2 search the project itself",
                "leave out --index",
            )
            .into());
        }
        (Some(chosen), _) => chosen,
    };
    status.set("Searching");
    let hits = similar_code(
        &args.dir,
        &args.at,
        likeness,
        &corpus,
        args.indexes.leak_filter,
        args.top,
    )?;
    drop(status);
    if json {
        output::json(&json!({ "hits": hits }))?;
    } else {
        output::lines(hits.iter().map(entry))?;
    }
    if hits.is_empty() {
        output::say(printable(&format!("No code is like {}.", args.at)));
    }
    Ok(Found::when(!hits.is_empty()))
}

fn entry(hit: &Similar) -> String {
    let project = hit
        .project
        .as_ref()
        .map(|name| format!("{name}  "))
        .unwrap_or_default();
    let mut heading = format!(
        "{:.3}  {project}{}:{}",
        hit.score,
        hit.path.display(),
        hit.line
    );
    if let Some(licence) = &hit.licence {
        heading += &format!("  {licence}");
    }
    if !hit.copies.is_empty() {
        heading += &format!("  (and {})", counted(hit.copies.len(), "copy", "copies"));
    }
    let mut entry = format!("{}\n", style(printable(&heading)).bold());
    let mut lines = hit.code.lines();
    for line in lines.by_ref().take(LINES_SHOWN) {
        entry += &format!(
            "    {}\n",
            printable(&console::truncate_str(line, 160, "…"))
        );
    }
    match lines.count() {
        0 => entry,
        rest => format!(
            "{entry}    … {}\n",
            counted(rest, "more line", "more lines")
        ),
    }
}
