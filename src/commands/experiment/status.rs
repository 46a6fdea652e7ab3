use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use graft_coordinator::Client;
use graft_indexer::problem;
use graft_proto::coordinator::{Running, StatusResponse};
use graft_worker::RunStatus;
use serde_json::json;

use crate::args::Access;
use crate::commands::Found;
use crate::output::{self, printable};

/// Show how far a run has come
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A coordinator's URL, or a run's folder
    #[arg(value_name = "URL|FOLDER", default_value = "http://127.0.0.1:7342")]
    run: String,

    #[command(flatten)]
    access: Access,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let status = if args.run.contains("://") {
        let credentials = args.access.credentials()?;
        let ask = async {
            Client::new(&args.run, &credentials, Duration::ZERO)?
                .status()
                .await
        };
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(ask)
            .map_err(problem)?
    } else {
        let RunStatus { tasks, outcomes } = RunStatus::of(Path::new(&args.run))?;
        StatusResponse {
            tasks,
            outcomes,
            running: Vec::new(),
        }
    };
    if json {
        let running =
            |it: &Running| json!({ "task": it.task, "worker": it.worker, "seconds": it.seconds });
        let running: Vec<_> = status.running.iter().map(running).collect();
        output::json(
            &json!({ "tasks": status.tasks, "done": done(&status), "outcomes": status.outcomes, "running": running }),
        )?;
    } else {
        let running = status
            .running
            .iter()
            .map(|it| format!("  {} on {}, for {} s", it.task, it.worker, it.seconds));
        output::lines(
            std::iter::once(summary(&status))
                .chain(running)
                .map(|line| printable(&line)),
        )?;
    }
    Ok(Found::Something)
}

fn done(status: &StatusResponse) -> u64 {
    status.outcomes.values().sum()
}

/// Such as `7 of 80 tasks done: 5 none, 2 plausible`.
pub(super) fn summary(status: &StatusResponse) -> String {
    let outcomes: BTreeMap<_, _> = status.outcomes.iter().collect();
    let counts = outcomes
        .iter()
        .map(|(outcome, count)| format!("{count} {outcome}"))
        .reduce(|a, b| format!("{a}, {b}"));
    format!(
        "{} of {} tasks done{}",
        done(status),
        status.tasks,
        counts.map(|list| format!(": {list}")).unwrap_or_default()
    )
}
