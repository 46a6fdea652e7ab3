//! One worker JVM and the pipes to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Context, Result};
use graft_project::process::{self, Guarded};
use graft_project::{Jdk, Problem, Workspace};
use tempfile::TempDir;

use crate::footprint::{self, Footprint};
use crate::pipe::{Frames, Next};
use crate::sandbox::{Isolation, View};
use crate::toolkit;
use crate::wire::Message;

const START_LIMIT: Duration = Duration::from_secs(120);
const POLL_MILLIS: i32 = 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
/// Linux allows 128 KiB in one argument.
const LONGEST_CLASSPATH: usize = 100_000;
const KEPT_ERROR_OUTPUT: u64 = 4096;

/// A lock whose holder panicked still guards whole values here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Once set or due, every wait that was given it ends with `Cancelled`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cancel {
    is_set: Arc<AtomicBool>,
    due: Option<Instant>,
}

/// The error of work that was abandoned.
#[derive(Debug)]
pub struct Cancelled;

impl Cancel {
    pub(crate) fn at(due: Instant) -> Self {
        Self {
            due: Some(due),
            ..Self::default()
        }
    }

    pub(crate) fn set(&self) {
        self.is_set.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.is_set.load(Ordering::Relaxed) || self.due.is_some_and(|it| it <= Instant::now()) {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the work was abandoned")
    }
}

impl std::error::Error for Cancelled {}

/// Starts the JVMs of one project, and counts their CPU time.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub(crate) jdk: Jdk,
    pub(crate) isolation: Isolation,
    /// What tests need to see.
    readable: Vec<PathBuf>,
    pub(crate) toolkit: PathBuf,
    scratch: PathBuf,
    meter: Arc<Mutex<Meter>>,
}

#[derive(Debug, Default)]
struct Meter {
    live: BTreeSet<u32>,
    retired: Duration,
}

/// How to start one JVM.
#[derive(Debug, Clone, Default)]
pub(crate) struct Launch {
    pub(crate) directory: PathBuf,
    pub(crate) options: Vec<String>,
    pub(crate) classpath: Vec<PathBuf>,
    pub(crate) environment: BTreeMap<String, String>,
    /// Where it may write, if it runs code under test.
    pub(crate) confined_to: Option<PathBuf>,
}

pub(crate) struct Jvm {
    child: Guarded,
    requests: PipeWriter,
    replies: Frames,
    is_confined: bool,
    last_watched: Instant,
    meter: Arc<Mutex<Meter>>,
    _temp: TempDir,
}

pub(crate) enum Received {
    Reply(Vec<u8>),
    Ended,
    Silence,
}

impl Launcher {
    pub(crate) fn new(workspace: &Workspace, isolation: Isolation) -> Result<Launcher> {
        let (project, scratch) = (workspace.project(), workspace.scratch());
        let toolkit = toolkit::install(&project.jdk, scratch)?;
        let settings = project
            .modules
            .iter()
            .flat_map(|it| it.jvm_args.iter().chain(it.environment.values()));
        let named = settings.flat_map(|it| it.split([':', '='])).map(Path::new);
        let mut readable = Vec::from_iter(project.outside_files(workspace.root()));
        readable.extend(
            named
                .chain([scratch, &toolkit, &project.jdk.home])
                .map(PathBuf::from),
        );
        Ok(Launcher {
            jdk: project.jdk.clone(),
            isolation: isolation.or_what_works(),
            readable,
            toolkit,
            scratch: scratch.to_owned(),
            meter: Arc::default(),
        })
    }

    pub(crate) fn agent(&self) -> PathBuf {
        self.toolkit.join(toolkit::AGENT)
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        let meter = lock(&self.meter);
        meter.retired + meter.live.iter().map(|&id| Footprint::of(id).cpu).sum()
    }

