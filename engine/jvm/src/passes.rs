//! Confirmations that passed, kept for the other tasks on one bug, which often find the same patch.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_project::{CacheEntry, FileChange};

use crate::jvm::lock;
use crate::verdict::Verdict;

pub(crate) struct Passes {
    /// All that a verdict depends on but the patch. Without it nothing is kept or recalled.
    scope: Option<String>,
    pub(crate) are_shared: bool,
    saved: Mutex<Duration>,
}

impl Passes {
    pub(crate) fn new(scope: Option<String>) -> Self {
        Self {
            scope,
            are_shared: false,
            saved: Mutex::default(),
        }
    }

    /// A rejection is never kept, since a busy machine can cause one.
    pub(crate) fn recall_or(
        &self,
        changes: &[FileChange],
        confirm: impl FnOnce() -> Result<Verdict>,
    ) -> Result<Verdict> {
        let scope = self.scope.as_ref().filter(|_| self.are_shared);
        let entry = scope.and_then(|it| CacheEntry::new("passes", &format!("{it} {changes:?}")));
        let Some(entry) = entry else {
            return confirm();
        };
        if let Some(cost) = entry.read().and_then(|it| serde_json::from_slice(&it).ok()) {
            let saved = &mut *lock(&self.saved);
            *saved = saved.saturating_add(cost);
            return Ok(Verdict::Plausible);
        }
        let start = Instant::now();
        let verdict = confirm()?;
        if verdict == Verdict::Plausible {
            // A cache that cannot be written only costs the next task a run of the suite.
            let _ = entry.write(&serde_json::to_vec(&start.elapsed())?);
        }
        Ok(verdict)
    }

    pub(crate) fn saved(&self) -> Duration {
        *lock(&self.saved)
    }
}
