//! How long a candidate may take over a test, from what the test took unpatched.

use std::time::Duration;

use super::Screen;
use crate::runner::Limits;

const SLOWDOWN: u32 = 6;
const PASSING_SLACK: Duration = Duration::from_millis(300);
/// A test that failed may have much work ahead of where it stopped.
const FAILING_SLACK: Duration = Duration::from_millis(400);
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
                for sibling in self.siblings(index).filter(|it| it.passed()) {
                    slack = slack.max(sibling.details.cpu * 2);
                    wall = wall.max(sibling.details.wall);
                }
                slack = slack.max(FAILING_SLACK);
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
