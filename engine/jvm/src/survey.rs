//! The baseline run: the whole suite once under probes, then each failure again without.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_project::{Copy, Problem};
use rustc_hash::FxHashMap;

use crate::baseline::{Baseline, Details, Failure, Outcome, TestClass, TestRun, Unloadable};
use crate::bits::Bits;
use crate::coverage::ClassIndex;
use crate::jvm::{Cancel, lock};
use crate::runner::{ClassRun, Limits, Status, TestResult, Tests};
use crate::subject::Subject;
use crate::suite::{Session, Suite};
use crate::validator::Stage;
use crate::working_copy::WorkingCopy;

const REPEATS: usize = 5;
const CHEAP_REPEATS: Duration = Duration::from_millis(200);
const ROUNDS_IN_DOUBT: usize = 3;

pub(crate) fn run(
    subject: &Subject,
    with_coverage: bool,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<Baseline> {
    let (cancel, classes) = (Cancel::default(), subject.build.test_classes());
    let index = ClassIndex::read(&subject.build)?;
    let folder = tempfile::tempdir_in(subject.workspace.scratch())?;
    let coverage = with_coverage
        .then(|| index.instrument(&subject.build, folder.path()))
        .transpose()?;
    let plain = Suite::unpatched(subject, &classes, &cancel);
    let mut probed = plain.clone();
    if let Some(coverage) = &coverage {
        probed.build = &coverage.build;
        // Probes must not push a method past the size at which the JIT gives up.
        probed.options = vec![
            format!("-Dgraft.probes={}", coverage.probes),
            "-XX:-DontCompileHugeMethods".to_owned(),
        ];
    }
    let mut baseline = Baseline {
        files: index.files.clone(),
        ..Baseline::default()
    };
    let mut runs = run_suite(&probed, &mut baseline, progress)?;
    let mut recheck = Recheck {
        suite: &plain,
        index: &index,
        working: None,
        hung_in: Vec::new(),
    };
    for (class, run) in classes.iter().zip(&mut runs) {
        recheck.recover_hidden_tests(&probed, class, run)?;
    }
    let mut initializers: FxHashMap<u32, Bits> = FxHashMap::default();
    for (class, hits) in runs.iter_mut().flat_map(|run| run.initializers.drain(..)) {
        initializers.entry(class).or_default().add_all(&hits);
    }

    for (class, run) in classes.iter().zip(runs) {
        let first = baseline.tests.len();
        for result in &run.results {
            let mut test = recheck.record(class, result, &run);
            if let Some(coverage) = &coverage {
                let mut hits = result.cost.hits.clone();
                hits.add_all(&run.set_up.hits);
                test.coverage = coverage.complete(hits, &initializers);
            }
            baseline.tests.push(test);
        }
        if run.results.iter().any(TestResult::is_bad) {
            progress(Stage::Rechecking);
            recheck.class(class, &mut baseline.tests[first..])?;
        }
        baseline.retained_megabytes = baseline.retained_megabytes.max(run.retained_megabytes);
        let unloadable = |reason| Unloadable {
            class: class.name.clone(),
            reason,
        };
        baseline.unloadable.extend(run.unloadable.map(unloadable));
    }
    if let Some(coverage) = coverage {
        (baseline.lines, baseline.unprobed) = (coverage.lines, coverage.unprobed);
    }
    if baseline
        .tests
        .iter()
        .all(|test| test.outcome == Outcome::Skipped)
    {
        return Err(no_tests(subject, &classes, &baseline).into());
    }
    Ok(baseline)
}

fn run_suite(
    suite: &Suite,
    baseline: &mut Baseline,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<Vec<ClassRun>> {
    let runs = Mutex::new(
        suite
            .classes
            .iter()
            .map(|_| ClassRun::default())
            .collect::<Vec<_>>(),
    );
    let (tally, baseline) = (Mutex::new((0, 0)), Mutex::new(baseline));
    // A test whose own code stands still is cut short here, and gets the whole limit when rechecked.
    let has_hung = AtomicBool::new(false);
    let limits = || {
        let limit = suite.subject.test_limit;
        let share = if has_hung.load(Ordering::Relaxed) {
            10
        } else {
            2
        };
        Limits {
            stall: limit / share,
            cpu: limit,
            waiting: limit * 2 / share,
        }
    };
    progress(Stage::Testing { done: 0, failed: 0 });
    suite.each_class(suite.subject.jobs, &|session, position| {
        let class = &suite.classes[position];
        if position == 0 {
            let setting = session
                .runner(class.module)?
                .time_zone_and_locale(suite.cancel)?;
            let baseline = &mut **lock(&baseline);
            (baseline.time_zone, baseline.locale) = setting;
        }
        let run = session.run_class(class, Vec::new(), limits(), &|culprit| {
            has_hung.fetch_or(culprit.status == Status::TimedOut, Ordering::Relaxed);
            Some(limits())
        })?;
        has_hung.store(false, Ordering::Relaxed);
        let mut tally = lock(&tally);
        tally.0 += run.results.len();
        tally.1 += run.results.iter().filter(|result| result.is_bad()).count();
        progress(Stage::Testing {
            done: tally.0,
            failed: tally.1,
        });
        lock(&runs)[position] = run;
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(std::mem::take(&mut lock(&runs)))
}

struct Recheck<'a> {
    suite: &'a Suite<'a>,
    index: &'a ClassIndex,
    working: Option<WorkingCopy>,
    /// The files in which tests were stuck for the whole limit.
    hung_in: Vec<u32>,
}

impl Recheck<'_> {
    fn record(&self, class: &TestClass, result: &TestResult, run: &ClassRun) -> TestRun {
        let (exception, message) = match result.status {
            Status::TimedOut => ("timeout", "the test did not end"),
            Status::Exited => ("exit", "the test ended the JVM"),
            _ => (result.exception.as_str(), result.message.as_str()),
        };
        let outcome = match result.status {
            Status::Passed => Outcome::Passed,
            Status::Skipped => Outcome::Skipped,
            _ => Outcome::Failed(Failure {
                exception: exception.to_owned(),
                message: message.to_owned(),
                frames: self
                    .index
                    .locate(&result.stack, &self.suite.build.visible(class.module)),
            }),
        };
        TestRun {
            name: result.name.clone(),
            outcome,
            duration: result.cost.wall,
            coverage: Bits::default(),
            details: Details {
                class: class.clone(),
                key: result.key.clone(),
                cpu: result.cost.cpu + run.set_up.cpu,
                wall: result.cost.wall + run.set_up.wall,
                place: result.place,
                never_returns: result.never_returned(),
                fragile: false,
                unrelated: false,
                confined: false,
            },
        }
    }

    /// An unchanged copy; put it back in `working` for the next class.
    fn take_copy(&mut self) -> Result<WorkingCopy> {
        let workspace = &self.suite.subject.workspace;
        let mut working = self
            .working
            .take()
            .map_or_else(|| WorkingCopy::new(workspace), Ok)?;
        working.restore(workspace)?;
        Ok(working)
    }

    /// A set-up that fails only in the whole run hides its class's tests, so they get a JVM of their own.
    fn recover_hidden_tests(
        &mut self,
        probed: &Suite,
        class: &TestClass,
        run: &mut ClassRun,
    ) -> Result<()> {
        let fails_to_start = |run: &ClassRun| matches!(&run.results[..], [only] if only.key.is_empty() && only.is_bad());
        if !fails_to_start(run) {
            return Ok(());
        }
        let (working, limits) = (self.take_copy()?, Limits::flat(probed.subject.test_limit));
        let resume = |_: &TestResult| Some(limits);
        let alone = probed
            .session(working.copy())
            .run_class(class, Vec::new(), limits, &resume)?;
        if !fails_to_start(&alone) {
            // The set-up's failure stays, so that confirmation knows to excuse it.
            run.results
                .extend(alone.results.into_iter().filter(|it| !it.key.is_empty()));
            run.initializers.extend(alone.initializers);
            run.set_up = alone.set_up;
        }
        self.working = Some(working);
        Ok(())
    }

    /// Settles the failing ones among the `tests` of one class.
    fn class(&mut self, class: &TestClass, tests: &mut [TestRun]) -> Result<()> {
        let working = self.take_copy()?;
        let is_hung = |test: &TestRun| test.failure().is_some_and(|it| it.exception == "timeout");
        let hung: Vec<_> = tests
            .iter()
            .filter(|it| is_hung(it))
            .map(|it| it.details.key.clone())
            .collect();
        let (hung_tests, others): (Vec<_>, Vec<_>) = tests
            .iter_mut()
            .filter(|it| it.failure().is_some())
            .partition(|it| is_hung(it));
        for test in hung_tests {
            self.hung_test(test, working.copy())?;
        }
        if !others.is_empty() {
            let rounds = self.rounds(class, &hung, others.len(), working.copy())?;
            others
                .into_iter()
                .for_each(|test| self.settle(test, &rounds));
        }
        self.working = Some(working);
        Ok(())
    }

    /// Files stay as each round leaves them, so that a test which alternates is seen to.
    fn rounds(
        &self,
        class: &TestClass,
        hung: &[String],
        suspects: usize,
        copy: &Copy,
    ) -> Result<Vec<ClassRun>> {
        let limits = Limits::flat(self.suite.subject.test_limit);
        let run = |session: &mut Session| {
            session.run_class(class, hung.to_vec(), limits, &|_| Some(limits))
        };
        let failures = |run: &ClassRun| {
            let bad = run.results.iter().filter(|result| result.is_bad());
            bad.map(|result| result.key.clone())
                .collect::<BTreeSet<_>>()
        };
        let mut session = self.suite.session(copy);
        let first = run(&mut session)?;
        let mut is_steady = failures(&first).len() == suspects;
        // Waiting out JUnit's timeouts once is enough.
        if is_steady && first.results.iter().any(TestResult::never_returned) {
            return Ok(vec![first]);
        }
        // Repeats in one JVM are cheap, but static state can sway them: they only raise doubt.
        let start = Instant::now();
        for _ in 0..REPEATS {
            is_steady = is_steady && failures(&run(&mut session)?) == failures(&first);
            if start.elapsed() > CHEAP_REPEATS {
                break;
            }
        }
        drop(session);
        let mut rounds = vec![first];
        for _ in 0..if is_steady { 0 } else { ROUNDS_IN_DOUBT } {
            rounds.push(run(&mut self.suite.session(copy))?);
        }
        Ok(rounds)
    }

    fn hung_test(&mut self, test: &mut TestRun, copy: &Copy) -> Result<()> {
        let place = test
            .failure()
            .and_then(|it| it.frames.first())
            .map(|frame| frame.file);
        // One loop often hangs many tests, and each would cost the whole limit.
        let is_known = place.is_some_and(|file| self.hung_in.contains(&file));
        let limit = self.suite.subject.test_limit / if is_known { 10 } else { 1 };
        let limits = Limits {
            waiting: limit * 2,
            ..Limits::flat(limit)
        };
        let tests = match test.details.key.as_str() {
            "" => Tests::AllBut(Vec::new()),
            key => Tests::Only(vec![key.to_owned()]),
        };
        let run = self
            .suite
            .session(copy)
            .run_once(&test.details.class, tests, limits)?;
        self.settle(test, &[run]);
        if test.details.never_returns {
            self.hung_in.extend(place);
        }
        Ok(())
    }

    fn settle(&self, test: &mut TestRun, rounds: &[ClassRun]) {
        let Details { class, key, .. } = test.details.clone();
        let again = |run: &ClassRun| {
            let own = run.results.iter().find(|result| result.key == key);
            // Without a result of its own, it stands or falls with its class.
            let result = own.or_else(|| run.results.iter().find(|it| it.key.is_empty()));
            result.map(|result| self.record(&class, result, run))
        };
        let repeats: Vec<_> = rounds.iter().map(again).collect();
        let failures: Vec<_> = repeats
            .iter()
            .flatten()
            .filter(|it| it.failure().is_some())
            .collect();
        if failures.len() == rounds.len() {
            // Only the probed run can say where a halted JVM was.
            if failures[0]
                .failure()
                .is_some_and(|it| it.exception != "exit")
            {
                test.outcome = failures[0].outcome.clone();
                test.details = Details {
                    key,
                    ..failures[0].details.clone()
                };
            }
        } else if failures.is_empty() {
            if let Some(passed) = repeats.iter().flatten().next() {
                (test.duration, test.details) = (passed.duration, passed.details.clone());
            }
            test.outcome = Outcome::Passed;
            test.details.fragile = true;
            test.details.never_returns = false;
        } else {
            test.outcome = Outcome::Flaky;
        }
    }
}

fn no_tests(subject: &Subject, classes: &[TestClass], baseline: &Baseline) -> Problem {
    let build = &subject.build;
    let modules = &build.project.modules;
    let list = |items: Vec<String>| {
        if items.is_empty() {
            "none".to_owned()
        } else {
            items.join(", ")
        }
    };
    let folders = modules
        .iter()
        .flat_map(|it| &it.tests)
        .map(|it| it.display().to_string());
    let folders = list(folders.collect());
    let sources: usize = build
        .units
        .iter()
        .filter(|it| it.is_test)
        .map(|it| it.sources.len())
        .sum();
    if let Some(first) = baseline.unloadable.first() {
        let cause = format!(
            "no test could run: {} could not be loaded: {}",
            first.class, first.reason
        );
        Problem::new(cause, "add what is missing to the libraries of the tests")
    } else if !baseline.tests.is_empty() {
        Problem::new(
            "no test ran: every one is ignored or skipped",
            "enable a test that shows the bug",
        )
    } else if modules.iter().all(|it| it.tests.is_empty()) {
        Problem::new(
            "no tests: the build has none, or skips them",
            "write a test that shows the bug, and turn off any setting such as skipTests",
        )
    } else if sources > 0 && classes.is_empty() {
        let includes = list(
            modules
                .iter()
                .flat_map(|it| it.test_includes.clone())
                .collect(),
        );
        let excludes = list(
            modules
                .iter()
                .flat_map(|it| it.test_excludes.clone())
                .collect(),
        );
        Problem::new(
            format!(
                "no tests: the filters (include {includes}; exclude {excludes}) match no class \
                 of the {sources} source files in {folders}"
            ),
            "change the filters, or name the test classes to match them",
        )
    } else {
        Problem::new(
            format!("no tests were found (test folders: {folders})"),
            "write a JUnit or TestNG test that shows the bug",
        )
    }
}
