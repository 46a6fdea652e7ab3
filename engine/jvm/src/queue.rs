//! Feeds candidates to the lanes, and hands their verdicts back in order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::{Result, anyhow};
use graft_project::FileChange;

use crate::jvm::{Cancel, Cancelled, lock};
use crate::screen::{BATCH_SIZE, Job, Lane, Patience, Prepared, Screen, edited_file};
use crate::verdict::{Judgement, Verdict};

/// Candidates being screened on all jobs. Dropping it abandons them.
pub struct Queue<'a> {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<Lane>>,
    /// Where the lanes stay warm for the next queue.
    idle_lanes: &'a Mutex<Vec<Lane>>,
    submitted: usize,
    taken: usize,
}

struct Shared {
    screen: Arc<Screen>,
    patience: Patience,
    cancel: Cancel,
    state: Mutex<State>,
    changed: Condvar,
}

/// Each candidate is known by its position in the order of submission.
#[derive(Default)]
struct State {
    submitted: BTreeMap<usize, Vec<FileChange>>,
    prepared: BTreeMap<usize, (Vec<FileChange>, Prepared)>,
    judged: BTreeMap<usize, Result<Judgement>>,
    /// Plausible candidates that the caller has yet to look past.
    plausible: Vec<usize>,
    compiling: usize,
    /// Work begins at the first `next`, when there is a batch's worth of it.
    started: bool,
}

enum Task {
    Prepare(Vec<(usize, Vec<FileChange>)>),
    Judge(usize, Vec<FileChange>, Prepared),
}

