//! Runs whole classes the way a build does: everything on the classpath of a new JVM.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use graft_project::{Copy, FileChange};

use crate::baseline::TestClass;
use crate::build::Build;
use crate::jvm::{Cancel, lock};
use crate::runner::{self, ClassRun, Limits, Request, Runner, TestResult, Tests};
use crate::subject::Subject;

/// A suite that ends sooner runs in one JVM, in order; more JVMs would not pay for their start.
const SERIAL_START: Duration = Duration::from_secs(4);

/// A compiled program and its test classes.
#[derive(Clone)]
pub(crate) struct Suite<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) build: &'a Build,
    pub(crate) classes: &'a [TestClass],
    /// What a copy needs to match `build`.
    pub(crate) changes: &'a [FileChange],
    /// Of the JVM, after the project's own.
    pub(crate) options: Vec<String>,
    /// Goes before the project's classes.
    pub(crate) overlay: Option<PathBuf>,
    pub(crate) cancel: &'a Cancel,
}

/// One JVM at a time, in one working copy.
pub(crate) struct Session<'a> {
    suite: &'a Suite<'a>,
    copy: &'a Copy,
    runner: Option<(usize, Runner)>,
}

impl<'a> Suite<'a> {
    pub(crate) fn unpatched(
        subject: &'a Subject,
        classes: &'a [TestClass],
        cancel: &'a Cancel,
    ) -> Suite<'a> {
        let build = &subject.build;
        Suite {
            subject,
            build,
            classes,
            changes: &[],
            options: Vec::new(),
            overlay: None,
            cancel,
        }
    }

    pub(crate) fn copy(&self) -> Result<Copy> {
        self.subject.workspace.clean_copy(self.changes)
    }

    pub(crate) fn session<'b>(&'b self, copy: &'b Copy) -> Session<'b> {
        Session {
            suite: self,
            copy,
            runner: None,
        }
    }

    /// Gives `work` each class with its position, until it breaks. Each job has a copy of its own.
    pub(crate) fn each_class(
        &self,
        jobs: usize,
        work: &(dyn Fn(&mut Session, usize) -> Result<ControlFlow<()>> + Sync),
    ) -> Result<()> {
        let left = Mutex::new((0..self.classes.len()).collect::<VecDeque<_>>());
        // The first job keeps the usual order; the others work from the far end.
        let job = |take: fn(&mut VecDeque<usize>) -> Option<usize>| {
            let outcome = (|| {
                let copy = self.copy()?;
                let mut session = self.session(&copy);
                loop {
                    let Some(class) = take(&mut lock(&left)) else {
                        return Ok(());
                    };
                    if work(&mut session, class)?.is_break() {
                        return Ok(());
                    }
                }
            })();
            lock(&left).clear();
            outcome
        };
        let start = Instant::now();
        thread::scope(|scope| {
            let mut threads = vec![scope.spawn(|| job(VecDeque::pop_front))];
            while start.elapsed() < SERIAL_START && !lock(&left).is_empty() {
                thread::sleep(Duration::from_millis(10));
            }
            let helpers = (jobs - 1).min(lock(&left).len());
            threads.extend((0..helpers).map(|_| scope.spawn(|| job(VecDeque::pop_back))));
            (threads.into_iter())
                .try_for_each(|it| it.join().map_err(|_| anyhow!("a job panicked"))?)
        })
    }
}

pub(crate) fn roster(classes: &[TestClass], module: usize) -> Vec<&str> {
    let own = classes.iter().filter(|class| class.module == module);
    own.map(|class| class.name.as_str()).collect()
}

impl Session<'_> {
    pub(crate) fn runner(&mut self, module: usize) -> Result<&mut Runner> {
        let Suite {
            subject,
            build,
            classes,
            options,
            overlay,
            cancel,
            ..
        } = self.suite;
        let runner = match self.runner.take() {
            Some((current, runner)) if current == module => runner,
            _ => {
                let mut launch = runner::launch_in(self.copy, module);
                launch.options.extend(options.iter().cloned());
                launch.classpath.extend(overlay.clone());
                launch
                    .classpath
                    .extend(build.own_classpath(module, self.copy.root()));
                launch.classpath.extend(build.libraries(module));
                // A test may have removed it.
                std::fs::create_dir_all(&launch.directory)?;
                Runner::start(&subject.launcher, &launch, &roster(classes, module), cancel)?
            }
        };
        Ok(&mut self.runner.insert((module, runner)).1)
    }

    pub(crate) fn run_once(
        &mut self,
        class: &TestClass,
        tests: Tests,
        limits: Limits,
    ) -> Result<ClassRun> {
        let request = Request {
            class: &class.name,
            tests,
            limits,
            stop_at_failure: false,
        };
        let cancel = self.suite.cancel;
        let run = self.runner(class.module)?.run(&request, cancel)?;
        if !run.healthy {
            self.runner = None;
        }
        Ok(run)
    }

    /// Runs all of a class but the `skipped`. After a test that never returns, a new JVM takes
    /// the rest under the limits that `resume` gives, if it gives any.
    pub(crate) fn run_class(
        &mut self,
        class: &TestClass,
        mut skipped: Vec<String>,
        mut limits: Limits,
        resume: &dyn Fn(&TestResult) -> Option<Limits>,
    ) -> Result<ClassRun> {
        let mut whole = ClassRun::default();
        loop {
            let run = self.run_once(class, Tests::AllBut(skipped.clone()), limits)?;
            let culprit = (run.results.last()).filter(|last| {
                !run.healthy && !last.key.is_empty() && !skipped.contains(&last.key)
            });
            let next_limits = culprit.and_then(resume);
            skipped.extend(run.results.iter().map(|result| result.key.clone()));
            whole.results.extend(run.results);
            whole.set_up.absorb(&run.set_up);
            whole.initializers.extend(run.initializers);
            whole.unloadable = run.unloadable;
            whole.retained_megabytes = whole.retained_megabytes.max(run.retained_megabytes);
            match next_limits {
                Some(next) => limits = next,
                None => return Ok(whole),
            }
        }
    }
}
