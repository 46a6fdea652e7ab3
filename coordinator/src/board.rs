//! Who has which task, and who gets the next. No I/O, and no clock but the one passed in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use graft_proto::coordinator::{Running, StatusResponse};

#[derive(Debug, Clone)]
pub struct Task {
    /// Unique within the run.
    pub name: String,
    /// Tasks with one affinity share their preparation.
    pub affinity: String,
    pub payload: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// How long a worker may be silent before its task is handed out again.
    pub lease: Duration,
    /// A task is given up after this many of its leases have lapsed.
    pub attempts: u32,
}

struct Lease {
    task: usize,
    since: Instant,
    until: Instant,
}

pub(crate) struct Board {
    pub(crate) tasks: Vec<Task>,
    pub(crate) rules: Rules,
    by_name: HashMap<String, usize>,
    pending: BTreeSet<usize>,
    /// The pending tasks of affinities that nobody has begun.
    untouched: BTreeSet<usize>,
    by_affinity: HashMap<String, BTreeSet<usize>>,
    /// By worker.
    leases: HashMap<String, Lease>,
    lapses: Vec<u32>,
    done: Vec<bool>,
    outcomes: BTreeMap<String, u64>,
}

impl Board {
    pub(crate) fn new(tasks: Vec<Task>, rules: Rules) -> Self {
        let mut by_affinity = HashMap::<String, BTreeSet<usize>>::new();
        for (index, task) in tasks.iter().enumerate() {
            by_affinity
                .entry(task.affinity.clone())
                .or_default()
                .insert(index);
        }
        Self {
            by_name: tasks
                .iter()
                .map(|task| task.name.clone())
                .zip(0..)
                .collect(),
            pending: (0..tasks.len()).collect(),
            untouched: (0..tasks.len()).collect(),
            by_affinity,
            leases: HashMap::new(),
            lapses: vec![0; tasks.len()],
            done: vec![false; tasks.len()],
            outcomes: BTreeMap::new(),
            tasks,
            rules,
        }
    }

    /// A task that still lacks its result.
    pub(crate) fn open_task(&self, name: &str) -> Option<usize> {
        self.by_name
            .get(name)
            .copied()
            .filter(|&task| !self.done[task])
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.outcomes.values().sum::<u64>() == self.tasks.len() as u64
    }

    /// The worker's own lease if an answer was lost; else a task that it has prepared; else one that
    /// nobody has; else any.
    pub(crate) fn take(&mut self, worker: &str, held: &[String], now: Instant) -> Option<usize> {
        let own = self
            .leases
            .get(worker)
            .map(|lease| lease.task)
            .filter(|&task| !self.done[task]);
        let prepared = || {
            held.iter()
                .find_map(|affinity| self.by_affinity.get(affinity)?.first())
        };
        let task = own.or_else(|| {
            prepared()
                .or(self.untouched.first())
                .or(self.pending.first())
                .copied()
        })?;
        self.renew(worker, task, now);
        Some(task)
    }

    /// Also takes the task back for a worker whose lease lapsed, or was lost with a coordinator.
    pub(crate) fn renew(&mut self, worker: &str, task: usize, now: Instant) {
        self.withdraw(task);
        let since = self
            .leases
            .get(worker)
            .filter(|lease| lease.task == task)
            .map_or(now, |lease| lease.since);
        let until = now + self.rules.lease;
        if let Some(earlier) = self
            .leases
            .insert(worker.to_owned(), Lease { task, since, until })
        {
            self.release(earlier.task);
        }
    }

    pub(crate) fn finish(&mut self, task: usize, outcome: &str) {
        self.withdraw(task);
        self.done[task] = true;
        *self.outcomes.entry(outcome.to_owned()).or_default() += 1;
    }

    /// Ends the leases that have lapsed. Returns their tasks, each with how often that has happened.
    pub(crate) fn expire(&mut self, now: Instant) -> Vec<(usize, u32)> {
        let lapsed: Vec<usize> = self
            .leases
            .extract_if(|_, lease| lease.until <= now)
            .map(|(_, lease)| lease.task)
            .collect();
        let mut struck = Vec::new();
        for task in lapsed {
            if self.release(task) {
                self.lapses[task] += 1;
                struck.push((task, self.lapses[task]));
            }
        }
        struck
    }

    pub(crate) fn restore_lapses(&mut self, task: usize, count: u32) {
        self.lapses[task] = count;
    }

    fn withdraw(&mut self, task: usize) {
        self.pending.remove(&task);
        let siblings = self
            .by_affinity
            .entry(self.tasks[task].affinity.clone())
            .or_default();
        if self.untouched.contains(&task) {
            for sibling in siblings.iter() {
                self.untouched.remove(sibling);
            }
        }
        siblings.remove(&task);
    }

    /// Makes a task pending again, unless it is done or another worker has it.
    fn release(&mut self, task: usize) -> bool {
        if self.done[task] || self.leases.values().any(|lease| lease.task == task) {
            return false;
        }
        self.by_affinity
            .entry(self.tasks[task].affinity.clone())
            .or_default()
            .insert(task);
        self.pending.insert(task)
    }

    pub(crate) fn status(&self, now: Instant) -> StatusResponse {
        let running = |(worker, lease): (&String, &Lease)| Running {
            task: self.tasks[lease.task].name.clone(),
            worker: worker.clone(),
            seconds: now.duration_since(lease.since).as_secs(),
        };
        let mut running: Vec<Running> = self
            .leases
            .iter()
            .filter(|(_, lease)| !self.done[lease.task])
            .map(running)
            .collect();
        running.sort_by(|a, b| a.task.cmp(&b.task));
        StatusResponse {
            tasks: self.tasks.len() as u64,
            outcomes: self.outcomes.clone().into_iter().collect(),
            running,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEASE: Duration = Duration::from_secs(10);

    /// Two tasks for each of the affinities 0, 1 and 2.
    fn board() -> Board {
        let task = |number: usize| Task {
            name: number.to_string(),
            affinity: (number / 2).to_string(),
            payload: Vec::new(),
        };
        Board::new(
            (0..6).map(task).collect(),
            Rules {
                lease: LEASE,
                attempts: 3,
            },
        )
    }

    #[test]
    fn a_worker_gets_what_it_holds_and_others_get_what_nobody_does() {
        let (mut board, now) = (board(), Instant::now());
        assert_eq!(board.take("a", &["1".into()], now), Some(2));
        let others = ["b", "c", "d"].map(|worker| board.take(worker, &[], now));
        assert_eq!(others, [Some(0), Some(4), Some(1)]);
        assert_eq!(
            board.take("a", &[], now),
            Some(2),
            "its first answer may have been lost"
        );
        board.finish(2, "none");
        assert_eq!(board.take("a", &["1".into()], now), Some(3));
    }

    #[test]
    fn a_silent_workers_task_is_handed_out_again() {
        let (mut board, now) = (board(), Instant::now());
        let [dead, alive] = ["dead", "alive"].map(|worker| board.take(worker, &[], now).unwrap());
        board.renew("alive", alive, now + LEASE / 2);
        assert_eq!(board.expire(now + LEASE), [(dead, 1)]);
        assert_eq!(board.take("new", &["0".into()], now + LEASE), Some(dead));
    }

    #[test]
    fn a_finished_tasks_lease_lapses_without_a_trace() {
        let (mut board, now) = (board(), Instant::now());
        let task = board.take("a", &[], now).unwrap();
        board.finish(task, "none");
        assert_eq!(
            (board.expire(now + LEASE), board.open_task("0")),
            (vec![], None)
        );
    }
}
