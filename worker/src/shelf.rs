//! Prepared bugs, kept for every technique and later run, within a disk limit.
//!
//! Each has a folder named by its affinity, with its checkout, its `bug.json` (written last), and
//! the cache of its baseline run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::datasets::Bug;
use crate::job::Job;

const READY: &str = "bug.json";
const SIZE: &str = "bytes";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Shelf {
    pub(crate) folder: PathBuf,
    pub(crate) limit_bytes: u64,
}

/// A bug's folder, which stays while this lives.
pub(crate) struct Claim<'a> {
    shelf: &'a Shelf,
    pub(crate) job: &'a Job,
    _in_use: File,
}

impl Shelf {
    pub(crate) fn held(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.path().join(READY).is_file())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect()
    }

    /// Where a job's process keeps what graft caches.
    pub(crate) fn cache_of(&self, job: &Job) -> PathBuf {
        self.folder.join(job.affinity()).join("cache")
    }

    pub(crate) fn claim<'a>(&'a self, job: &'a Job) -> Result<Claim<'a>> {
        let in_use = self.lock_file(&job.affinity(), "use")?;
        // Some network file systems have no locks.
        let _ = in_use.lock_shared();
        Ok(Claim {
            shelf: self,
            job,
            _in_use: in_use,
        })
    }

    /// Lock files are never removed, so that two processes cannot lock two files of one name.
    fn lock_file(&self, affinity: &str, purpose: &str) -> Result<File> {
        let locks = self.folder.join(".locks");
        let open = || {
            fs::create_dir_all(&locks)
                .and_then(|()| File::create(locks.join(format!("{affinity}.{purpose}"))))
        };
        open().with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    /// Removes the bugs that were used longest ago, and are not in use, until the rest fit.
    fn tidy(&self) {
        let describe = |affinity: String| {
            let note = self.folder.join(&affinity).join(SIZE);
            let bytes: u64 = fs::read_to_string(&note).ok()?.parse().ok()?;
            Some((
                fs::metadata(note)
                    .and_then(|it| it.modified())
                    .unwrap_or(SystemTime::UNIX_EPOCH),
                bytes,
                affinity,
            ))
        };
        let mut bugs: Vec<_> = self.held().into_iter().filter_map(describe).collect();
        bugs.sort();
        let mut total: u64 = bugs.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, affinity) in bugs {
            let unused = || {
                self.lock_file(&affinity, "use")
                    .ok()
                    .filter(|lock| lock.try_lock().is_ok())
            };
            if total > self.limit_bytes
                && let Some(_lock) = unused()
                && fs::remove_file(self.folder.join(&affinity).join(READY)).is_ok()
            {
                let _ = fs::remove_dir_all(self.folder.join(&affinity));
                total -= bytes;
            }
        }
    }
}

impl Claim<'_> {
    /// Checks the bug out unless that is done, and calls `measure`. One process at a time does this
    /// for a bug, so the next finds the checkout and the baseline run in the cache.
    pub(crate) fn prepare<T>(&self, measure: impl FnOnce(&Bug) -> Result<T>) -> Result<T> {
        let turn = self.shelf.lock_file(&self.job.affinity(), "prepare")?;
        let _ = turn.lock();
        let folder = self.shelf.folder.join(self.job.affinity());
        let kept = fs::read(folder.join(READY))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let bug = match kept.filter(|_| self.job.conditions.dataset.kind.is_checked_out()) {
            Some(bug) => bug,
            None => self.check_out(&folder)?,
        };
        let measured = measure(&bug);
        fs::write(folder.join(SIZE), size_of(&folder).to_string())?;
        self.shelf.tidy();
        measured
    }

    fn check_out(&self, folder: &Path) -> Result<Bug> {
        let project = folder.join("project");
        let _ = fs::remove_dir_all(&project);
        fs::create_dir_all(folder)?;
        let checked_out = self
            .job
            .conditions
            .dataset
            .check_out(&self.job.bug, &project);
        let bug = checked_out.inspect_err(|_| drop(fs::remove_dir_all(folder)))?;
        fs::write(folder.join(READY), serde_json::to_vec(&bug)?)?;
        Ok(bug)
    }
}

fn size_of(folder: &Path) -> u64 {
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.metadata().ok())
        .map(|it| it.len())
        .sum()
}
