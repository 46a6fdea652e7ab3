use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_coordinator::{Coordinator, Rules, Task};
use graft_evaluation::{Format, Results};
use graft_indexer::{Share, problem};
use graft_proto::{Credentials, Listener, Token};
use graft_worker::{Experiment, RunFolder, Study};
use serde_json::json;

use super::status::summary;
use super::work::Workers;
use crate::args::{self, Access, Serving};
use crate::commands::Found;
use crate::output::{self, printable};
use crate::progress::StatusLine;

const REFRESH: Duration = Duration::from_millis(250);
/// Writing `results.csv` may take this share of the time.
const SAVES_PER_WAIT: u32 = 20;

/// Run an experiment on this machine; the same command resumes it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft run table-1.toml --out runs/table-1
  graft run table-1.toml --out runs/table-1 --shard 3/16")]
pub(crate) struct RunArgs {
    #[command(flatten)]
    plan: Plan,

    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    access: Access,
}

/// Hand an experiment's tasks to workers on other machines; prints the URL to give them
#[derive(clap::Args)]
#[command(after_help = "Example:
  graft coordinator table-1.toml --out runs/table-1 --listen 0.0.0.0:7342 \\
      --token-file token --tls-cert host.pem --tls-key host.key")]
pub(crate) struct CoordinatorArgs {
    #[command(flatten)]
    plan: Plan,

    /// Where to listen; anything but loopback needs a token and TLS
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7342")]
    listen: String,

    /// How long a worker may be silent before its task is handed out again
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = args::duration)]
    lease: Duration,

    /// A task whose workers fall silent this many times becomes a crash row
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..))]
    attempts: u32,

    #[command(flatten)]
    serving: Serving,

    #[command(flatten)]
    access: Access,
}

#[derive(clap::Args)]
struct Plan {
    /// The experiment's TOML file
    experiment: PathBuf,

    /// The run's folder [default: the experiment's file name without .toml, in the current folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,

    /// Run only share I of N of the bugs, counted from 1; the shares may have one --out
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Share,
}

impl Plan {
    fn open(&self, study: Option<Study>, access: &Access) -> Result<RunFolder> {
        let experiment = Experiment::read_as(&self.experiment, study, &access.credentials()?)?;
        let default = || self.experiment.file_stem().unwrap_or_default().into();
        RunFolder::open(
            &self.out.clone().unwrap_or_else(default),
            experiment,
            self.shard,
        )
    }
}

pub(crate) fn run(args: RunArgs, json: bool) -> Result<Found> {
    run_as(args, None, json)
}

pub(crate) fn run_as(args: RunArgs, study: Option<Study>, json: bool) -> Result<Found> {
    let (folder, host) = (
        args.plan.open(study, &args.access)?,
        args.workers.host(&args.access)?,
    );
    // Other users of the machine can reach loopback too.
    let token = Some(Token::random().map_err(problem)?);
    let listener = Listener::bind("127.0.0.1:0", token.clone(), None).map_err(problem)?;
    let (url, credentials) = (
        listener.url.clone(),
        Credentials {
            token,
            authority: None,
        },
    );
    // Its workers end only with it, so a lapsed lease means that the machine slept.
    let coordinator = start(
        &folder,
        Rules {
            lease: Duration::from_secs(60),
            attempts: u32::MAX,
        },
        listener,
    )?;
    let mut workers = Some(std::thread::spawn(move || {
        args.workers.work(&host, &url, &credentials, Duration::MAX)
    }));
    let check_workers = || {
        let ended = workers.take_if(|thread| thread.is_finished());
        ended.map_or(Ok(()), |thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .map(drop)
        })
    };
    collect(folder, coordinator, check_workers, json)
}

pub(crate) fn coordinator(args: CoordinatorArgs, json: bool) -> Result<Found> {
    let listener = args
        .serving
        .bind(&args.listen, args.access.credentials()?.token)?;
    let (folder, url) = (args.plan.open(None, &args.access)?, listener.url.clone());
    let lease = args
        .lease
        .clamp(Duration::from_millis(100), Duration::from_secs(24 * 3600));
    let coordinator = start(
        &folder,
        Rules {
            lease,
            attempts: args.attempts,
        },
        listener,
    )?;
    output::lines([if json {
        json!({ "url": url }).to_string()
    } else {
        url
    }])?;
    collect(folder, coordinator, || Ok(()), json)
}

fn start(folder: &RunFolder, rules: Rules, listener: Listener) -> Result<Coordinator> {
    let tasks = folder.jobs().iter().map(|job| Task {
        name: job.name(),
        affinity: job.affinity(),
        payload: job.payload(),
    });
    Coordinator::start(
        &folder.queue(),
        &folder.identity(),
        tasks.collect(),
        rules,
        listener,
    )
}

/// Writes the rows as they come, and prints the tables when all are in.
fn collect(
    mut folder: RunFolder,
    coordinator: Coordinator,
    mut check: impl FnMut() -> Result<()>,
    json: bool,
) -> Result<Found> {
    let status = StatusLine::new();
    // Rows of an earlier run come first; saving before the last of them would shorten the file.
    while let Some(ending) = coordinator.next_ending(Duration::ZERO)? {
        folder.add(&ending.task, &ending.result)?;
    }
    let (mut unsaved, mut next_save) = (true, Instant::now());
    while !folder.is_complete() {
        check()?;
        if unsaved && Instant::now() >= next_save {
            let start = Instant::now();
            folder.save()?;
            (unsaved, next_save) = (false, start + start.elapsed() * SAVES_PER_WAIT);
        }
        let now = coordinator.status();
        let running: Vec<&str> = now
            .running
            .iter()
            .take(4)
            .map(|it| it.task.as_str())
            .collect();
        status.set(&format!(
            "{}; running {}",
            summary(&now),
            running.join(", ")
        ));
        if let Some(ending) = coordinator.next_ending(REFRESH)? {
            let record = folder.add(&ending.task, &ending.result)?;
            status.say(format!("{}: {} {}", ending.task, record.outcome, record.error).trim_end());
            unsaved = true;
        }
    }
    folder.save()?;
    drop(status);
    let last = coordinator.status();
    coordinator.dismiss_workers();
    let results = folder.results();
    output::say(printable(&format!(
        "{}. The results are in {}.",
        summary(&last),
        results.display()
    )));
    if json {
        output::json(
            &json!({ "results": results.to_string_lossy(), "tasks": last.tasks, "outcomes": last.outcomes }),
        )?;
    } else if last.tasks > 0 {
        output::bytes(
            Results::read(&[results])?
                .render(Format::Markdown)?
                .as_bytes(),
        )?;
    }
    Ok(Found::Something)
}
