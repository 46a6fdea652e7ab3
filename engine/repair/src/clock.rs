//! How much of a search's budget is spent.

use std::time::{Duration, Instant};

pub(crate) struct Clock {
    pub(crate) start: Instant,
    budget: Duration,
    /// Time that does not count as searching.
    pub(crate) excused: Duration,
}

impl Clock {
    pub(crate) fn start(budget: Duration) -> Self {
        Self {
            start: Instant::now(),
            budget,
            excused: Duration::ZERO,
        }
    }

    pub(crate) fn searched(&self) -> Duration {
        self.start.elapsed().saturating_sub(self.excused)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.searched() >= self.budget
    }

    /// `None` for a budget beyond the calendar.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.start
            .checked_add(self.budget.checked_add(self.excused)?)
    }
}
