use std::path::PathBuf;

use anyhow::Result;
use graft_repair::{Checkup, check_up};

use super::Found;
use crate::args::Testing;
use crate::output::{self, counted, printable};
use crate::progress::StatusLine;

const FAILURES_SHOWN: usize = 10;

/// Show what graft finds of a project and of this machine, and what to mend
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft doctor
  graft doctor ~/shop --json

It builds the project and runs its tests, in a private copy. The exit status is 2 if graft cannot
work on the project, and otherwise 0.")]
pub(crate) struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    #[command(flatten)]
    testing: Testing,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let checkup = check_up(&args.dir, &args.testing.preparation(), &|event| {
        status.show(event)
    });
    drop(status);
    if json {
        output::json(&checkup)?;
    } else {
        output::lines(findings(&checkup).iter().map(|it| printable(it)))?;
    }
    checkup
        .error
        .map_or(Ok(Found::Something), |problem| Err(problem.into()))
}

fn findings(checkup: &Checkup) -> Vec<String> {
    let jdk = checkup
        .jdk
        .as_ref()
        .map(|it| format!("{} in {}", it.version, it.home.display()));
    let modules = checkup.modules.iter().map(|it| {
        let files = counted(it.source_files, "source file", "source files");
        format!(
            "{}: {files} in {}, {}",
            it.name,
            it.encoding,
            counted(it.libraries, "library", "libraries")
        )
    });
    let sandbox = match checkup.sandbox.as_str() {
        "closed" => "bubblewrap: tests write only to their copy, and have no network",
        "networked" => "bubblewrap: tests write only to their copy; the network is open",
        _ => "none: tests run in a private copy, with all your rights",
    };
    let sections = [
        ("JDK", Vec::from_iter(jdk)),
        (
            "Build",
            Vec::from_iter(checkup.build.map(|it| it.to_string())),
        ),
        ("Modules", modules.collect()),
        ("Tests", tests(checkup)),
        ("Sandbox", vec![sandbox.to_owned()]),
        (
            "Cache",
            Vec::from_iter(checkup.cache.as_ref().map(|it| it.display().to_string())),
        ),
    ];
    let mut lines = Vec::new();
    for (title, rows) in sections {
        lines.push(format!(
            "{title:9}{}",
            rows.first().map_or("not found", String::as_str)
        ));
        lines.extend(rows.iter().skip(1).map(|row| format!("{:9}{row}", "")));
    }
    lines.extend(checkup.warnings.iter().map(|it| format!("\nwarning: {it}")));
    if checkup.error.is_none()
        && checkup.warnings.is_empty()
        && checkup.tests.iter().any(|it| it.failure.is_some())
    {
        lines.push("\nReady for `graft repair`.".to_owned());
    }
    lines
}

fn tests(checkup: &Checkup) -> Vec<String> {
    let Some((zone, locale)) = checkup.time_zone.as_ref().zip(checkup.locale.as_ref()) else {
        return vec!["not run".to_owned()];
    };
    let counts = ["passed", "failed", "skipped", "set-aside"].map(|outcome| {
        let count = checkup
            .tests
            .iter()
            .filter(|it| it.outcome == outcome)
            .count();
        format!("{count} {}", outcome.replace('-', " "))
    });
    let failures = checkup.tests.iter().filter_map(|test| {
        let why = test.failure.as_ref()?;
        Some(format!(
            "fails: {} ({})",
            test.name,
            console::truncate_str(why, 200, "…")
        ))
    });
    let summary = format!("{}; time zone {zone}, locale {locale}", counts.join(", "));
    [summary]
        .into_iter()
        .chain(failures.take(FAILURES_SHOWN))
        .collect()
}
