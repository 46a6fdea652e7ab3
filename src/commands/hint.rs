use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_repair::{Event, Place, Preparation, Scoring, Subject};
use serde_json::json;

use super::Found;
use crate::args::{self, Testing};
use crate::diagnostic;
use crate::output::{self, counted, say};
use crate::progress::StatusLine;

/// Say what to change, from the values that would have made the failing tests pass
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft hint
  graft hint ~/shop --at Cart.java:42 --top 10")]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Look at this statement and no other
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<Place>,

    /// How many hints to show
    #[arg(long, value_name = "N", default_value = "5", value_parser = args::count)]
    top: usize,

    /// How long to search, not counting the first run of the tests
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = args::duration)]
    budget: Duration,

    /// How hints are ranked: ours, or MintHint's by correlation alone
    #[arg(long, value_enum, default_value = "corrected")]
    scoring: ScoringArg,

    #[command(flatten)]
    testing: Testing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScoringArg {
    Corrected,
    Published,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let progress = |event: Event<'_>| status.show(event);
    let preparation = Preparation {
        at: args.at,
        ..args.testing.preparation()
    };
    let subject = Subject::prepare(&args.dir, &preparation, &progress)?;
    let scoring = match args.scoring {
        ScoringArg::Corrected => Scoring::Corrected,
        ScoringArg::Published => Scoring::Published,
    };
    let (start, libraries) = (Instant::now(), subject.libraries());
    let mut advice = subject.advise(&libraries, scoring, args.budget, &progress)?;
    advice.hints.truncate(args.top);
    drop(status);
    if json {
        let seconds = start.elapsed().as_secs_f64();
        output::json(
            &json!({ "hints": advice.hints, "statements": advice.statements, "search_seconds": seconds }),
        )?;
    } else {
        output::lines(
            advice
                .hints
                .iter()
                .map(|it| diagnostic::of(it, &subject.program, false)),
        )?;
    }
    if advice.hints.is_empty() {
        say(match advice.statements {
            0 => "No suspicious statement has a condition, number or variable to probe.".to_owned(),
            count => format!(
                "No value at {} makes a failing test pass.",
                counted(count, "statement", "statements")
            ),
        });
        say(output::labelled(
            "help:",
            "raise --budget, or name another statement with --at FILE:LINE",
        ));
    }
    Ok(Found::when(!advice.hints.is_empty()))
}
