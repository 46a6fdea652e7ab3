use std::path::PathBuf;

use anyhow::Result;
use graft_localize::{Level, Location};
use graft_project::Problem;
use graft_repair::{Program, Subject, nothing_reached};

use super::Found;
use crate::args::{self, Testing};
use crate::output;
use crate::progress::StatusLine;

/// Rank the lines that the failing tests point at
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft localize
  graft localize ~/shop --level method --top 5")]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// What to rank; a method or file counts as its most suspicious line
    #[arg(long, value_enum, default_value = "line")]
    level: LevelArg,

    /// How many locations to show [default: 20, and all with --json]
    #[arg(long, value_name = "N", value_parser = args::count)]
    top: Option<usize>,

    #[command(flatten)]
    testing: Testing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LevelArg {
    Line,
    Method,
    File,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let subject = Subject::prepare(&args.dir, &args.testing.preparation(), &|e| status.show(e))?;
    drop(status);
    let level = match args.level {
        LevelArg::Line => Level::Line,
        LevelArg::Method => Level::Method,
        LevelArg::File => Level::File,
    };
    let mut ranking = subject.ranking.clone().at_level(level);
    ranking
        .locations
        .truncate(args.top.unwrap_or(if json { usize::MAX } else { 20 }));
    if json {
        output::json(&ranking)?;
    } else {
        output::lines(table(&ranking.locations, level, &subject.program))?;
    }
    if ranking.locations.is_empty() {
        explain_no_location(&subject);
    }
    Ok(Found::when(!ranking.locations.is_empty()))
}

pub(super) fn explain_no_location(subject: &Subject) {
    let generated = || {
        Problem::new(
            "the failing tests run only generated code",
            "look at the tests, and at what the code is generated from",
        )
    };
    let Problem { cause, advice } =
        nothing_reached(subject.validator.baseline()).unwrap_or_else(generated);
    output::say(output::labelled("note:", &cause));
    output::say(output::labelled("help:", &advice));
}

/// A row for each location: its score, its place, and its code or its method.
pub(super) fn table(locations: &[Location], level: Level, program: &Program) -> Vec<String> {
    let place = |location: &Location| format!("{}:{}", location.path.display(), location.line);
    let width = locations
        .iter()
        .map(|location| place(location).chars().count())
        .max()
        .unwrap_or(0);
    let row = |location: &Location| {
        let what = match level {
            Level::Line => program
                .file(&location.path)
                .and_then(|file| file.line(location.line)),
            Level::Method | Level::File => location.method.as_deref(),
        };
        let what = console::truncate_str(what.unwrap_or_default().trim(), 120, "…");
        let score = if location.evidence.in_stack_trace {
            "trace".to_owned()
        } else {
            format!("{:.3}", location.score)
        };
        output::printable(&format!("{score}  {:width$}  {what}", place(location)))
    };
    locations.iter().map(row).collect()
}
