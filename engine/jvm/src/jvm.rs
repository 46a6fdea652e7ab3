//! One worker JVM and the pipes to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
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
use graft_project::{Jdk, Problem};
use tempfile::TempDir;

use crate::toolkit;
use crate::wire::Message;

const START_LIMIT: Duration = Duration::from_secs(120);
const POLL_MILLIS: i32 = 20;
/// Linux allows 128 KiB in one argument.
const LONGEST_CLASSPATH: usize = 100_000;
const KEPT_ERROR_OUTPUT: u64 = 4096;

/// A lock whose holder panicked still guards whole values here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Once set, every wait that was given it ends with `Cancelled`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

#[derive(Debug)]
pub(crate) struct Cancelled;

impl Cancel {
    pub(crate) fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Ordering::Relaxed) {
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
    toolkit: PathBuf,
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
}

pub(crate) struct Jvm {
    child: Guarded,
    requests: PipeWriter,
    replies: PipeReader,
    meter: Arc<Mutex<Meter>>,
    _temp: TempDir,
}

pub(crate) enum Received {
    Reply(Vec<u8>),
    Ended,
    Silence,
}

impl Launcher {
    pub(crate) fn new(jdk: &Jdk, scratch: &Path) -> Result<Launcher> {
        Ok(Launcher {
            jdk: jdk.clone(),
            toolkit: toolkit::install(jdk, scratch)?,
            scratch: scratch.to_owned(),
            meter: Arc::default(),
        })
    }

    pub(crate) fn agent(&self) -> PathBuf {
        self.toolkit.join(toolkit::AGENT)
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        let meter = lock(&self.meter);
        meter.retired + meter.live.iter().map(|&id| cpu_time(id)).sum()
    }

    pub(crate) fn start(&self, main: &str, launch: &Launch, cancel: &Cancel) -> Result<Jvm> {
        let temp = tempfile::tempdir_in(&self.scratch)?;
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let (mut output, their_output) = io::pipe()?;
        let pipes = [their_requests.as_raw_fd(), their_replies.as_raw_fd()];
        let mut java = Command::new(self.jdk.home.join("bin/java"));
        java.current_dir(&launch.directory)
            .envs(&launch.environment)
            .args(["-XX:-UsePerfData", "-XX:-OmitStackTraceInFastThrow"])
            .arg(format!("-Djava.io.tmpdir={}", temp.path().display()))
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
            replies,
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
        Err(Problem::new(cause, "check the project's JVM options against its JDK").into())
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

/// Zero where there is no `/proc`.
fn cpu_time(process: u32) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let user_and_system = after_name.split_whitespace().skip(11).take(2);
    let ticks: u64 = user_and_system
        .filter_map(|it| it.parse::<u64>().ok())
        .sum();
    // SAFETY: `sysconf` only reads a setting.
    let ticks_per_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) }.max(1);
    Duration::from_secs_f64(ticks as f64 / ticks_per_second as f64)
}

impl Jvm {
    /// A JVM that has ended shows at the next `receive`.
    pub(crate) fn send(&mut self, message: &Message) {
        let _ = self
            .requests
            .write_all(&Message::default().bytes(&message.0).0);
    }

    pub(crate) fn receive(&mut self, patience: Duration, cancel: &Cancel) -> Result<Received> {
        let start = Instant::now();
        let mut pipe = libc::pollfd {
            fd: self.replies.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        };
        loop {
            cancel.check()?;
            // SAFETY: the pointer is to one live `pollfd`.
            if unsafe { libc::poll(&mut pipe, 1, POLL_MILLIS) } > 0 {
                return Ok(self.read_frame().map_or(Received::Ended, Received::Reply));
            }
            // A process that a test started may hold the pipe open.
            if self.child.try_wait()?.is_some() {
                // SAFETY: as above.
                if unsafe { libc::poll(&mut pipe, 1, 0) } <= 0 {
                    return Ok(Received::Ended);
                }
            } else if start.elapsed() > patience {
                return Ok(Received::Silence);
            }
        }
    }

    fn read_frame(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.replies.read_exact(&mut length)?;
        let mut frame = vec![0; u32::from_be_bytes(length) as usize];
        self.replies.read_exact(&mut frame)?;
        Ok(frame)
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        let mut meter = lock(&self.meter);
        meter.live.remove(&self.child.id());
        meter.retired += cpu_time(self.child.id());
    }
}
