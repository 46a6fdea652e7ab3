//! What must outlive the coordinator: each task's result, and how often its leases have lapsed.
//!
//! Format 1 is a sled database. Its default tree has `format`; the tree `results` maps a task's name
//! to its outcome, a zero byte and its result; the tree `lapses` maps it to a big-endian `u32`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use sled::{Db, Tree};

const FORMAT: &[u8] = b"1";

/// How a task ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ending {
    pub task: String,
    pub outcome: String,
    /// Empty for a task that was given up.
    pub result: Vec<u8>,
}

pub(crate) struct Store {
    database: Db,
    results: Tree,
    lapses: Tree,
}

impl Store {
    /// The caller sees to it that no other process has `folder` open.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let config = sled::Config::new().path(folder).cache_capacity(64 << 20);
        let database = config
            .open()
            .with_context(|| format!("cannot open the queue in {}", folder.display()))?;
        match database.get("format")? {
            None => drop(database.insert("format", FORMAT)?),
            Some(format) if format == FORMAT => {}
            Some(_) => bail!(
                "the queue in {} has a later format; upgrade graft",
                folder.display()
            ),
        }
        Ok(Self {
            results: database.open_tree("results")?,
            lapses: database.open_tree("lapses")?,
            database,
        })
    }

    pub(crate) fn endings(&self) -> impl Iterator<Item = Result<Ending>> {
        self.results.iter().map(|entry| {
            let (task, value) = entry?;
            let end = value
                .iter()
                .position(|&byte| byte == 0)
                .context("the queue holds a damaged result")?;
            Ok(Ending {
                task: String::from_utf8_lossy(&task).into_owned(),
                outcome: String::from_utf8_lossy(&value[..end]).into_owned(),
                result: value[end + 1..].to_vec(),
            })
        })
    }

    pub(crate) fn lapses(&self) -> impl Iterator<Item = Result<(String, u32)>> {
        self.lapses.iter().map(|entry| {
            let (task, count) = entry?;
            Ok((
                String::from_utf8_lossy(&task).into_owned(),
                u32::from_be_bytes(count.as_ref().try_into()?),
            ))
        })
    }

    pub(crate) fn put_ending(&self, ending: &Ending) -> sled::Result<()> {
        self.results
            .insert(
                &ending.task,
                [ending.outcome.as_bytes(), &[0], &ending.result].concat(),
            )
            .map(drop)
    }

    pub(crate) fn put_lapses(&self, task: &str, count: u32) -> sled::Result<()> {
        self.lapses.insert(task, &count.to_be_bytes()).map(drop)
    }

    pub(crate) fn flush(&self) -> sled::Result<()> {
        self.database.flush().map(drop)
    }
}