    pub(crate) fn start(&self, main: &str, launch: &Launch, cancel: &Cancel) -> Result<Jvm> {
        let temp = tempfile::tempdir_in(&self.scratch)?;
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let (mut output, their_output) = io::pipe()?;
        let pipes = [their_requests.as_raw_fd(), their_replies.as_raw_fd()];
        let (program, java_temp) = (self.jdk.home.join("bin/java"), temp.path().join("java"));
        fs::create_dir(&java_temp)?;
        let confinement = launch
            .confined_to
            .as_deref()
            .filter(|_| self.isolation != Isolation::Off);
        let mut java = match confinement {
            Some(copy) => {
                let view = View {
                    temp: &temp.path().join("system"),
                    writable: &[copy, &java_temp],
                    // A confirmation takes the project's own libraries from yet another copy.
                    readable: &[&self.readable[..], &launch.classpath].concat(),
                    directory: &launch.directory,
                };
                fs::create_dir(view.temp)?;
                self.isolation.confine(&program, &view)
            }
            None => Command::new(program),
        };
        footprint::bound(&mut java);
        java.current_dir(&launch.directory)
            .envs(&launch.environment)
            .args(["-XX:-UsePerfData", "-XX:-OmitStackTraceInFastThrow"])
            .arg(format!("-Djava.io.tmpdir={}", java_temp.display()))
            .args(&launch.options)
            .arg("-cp")
            .arg(self.classpath(&launch.classpath, temp.path())?)
            .arg(format!("graftworker.{main}"))
            .args(pipes.map(|pipe| format!("/dev/fd/{pipe}")))
            .stdin(Stdio::null())
            .stdout(their_output.try_clone()?)
            .stderr(their_output);
        // SAFETY: `fcntl` is async-signal-safe, and both descriptors stay open until the spawn.
        unsafe {
            java.pre_exec(
                move || match pipes.map(|pipe| libc::fcntl(pipe, libc::F_SETFD, 0)) {
                    [0, 0] => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                },
            );
        }
        let child = process::spawn(&mut java)
            .with_context(|| format!("could not start java in {}", launch.directory.display()))?;
        drop((java, their_requests, their_replies));
        let first_output = thread::spawn(move || {
            let mut kept = Vec::new();
            let _ = output
                .by_ref()
                .take(KEPT_ERROR_OUTPUT)
                .read_to_end(&mut kept);
            let _ = io::copy(&mut output, &mut io::sink());
            kept
        });
        lock(&self.meter).live.insert(child.id());
        let meter = self.meter.clone();
        let mut jvm = Jvm {
            child,
            requests,
            replies: Frames::new(replies),
            is_confined: confinement.is_some(),
            last_watched: Instant::now(),
            meter,
            _temp: temp,
        };
        if let Received::Reply(_) = jvm.receive(START_LIMIT, cancel)? {
            return Ok(jvm);
        }
        drop(jvm);
        let output = first_output.join().unwrap_or_default();
        let cause = format!(
            "java did not start:\n{}",
            String::from_utf8_lossy(&output).trim()
        );
        Err(Problem::new(
            cause,
            "check the project's JVM options, and any --jvm-arg, against its JDK",
        )
        .into())
    }

    fn classpath(&self, entries: &[PathBuf], temp: &Path) -> Result<OsString> {
        let entries: Vec<_> = entries.iter().chain([&self.toolkit]).collect();
        if let Ok(joined) = std::env::join_paths(&entries)
            && joined.len() < LONGEST_CLASSPATH
        {
            return Ok(joined);
        }
        // JDK 8 has no argument files, but any JDK follows a manifest.
        let urls: Vec<_> = entries.iter().map(|entry| file_url(entry)).collect();
        let header = format!("Class-Path: {}", urls.join(" "));
        let lines: Vec<_> = header.as_bytes().chunks(70).collect();
        let (manifest, jar) = (temp.join("classpath.mf"), temp.join("classpath.jar"));
        fs::write(
            &manifest,
            [lines.join(&b"\n "[..]), b"\n".to_vec()].concat(),
        )?;
        let mut tool = Command::new(self.jdk.home.join("bin/jar"));
        toolkit::run_tool(tool.arg("cfm").arg(&jar).arg(&manifest))?;
        Ok(jar.into())
    }
}

fn file_url(path: &Path) -> String {
    let mut url = "file:".to_owned();
    for &byte in path.as_os_str().as_encoded_bytes() {
        if byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
            url.push(byte.into());
        } else {
            url.push_str(&format!("%{byte:02X}"));
        }
    }
    url + if path.is_dir() { "/" } else { "" }
}

impl Jvm {
    /// A JVM that has ended shows at the next `receive`.
    pub(crate) fn send(&mut self, message: &Message) {
        let _ = self
            .requests
            .write_all(&Message::default().bytes(&message.0).0);
    }

    /// A JVM that outgrows its bounds counts as ended.
    pub(crate) fn receive(&mut self, patience: Duration, cancel: &Cancel) -> Result<Received> {
        let start = Instant::now();
        let mut has_exited = false;
        loop {
            cancel.check()?;
            if self.last_watched.elapsed() > WATCH_INTERVAL {
                if Footprint::of(self.child.id()).is_excessive() {
                    return Ok(Received::Ended);
                }
                self.last_watched = Instant::now();
            }
            match self.replies.next(if has_exited { 0 } else { POLL_MILLIS }) {
                Next::Frame(frame) => return Ok(Received::Reply(frame)),
                // A process that a test started may hold the pipe open.
                Next::Nothing if !has_exited => has_exited = self.child.try_wait()?.is_some(),
                Next::Nothing | Next::End => return Ok(Received::Ended),
            }
            if start.elapsed() > patience {
                return Ok(Received::Silence);
            }
        }
    }

    /// From the inside out, so that each process is reaped and its CPU time counts as our children's.
    fn end_sandbox(&mut self, processes: &[u32]) {
        let [_bubblewrap, _shell, java, ..] = *processes else {
            return;
        };
        // SAFETY: `kill` takes no pointers, and the id is that of our own descendant.
        unsafe { libc::kill(java as libc::pid_t, libc::SIGKILL) };
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < EXIT_LIMIT {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // The id of a child that has been reaped may be another process's by now.
        let is_alive = matches!(self.child.try_wait(), Ok(None));
        let footprint = if is_alive {
            Footprint::of(self.child.id())
        } else {
            Footprint::default()
        };
        let mut meter = lock(&self.meter);
        meter.live.remove(&self.child.id());
        meter.retired += footprint.cpu;
        drop(meter);
        if self.is_confined {
            self.end_sandbox(&footprint.processes);
        }
    }
}
