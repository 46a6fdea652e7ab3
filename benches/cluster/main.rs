//! One coordinator under many simulated workers, and `tables` on a million rows.

#[allow(dead_code, reason = "each benchmark uses a part of it")]
#[path = "../common/mod.rs"]
mod common;

use std::fmt::Write as _;
use std::io::Write as _;
use std::time::Duration;

use anyhow::{Result, ensure};
use graft_coordinator::{Client, Coordinator, Rules, Task, Work};
use graft_evaluation::{Format, Results};
use graft_indexer::problem;
use graft_project::TempFolder;
use graft_proto::{Credentials, Listener};

use self::common::timed;

const TASKS: usize = 100_000;
const WORKERS: usize = 500;
const ROWS: usize = 1_000_000;

fn main() -> Result<()> {
    let scratch = TempFolder::new()?;
    coordinator(scratch.path())?;
    tables(scratch.path())
}

struct Trivial;

impl Work for Trivial {
    fn held(&self) -> Vec<String> {
        Vec::new()
    }

    async fn run(&self, payload: Vec<u8>) -> Result<(String, Vec<u8>), String> {
        Ok(("none".to_owned(), payload))
    }
}

/// The baseline is a queue that makes each result durable by itself.
fn coordinator(scratch: &std::path::Path) -> Result<()> {
    let task = |number: usize| Task {
        name: number.to_string(),
        affinity: (number / 2).to_string(),
        payload: vec![b'x'; 500],
    };
    let listener = Listener::bind("127.0.0.1:0", None, None).map_err(problem)?;
    let (url, rules) = (
        listener.url.clone(),
        Rules {
            lease: Duration::from_secs(60),
            attempts: 3,
        },
    );
    let coordinator = Coordinator::start(
        &scratch.join("queue"),
        "bench",
        (0..TASKS).map(task).collect(),
        rules,
        listener,
    )?;
    let work = |number: usize| {
        let url = url.clone();
        async move {
            Client::new(&url, &Credentials::default(), Duration::from_secs(30))?
                .work(&number.to_string(), &Trivial)
                .await
        }
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let all = async {
        (0..WORKERS)
            .map(work)
            .collect::<tokio::task::JoinSet<_>>()
            .join_all()
            .await
    };
    let (accepted, cost) = timed(libc::RUSAGE_SELF, || runtime.block_on(all));
    let accepted: usize = accepted
        .into_iter()
        .sum::<Result<_, _>>()
        .map_err(problem)?;
    let durable = std::iter::from_fn(|| coordinator.next_ending(Duration::ZERO).ok()?).count();
    ensure!(
        accepted == TASKS && durable == TASKS,
        "{accepted} results were accepted and {durable} stored"
    );

    let mut file = std::fs::File::create(scratch.join("appended"))?;
    let (written, appending) = timed(libc::RUSAGE_SELF, || {
        (0..1000).try_for_each(|_| file.write_all(&[b'x'; 500]).and_then(|()| file.sync_data()))
    });
    written?;
    let (rate, baseline) = (TASKS as f64 / cost.wall, 1000.0 / appending.wall);
    println!(
        "{WORKERS} workers finished {TASKS} tasks at {rate:.0} a second: {:.1} times the rate of synced appends to a file.",
        rate / baseline
    );
    Ok(())
}

/// The baseline is sorting the same file.
fn tables(scratch: &std::path::Path) -> Result<()> {
    let mut text = String::from("dataset,project,bug,technique,given,outcome,verdict,seconds\n");
    let mut random = fastrand::Rng::with_seed(1);
    for row in 0..ROWS {
        let (bug, ending) = (
            row / 4,
            [
                "plausible,identical",
                "plausible,incorrect",
                "none,",
                "timeout,",
            ][random.usize(..4)],
        );
        writeln!(
            text,
            "made-up,P{0},P{0}-{bug},t{1},nothing,{ending},{2:.3}",
            bug % 17,
            row % 4,
            random.f64() * 600.0
        )?;
    }
    let file = [scratch.join("results.csv")];
    std::fs::write(&file[0], text)?;
    let (rendered, cost) = timed(libc::RUSAGE_SELF, || {
        Results::read(&file)?.render(Format::Markdown)
    });
    ensure!(
        rendered?.contains(&(ROWS / 4).to_string()),
        "rows are missing"
    );
    let (sorted, sorting) = timed(libc::RUSAGE_CHILDREN, || {
        std::process::Command::new("sort")
            .arg(&file[0])
            .env("LC_ALL", "C")
            .output()
    });
    ensure!(sorted?.status.success(), "sort failed");
    println!(
        "tables took {:.1} s for {ROWS} rows: {:.1} times as long as sort.",
        cost.wall,
        cost.wall / sorting.wall
    );
    Ok(())
}
