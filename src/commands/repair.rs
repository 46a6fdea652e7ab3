use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use graft_localize::{Level, Location, ReportTechnique};
use graft_repair::{
    Event, Outcome, Patch, Place, Preparation, Report, Settings, Subject, Technique, repair,
};
use graft_sequencer::Model;

use super::{Found, localize};
use crate::args::{self, Indexes, Testing};
use crate::output::{self, counted, printable, say};
use crate::progress::StatusLine;
use crate::{diagnostic, sarif};

const LINES_SHOWN_WITHOUT_A_PATCH: usize = 5;

/// Find a patch that makes the failing tests pass, and print it as a diff
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft repair
  graft repair ~/shop --budget 5m > fix.diff
  graft repair --test CartTest#total --only src/main/java/shop
  graft repair --report issue.md
  graft repair --format sarif > graft.sarif
  graft repair --index ~/corpus.index
  graft repair --at src/main/java/shop/Cart.java:42 --apply")]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// How patches are made
    #[arg(long, default_value = Technique::ALL[0].name,
        value_parser = PossibleValuesParser::new(Technique::ALL.iter().map(|t| t.name)))]
    technique: String,

    /// How long to search, not counting the first run of the tests and the last
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = args::duration)]
    budget: Duration,

    /// Give up after testing this many patches
    #[arg(long, value_name = "N", value_parser = args::count)]
    max_patches: Option<usize>,

    /// Find this many patches; the runners-up go to standard error
    #[arg(long, value_name = "N", default_value = "1", value_parser = args::count)]
    top: usize,

    /// Starts the random choices of jgenprog and hdrepair
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// A model that `graft sequencer train` made, for --technique sequencer, in place of the one built in
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,

    /// Repair this statement or field, and no other
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<Place>,

    /// Patch only these files: a file, a folder or a pattern; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "at")]
    only: Vec<String>,

    /// How the result is printed
    #[arg(long, value_enum, default_value = "diff", conflicts_with = "json")]
    format: Format,

    /// Write the best patch into the project
    #[arg(long)]
    apply: bool,

    #[command(flatten)]
    reports: args::Reports,

    #[command(flatten)]
    testing: Testing,

    #[command(flatten)]
    indexes: Indexes,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Diff,
    Json,
    Sarif,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let format = if json { Format::Json } else { args.format };
    let settings = Settings {
        technique: Technique::named(&args.technique)?,
        budget: args.budget,
        max_patches: args.max_patches,
        top: args.top,
        leak_filter: args.indexes.leak_filter,
        hints: true,
        seed: args.seed,
        model: args
            .model
            .as_deref()
            .map(Model::open)
            .transpose()?
            .map(Arc::new),
    };
    let status = StatusLine::new();
    if settings.model.is_some() && settings.technique.name != "sequencer" {
        status.note("--model counts only with --technique sequencer");
    }
    let corpus = args.indexes.open(&status)?;
    let progress = |event: Event<'_>| status.show(event);
    let preparation = Preparation {
        at: args.at,
        only: args.only,
        ..args.testing.preparation()
    };
    let reported = args.reports.read(ReportTechnique::Graft)?;
    let mut subject = Subject::prepare(&args.dir, &preparation, &progress)?;
    reported
        .map(|it| it.inform(&mut subject, preparation.cache, &progress))
        .transpose()?;
    status.set("Looking for similar code");
    let report = repair(&subject, &corpus, &settings, &progress)?;
    drop(status);

    match format {
        Format::Diff => {}
        Format::Json => output::json(&report)?,
        Format::Sarif => output::json(&sarif::log(
            &report,
            top_suspects(&subject),
            subject.workspace.path_in_repository(),
            provenance,
        ))?,
    }
    let Some(best) = report.patches.first() else {
        explain_failure(&report, &settings, &subject);
        return Ok(Found::Nothing);
    };
    if format == Format::Diff {
        output::diff(&best.diff, &best.diff_bytes)?;
        explain_success(&report, best);
    }
    if args.apply {
        subject.workspace.apply(&best.changes)?;
        let paths: Vec<_> = best
            .changes
            .iter()
            .map(|it| it.path.display().to_string())
            .collect();
        say(printable(&format!("Applied to {}.", paths.join(" and "))));
    }
    Ok(Found::Something)
}

fn top_suspects(subject: &Subject) -> &[Location] {
    let locations = &subject.ranking.locations;
    &locations[..locations.len().min(LINES_SHOWN_WITHOUT_A_PATCH)]
}

fn explain_success(report: &Report, best: &Patch) {
    say(provenance(best));
    say(format!(
        "The whole suite passes in a fresh JVM{}. Tested {} in {:.1} s ({:.1} s in all).",
        printable(&output::exceptions(&report.set_aside)),
        counted(report.tested, "patch", "patches"),
        report.search_seconds,
        report.seconds,
    ));
    for (patch, place) in report.patches.iter().zip(1..).skip(1) {
        say(format!(
            "\nPatch {place} passes too:\n{}{}",
            printable(&patch.diff),
            provenance(patch)
        ));
    }
}

fn provenance(patch: &Patch) -> String {
    let origin = match &patch.donor {
        Some(donor) => format!("Adapted from {donor} ({}).", patch.operator),
        None if patch.operator == "learned" => "Made by the learned model.".to_owned(),
        None => format!("Made by {}.", patch.operator),
    };
    let doubt = patch
        .doubt
        .map(|it| format!("\nDoubtful: {it}. Read it with care."));
    printable(&(origin + &doubt.unwrap_or_default()))
}

fn explain_failure(report: &Report, settings: &Settings, subject: &Subject) {
    let rejected = &report.rejected;
    let verdicts = [
        (rejected.does_not_compile, "did not compile"),
        (rejected.fails, "failed a test"),
        (rejected.timeout, "timed out"),
        (rejected.crash, "crashed"),
        (rejected.nonsense, "passed but made no sense"),
    ];
    let verdicts = verdicts.iter().filter(|(count, _)| *count > 0);
    let verdicts: String = verdicts
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
    say(format!(
        "No patch passes. Tested {} for {} in {:.1} s{verdicts}.",
        counted(report.tested, "patch", "patches"),
        counted(report.statements, "statement", "statements"),
        report.search_seconds,
    ));
    let shown = top_suspects(subject);
    if shown.is_empty() {
        return localize::explain_no_location(subject);
    }
    say("The most suspicious lines:");
    for row in localize::table(shown, Level::Line, &subject.program) {
        say(format!("  {row}"));
    }
    let advice = if report.outcome == Outcome::Timeout {
        "the time ran out; raise --budget, or name the faulty statement with --at FILE:LINE"
    } else if settings.max_patches == Some(report.tested) {
        "raise --max-patches, or name the faulty statement with --at FILE:LINE"
    } else if settings.technique.name != Technique::ALL[0].name {
        "this technique has no more to try; leave out --technique for the default one, or name another line with --at FILE:LINE"
    } else {
        "no edit or similar code mends these lines; try more donors with --index, or another line with --at FILE:LINE"
    };
    say(output::labelled("help:", advice));
    for hint in &report.hints {
        say(format!(
            "\n{}",
            diagnostic::of(hint, &subject.program, true).trim_end()
        ));
    }
}
