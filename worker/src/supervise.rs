//! Runs each job in a child process, within its limits of time and memory.

use std::collections::HashMap;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use graft_project::{Problem, cache_dir};

use crate::attempt::Assignment;
use crate::job::Job;
use crate::record::{Outcome, Row};
use crate::shelf::Shelf;

const TICK: Duration = Duration::from_millis(50);
const TICKS_PER_MEMORY_CHECK: u32 = 10;
/// How long a child that is told to stop may take to clean up.
const GRACE_TICKS: u32 = 200;
const MAX_LOG_BYTES: u64 = 1 << 20;
const MAX_ROW_BYTES: u64 = 48 << 20;

/// This machine, as a place to run jobs.
#[derive(Clone)]
pub struct Host {
    shelf: Shelf,
    token_file: Option<PathBuf>,
    authority: Option<PathBuf>,
    /// Why bugs could not be prepared, by affinity. Finding that out can take a whole test suite.
    unprepared: Arc<Mutex<HashMap<String, String>>>,
}

impl Host {
    /// `token_file` and `authority` are for the index's servers.
    pub fn new(
        disk_limit: u64,
        token_file: Option<PathBuf>,
        authority: Option<PathBuf>,
    ) -> Result<Self> {
        let cache = cache_dir().ok_or_else(|| {
            Problem::new(
                "there is no folder to keep prepared bugs in",
                "set GRAFT_CACHE_DIR",
            )
        })?;
        let folder = std::path::absolute(cache.join("bugs"))?;
        fs::create_dir_all(&folder).map_err(|error| {
            Problem::new(
                format!("cannot create {}: {error}", folder.display()),
                "set GRAFT_CACHE_DIR to a writable folder",
            )
        })?;
        Ok(Self {
            shelf: Shelf {
                folder,
                limit_bytes: disk_limit,
            },
            token_file,
            authority,
            unprepared: Arc::default(),
        })
    }

    /// The affinities of the bugs that are prepared here.
    pub fn held(&self) -> Vec<String> {
        self.shelf.held()
    }

    /// Whatever happens, the job gets a row. Setting `cancelled` cuts it short.
    pub fn run(&self, payload: &[u8], cancelled: &AtomicBool) -> Result<Row> {
        let job: Job = serde_json::from_slice(payload)
            .context("the coordinator runs another version of graft")?;
        Ok(self.run_job(&job, false, cancelled))
    }

    pub(crate) fn run_job(&self, job: &Job, studies_reach: bool, cancelled: &AtomicBool) -> Row {
        let failed =
            |error: anyhow::Error| Row::blank(job).failed(Outcome::Crash, &format!("{error:#}"));
        self.supervise(job, studies_reach, cancelled)
            .unwrap_or_else(failed)
    }

    fn supervise(&self, job: &Job, studies_reach: bool, cancelled: &AtomicBool) -> Result<Row> {
        let mut command = Command::new(own_program()?);
        command
            .arg("task")
            .env("GRAFT_CACHE_DIR", self.shelf.cache_of(job));
        command.envs(job.conditions.dataset.environment());
        // Its own group, so that Ctrl-C reaches only the worker, and leaves no row behind.
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start a task's process")?;
        let (output, log) = (
            collect(child.stdout.take(), MAX_ROW_BYTES),
            collect(child.stderr.take(), MAX_LOG_BYTES),
        );
        let assignment = Assignment {
            job: job.clone(),
            studies_reach,
            shelf: self.shelf.clone(),
            token_file: self.token_file.clone(),
            authority: self.authority.clone(),
            unprepared: (self.unprepared.lock().ok())
                .and_then(|it| it.get(&job.affinity()).cloned()),
        };
        let mut lifeline = child.stdin.take().context("no pipe to a task's process")?;
        let _ = writeln!(lifeline, "{}", serde_json::to_string(&assignment)?);

        let overran = watch(&mut child, job, cancelled)?;
        drop(lifeline);
        let status = end(&mut child)?;
        let [output, log] = [output, log].map(|reader| reader.join().unwrap_or_default());
        let mut row = match (overran, serde_json::from_slice(&output)) {
            (Some((outcome, why)), _) => Row::blank(job).failed(outcome, &why),
            (None, Ok(row)) => row,
            (None, Err(_)) => Row::blank(job).failed(
                Outcome::Crash,
                &format!("the task's process ended with {status}"),
            ),
        };
        if let (Some(why), Ok(mut known)) = (row.unprepared.take(), self.unprepared.lock()) {
            known.insert(job.affinity(), why);
        }
        row.log.insert_str(0, &String::from_utf8_lossy(&log));
        Ok(row)
    }
}

/// On Linux the very file that is running, even if it has since been replaced by a new build.
fn own_program() -> std::io::Result<PathBuf> {
    let running = PathBuf::from(format!("/proc/{}/exe", std::process::id()));
    if running.exists() {
        Ok(running)
    } else {
        std::env::current_exe()
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>, limit: u64) -> JoinHandle<Vec<u8>> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            let _ = (&mut pipe).take(limit).read_to_end(&mut bytes);
            let _ = std::io::copy(&mut pipe, &mut std::io::sink());
        }
        bytes
    })
}

/// Waits for the child to end by itself, or says why it must be ended.
fn watch(
    child: &mut Child,
    job: &Job,
    cancelled: &AtomicBool,
) -> Result<Option<(Outcome, String)>> {
    let (start, limits) = (Instant::now(), &job.conditions);
    for tick in (0..TICKS_PER_MEMORY_CHECK).cycle() {
        if child.try_wait()?.is_some() {
            break;
        } else if cancelled.load(Ordering::Relaxed) {
            return Ok(Some((Outcome::Crash, "the task was called off".to_owned())));
        } else if start.elapsed().as_secs_f64() > limits.time_limit_seconds {
            return Ok(Some((
                Outcome::Timeout,
                format!(
                    "the task overran its time_limit of {} s",
                    limits.time_limit_seconds
                ),
            )));
        } else if tick == 0 && resident_bytes(child.id()) > limits.memory_limit_bytes {
            let megabytes = limits.memory_limit_bytes / 1_000_000;
            return Ok(Some((
                Outcome::Crash,
                format!("the task overran its memory_limit of {megabytes} MB"),
            )));
        }
        thread::sleep(TICK);
    }
    Ok(None)
}

/// The child's standard input is closed, so it is ending its JVMs and itself.
fn end(child: &mut Child) -> std::io::Result<std::process::ExitStatus> {
    for _ in 0..GRACE_TICKS {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(TICK);
    }
    child.kill()?;
    child.wait()
}

/// Of a process and all its descendants; 0 without `/proc`.
fn resident_bytes(root: u32) -> u64 {
    let describe = |entry: fs::DirEntry| {
        let pid: u32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        // Fields 4 and 24 of proc_pid_stat(5); the name before them may hold anything.
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        Some((
            fields.get(1)?.parse::<u32>().ok()?,
            pid,
            fields.get(21)?.parse::<u64>().ok()?,
        ))
    };
    let mut children = HashMap::<u32, Vec<(u32, u64)>>::new();
    let mut pending = Vec::new();
    for (parent, pid, pages) in fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(describe)
    {
        children.entry(parent).or_default().push((pid, pages));
        pending.extend((pid == root).then_some((pid, pages)));
    }
    let mut total = 0;
    while let Some((pid, pages)) = pending.pop() {
        total += pages;
        pending.extend(children.remove(&pid).unwrap_or_default());
    }
    // SAFETY: `sysconf` only reads a setting.
    total * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64
}
