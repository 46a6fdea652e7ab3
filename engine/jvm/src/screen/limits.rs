//! How long a candidate may take over a test, from what the test took unpatched.

use std::time::Duration;

use super::Screen;
use crate::runner::Limits;

const SLOWDOWN: u32 = 6;
const PASSING_SLACK: Duration = Duration::from_millis(300);
/// A test that failed may have much work ahead of where it stopped.
const FAILING_SLACK: Duration = Duration::from_millis(400);
/// The most that a class's few slow tests may add to what each looping candidate costs.
const OUTLIER_SLACK: Duration = Duration::from_secs(2);
const WAITING_SLACK: Duration = Duration::from_secs(3);
/// How much longer a test may run while its own code moves on.
const WHILE_STEPPING: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    /// For a search, in which many candidates loop.
    Tight,
    /// As tight, and it finds out which failing tests a rejected candidate mends.
    Inquiring,
    /// For a few patches whose verdicts matter one by one.
    Generous,
}

impl Screen {
    /// For each of `tests`, which are of one class. `measured` is their CPU time in a warm JVM.
    pub(super) fn limits(&self, tests: &[usize], measured: Duration, patience: Patience) -> Limits {
        let (mut cpu, mut wall, mut slack) = (measured, Duration::ZERO, PASSING_SLACK);
        for &index in tests {
            let test = &self.baseline.tests[index];
            if !test.details.never_returns {
                // The baseline's time includes a cold JVM's start, which would slow every timeout.
                let is_measured = tests.len() == 1 && !measured.is_zero();
                cpu = if is_measured {
                    cpu
                } else {
                    cpu.max(test.details.cpu)
                };
                wall = wall.max(test.details.wall);
            }
            if test.failure().is_some() {
                let mut costs = Vec::new();
                for sibling in self.siblings(index).filter(|it| it.passed()) {
                    costs.push(sibling.details.cpu);
                    wall = wall.max(sibling.details.wall);
                }
                slack = slack.max(work_ahead(costs, patience));
            }
        }
        let extra = match patience {
            Patience::Tight | Patience::Inquiring => Duration::ZERO,
            Patience::Generous => self.subject.test_limit / 2,
        };
        let stall = cpu * SLOWDOWN + slack;
        Limits {
            stall: stall + extra,
            cpu: stall + WHILE_STEPPING + extra,
            waiting: wall * 3 + WAITING_SLACK + extra,
        }
    }
}

/// What a failing test may need past the bug, going by the CPU time of its passing siblings.
fn work_ahead(mut costs: Vec<Duration>, patience: Patience) -> Duration {
    costs.sort_unstable();
    let slowest = costs.last().copied().unwrap_or_default();
    let upper_quartile = costs.get(costs.len() * 3 / 4).copied().unwrap_or_default();
    let most = match patience {
        Patience::Tight | Patience::Inquiring => OUTLIER_SLACK.max(upper_quartile * 2),
        Patience::Generous => Duration::MAX,
    };
    (slowest * 2).clamp(FAILING_SLACK, most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_heeds_slow_siblings_only_where_they_are_common() {
        let millis = |costs: &[u64], patience| {
            let costs = costs.iter().copied().map(Duration::from_millis).collect();
            work_ahead(costs, patience).as_millis()
        };
        assert_eq!(millis(&[], Patience::Tight), 400);
        assert_eq!(millis(&[1, 1, 700, 1, 1], Patience::Tight), 1400);
        assert_eq!(millis(&[1, 1, 16_000, 1, 1], Patience::Tight), 2000);
        assert_eq!(millis(&[1, 5000, 16_000, 1, 1], Patience::Tight), 10_000);
        assert_eq!(millis(&[1, 1, 16_000, 1, 1], Patience::Generous), 32_000);
    }
}
