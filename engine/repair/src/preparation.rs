//! Opening a project and running its tests once, as every command that needs them does.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use graft_jvm::{Baseline, Isolation, Options, Validator};
use graft_project::{Opening, Problem, Workspace};

use crate::program::Place;
use crate::progress::{Event, Progress};

const TESTS_NAMED: usize = 5;

#[derive(Debug, Clone)]
pub struct Preparation {
    /// How many JVMs may work at once.
    pub jobs: usize,
    /// Whether what an earlier run learned of the same files may be used.
    pub cache: bool,
    /// The statement to repair, if the user knows it.
    pub at: Option<Place>,
    /// The tests that expose the bug, as `Class#method`; empty for all that fail.
    pub exposing: Vec<String>,
    /// Patterns of the files that may be patched; empty for all.
    pub only: Vec<String>,
    pub isolation: Isolation,
    pub build_args: Vec<String>,
    pub jvm_args: Vec<String>,
}

impl Default for Preparation {
    fn default() -> Self {
        Self {
            jobs: 1,
            cache: true,
            at: None,
            exposing: Vec::new(),
            only: Vec::new(),
            isolation: Isolation::default(),
            build_args: Vec::new(),
            jvm_args: Vec::new(),
        }
    }
}

impl Preparation {
    pub(crate) fn open(&self, dir: &Path) -> Result<Arc<Workspace>> {
        let opening = Opening {
            cache: self.cache,
            build_args: self.build_args.clone(),
            jvm_args: self.jvm_args.clone(),
        };
        Ok(Arc::new(Workspace::open_with(dir, &opening)?))
    }

    pub(crate) fn options(&self) -> Options {
        Options {
            jobs: self.jobs,
            coverage: true,
            cache: self.cache,
            isolation: self.isolation,
        }
    }

    pub(crate) fn run_tests(
        &self,
        workspace: &Arc<Workspace>,
        progress: Progress<'_>,
    ) -> Result<Validator> {
        let on_stage = |stage| progress(Event::Baseline(stage));
        Validator::start_for_tests(
            Arc::clone(workspace),
            self.options(),
            Validator::TEST_LIMIT,
            &self.exposing,
            &on_stage,
        )
    }

    /// `run_tests`, with a note on each thing that is not as the user would assume.
    pub(crate) fn start_validator(
        &self,
        workspace: &Arc<Workspace>,
        progress: Progress<'_>,
    ) -> Result<Validator> {
        let unconfined = (self.isolation != Isolation::Off)
            .then(Isolation::obstacle)
            .flatten();
        for Problem { cause, advice } in workspace.limits().iter().chain(unconfined) {
            progress(Event::Note(format!("{cause}; {advice}")));
        }
        let validator = self.run_tests(workspace, progress)?;
        if !self.exposing.is_empty() {
            self.check_failures(validator.baseline(), progress)?;
        }
        for note in validator.baseline().notes() {
            progress(Event::Note(note));
        }
        Ok(validator)
    }

    /// Fails unless some test shows the bug.
    pub(crate) fn check_failures(
        &self,
        baseline: &Baseline,
        progress: Progress<'_>,
    ) -> Result<(), Problem> {
        let fails = |name: &&String| baseline.failing().any(|it| it.goes_by(name));
        let mut remarks = self.exposing.iter().filter(|it| !fails(it)).map(|name| {
            match baseline.tests.iter().any(|it| it.goes_by(name)) {
                true => format!("{name} should fail, but passes or did not run"),
                false => format!(
                    "{name} is none of the project's {} tests",
                    baseline.tests.len()
                ),
            }
        });
        if baseline.failing().next().is_some() {
            remarks.for_each(|it| progress(Event::Note(it)));
            return Ok(());
        }
        let others: Vec<_> = baseline
            .set_aside()
            .take(TESTS_NAMED)
            .map(|it| it.name.replace('$', "."))
            .collect();
        Err(match remarks.next() {
            Some(remark) => Problem::new(
                format!("the bug does not show: {remark}"),
                match &others[..] {
                    [] => {
                        "check the test's name, and the JDK against the one that the project needs"
                            .to_owned()
                    }
                    _ => format!("name a test that fails, such as {}", others.join(", ")),
                },
            ),
            None => Problem::new(
                format!(
                    "no test fails ({} passed), so nothing shows a bug",
                    baseline.tests.iter().filter(|it| it.passed()).count()
                ),
                "add a test that fails because of the bug, then run graft again",
            ),
        })
    }
}

/// What to say if the failing tests run no line that could be repaired.
pub fn nothing_reached(baseline: &Baseline) -> Option<Problem> {
    let first = baseline
        .failing()
        .next()
        .filter(|_| baseline.failing().all(|it| it.covered().next().is_none()))?;
    Some(Problem::new(
        format!(
            "the failing tests run no line of the project's sources: {} fails with {}",
            first.name,
            first.failure()?
        ),
        "look at the test itself, and at the libraries that it needs",
    ))
}
