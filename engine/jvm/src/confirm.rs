//! The last word on a patch: a clean copy, a full build, and the whole suite in new JVMs.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use graft_project::FileChange;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::baseline::{Baseline, Outcome, TestClass, TestRun};
use crate::build::Build;
use crate::jvm::{Cancel, lock};
use crate::runner::{ClassRun, Limits, Status, TestResult};
use crate::subject::Subject;
use crate::suite::{Session, Suite};
use crate::verdict::Verdict;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The patch is expected to pass, and has all jobs.
    Confirm,
    /// The patch is too wide for a warm JVM, has one job, and probably fails.
    Screen,
}

pub(crate) fn run(
    subject: &Subject,
    baseline: &Baseline,
    changes: &[FileChange],
    purpose: Purpose,
    cancel: &Cancel,
) -> Result<Verdict> {
    let copy = subject.workspace.clean_copy(changes)?;
    let folder = tempfile::tempdir_in(subject.workspace.scratch())?;
    let build = Build::plan(copy.root(), copy.project(), folder.path());
    if let Err(message) = build.compile(&subject.compilers, cancel)? {
        return Ok(Verdict::DoesNotCompile { message });
    }
    let classes = build.test_classes();
    let suite = Suite {
        build: &build,
        changes,
        ..Suite::unpatched(subject, &classes, cancel)
    };
    judge(&suite, baseline, purpose, subject.test_limit)
}

/// A test may take `slack` and five times what the slowest of its class took.
pub(crate) fn judge(
    suite: &Suite,
    baseline: &Baseline,
    purpose: Purpose,
    slack: Duration,
) -> Result<Verdict> {
    let mut known: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for test in &baseline.tests {
        known.entry(&test.details.class).or_default().push(test);
    }
    let trial = Trial {
        suite,
        baseline,
        slack,
        known,
    };
    if purpose == Purpose::Screen
        && let Some(verdict) = trial.failing_classes()?
    {
        return Ok(verdict);
    }
    let jobs = if purpose == Purpose::Confirm {
        suite.subject.jobs
    } else {
        1
    };
    match trial.whole_suite(jobs)? {
        None => Ok(Verdict::Plausible),
        Some(Objection {
            verdict,
            certain: true,
        }) => Ok(verdict),
        // Chance, or a clash between jobs: a second run, in order, decides.
        Some(_) => Ok(trial
            .whole_suite(1)?
            .map_or(Verdict::Plausible, |it| it.verdict)),
    }
}

struct Trial<'a> {
    suite: &'a Suite<'a>,
    baseline: &'a Baseline,
    slack: Duration,
    known: FxHashMap<&'a TestClass, Vec<&'a TestRun>>,
}

struct Objection {
    verdict: Verdict,
    /// False if the test passes when its class runs alone.
    certain: bool,
}

