//! The crate's front door.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_project::{CacheEntry, FileChange, Problem, Workspace};
use tempfile::TempDir;

use crate::baseline::Baseline;
use crate::build::Build;
use crate::compiler::Compilers;
use crate::confirm::{self, Purpose};
use crate::jvm::{Cancel, Launcher, lock};
use crate::passes::Passes;
use crate::queue::Queue;
use crate::sandbox::Isolation;
use crate::screen::{Job, Lane, Patience, Probe, Screen, Trace};
use crate::subject::Subject;
use crate::verdict::Verdict;
use crate::{cache, survey};

const JOBS_PER_COMPILER: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// How many JVMs may run tests at once.
    pub jobs: usize,
    /// Whether the baseline records each test's lines. Without them, screening skips no test.
    pub coverage: bool,
    /// Whether a baseline with failing tests is kept for, and taken from, other runs.
    pub cache: bool,
    pub isolation: Isolation,
}

/// What `Validator::start` is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Compiling,
    Testing { done: usize, failed: usize },
    Rechecking,
}

/// Judges the patches of one project.
pub struct Validator {
    idle_lanes: Mutex<Vec<Lane>>,
    passes: Passes,
    _classes: TempDir,
    screen: Arc<Screen>,
}

impl Validator {
    /// The CPU time after which a test of the unpatched program counts as hung.
    pub const TEST_LIMIT: Duration = Duration::from_secs(30);

    /// Compiles the project and runs its tests. That all of them pass is no error.
    pub fn start(
        workspace: Arc<Workspace>,
        options: Options,
        progress: &(dyn Fn(Stage) + Sync),
    ) -> Result<Validator> {
        Validator::start_with_limit(workspace, options, Validator::TEST_LIMIT, progress)
    }

    /// `start`, with another limit than `TEST_LIMIT`.
    pub fn start_with_limit(
        workspace: Arc<Workspace>,
        options: Options,
        test_limit: Duration,
        progress: &(dyn Fn(Stage) + Sync),
    ) -> Result<Validator> {
        Validator::start_for_tests(workspace, options, test_limit, &[], progress)
    }

    /// `start_with_limit`, where only the tests in `exposing` must be mended, unless it is empty.
    /// They read `Class#method`; any other that fails is set aside.
    pub fn start_for_tests(
        workspace: Arc<Workspace>,
        options: Options,
        test_limit: Duration,
        exposing: &[String],
        progress: &(dyn Fn(Stage) + Sync),
    ) -> Result<Validator> {
        progress(Stage::Compiling);
        let jobs = options.jobs.max(1);
        let launcher = Arc::new(Launcher::new(&workspace, options.isolation)?);
        let classes = tempfile::tempdir_in(workspace.scratch())?;
        let subject = Subject {
            compilers: Compilers::new(
                launcher.clone(),
                workspace.root(),
                jobs.div_ceil(JOBS_PER_COMPILER),
            ),
            launcher,
            build: Build::plan(workspace.root(), workspace.project(), classes.path()),
            jobs,
            // The workers count milliseconds in an `int`.
            test_limit: test_limit.min(Duration::from_secs(24 * 3600)),
            workspace,
        };
        let key = options
            .cache
            .then(|| cache::key(&subject, options.coverage))
            .flatten();
        let entry = key.as_ref().and_then(|it| CacheEntry::new("baselines", it));
        let mut baseline = match entry
            .as_ref()
            .and_then(|it| cache::unpack(&it.read()?, classes.path()).ok())
        {
            Some(baseline) => baseline,
            None => {
                let baseline = measure(&subject, options.coverage, progress)?;
                if let Some(entry) = entry.filter(|_| baseline.failing().next().is_some()) {
                    // A cache that cannot be written only costs the next run its head start.
                    let _ = cache::pack(&baseline, classes.path()).and_then(|it| entry.write(&it));
                }
                baseline
            }
        };
        baseline.keep_failures_of(exposing);
        if subject.launcher.isolation != Isolation::Off {
            baseline.mark_confined(exposing.is_empty());
        }
        // Its duration tells this baseline from another, which may find other tests flaky.
        let scope = key.map(|key| format!("{key} {:.6} {exposing:?}", baseline.seconds));
        let screen = Arc::new(Screen::new(subject, baseline));
        Ok(Validator {
            idle_lanes: Mutex::default(),
            passes: Passes::new(scope),
            _classes: classes,
            screen,
        })
    }

