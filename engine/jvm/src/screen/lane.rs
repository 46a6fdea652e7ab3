//! One job's working copy and warm JVMs.

use std::time::Duration;

use anyhow::Result;
use graft_project::FileChange;

use super::hot::{Hot, Variant};
use super::plan::{Reach, is_slow};
use super::prepare::{Patch, Prepared};
use super::sharing::Sharing;
use super::trust::{Way, objection, result_of};
use super::{Patience, Screen};
use crate::baseline::TestRun;
use crate::compiler::Classes;
use crate::confirm::{self, Purpose};
use crate::jvm::{Cancel, lock};
use crate::probing::Plan;
use crate::runner::{self, ClassRun, Request, Runner, Status, Tests};
use crate::suite::{self, Suite};
use crate::verdict::{Effect, Judgement, Verdict};
use crate::working_copy::WorkingCopy;

/// javac's output needs no verifying, and a constructor taken from a batch would not pass it.
const NO_VERIFIER: [&str; 2] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
];
/// So many failing tests get a class loader each; the rest run with their classes.
const LEADING_FAILING: usize = 3;
const INQUIRED_FAILING: usize = 12;
const SMALLEST_HEAP_MEGABYTES: u32 = 512;

#[derive(Default)]
pub(crate) struct Lane {
    warm: Vec<Warm>,
    pub(super) hot: Hot,
    /// For a probed expression, in every warm run.
    pub(super) plan: Option<Plan>,
    working: Option<WorkingCopy>,
}

struct Warm {
    module: usize,
    sharing: Sharing,
    runner: Runner,
    /// Its class loader holds the classes now being judged.
    loaded: bool,
}

/// The circumstances of judging one candidate.
pub(crate) struct Job<'a> {
    pub(crate) screen: &'a Screen,
    pub(crate) patience: Patience,
    pub(crate) cancel: &'a Cancel,
    /// Blocks while this candidate's verdict is not wanted yet.
    pub(crate) pause: &'a dyn Fn(),
}

impl<'a> Job<'a> {
    /// For work outside a queue, which never waits its turn.
    pub(crate) fn at_once(screen: &'a Screen, cancel: &'a Cancel) -> Self {
        Job {
            screen,
            patience: Patience::Tight,
            cancel,
            pause: &|| {},
        }
    }
}

impl Lane {
    pub(crate) fn judge(
        &mut self,
        job: &Job,
        changes: &[FileChange],
        prepared: Prepared,
    ) -> Result<Judgement> {
        let Job { screen, cancel, .. } = job;
        (job.pause)();
        if let Prepared::Copied {
            batch,
            number,
            reach: Some(reach),
        } = &prepared
            && job.patience != Patience::Generous
            && let Some(&first) = screen
                .failing_tests(Some(reach), job.patience == Patience::Inquiring)
                .first()
            && let Some(rejection) = self.reject_hot(
                job,
                &Variant {
                    batch,
                    number: *number,
                    reach,
                },
                first,
            )?
        {
            return Ok(rejection);
        }
        match screen.patch(changes, prepared, cancel)? {
            Patch::Rejected(verdict) => Ok(verdict.into()),
            Patch::Classes(classes, reach) => self.test(job, &classes, reach.as_ref()),
            Patch::Wide => confirm::run(
                &screen.subject,
                &screen.baseline,
                changes,
                Purpose::Screen,
                cancel,
            )
            .map(Into::into),
        }
    }

