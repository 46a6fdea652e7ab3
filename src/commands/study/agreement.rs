use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use graft_repair::{Event, Settings, Subject, Technique, study_agreement};
use graft_search::LeakFilter;

use crate::args::{self, Testing};
use crate::commands::Found;
use crate::output::{self, counted, printable};
use crate::progress::StatusLine;

/// Judge a search's candidates in warm JVMs and again in fresh ones, and show where they differ
#[derive(clap::Args)]
#[command(after_help = "Example:
  graft study agreement ~/shop --max-patches 500

The exit status is 1 if they differ.")]
pub(crate) struct Args {
    /// The folder of a project with a failing test
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// How many candidates to judge; each costs a JVM
    #[arg(long, value_name = "N", default_value = "100", value_parser = args::count)]
    max_patches: usize,

    #[command(flatten)]
    testing: Testing,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let progress = |event: Event<'_>| status.show(event);
    let subject = Subject::prepare(&args.dir, &args.testing.preparation(), &progress)?;
    let settings = Settings {
        technique: Technique::ALL[0],
        budget: Duration::from_secs(24 * 3600),
        max_patches: Some(args.max_patches),
        top: usize::MAX,
        leak_filter: LeakFilter::None,
        hints: false,
        seed: 1,
        model: None,
    };
    let agreement = study_agreement(&subject, &settings, &progress)?;
    drop(status);
    if json {
        output::json(&agreement)?;
    } else {
        let counts = agreement.verdicts.iter().flat_map(|(warm, fresh)| {
            fresh
                .iter()
                .map(move |(fresh, count)| format!("{count:6}  {warm:16}  {fresh}"))
        });
        let differences = (agreement.disagreements.iter()).map(|it| {
            printable(&format!(
                "\n{}warm:  {}\nfresh: {}",
                it.diff, it.warm, it.fresh
            ))
        });
        let total = format!(
            "\nThey disagree on {} of {}.",
            agreement.disagreements.len(),
            counted(agreement.candidates, "candidate", "candidates")
        );
        let heading = format!("{:8}{:18}fresh", "", "warm");
        output::lines(
            [heading]
                .into_iter()
                .chain(counts)
                .chain(differences)
                .chain([total]),
        )?;
    }
    Ok(Found::when(agreement.disagreements.is_empty()))
}