impl<'a> Queue<'a> {
    pub(crate) fn new(
        screen: Arc<Screen>,
        patience: Patience,
        idle_lanes: &'a Mutex<Vec<Lane>>,
    ) -> Queue<'a> {
        let jobs = screen.subject.jobs;
        let (cancel, state, changed) = Default::default();
        let shared = Arc::new(Shared {
            screen,
            patience,
            cancel,
            state,
            changed,
        });
        let spawn = |_| {
            let (shared, lane) = (shared.clone(), lock(idle_lanes).pop().unwrap_or_default());
            thread::spawn(move || shared.work(lane))
        };
        let threads = (0..jobs).map(spawn).collect();
        Queue {
            shared,
            threads,
            idle_lanes,
            submitted: 0,
            taken: 0,
        }
    }

    /// Never blocks. Edits of one file that are pending together are compiled together.
    pub fn submit(&mut self, changes: Vec<FileChange>) {
        lock(&self.shared.state)
            .submitted
            .insert(self.submitted, changes);
        self.submitted += 1;
    }

    /// How many verdicts have yet to be taken.
    pub fn pending(&self) -> usize {
        self.submitted - self.taken
    }

    /// The verdict on the oldest pending candidate; `None` without one, or after the deadline.
    /// After a plausible verdict, later candidates wait for the next call.
    pub fn next(&mut self, deadline: Option<Instant>) -> Result<Option<Verdict>> {
        Ok(self.next_judgement(deadline)?.map(|it| it.verdict))
    }

    /// [`Self::next`], with what the candidate did to the failing tests.
    pub fn next_judgement(&mut self, deadline: Option<Instant>) -> Result<Option<Judgement>> {
        let shared = &self.shared;
        let mut state = lock(&shared.state);
        state.plausible.retain(|&position| position >= self.taken);
        state.started = true;
        shared.changed.notify_all();
        while self.pending() > 0 {
            let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            if let Some(verdict) = state.judged.remove(&self.taken) {
                self.taken += 1;
                return verdict.map(Some);
            }
            state = match left {
                None => shared.wait(state),
                Some(left) if left.is_zero() => break,
                Some(left) => {
                    let woken = shared.changed.wait_timeout(state, left);
                    woken.unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
        Ok(None)
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        let state = lock(&self.shared.state);
        self.shared.cancel.set();
        self.shared.changed.notify_all();
        drop(state);
        let lanes: Vec<_> = self
            .threads
            .drain(..)
            .filter_map(|it| it.join().ok())
            .collect();
        lock(self.idle_lanes).extend(lanes);
    }
}

impl State {
    fn is_wanted(&self, position: usize) -> bool {
        self.started && self.plausible.iter().all(|&plausible| position < plausible)
    }

    fn record(&mut self, position: usize, verdict: Result<Judgement>) {
        if verdict
            .as_ref()
            .is_ok_and(|it| it.verdict == Verdict::Plausible)
        {
            self.plausible.push(position);
        }
        self.judged.insert(position, verdict);
    }

    fn take_task(&mut self, jobs: usize, compilers: usize) -> Option<Task> {
        let first_prepared = self
            .prepared
            .keys()
            .next()
            .copied()
            .filter(|&it| self.is_wanted(it));
        let first_submitted = self
            .submitted
            .keys()
            .next()
            .copied()
            .filter(|&it| self.is_wanted(it));
        // Compiling late lets a batch grow, but the other jobs must not run dry meanwhile.
        if let Some(first) = first_submitted
            && self.compiling < compilers
            && (self.prepared.len() < 4 * jobs || first_prepared.is_none_or(|it| first < it))
        {
            let file = edited_file(&self.submitted[&first]).map(ToOwned::to_owned);
            let same_file =
                |_: &usize, changes: &mut Vec<FileChange>| edited_file(changes) == file.as_deref();
            let batch = self
                .submitted
                .extract_if(.., same_file)
                .take(BATCH_SIZE)
                .collect();
            self.compiling += 1;
            return Some(Task::Prepare(batch));
        }
        let (position, (changes, prepared)) = self.prepared.remove_entry(&first_prepared?)?;
        Some(Task::Judge(position, changes, prepared))
    }
}

impl Shared {
    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed
            .wait(state)
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, mut lane: Lane) -> Lane {
        while let Ok(task) = self.take_task() {
            match task {
                Task::Prepare(batch) => self.prepare(batch),
                Task::Judge(position, changes, prepared) => {
                    let pause = || self.pause(position);
                    let (screen, patience, cancel) = (&*self.screen, self.patience, &self.cancel);
                    let job = Job {
                        screen,
                        patience,
                        cancel,
                        pause: &pause,
                    };
                    let verdict = guarded(|| {
                        lane.judge(&job, &changes, prepared)
                            .map(Judgement::noting_stalls)
                    });
                    lock(&self.state).record(position, verdict);
                }
            }
            self.changed.notify_all();
        }
        lane
    }

    fn take_task(&self) -> Result<Task, Cancelled> {
        let subject = &self.screen.subject;
        let mut state = lock(&self.state);
        loop {
            self.cancel.check()?;
            if let Some(task) = state.take_task(subject.jobs, subject.compilers.capacity) {
                return Ok(task);
            }
            state = self.wait(state);
        }
    }

    /// The lane that found the plausible candidate is free for any earlier ones.
    fn pause(&self, position: usize) {
        let mut state = lock(&self.state);
        while !state.is_wanted(position) && self.cancel.check().is_ok() {
            state = self.wait(state);
        }
    }

    fn prepare(&self, batch: Vec<(usize, Vec<FileChange>)>) {
        let candidates: Vec<_> = batch
            .iter()
            .map(|(_, changes)| changes.as_slice())
            .collect();
        let outcome = guarded(|| self.screen.prepare(&candidates, &self.cancel));
        let mut state = lock(&self.state);
        state.compiling -= 1;
        match outcome {
            Ok(all) => {
                for ((position, changes), prepared) in batch.into_iter().zip(all) {
                    match prepared {
                        Prepared::Rejected(verdict) => state.record(position, Ok(verdict.into())),
                        prepared => drop(state.prepared.insert(position, (changes, prepared))),
                    }
                }
            }
            Err(error) => {
                for (position, _) in batch {
                    state.record(position, Err(anyhow!("{error:#}")));
                }
            }
        }
    }
}

/// A lane that panicked would leave the caller waiting for ever.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("a validation job panicked")))
}
