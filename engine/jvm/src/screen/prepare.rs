//! From changed sources to changed classes, by the cheapest way that is exact.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use graft_project::FileChange;

use super::Screen;
use super::plan::Reach;
use crate::build::{Unit, is_local};
use crate::classfile::{self, Api};
use crate::compiler::{Classes, Fate, shared_ends};
use crate::jvm::Cancel;
use crate::verdict::Verdict;

/// A constructor's copy spells its number in eight bits, and each candidate may bring a control.
pub(crate) const BATCH_SIZE: usize = 120;

pub(crate) enum Prepared {
    Rejected(Verdict),
    Copied {
        batch: Arc<Classes>,
        number: usize,
        reach: Option<Reach>,
    },
    Uncompiled {
        reach: Option<Reach>,
    },
}

pub(super) enum Patch {
    Rejected(Verdict),
    Classes(Classes, Option<Reach>),
    /// It changes more than the classes of its own files.
    Wide,
}

/// The one file that a candidate rewrites, if that is all it does.
pub(crate) fn edited_file(changes: &[FileChange]) -> Option<&Path> {
    match changes {
        [
            FileChange {
                path,
                content: Some(_),
            },
        ] => Some(path),
        _ => None,
    }
}

impl Screen {
    /// The `candidates` have the same `edited_file`.
    pub(crate) fn prepare(
        &self,
        candidates: &[&[FileChange]],
        cancel: &Cancel,
    ) -> Result<Vec<Prepared>> {
        let build = &self.subject.build;
        let path = candidates.first().and_then(|first| edited_file(first));
        let Some((path, unit)) = path.and_then(|path| Some((path, self.unit_of(path)?))) else {
            return Ok(candidates
                .iter()
                .map(|_| Prepared::Uncompiled { reach: None })
                .collect());
        };
        let versions: Vec<_> = candidates
            .iter()
            .filter_map(|it| it[0].content.as_deref())
            .collect();
        let source = build.root.join(path);
        let batch =
            self.subject
                .compilers
                .batch(&build.settings(unit), &source, &versions, cancel)?;
        let (original, classes) = (fs::read(&source)?, Arc::new(batch.classes));
        let file = self.baseline.files.iter().position(|it| it == path);
        let members = batch.members.into_iter().zip(versions).enumerate();
        let prepared = members.map(|(number, (member, version))| {
            let reach = || {
                let (file, (head, tail)) = (file? as u32, shared_ends(&original, version));
                let line_at =
                    |end| 1 + original[..end].iter().filter(|&&it| it == b'\n').count() as u32;
                let edit = line_at(head);
                let around = || self.lines_around(file, edit..=line_at(original.len() - tail));
                Some(Reach {
                    file,
                    lines: member.method.or_else(around)?,
                    edit,
                })
            };
            match member.fate {
                Fate::Rejected(message) => Prepared::Rejected(self.does_not_compile(&message)),
                Fate::Copied => Prepared::Copied {
                    batch: classes.clone(),
                    number,
                    reach: reach(),
                },
                Fate::Alone => Prepared::Uncompiled { reach: reach() },
            }
        });
        Ok(prepared.collect())
    }

    pub(super) fn patch(
        &self,
        changes: &[FileChange],
        prepared: Prepared,
        cancel: &Cancel,
    ) -> Result<Patch> {
        match prepared {
            Prepared::Rejected(verdict) => Ok(Patch::Rejected(verdict)),
            Prepared::Copied {
                batch,
                number,
                reach,
            } => {
                let select = |(name, bytes): &(String, Vec<u8>)| {
                    Ok((name.clone(), classfile::select_copy(bytes, number)?))
                };
                match batch.iter().map(select).collect::<Result<_>>() {
                    Ok(classes) => Ok(Patch::Classes(classes, reach)),
                    // A constructor with hidden parameters, say.
                    Err(_) => self.compile_alone(changes, reach, cancel),
                }
            }
            Prepared::Uncompiled { reach } => self.compile_alone(changes, reach, cancel),
        }
    }

    fn compile_alone(
        &self,
        changes: &[FileChange],
        reach: Option<Reach>,
        cancel: &Cancel,
    ) -> Result<Patch> {
        let build = &self.subject.build;
        let Some(first) = changes.first() else {
            return Ok(Patch::Classes(Vec::new(), None));
        };
        let Some(unit) = self.unit_of(&first.path) else {
            return Ok(Patch::Wide);
        };
        let mut sources = Vec::new();
        for change in changes {
            match (&change.content, self.unit_of(&change.path)) {
                (Some(content), Some(own)) if own.module == unit.module => {
                    sources.push((build.root.join(&change.path), content.as_slice()));
                }
                _ => return Ok(Patch::Wide),
            }
        }
        let classes =
            match self
                .subject
                .compilers
                .compile(&build.settings(unit), &sources, cancel)?
            {
                Ok(classes) => classes,
                Err(message) => return Ok(Patch::Rejected(self.does_not_compile(&message))),
            };
        let output = build.output(unit.module, false);
        for (name, bytes) in classes.iter().filter(|(name, _)| !is_local(name)) {
            let original = fs::read(output.join(name.replace('.', "/") + ".class"));
            let changed = match (original, name.contains('$')) {
                (Ok(original), _) => Api::of(&original).and_then(|it| Ok(it != Api::of(bytes)?)),
                // A new member class shows in its outer class, unless it is private.
                (Err(_), is_member) => Ok(!is_member),
            };
            if changed.unwrap_or(true) {
                return Ok(Patch::Wide);
            }
        }
        Ok(Patch::Classes(classes, reach))
    }

    /// The unit of a main source that no other unit compiles too.
    pub(super) fn unit_of(&self, path: &Path) -> Option<&Unit> {
        let holds = |unit: &&Unit| {
            unit.sources
                .binary_search_by(|it| it.as_path().cmp(path))
                .is_ok()
        };
        let mut units = self.subject.build.units.iter().filter(holds);
        units
            .next()
            .filter(|unit| !unit.is_test && units.next().is_none())
    }

    fn does_not_compile(&self, message: &str) -> Verdict {
        Verdict::DoesNotCompile {
            message: self.subject.build.relative_message(message),
        }
    }
}
