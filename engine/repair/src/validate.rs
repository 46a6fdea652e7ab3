//! Gives verdicts on patch files, whoever wrote them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use graft_jvm::{Options, Outcome, Validator, Verdict};
use graft_project::{BuildTool, FileChange, MAX_PATCH_BYTES, Problem, Workspace};
use serde::Serialize;

use crate::preparation::Preparation;
use crate::progress::{Event, Progress};

/// Patched files are held whole, so only this many patches are open at once.
const BATCH: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Checked {
    pub path: PathBuf,
    pub verdict: &'static str,
    /// The failing test, the compiler's message, or why it does not apply.
    pub reason: Option<String>,
}

impl Checked {
    pub fn is_plausible(&self) -> bool {
        self.verdict == Verdict::Plausible.name()
    }
}

/// One verdict for each of `patches`, in their order. The project's tests need not be failing.
pub fn validate(
    dir: &Path,
    patches: &[PathBuf],
    preparation: &Preparation,
    progress: Progress<'_>,
) -> Result<Vec<Checked>> {
    let texts: Vec<Vec<u8>> = patches
        .iter()
        .map(|path| read(path))
        .collect::<Result<_, _>>()?;
    progress(Event::Opening);
    let workspace = preparation.open(dir)?;
    let validator = preparation.start_validator(&workspace, progress)?;
    let changes_build = |changes: &[FileChange]| {
        changes
            .iter()
            .any(|it| needs_build(&it.path, workspace.tool()))
    };
    let mut queue = validator.patient_queue();
    let mut checked = Vec::new();
    for batch in texts.chunks(BATCH) {
        let batch: Vec<_> = batch
            .iter()
            .map(|text| workspace.read_patch(text))
            .collect();
        batch
            .iter()
            .flatten()
            .filter(|changes| !changes_build(changes))
            .for_each(|changes| queue.submit(changes.clone()));
        for changes in batch {
            let (done, total) = (checked.len(), patches.len());
            progress(Event::Validating { done, total });
            let (verdict, reason) = match changes {
                Err(why) => ("does-not-apply", Some(why.to_string())),
                Ok(changes) if changes_build(&changes) => {
                    describe(rebuilt(&workspace, &validator, &changes, preparation)?)
                }
                Ok(changes) => match queue.next(None)?.context("the validator lost a patch")? {
                    Verdict::Plausible => describe(validator.confirm(&changes)?),
                    rejected => describe(rejected),
                },
            };
            let path = patches[done].clone();
            checked.push(Checked {
                path,
                verdict,
                reason,
            });
        }
    }
    Ok(checked)
}

/// Maven and Gradle may make something of any file but a Java source, if only a copy.
fn needs_build(path: &Path, tool: BuildTool) -> bool {
    let is_source =
        path.extension().is_some_and(|it| it == "java") && !path.ends_with("module-info.java");
    path == "graft.toml" || tool != BuildTool::None && !is_source
}

/// The warm JVMs know only the old build, so the patched copy is opened as a project of its own.
fn rebuilt(
    workspace: &Workspace,
    before: &Validator,
    changes: &[FileChange],
    preparation: &Preparation,
) -> Result<Verdict> {
    let copy = workspace.clean_copy(changes)?;
    let preparation = Preparation {
        cache: false,
        ..preparation.clone()
    };
    let options = Options {
        coverage: false,
        ..preparation.options()
    };
    let after = match preparation
        .open(copy.root())
        .and_then(|it| Validator::start(it, options, &|_| {}))
    {
        Ok(after) => after,
        Err(error) => {
            return Ok(Verdict::DoesNotCompile {
                message: error.downcast::<Problem>()?.cause,
            });
        }
    };
    let passes = |name: &str| {
        after
            .baseline()
            .tests
            .iter()
            .any(|test| test.passed() && test.name.starts_with(name))
    };
    let unmended = before.baseline().failing().find(|test| !passes(&test.name));
    let is_set_aside = |name: &str| {
        before
            .baseline()
            .tests
            .iter()
            .any(|it| it.name == name && it.outcome == Outcome::Flaky)
    };
    let objecting = after
        .baseline()
        .failing()
        .find(|it| !is_set_aside(&it.name))
        .or(unmended);
    Ok(objecting.map_or(Verdict::Plausible, |test| Verdict::Fails {
        test: test.name.clone(),
    }))
}

fn describe(verdict: Verdict) -> (&'static str, Option<String>) {
    let name = verdict.name();
    match verdict {
        Verdict::Fails { test: reason } | Verdict::DoesNotCompile { message: reason } => {
            (name, Some(reason))
        }
        _ => (name, None),
    }
}

/// Reads one byte past the limit, which is enough for the patch to be refused as too large.
fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| {
        file.take(MAX_PATCH_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    read.map(|_| bytes).map_err(|error| {
        Problem::new(
            format!("cannot read the patch {}: {error}", path.display()),
            "name patch files after the project's folder: graft validate DIR PATCH...",
        )
    })
}