    fn test(&mut self, job: &Job, classes: &Classes, reach: Option<&Reach>) -> Result<Judgement> {
        let (screen, inquires) = (job.screen, job.patience == Patience::Inquiring);
        let mut leading = screen.failing_tests(reach, inquires);
        let inquires = inquires && leading.len() <= INQUIRED_FAILING;
        leading.truncate(if inquires {
            INQUIRED_FAILING
        } else {
            LEADING_FAILING
        });
        let (mut mended, mut unmended) = (Vec::new(), None);
        for &test in &leading {
            match self.ask(job, classes, test)? {
                None => mended.push(test),
                Some(rejection) if mended.is_empty() => return Ok(rejection),
                Some(rejection) if inquires && rejection.effect == Effect::Unchanged => {
                    unmended = Some(rejection.verdict)
                }
                Some(Judgement { verdict, .. }) => {
                    return Ok(Judgement {
                        verdict,
                        effect: Effect::Further,
                    });
                }
            }
        }
        for test in screen.recent_rejecters(reach) {
            leading.push(test);
            if let Some(rejection) = self.ask(job, classes, test)? {
                return Ok(rejection);
            }
        }
        self.reset(job)?;
        for group in screen.remaining_tests(reach, &leading, job.patience) {
            if let Some(rejection) = self.sweep(job, classes, group)? {
                return Ok(rejection);
            }
        }
        Ok(
            unmended.map_or(Verdict::Plausible.into(), |verdict| Judgement {
                verdict,
                effect: Effect::Mends(mended),
            }),
        )
    }

    /// Runs tests of one class on the current class loader, and asks again any that objects.
    fn sweep(
        &mut self,
        job: &Job,
        classes: &Classes,
        mut left: Vec<usize>,
    ) -> Result<Option<Judgement>> {
        let tests = &job.screen.baseline.tests;
        while let Some(&first) = left.first() {
            (job.pause)();
            let request = Request {
                class: &tests[first].details.class.name,
                tests: selection(left.iter().map(|&it| &tests[it])),
                limits: job.screen.limits(&left, Duration::ZERO, job.patience),
                stop_at_failure: true,
            };
            let run = self
                .run_warm(job, classes, tests[first].details.class.module, &request)?
                .0;
            let suspect = left
                .iter()
                .copied()
                .find(|&it| objection(&tests[it], &run).is_some());
            let Some(suspect) = suspect else { break };
            if let Some(rejection) = self.ask(job, classes, suspect)? {
                return Ok(Some(rejection));
            }
            let has_passed = |test: &TestRun| {
                result_of(test, &run).is_some_and(|it| it.status == Status::Passed)
            };
            left.retain(|&it| it != suspect && !has_passed(&tests[it]));
            self.reset(job)?;
        }
        Ok(None)
    }

    /// Runs one test from a clean state.
    pub(super) fn attempt(
        &mut self,
        job: &Job,
        classes: &Classes,
        index: usize,
        way: Way,
        measured: Duration,
        patience: Patience,
    ) -> Result<ClassRun> {
        let Job { screen, cancel, .. } = job;
        let test = &screen.baseline.tests[index];
        let class = &test.details.class;
        let (tests, limits) = if way == Way::Alone {
            (
                selection([test].into_iter()),
                screen.limits(&[index], measured, patience),
            )
        } else {
            let is_spared = |it: &TestRun| {
                it.details.never_returns || way == Way::WithQuickSiblings && is_slow(it)
            };
            let (spared, kept): (Vec<_>, Vec<_>) = screen.siblings[class]
                .iter()
                .partition(|&&it| it != index && is_spared(&screen.baseline.tests[it]));
            let key = |it: usize| screen.baseline.tests[it].details.key.clone();
            (
                Tests::AllBut(spared.into_iter().map(key).collect()),
                screen.limits(&kept, measured, patience),
            )
        };
        if way == Way::InNewJvm {
            let overlay = screen.overlay(classes)?;
            let suite = Suite {
                options: NO_VERIFIER.map(String::from).into(),
                overlay: Some(overlay.path().to_owned()),
                ..Suite::unpatched(&screen.subject, &screen.classes, cancel)
            };
            // A cold JVM is slow between steps too.
            let limits = runner::Limits {
                stall: limits.cpu,
                ..limits
            };
            return suite
                .session(self.reset(job)?.copy())
                .run_once(class, tests, limits);
        }
        let request = Request {
            class: &class.name,
            tests,
            limits,
            stop_at_failure: way == Way::Alone,
        };
        let mut may_be_tainted = true;
        loop {
            self.reset(job)?;
            let (run, sharing) = self.run_warm(job, classes, class.module, &request)?;
            if run.leaked && sharing != Sharing::Nothing && objection(test, &run).is_some() {
                lock(&screen.learned).sharing.narrow_from(sharing);
            } else if !(run.tainted && std::mem::take(&mut may_be_tainted)) {
                return Ok(run);
            }
        }
    }

