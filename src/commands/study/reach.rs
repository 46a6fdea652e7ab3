use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use graft_worker::{Experiment, Reach, Stage, study_reach};
use serde_json::json;

use crate::args::Access;
use crate::commands::Found;
use crate::commands::experiment::work::Workers;
use crate::output::{self, printable};
use crate::progress::StatusLine;

const RANKS: [usize; 4] = [10, 100, 1000, 10_000];

/// Tell for each bug whether the developer's fix is among the candidates, or which stage lost it
#[derive(clap::Args)]
#[command(
    after_help = "No candidate is compiled or tested. With given = \"statement\", neither is the bug.

Example:
  graft study reach table-1.toml"
)]
pub(crate) struct Args {
    /// The experiment's file, which names the bugs, techniques and corpus
    experiment: PathBuf,

    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    access: Access,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let experiment = Experiment::read(&args.experiment, &args.access.credentials()?)?;
    let (host, status, done) = (
        args.workers.host(&args.access)?,
        StatusLine::new(),
        AtomicUsize::new(0),
    );
    status.set("Studying the first bug");
    let rows = study_reach(&experiment, &host, args.workers.jobs(), &|reach, total| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        status.say(&format!(
            "{}, {} given {}: {}",
            reach.bug, reach.technique, reach.given, reach.finding.stage
        ));
        status.set(&format!("{done} of {total}"));
    });
    drop(status);
    if json {
        output::json(&json!({ "bugs": rows }))?;
    } else {
        output::lines(
            details(&rows)
                .into_iter()
                .chain(totals(&rows))
                .map(|it| printable(it.trim_end())),
        )?;
    }
    Ok(
        if rows.iter().any(|it| it.finding.stage == Stage::Reached) {
            Found::Something
        } else {
            Found::Nothing
        },
    )
}

fn details(rows: &[Reach]) -> Vec<String> {
    let width = rows
        .iter()
        .map(|it| it.bug.chars().count())
        .max()
        .unwrap_or(0)
        .max(3);
    let line = |[bug, technique, given, stage, rank, place, detail]: [&str; 7]| {
        format!(
            "{bug:width$}  {technique:9}  {given:9}  {stage:11}  {rank:>6}  {place:>5}  {detail}"
        )
    };
    let number = |it: Option<usize>| it.map(|it| it.to_string()).unwrap_or_default();
    let rows = rows.iter().map(
        |Reach {
             bug,
             technique,
             given,
             finding,
             error,
         }| {
            let detail = finding
                .operator
                .as_ref()
                .or(error.as_ref())
                .map_or("", String::as_str);
            line([
                bug,
                technique,
                &given.to_string(),
                &finding.stage.to_string(),
                &number(finding.rank),
                &number(finding.place_rank),
                detail,
            ])
        },
    );
    std::iter::once(line([
        "bug",
        "technique",
        "given",
        "stage",
        "rank",
        "place",
        "operator",
    ]))
    .chain(rows)
    .collect()
}

fn totals(rows: &[Reach]) -> Vec<String> {
    let mut keys: Vec<_> = rows
        .iter()
        .map(|it| (&it.technique, it.given.to_string()))
        .collect();
    keys.sort();
    keys.dedup();
    let total = |(technique, given): (&String, String)| {
        let own: Vec<_> = rows
            .iter()
            .filter(|it| it.technique == *technique && it.given.to_string() == given)
            .map(|it| &it.finding)
            .collect();
        let stages = Stage::ALL.map(|stage| {
            format!(
                "{stage} {}",
                own.iter().filter(|it| it.stage == stage).count()
            )
        });
        let within = |most| {
            own.iter()
                .filter(|it| it.stage == Stage::Reached && it.rank <= Some(most))
                .count()
        };
        let ranks = RANKS.map(|most| format!("{} within {most}", within(most)));
        format!(
            "\n{technique} given {given}, of {}: {}\nReached: {}",
            own.len(),
            stages.join(", "),
            ranks.join(", ")
        )
    };
    keys.into_iter().map(total).collect()
}
