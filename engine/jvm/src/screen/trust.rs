//! When a test's word against a candidate counts: only as the first run on a new class loader, and
//! only when run in a way that reproduces its baseline result on the unpatched program.

use std::hash::BuildHasher;
use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxBuildHasher;

use super::sharing::Sharing;
use super::{Job, Lane, Patience};
use crate::baseline::TestRun;
use crate::compiler::Classes;
use crate::jvm::lock;
use crate::runner::{ClassRun, Status, TestResult};
use crate::verdict::{Effect, Judgement, Verdict};

/// How a test reproduces its baseline result.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trust {
    /// How it fails, if it is a failing test that can run by itself.
    pub(super) alone: Option<Usual>,
    /// `None` if in no way, which leaves it to the confirmation.
    pub(super) way: Option<Way>,
    pub(super) cpu: Duration,
}

/// How a test fails on the unpatched program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Usual {
    /// Of the exception, the place, and the message unless it varies.
    hash: u64,
    has_steady_message: bool,
    /// The outermost line of the test's class on the stack.
    line: u32,
}

impl Usual {
    fn of(result: &TestResult, has_steady_message: bool) -> Usual {
        let message = has_steady_message.then_some(&result.message);
        let class = result.name.split('#').next();
        let own = result
            .stack
            .iter()
            .rfind(|(name, _)| Some(name.as_str()) == class);
        Usual {
            hash: FxBuildHasher.hash_one((&result.exception, result.place, message)),
            has_steady_message,
            line: own.map_or(0, |frame| frame.1),
        }
    }

