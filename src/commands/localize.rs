use std::path::PathBuf;

use anyhow::Result;
use graft_localize::{Level, Location, Reasons, ReportTechnique};
use graft_project::Problem;
use graft_repair::{Event, Program, Subject, nothing_reached};

use super::Found;
use crate::args::{self, Testing};
use crate::output;
use crate::progress::StatusLine;

/// Rank the code that the failing tests, or a bug report, point at
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft localize
  graft localize ~/shop --level method --top 5
  graft localize --report issue.md
  gh issue view 12 --json number,title,body,createdAt | graft localize --report -")]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// What to rank [default: line, and method by a report]
    #[arg(long, value_enum)]
    level: Option<LevelArg>,

    #[command(flatten)]
    reports: args::Reports,

    /// How the report is read: graft, buglocator, brtracer, bluir, amalgam or blia [default: graft]
    #[arg(long, requires = "report")]
    technique: Option<ReportTechnique>,

    /// Run the tests too, and fuse what they and the report say
    #[arg(long, requires = "report")]
    with_tests: bool,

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
    let (status, preparation) = (StatusLine::new(), args.testing.preparation());
    let progress = |event: Event<'_>| status.show(event);
    let reported = args
        .reports
        .read(args.technique.unwrap_or(ReportTechnique::Graft))?;
    let level = args.level.map(|it| match it {
        LevelArg::Line => Level::Line,
        LevelArg::Method => Level::Method,
        LevelArg::File => Level::File,
    });
    let top = args.top.unwrap_or(if json { usize::MAX } else { 20 });
    if let Some(reported) = reported.as_ref().filter(|_| !args.with_tests) {
        if level == Some(Level::Line) {
            return Err(Problem::new(
                "a report alone ranks methods or files, not lines",
                "choose another --level, or add --with-tests",
            )
            .into());
        }
        if !preparation.exposing.is_empty() {
            status.note("a report alone runs no test; add --with-tests for --test to count");
        }
        let ranking = reported.rank(
            &args.dir,
            level.unwrap_or(Level::Method),
            top,
            preparation.cache,
            &progress,
        )?;
        drop(status);
        if json {
            output::json(&ranking)?;
        } else {
            output::lines(ranking.locations.iter().flat_map(explained))?;
        }
        return Ok(Found::when(!ranking.locations.is_empty()));
    }
    let mut subject = Subject::prepare(&args.dir, &preparation, &progress)?;
    reported
        .map(|it| it.inform(&mut subject, preparation.cache, &progress))
        .transpose()?;
    drop(status);
    let level = level.unwrap_or(Level::Line);
    let mut ranking = subject.ranking.clone().at_level(level);
    ranking.locations.truncate(top);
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

/// A place that a report points at, and below it why.
fn explained(location: &Location) -> Vec<String> {
    let method = location
        .method
        .as_deref()
        .unwrap_or_default()
        .replace("?extends", "? extends ")
        .replace("?super", "? super ");
    let place = format!(
        "{:.3}  {}:{}  {method}",
        location.score,
        location.path.display(),
        location.line
    );
    let Reasons {
        words,
        frame,
        commit,
        report,
    } = location.why.clone().unwrap_or_default();
    let reasons = [
        ("words", Some(words.join(", ")).filter(|it| !it.is_empty())),
        ("frame", frame),
        ("recent fix", commit),
        ("like", report),
    ];
    let below = reasons.into_iter().filter_map(|(kind, it)| {
        Some(format!(
            "       {kind}: {}",
            console::truncate_str(&it?, 120, "…")
        ))
    });
    std::iter::once(place)
        .chain(below)
        .map(|it| output::printable(it.trim_end()))
        .collect()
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
