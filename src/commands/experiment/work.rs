use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use graft_coordinator::{Client, Work};
use graft_indexer::problem;
use graft_proto::Credentials;
use graft_worker::Host;
use serde_json::json;
use tokio::task::JoinSet;

use crate::args::{self, Access};
use crate::commands::Found;
use crate::output::{self, counted};

/// Run a coordinator's tasks on this machine until its run is over
#[derive(clap::Args)]
#[command(after_help = "Example:
  graft worker https://head:7342 --token-file token --tls-ca head.pem --jobs 8")]
pub(crate) struct Args {
    /// The coordinator's URL
    #[arg(default_value = "http://127.0.0.1:7342")]
    url: String,

    /// How long the coordinator may be out of reach before this worker gives up
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = args::duration)]
    patience: Duration,

    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    access: Access,
}

#[derive(clap::Args)]
pub(crate) struct Workers {
    /// How many tasks run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = args::jobs)]
    jobs: Option<usize>,

    /// How much disk the prepared bugs may take; the longest unused go first
    #[arg(long, value_name = "SIZE", default_value = "50GB", value_parser = graft_worker::bytes)]
    disk_limit: u64,
}

pub(crate) fn run(args: Args, json: bool) -> Result<Found> {
    let host = args.workers.host(&args.access)?;
    let tasks = args
        .workers
        .work(&host, &args.url, &args.access.credentials()?, args.patience)?;
    output::say(format!(
        "The run is over. This worker finished {}.",
        counted(tasks, "task", "tasks")
    ));
    json.then(|| output::json(&json!({ "tasks": tasks })))
        .transpose()?;
    Ok(Found::Something)
}

impl Workers {
    pub(crate) fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(args::cores)
    }

    pub(crate) fn host(&self, access: &Access) -> Result<Host> {
        Host::new(
            self.disk_limit,
            access.token_file.clone(),
            access.authority(),
        )
    }

    /// Returns how many results were this machine's.
    pub(super) fn work(
        &self,
        host: &Host,
        url: &str,
        credentials: &Credentials,
        patience: Duration,
    ) -> Result<usize> {
        let machine = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        // Containers share names and process ids.
        let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) as u32;
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(async {
                let client = Arc::new(Client::new(url, credentials, patience).map_err(problem)?);
                let mut slots = JoinSet::new();
                for slot in 1..=self.jobs() {
                    let (client, work, name) = (
                        Arc::clone(&client),
                        Slot(host.clone()),
                        format!("{}-{unique:08x}/{slot}", machine.trim()),
                    );
                    slots.spawn(async move { client.work(&name, &work).await });
                }
                let mut accepted = 0;
                while let Some(done) = slots.join_next().await {
                    accepted += done?.map_err(problem)?;
                }
                Ok(accepted)
            })
    }
}

struct Slot(Host);

/// Calls the task off when its future is dropped.
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Work for Slot {
    fn held(&self) -> Vec<String> {
        self.0.held()
    }

    async fn run(&self, payload: Vec<u8>) -> Result<(String, Vec<u8>), String> {
        let guard = CancelOnDrop(Arc::default());
        let (host, cancelled) = (self.0.clone(), Arc::clone(&guard.0));
        let work = move || {
            let row = host.run(&payload, &cancelled)?;
            Ok::<_, anyhow::Error>((row.record.outcome.to_string(), serde_json::to_vec(&row)?))
        };
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| error.to_string())?
            .map_err(|error| format!("{error:#}"))
    }
}