    pub fn baseline(&self) -> &Baseline {
        &self.screen.baseline
    }

    /// Screens candidates under timeouts tight enough for a search.
    pub fn queue(&self) -> Queue<'_> {
        Queue::new(self.screen.clone(), Patience::Tight, &self.idle_lanes)
    }

    /// Like `queue`, but it goes on with a candidate that mends only some failing tests, to find
    /// out whether it is a part of a repair. In a long suite it runs only the likeliest tests.
    pub fn inquiring_queue(&self) -> Queue<'_> {
        Queue::new(self.screen.clone(), Patience::Inquiring, &self.idle_lanes)
    }

    /// Runs a sample of the passing tests that reach `lines` of the unpatched file, with the patch.
    pub fn trace(&self, change: &FileChange, lines: RangeInclusive<u32>) -> Result<Vec<Trace>> {
        let cancel = Cancel::default();
        let job = Job::at_once(&self.screen, &cancel);
        let mut lane = lock(&self.idle_lanes).pop().unwrap_or_default();
        let traces = lane.trace(&job, change, lines);
        lock(&self.idle_lanes).push(lane);
        traces
    }

    /// Compiles a version of a file that calls the worker's `Oracle`; `None` if javac refuses it.
    pub fn probe(&self, path: PathBuf, source: &[u8]) -> Result<Option<Probe<'_>>> {
        self.screen.probe(path, source, &self.idle_lanes)
    }

    /// Like `queue`, but a test may take half the test limit longer before it times out.
    pub fn patient_queue(&self) -> Queue<'_> {
        Queue::new(self.screen.clone(), Patience::Generous, &self.idle_lanes)
    }

    /// Builds a clean copy with the changes, and runs the whole suite without probes in new JVMs.
    pub fn confirm(&self, changes: &[FileChange]) -> Result<Verdict> {
        let Screen {
            subject, baseline, ..
        } = &*self.screen;
        let cancel = Cancel::default();
        let run = || confirm::run(subject, baseline, changes, Purpose::Confirm, &cancel);
        self.passes
            .recall_or(changes, run)
            .inspect(|verdict| self.screen.learn_from(verdict))
    }

    /// From now on `confirm` keeps its passes in the cache, and does not repeat one found there.
    pub fn share_confirmations(&mut self) {
        self.passes.are_shared = true;
    }

    /// What the confirmations that were not repeated took when they ran.
    pub fn recalled_time(&self) -> Duration {
        self.passes.saved()
    }

    /// The verdict without any of screening's short cuts: the changed files are compiled by
    /// themselves, and whole classes run in new JVMs. It is for checking those short cuts.
    pub fn judge_afresh(&self, changes: &[FileChange]) -> Result<Verdict> {
        self.screen.judge_afresh(changes)
    }

    /// The CPU time of all worker JVMs so far; zero on systems without `/proc`.
    pub fn cpu_time(&self) -> Duration {
        self.screen.subject.launcher.cpu_time()
    }
}

fn measure(
    subject: &Subject,
    coverage: bool,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<Baseline> {
    let start = Instant::now();
    if let Err(message) = subject
        .build
        .compile(&subject.compilers, &Cancel::default())?
    {
        let advice = "graft needs a project that compiles: mend these errors, or check its JDK and libraries";
        return Err(
            Problem::new(format!("the project does not compile:\n{message}"), advice).into(),
        );
    }
    let mut baseline = survey::run(subject, coverage, progress)?;
    baseline.seconds = start.elapsed().as_secs_f64();
    Ok(baseline)
}
