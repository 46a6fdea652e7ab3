//! Which lines of a patched file the passing tests run, before the patch and after it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use graft_project::FileChange;

use super::lane::selection;
use super::prepare::{Patch, Prepared};
use super::trust::result_of;
use super::{Job, Lane, Screen};
use crate::baseline::{Line, TestRun};
use crate::classfile::{self, ClassFile};
use crate::compiler::Classes;
use crate::runner::{Request, Status};

const MOST_TESTS: usize = 40;
const MOST_TIME: Duration = Duration::from_millis(600);
/// Class files count lines in 16 bits.
const MOST_LINES: usize = 1 << 16;

/// The lines of one file that one test ran.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace {
    pub before: BTreeSet<u32>,
    /// As the patched file numbers them.
    pub after: BTreeSet<u32>,
}

impl Screen {
    /// Enough for a probe on each line of the program, or on each line number of one file.
    pub(super) fn probe_count(&self) -> usize {
        self.baseline.lines.len().max(MOST_LINES)
    }

    /// The quickest passing tests that ran a line of `lines`.
    pub(super) fn witnesses(
        &self,
        path: &Path,
        lines: std::ops::RangeInclusive<u32>,
    ) -> Vec<usize> {
        let (tests, file) = (
            &self.baseline.tests,
            self.baseline.files.iter().position(|it| it == path),
        );
        let Some(probes) = file.and_then(|file| self.probes(file as u32, lines)) else {
            return Vec::new();
        };
        let mut found: Vec<_> = (0..tests.len())
            .filter(|&it| tests[it].passed() && tests[it].coverage.meets(&probes))
            .collect();
        found.sort_by_key(|&it| tests[it].duration);
        let mut spent = Duration::ZERO;
        found.retain(|&it| {
            spent += tests[it].duration;
            spent <= MOST_TIME
        });
        // A spread says more than the many trivial tests that come first.
        let stride = found.len().div_ceil(MOST_TESTS).max(1);
        let mut sample: Vec<_> = found.into_iter().step_by(stride).collect();
        sample.sort_unstable();
        sample
    }
}

impl Lane {
    pub(crate) fn trace(
        &mut self,
        job: &Job,
        change: &FileChange,
        lines: std::ops::RangeInclusive<u32>,
    ) -> Result<Vec<Trace>> {
        let screen = job.screen;
        let mut witnesses = screen.witnesses(&change.path, lines);
        if witnesses.is_empty() {
            return Ok(Vec::new());
        }
        let uncompiled = Prepared::Uncompiled { reach: None };
        let Patch::Classes(classes, _) =
            screen.patch(std::slice::from_ref(change), uncompiled, job.cancel)?
        else {
            return Ok(Vec::new());
        };
        let probe = |(name, bytes): (String, Vec<u8>)| {
            Ok((
                name,
                classfile::instrument(ClassFile::parse(&bytes)?, 0, &|line| line)?.bytes,
            ))
        };
        let probed: Classes = classes.into_iter().map(probe).collect::<Result<_>>()?;
        let (tests, mut traces) = (&screen.baseline.tests, Vec::new());
        let own_lines = |test: &TestRun| {
            let lines = test.covered().map(|it| screen.baseline.lines[it as usize]);
            lines
                .filter(|it| screen.baseline.files[it.file as usize] == change.path)
                .map(|Line { line, .. }| line)
                .collect()
        };
        let module = tests[witnesses[0]].details.class.module;
        witnesses.retain(|&it| tests[it].details.class.module == module);
        self.load_hot(job, &probed, module)?;
        for group in witnesses.chunk_by(|&a, &b| tests[a].details.class == tests[b].details.class) {
            let class = &tests[group[0]].details.class;
            let request = Request {
                class: &class.name,
                tests: selection(group.iter().map(|&it| &tests[it])),
                limits: screen.limits(group, Duration::ZERO, job.patience),
                stop_at_failure: false,
            };
            let Some(run) = self.run_hot(job, 0, &request)? else {
                break;
            };
            for test in group.iter().map(|&it| &tests[it]) {
                let passed = result_of(test, &run).filter(|it| it.status == Status::Passed);
                traces.extend(passed.map(|result| {
                    Trace {
                        before: own_lines(test),
                        after: result
                            .cost
                            .hits
                            .iter()
                            .chain(run.set_up.hits.iter())
                            .collect(),
                    }
                }));
            }
        }
        Ok(traces)
    }
}