    /// Puts the files back, and has the next run start on a new class loader.
    pub(super) fn reset(&mut self, job: &Job) -> Result<&WorkingCopy> {
        let workspace = &job.screen.subject.workspace;
        let mut working = self
            .working
            .take()
            .map_or_else(|| WorkingCopy::new(workspace), Ok)?;
        if working.restore(workspace)? {
            self.warm.clear();
            self.hot.lose();
        }
        self.warm.iter_mut().for_each(|warm| warm.loaded = false);
        Ok(self.working.insert(working))
    }

    pub(super) fn run_warm(
        &mut self,
        job: &Job,
        classes: &Classes,
        module: usize,
        request: &Request,
    ) -> Result<(ClassRun, Sharing)> {
        let sharing = lock(&job.screen.learned).sharing.current;
        self.warm.retain(|warm| warm.sharing == sharing);
        let mut warm = match self.warm.iter().position(|warm| warm.module == module) {
            Some(position) => self.warm.swap_remove(position),
            None => Warm {
                module,
                sharing,
                runner: self.start(job, module, sharing, &[])?,
                loaded: false,
            },
        };
        if !std::mem::replace(&mut warm.loaded, true) {
            warm.runner.load(classes);
        }
        if let Some(plan) = &self.plan {
            warm.runner.plan(plan);
        }
        let mut run = warm.runner.run(request, job.cancel)?;
        run.tainted |= run.results.iter().any(|it| it.may_be_inherited());
        if run.healthy && !run.tainted {
            self.warm.push(warm);
        }
        let mut learned = lock(&job.screen.learned);
        if learned.sharing.widen_for(run.library_classes) {
            learned.trust.clear();
        }
        Ok((run, sharing))
    }

    pub(super) fn start(
        &mut self,
        job: &Job,
        module: usize,
        sharing: Sharing,
        options: &[String],
    ) -> Result<Runner> {
        let Screen {
            subject,
            baseline,
            classes,
            ..
        } = job.screen;
        let copy = self.reset(job)?.copy();
        let mut launch = runner::launch_in(copy, module);
        // A small heap makes short work of a candidate that eats it. The project's options win.
        if !launch
            .options
            .iter()
            .any(|it| it.starts_with("-Xm") || it.contains("HeapSize"))
        {
            let heap = SMALLEST_HEAP_MEGABYTES.max(baseline.retained_megabytes.saturating_mul(2));
            launch
                .options
                .extend([format!("-Xmx{heap}m"), "-Xms128m".to_owned()]);
        }
        let tuning = [
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=128m",
            "-XX:MetaspaceSize=96m",
            // Soft references keep old candidates loaded, but also hold the JDK's locale data.
            "-XX:SoftRefLRUPolicyMSPerMB=20",
        ];
        launch
            .options
            .extend(NO_VERIFIER.into_iter().chain(tuning).map(String::from));
        launch.options.extend_from_slice(options);
        let mut runner = Runner::start(
            &subject.launcher,
            &launch,
            &suite::roster(classes, module),
            job.cancel,
        )?;
        let (shared, private): (Vec<_>, Vec<_>) = subject
            .build
            .libraries(module)
            .into_iter()
            .partition(|it| sharing.includes(it));
        runner.isolate(
            &subject.build.own_classpath(module, copy.root()),
            &private,
            &shared,
        );
        Ok(runner)
    }
}

/// Where a class failed as a whole, its tests are unknown, so all of them run.
pub(super) fn selection<'a>(tests: impl Iterator<Item = &'a TestRun>) -> Tests {
    let keys: Vec<_> = tests.map(|test| test.details.key.clone()).collect();
    if keys.iter().any(String::is_empty) {
        Tests::AllBut(Vec::new())
    } else {
        Tests::Only(keys)
    }
}
