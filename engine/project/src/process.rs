//! Child processes that cannot outlive their owner.

use std::io::{self, Read, Seek};
use std::ops::{Deref, DerefMut};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The ids of the live process groups; `None` once the run is abandoned.
static GROUPS: Mutex<Option<Vec<u32>>> = Mutex::new(Some(Vec::new()));

fn groups() -> MutexGuard<'static, Option<Vec<u32>>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child in its own process group. Dropping it kills the whole group.
#[derive(Debug)]
pub struct Guarded(Child);

/// Starts `command` in a new process group.
pub fn spawn(command: &mut Command) -> io::Result<Guarded> {
    // Held across the spawn, so that `kill_all` misses no child.
    let mut groups = groups();
    let live = groups
        .as_mut()
        .ok_or_else(|| io::Error::other("graft is stopping"))?;
    let child = command.process_group(0).spawn()?;
    live.push(child.id());
    Ok(Guarded(child))
}

/// Runs `command` to its end: whether it succeeded, and all that it printed.
pub(crate) fn run(command: &mut Command) -> io::Result<(bool, String)> {
    // A file, not a pipe: a daemon that the command leaves behind would keep a pipe open.
    let mut log = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let status = spawn(command)?.wait()?;
    let mut output = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut output)?;
    Ok((
        status.success(),
        String::from_utf8_lossy(&output).into_owned(),
    ))
}

pub(crate) fn kill_all() {
    let mut groups = groups();
    groups.take().into_iter().flatten().for_each(kill_group);
}

fn kill_group(id: u32) {
    // SAFETY: `killpg` takes no pointers, and the id is that of a group made by `spawn`.
    unsafe { libc::killpg(id as libc::pid_t, libc::SIGKILL) };
}

impl Drop for Guarded {
    fn drop(&mut self) {
        let id = self.0.id();
        if let Some(live) = groups().as_mut() {
            kill_group(id);
            live.retain(|&other| other != id);
        }
        // The child may have left its group.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Deref for Guarded {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl DerefMut for Guarded {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}