impl Trial<'_> {
    fn failing_classes(&self) -> Result<Option<Verdict>> {
        let copy = self.suite.copy()?;
        let mut session = self.suite.session(&copy);
        for class in self.suite.classes {
            if self
                .tests_of(class)
                .iter()
                .any(|test| test.failure().is_some())
            {
                let run = self.run_class(&mut session, class)?;
                if let Some(objection) = self.examine(class, &run)?.filter(|it| it.certain) {
                    return Ok(Some(objection.verdict));
                }
            }
        }
        Ok(None)
    }

    fn whole_suite(&self, jobs: usize) -> Result<Option<Objection>> {
        let (first, ran) = (Mutex::new(None), Mutex::new(FxHashSet::default()));
        self.suite.each_class(jobs, &|session, position| {
            let class = &self.suite.classes[position];
            let run = self.run_class(session, class)?;
            let finished = run.results.iter().filter(|it| it.status != Status::Skipped);
            lock(&ran).extend(finished.map(|it| it.name.clone()));
            let Some(objection) = self.examine(class, &run)? else {
                return Ok(ControlFlow::Continue(()));
            };
            lock(&first).get_or_insert(objection);
            Ok(ControlFlow::Break(()))
        })?;
        let ran = lock(&ran);
        // A patch to the tests could pass by removing the failing one. Without such a patch, a name
        // may rightly vanish: that of a broken set-up, or of a row named after a wrong value.
        let removed = (self.baseline.failing())
            .filter(|test| !self.keeps_tests() && !test.details.key.is_empty())
            .find(|test| !ran.contains(&test.name));
        let absent = removed.map(|test| format!("{} no longer runs", test.name));
        let absent = absent.or(ran.is_empty().then(|| "no test ran".to_owned()));
        let objection = absent.map(|test| Objection {
            verdict: Verdict::Fails { test },
            certain: true,
        });
        Ok(lock(&first).take().or(objection))
    }

    fn tests_of(&self, class: &TestClass) -> &[&TestRun] {
        self.known.get(class).map_or(&[], Vec::as_slice)
    }

    fn before(&self, class: &TestClass, result: &TestResult) -> Option<&TestRun> {
        self.tests_of(class)
            .iter()
            .copied()
            .find(|test| test.details.key == result.key)
    }

    fn run_class(&self, session: &mut Session, class: &TestClass) -> Result<ClassRun> {
        let ending = self
            .tests_of(class)
            .iter()
            .filter(|test| !test.details.never_returns);
        let slowest = ending
            .map(|test| test.details.wall.max(test.details.cpu))
            .max();
        let limits = Limits::flat(self.slack + slowest.unwrap_or_default() * 5);
        let resume = |culprit: &TestResult| (!self.objects(class, culprit)).then_some(limits);
        session.run_class(class, Vec::new(), limits, &resume)
    }

    fn objects(&self, class: &TestClass, result: &TestResult) -> bool {
        if result.status == Status::Passed {
            return false;
        }
        match self.before(class, result).map(|test| &test.outcome) {
            Some(Outcome::Flaky) => false,
            // Dodging a test, through its assumptions or by ignoring it, does not pass it.
            Some(Outcome::Failed(_)) => true,
            Some(Outcome::Passed) if self.keeps_tests() => true,
            _ => result.is_bad(),
        }
    }

    fn keeps_tests(&self) -> bool {
        let mut folders = self
            .suite
            .build
            .project
            .modules
            .iter()
            .flat_map(|it| &it.tests);
        !folders.any(|folder| {
            self.suite
                .changes
                .iter()
                .any(|it| it.path.starts_with(folder))
        })
    }

    fn examine(&self, class: &TestClass, run: &ClassRun) -> Result<Option<Objection>> {
        let certainly = |verdict| {
            Ok(Some(Objection {
                verdict,
                certain: true,
            }))
        };
        if run.unloadable.is_some()
            && !self
                .baseline
                .unloadable
                .iter()
                .any(|it| it.class == class.name)
        {
            return certainly(Verdict::Fails {
                test: class.name.clone(),
            });
        }
        let suspects: Vec<_> = run
            .results
            .iter()
            .filter(|it| self.objects(class, it))
            .collect();
        let is_fragile =
            |it: &TestResult| self.before(class, it).is_some_and(|it| it.details.fragile);
        let failed_before = |it: &TestResult| {
            self.before(class, it)
                .is_some_and(|it| it.failure().is_some())
        };
        let is_clear = |it: &&&TestResult| {
            failed_before(it) || (it.status == Status::TimedOut && !is_fragile(it))
        };
        if let Some(result) = suspects.iter().find(is_clear) {
            return certainly(result.rejection());
        }
        if suspects.is_empty() {
            return Ok(None);
        }
        let alone = self.run_class(&mut self.suite.session(&self.suite.copy()?), class)?;
        let fails_in = |run: &ClassRun, suspect: &TestResult| {
            run.results
                .iter()
                .any(|it| it.key == suspect.key && it.status != Status::Passed)
        };
        let mut controls = None;
        let mut doubt = None;
        for suspect in suspects
            .iter()
            .copied()
            .chain(alone.results.iter().filter(|it| self.objects(class, it)))
        {
            let certain = fails_in(&alone, suspect);
            if !certain && is_fragile(suspect) {
                continue;
            }
            // A flaky test may have had its luck in the baseline run.
            if self.before(class, suspect).is_some_and(TestRun::passed) {
                let controls = match &controls {
                    Some(controls) => controls,
                    None => controls.insert(self.run_unpatched(class)?),
                };
                if fails_in(&controls[0], suspect) != fails_in(&controls[1], suspect) {
                    continue;
                }
            }
            if certain {
                return certainly(suspect.rejection());
            }
            doubt.get_or_insert(Objection {
                verdict: suspect.rejection(),
                certain,
            });
        }
        Ok(doubt)
    }

    fn run_unpatched(&self, class: &TestClass) -> Result<[ClassRun; 2]> {
        let suite = Suite::unpatched(self.suite.subject, self.suite.classes, self.suite.cancel);
        let copy = suite.copy()?;
        let hung = self
            .tests_of(class)
            .iter()
            .filter(|test| test.details.never_returns);
        let hung: Vec<_> = hung.map(|test| test.details.key.clone()).collect();
        let limits = Limits::flat(suite.subject.test_limit);
        let run = || {
            suite
                .session(&copy)
                .run_class(class, hung.clone(), limits, &|_| None)
        };
        Ok([run()?, run()?])
    }
}