    pub(super) fn effect_of(self, result: &TestResult) -> Effect {
        match Usual::of(result, self.has_steady_message) {
            now if now.hash == self.hash => Effect::Unchanged,
            now if now.line > self.line && !result.never_returned() => Effect::Further,
            _ => Effect::Changed,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Alone,
    /// With its class, less the slow tests, which would cost a search its budget.
    WithQuickSiblings,
    WithClass,
    InNewJvm,
}

impl Lane {
    /// The rejection that one test stands behind, if any.
    pub(super) fn ask(
        &mut self,
        job: &Job,
        classes: &Classes,
        index: usize,
    ) -> Result<Option<Judgement>> {
        (job.pause)();
        let (learned, test) = (&job.screen.learned, &job.screen.baseline.tests[index]);
        let trust = self.trust(job, index)?;
        let Some(way) = trust.way else {
            return Ok(None);
        };
        let mut run = self.attempt(job, classes, index, way, trust.cpu, job.patience)?;
        // Past the bug, a failing test may need an earlier one, which no unpatched run can show.
        if way == Way::Alone
            && test.failure().is_some()
            && let Some(place) = failing_place(test, &run)
            && place != test.details.place
            && !lock(learned).sound_places.contains(&(index, place))
        {
            let company = match job.patience {
                Patience::Tight | Patience::Inquiring => Way::WithQuickSiblings,
                Patience::Generous => Way::WithClass,
            };
            let with_class = self.attempt(job, classes, index, company, trust.cpu, job.patience)?;
            if objection(test, &with_class).is_none() {
                lock(learned).trust.insert(
                    index,
                    Trust {
                        way: Some(company),
                        alone: None,
                        ..trust
                    },
                );
                run = with_class;
            } else if failing_place(test, &with_class) == Some(place) {
                lock(learned).sound_places.insert((index, place));
            }
        }
        let Some(verdict) = objection(test, &run) else {
            return Ok(None);
        };
        job.screen.remember_rejecter(index);
        let effect = match trust.alone.zip(result_of(test, &run)) {
            _ if test.passed() => Effect::Overshoots,
            Some((usual, result)) => usual.effect_of(result),
            None => Effect::Unknown,
        };
        Ok(Some(Judgement { verdict, effect }))
    }

    pub(super) fn trust(&mut self, job: &Job, index: usize) -> Result<Trust> {
        let (learned, test) = (&job.screen.learned, &job.screen.baseline.tests[index]);
        loop {
            if let Some(&trust) = lock(learned).trust.get(&index) {
                return Ok(trust);
            }
            if test.details.never_returns {
                return Ok(Trust {
                    way: Some(Way::Alone),
                    alone: None,
                    cpu: Duration::ZERO,
                });
            }
            let sharing = lock(learned).sharing.current;
            let trust = self.calibrate(job, index)?;
            let mut learned = lock(learned);
            if trust.way == Some(Way::InNewJvm) && sharing == Sharing::Everything {
                learned.sharing.narrow_from(sharing);
            } else if learned.sharing.current == sharing {
                learned.trust.insert(index, trust);
            }
        }
    }

    /// Each way runs twice, which shows state that outlives a class loader, and flakiness.
    fn calibrate(&mut self, job: &Job, index: usize) -> Result<Trust> {
        let test = &job.screen.baseline.tests[index];
        let mut cpu = Duration::ZERO;
        // It fails in the right place, but its message differs: it may hold a time or a path.
        let (mut near_miss, mut alone) = (None, None);
        'ways: for way in [Way::Alone, Way::WithClass, Way::InNewJvm] {
            if way == Way::InNewJvm && near_miss.is_some() {
                break;
            }
            let mut same_message = true;
            for _ in 0..2 {
                let run = self.attempt(job, &Vec::new(), index, way, cpu, Patience::Generous)?;
                let Some(result) = result_of(test, &run).filter(|it| is_as_in_baseline(test, it))
                else {
                    continue 'ways;
                };
                cpu = result.cost.cpu + run.set_up.cpu;
                same_message &= test.failure().is_none_or(|it| it.message == result.message);
                alone = (way == Way::Alone && test.failure().is_some())
                    .then(|| Usual::of(result, same_message))
                    .or(alone);
            }
            if same_message {
                return Ok(Trust {
                    way: Some(way),
                    alone: alone.filter(|_| way == Way::Alone),
                    cpu,
                });
            }
            near_miss.get_or_insert(way);
        }
        // A test that fails differently each time must still pass.
        let way = near_miss.or(test.failure().map(|_| Way::InNewJvm));
        Ok(Trust {
            way,
            cpu,
            alone: alone.filter(|_| way == Some(Way::Alone)),
        })
    }
}

/// The test's own result; failing that, a failure of what holds it or of what it holds.
pub(super) fn result_of<'a>(test: &TestRun, run: &'a ClassRun) -> Option<&'a TestResult> {
    let key = &test.details.key;
    let contains = |outer: &str, inner: &str| {
        outer.is_empty()
            || inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.starts_with("/["))
    };
    let related =
        |it: &&TestResult| it.is_bad() && (contains(&it.key, key) || contains(key, &it.key));
    (run.results.iter().find(|it| it.key == *key)).or_else(|| run.results.iter().find(related))
}

pub(super) fn objection(test: &TestRun, run: &ClassRun) -> Option<Verdict> {
    if run.unloadable.is_some() {
        return Some(Verdict::Fails {
            test: test.details.class.name.clone(),
        });
    }
    // Dodging a failing test through its assumptions does not mend it.
    let objects =
        |it: &&TestResult| it.is_bad() || (it.status == Status::Skipped && !test.passed());
    let own = result_of(test, run).filter(objects);
    let of_the_class = || {
        run.results
            .iter()
            .find(|it| it.key.is_empty() && it.is_bad())
    };
    own.or_else(of_the_class).map(TestResult::rejection)
}

fn failing_place(test: &TestRun, run: &ClassRun) -> Option<u32> {
    let failed =
        result_of(test, run).filter(|it| it.status == Status::Failed && !it.never_returned());
    failed.map(|result| result.place)
}

fn is_as_in_baseline(test: &TestRun, result: &TestResult) -> bool {
    match test.failure() {
        None => result.status == Status::Passed,
        Some(failure) => {
            result.exception == failure.exception && result.place == test.details.place
        }
    }
}
