//! A candidate's classes in JVMs that have seen no other.

use std::time::Duration;

use anyhow::Result;
use graft_project::FileChange;
use tempfile::TempDir;

use super::Screen;
use super::prepare::{Patch, Prepared};
use crate::build;
use crate::compiler::Classes;
use crate::confirm::{self, Purpose};
use crate::jvm::Cancel;
use crate::suite::Suite;
use crate::verdict::Verdict;

/// Many candidates loop, and each would cost the whole test limit.
const SLACK: Duration = Duration::from_secs(4);

impl Screen {
    /// A folder of `classes`, to go before the project's own.
    pub(super) fn overlay(&self, classes: &Classes) -> Result<TempDir> {
        let folder = tempfile::tempdir_in(self.subject.workspace.scratch())?;
        for (name, bytes) in classes {
            build::write(
                &folder.path().join(name.replace('.', "/") + ".class"),
                bytes,
            )?;
        }
        Ok(folder)
    }

    pub(crate) fn judge_afresh(&self, changes: &[FileChange]) -> Result<Verdict> {
        let (
            Screen {
                subject, baseline, ..
            },
            cancel,
        ) = (self, &Cancel::default());
        match self.patch(changes, Prepared::Uncompiled { reach: None }, cancel)? {
            Patch::Rejected(verdict) => Ok(verdict),
            Patch::Wide => confirm::run(subject, baseline, changes, Purpose::Screen, cancel),
            Patch::Classes(classes, _) => {
                let overlay = self.overlay(&classes)?;
                let suite = Suite {
                    changes,
                    options: vec!["-XX:TieredStopAtLevel=1".to_owned()],
                    overlay: Some(overlay.path().to_owned()),
                    ..Suite::unpatched(subject, &self.classes, cancel)
                };
                confirm::judge(&suite, baseline, Purpose::Screen, SLACK)
            }
        }
    }
}
