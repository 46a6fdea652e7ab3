//! What graft finds of a project and of the machine, and what stands in its way.

use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_jvm::{Baseline, Isolation, Outcome};
use graft_project::{BuildTool, Jdk, Problem, cache_dir};
use serde::Serialize;

use crate::preparation::{Preparation, nothing_reached};
use crate::program::Program;
use crate::progress::{Event, Progress};

/// Each part is absent or empty if an error came before it.
#[derive(Debug, Default, Serialize)]
pub struct Checkup {
    pub jdk: Option<Jdk>,
    pub build: Option<BuildTool>,
    pub modules: Vec<ModuleSummary>,
    pub tests: Vec<TestSummary>,
    pub time_zone: Option<String>,
    pub locale: Option<String>,
    /// `closed`, `networked` or `off`.
    pub sandbox: String,
    pub cache: Option<PathBuf>,
    /// graft can run in spite of these.
    pub warnings: Vec<Problem>,
    pub error: Option<Problem>,
}

#[derive(Debug, Serialize)]
pub struct ModuleSummary {
    pub name: String,
    pub directory: PathBuf,
    pub source_files: usize,
    pub libraries: usize,
    pub encoding: String,
}

#[derive(Debug, Serialize)]
pub struct TestSummary {
    pub name: String,
    /// `passed`, `failed`, `skipped` or `set-aside`.
    pub outcome: &'static str,
    /// What a failed one threw.
    pub failure: Option<String>,
}

pub fn check_up(dir: &Path, preparation: &Preparation, progress: Progress<'_>) -> Checkup {
    let mut checkup = Checkup {
        jdk: Jdk::find().ok(),
        build: BuildTool::of(dir).ok(),
        sandbox: format!("{:?}", preparation.isolation.or_what_works()).to_lowercase(),
        cache: cache_dir(),
        ..Checkup::default()
    };
    if preparation.isolation != Isolation::Off {
        checkup.warnings.extend(Isolation::obstacle().cloned());
    }
    if checkup.cache.is_none() {
        checkup.warn(
            "there is no cache, so every run starts from nothing",
            "set GRAFT_CACHE_DIR to a writable folder",
        );
    }
    if let Err(error) = checkup.examine(dir, preparation, progress) {
        let unforeseen = |error| {
            Problem::new(
                format!("{error:#}"),
                "mend this, then run graft doctor again",
            )
        };
        checkup.error = Some(error.downcast().unwrap_or_else(unforeseen));
    }
    checkup
}

impl Checkup {
    fn warn(&mut self, cause: impl Into<String>, advice: &str) {
        self.warnings.push(Problem::new(cause, advice));
    }

    fn examine(
        &mut self,
        dir: &Path,
        preparation: &Preparation,
        progress: Progress<'_>,
    ) -> Result<()> {
        progress(Event::Opening);
        let workspace = preparation.open(dir)?;
        self.jdk = Some(workspace.project().jdk.clone());
        let files = workspace.source_files();
        for module in &workspace.project().modules {
            self.modules.push(ModuleSummary {
                name: module.name.clone(),
                directory: module.directory.clone(),
                source_files: files.iter().filter(|it| std::ptr::eq(it.1, module)).count(),
                libraries: module.test_classpath.len(),
                encoding: module.encoding.clone(),
            });
        }
        self.warnings.extend(workspace.limits());
        let validator = preparation.run_tests(&workspace, progress)?;
        self.warnings.extend(nothing_reached(validator.baseline()));
        if let Some(gaps) = Program::read(&workspace)?.gaps() {
            self.warn(gaps, "a fault in those parts is yours to mend");
        }
        self.note_tests(validator.baseline());
        self.warnings.extend(
            preparation
                .check_failures(validator.baseline(), progress)
                .err(),
        );
        Ok(())
    }

    fn note_tests(&mut self, baseline: &Baseline) {
        (self.time_zone, self.locale) = (
            Some(baseline.time_zone.clone()),
            Some(baseline.locale.clone()),
        );
        for test in &baseline.tests {
            self.tests.push(TestSummary {
                name: test.name.clone(),
                outcome: match test.outcome {
                    Outcome::Passed => "passed",
                    Outcome::Failed(_) => "failed",
                    Outcome::Skipped => "skipped",
                    Outcome::Flaky => "set-aside",
                },
                failure: test.failure().map(ToString::to_string),
            });
        }
        for note in baseline.notes() {
            self.warn(note, "mend that if this test is the one that shows the bug; otherwise nothing need be done");
        }
    }
}
