//! Runs tests on a version of one file in which an expression is probed.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::lane::selection;
use super::trust::{Way, objection, result_of};
use super::{Job, Lane, Screen};
use crate::compiler::Classes;
use crate::jvm::{Cancel, lock};
use crate::probing::{Observation, Plan, Row};
use crate::runner::Request;

/// A compiled probe. It holds one job's JVMs until it is dropped.
pub struct Probe<'v> {
    screen: &'v Screen,
    idle: &'v Mutex<Vec<Lane>>,
    lane: Lane,
    classes: Classes,
    cancel: Cancel,
}

/// One test under one plan.
#[derive(Debug)]
pub struct Trial {
    pub passed: bool,
    /// That of its failure.
    pub message: String,
    pub seen: Observation,
}

impl Screen {
    /// `None` if `source` does not compile.
    pub(crate) fn probe<'v>(
        &'v self,
        path: PathBuf,
        source: &[u8],
        idle: &'v Mutex<Vec<Lane>>,
    ) -> Result<Option<Probe<'v>>> {
        let (subject, Some(unit)) = (&self.subject, self.unit_of(&path)) else {
            return Ok(None);
        };
        let mut settings = subject.build.settings(unit);
        settings.classpath.push(subject.launcher.toolkit.clone());
        let sources = [(subject.build.root.join(path), source)];
        let compiled = subject
            .compilers
            .compile(&settings, &sources, &Cancel::default())?;
        Ok(compiled.ok().map(|classes| Probe {
            screen: self,
            idle,
            lane: lock(idle).pop().unwrap_or_default(),
            classes,
            cancel: Cancel::default(),
        }))
    }
}

impl Probe<'_> {
    /// From then on its runs, even one under way, fail with [`crate::Cancelled`].
    pub fn abandoned_at(mut self, due: Instant) -> Self {
        self.cancel = Cancel::at(due);
        self
    }

    /// `test` is an index of `Baseline::tests`.
    pub fn run(&mut self, test: usize, plan: &Plan) -> Result<Trial> {
        let (cancel, known) = (self.cancel.clone(), &self.screen.baseline.tests[test]);
        let job = Job::at_once(self.screen, &cancel);
        self.lane.plan = None;
        let trust = self.lane.trust(&job, test)?;
        let way = trust
            .way
            .filter(|it| matches!(it, Way::WithQuickSiblings | Way::WithClass))
            .unwrap_or(Way::Alone);
        self.lane.plan = Some(plan.clone());
        let mut run = self
            .lane
            .attempt(&job, &self.classes, test, way, trust.cpu, job.patience)?;
        Ok(Trial {
            passed: objection(known, &run).is_none() && result_of(known, &run).is_some(),
            message: result_of(known, &run)
                .map(|it| it.message.clone())
                .unwrap_or_default(),
            seen: std::mem::take(&mut run.probed),
        })
    }

    /// What a sample of the passing tests that reach `lines` compute.
    pub fn watch_passing(&mut self, path: &Path, lines: RangeInclusive<u32>) -> Result<Vec<Row>> {
        let (cancel, screen, mut rows) = (self.cancel.clone(), self.screen, Vec::new());
        let (job, tests) = (Job::at_once(screen, &cancel), &screen.baseline.tests);
        self.lane.plan = Some(Plan {
            budget: u32::MAX,
            records: true,
            ..Plan::default()
        });
        self.lane.reset(&job)?;
        for test in screen.witnesses(path, lines) {
            let class = &tests[test].details.class;
            let request = Request {
                class: &class.name,
                tests: selection([&tests[test]].into_iter()),
                limits: screen.limits(&[test], Duration::ZERO, job.patience),
                stop_at_failure: true,
            };
            let (run, _) = self
                .lane
                .run_warm(&job, &self.classes, class.module, &request)?;
            if objection(&tests[test], &run).is_none() {
                rows.extend(run.probed.rows);
            }
        }
        Ok(rows)
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.lane.plan = None;
        lock(self.idle).push(std::mem::take(&mut self.lane));
    }
}
