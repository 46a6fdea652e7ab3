//! Which tests a candidate must pass, the likeliest to reject it first.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Patience, Screen};
use crate::baseline::{Line, TestRun};
use crate::bits::{Bits, SparseBits};
use crate::jvm::lock;
use crate::verdict::Verdict;

const LEADING_REJECTERS: usize = 6;
const REMEMBERED_REJECTERS: usize = 64;
/// A passing test that takes longer runs after all the quick ones.
const SLOW: Duration = Duration::from_secs(1);
/// In a large suite, the tests of one right patch would outlast a search's whole budget.
const LONGEST_SWEEP: Duration = Duration::from_secs(15);

/// An edit that only a run of some lines can notice, as the unpatched file numbers them.
#[derive(Debug, Clone)]
pub(crate) struct Reach {
    pub(super) file: u32,
    /// Those of its method; for an edit of several members, from the first to the last.
    pub(super) lines: RangeInclusive<u32>,
    pub(super) edit: u32,
}

impl Screen {
    /// The failing tests, the likeliest to reject first. Those that cannot notice the edit would
    /// reject it at once, so an inquiry puts them last and any other search first.
    pub(super) fn failing_tests(&self, reach: Option<&Reach>, inquires: bool) -> Vec<usize> {
        let tests = &self.baseline.tests;
        let rejecters = lock(&self.learned).rejecters.clone();
        let reached = reach.and_then(|it| self.probes(it.file, it.lines.clone()));
        let mut failing: Vec<_> = (0..tests.len())
            .filter(|&it| tests[it].failure().is_some())
            .collect();
        failing.sort_by_cached_key(|it| {
            let (test, recency) = (&tests[*it], rejecters.iter().position(|other| other == it));
            let is_late = may_reach(test, reached.as_ref()) != inquires;
            (
                is_late,
                test.details.never_returns,
                recency.unwrap_or(usize::MAX),
                test.details.cpu,
            )
        });
        failing
    }

    /// The quick passing tests that rejected lately, and can notice the edit.
    pub(super) fn recent_rejecters(&self, reach: Option<&Reach>) -> Vec<usize> {
        let tests = &self.baseline.tests;
        let reached = reach.and_then(|it| self.probes(it.file, it.lines.clone()));
        let rejecters = lock(&self.learned).rejecters.clone().into_iter();
        let passing = rejecters.filter(|&it| {
            tests[it].passed() && !is_slow(&tests[it]) && may_reach(&tests[it], reached.as_ref())
        });
        passing.take(LEADING_REJECTERS).collect()
    }

    /// All other tests that can notice the edit: the quick ones by class, then each slow one.
    /// An inquiry leaves the end of a long list to the confirmation.
    pub(super) fn remaining_tests(
        &self,
        reach: Option<&Reach>,
        leading: &[usize],
        patience: Patience,
    ) -> Vec<Vec<usize>> {
        let tests = &self.baseline.tests;
        let reached = reach.and_then(|it| self.probes(it.file, it.lines.clone()));
        let edit = reach.and_then(|it| self.probes(it.file, it.edit..=it.edit));
        let is_needed = |index: &usize| {
            let test = &tests[*index];
            !leading.contains(index)
                && (test.failure().is_some()
                    || (test.passed() && may_reach(test, reached.as_ref())))
        };
        let mut slow = Vec::new();
        let quick_of = |class: &Vec<usize>| {
            let mut needed: Vec<_> = class.iter().copied().filter(is_needed).collect();
            slow.extend(needed.extract_if(.., |it| is_slow(&tests[*it])));
            needed
        };
        let mut groups: Vec<_> = self.siblings.values().map(quick_of).collect();
        groups.retain(|group| !group.is_empty());
        groups.sort_by_cached_key(|group| {
            let members = || group.iter().map(|&it| &tests[it]);
            let near_failure = self.siblings(group[0]).any(|it| it.failure().is_some());
            let at_edit = members().filter(|it| may_reach(it, edit.as_ref())).count() as u32;
            let cost: Duration = members().map(|it| it.duration).sum();
            let module = tests[group[0]].details.class.module;
            (
                !near_failure,
                module,
                at_edit == 0,
                cost / at_edit.max(1),
                group[0],
            )
        });
        let rejecters = lock(&self.learned).rejecters.clone();
        slow.sort_by_key(|it| (!rejecters.contains(it), tests[*it].duration, *it));
        groups.extend(slow.into_iter().map(|it| vec![it]));
        if patience == Patience::Inquiring {
            let has_objected = |it: usize| !tests[it].passed() || rejecters.contains(&it);
            shorten(&mut groups, |it| tests[it].duration, has_objected);
        }
        groups
    }

    /// `edited` and the line of code on either side, since an edit may begin or end between
    /// statements. `None` if it holds no code, like a bare field, whose users could be anywhere.
    pub(super) fn lines_around(
        &self,
        file: u32,
        edited: RangeInclusive<u32>,
    ) -> Option<RangeInclusive<u32>> {
        self.probes(file, edited.clone())?;
        let code = self
            .baseline
            .lines
            .iter()
            .filter(|it| it.file == file)
            .map(|it| it.line);
        let (first, last) = edited.into_inner();
        let before = code.clone().rfind(|&it| it <= first);
        let after = code.clone().find(|&it| it >= last);
        Some(before.unwrap_or(first)..=after.unwrap_or(last))
    }

    pub(super) fn remember_rejecter(&self, test: usize) {
        let rejecters = &mut lock(&self.learned).rejecters;
        rejecters.retain(|&other| other != test);
        rejecters.insert(0, test);
        rejecters.truncate(REMEMBERED_REJECTERS);
    }

    /// Screening may have left out the test with which a confirmation rejected.
    pub(crate) fn learn_from(&self, verdict: &Verdict) {
        if let Verdict::Fails { test } = verdict
            && let Some(index) = self.baseline.tests.iter().position(|it| it.name == *test)
        {
            self.remember_rejecter(index);
        }
    }

    /// `None` if coverage cannot tell who runs these lines.
    pub(super) fn probes(&self, file: u32, lines: RangeInclusive<u32>) -> Option<SparseBits> {
        let all = &self.baseline.lines;
        let first = all.partition_point(|it| {
            *it < Line {
                file,
                line: *lines.start(),
            }
        }) as u32;
        let end = all.partition_point(|it| {
            *it <= Line {
                file,
                line: *lines.end(),
            }
        }) as u32;
        let probes: Bits = (first..end).collect();
        let is_blind = first == end || self.baseline.unprobed.iter().any(|&it| probes.contains(it));
        (!is_blind).then(|| probes.into())
    }
}

/// Keeps the tests that begin within [`LONGEST_SWEEP`], and any later one that has objected.
fn shorten(
    groups: &mut Vec<Vec<usize>>,
    cost: impl Fn(usize) -> Duration,
    has_objected: impl Fn(usize) -> bool,
) {
    let mut spent = Duration::ZERO;
    groups.retain_mut(|group| {
        group.retain(|&test| {
            let is_kept = spent < LONGEST_SWEEP || has_objected(test);
            spent += cost(test);
            is_kept
        });
        !group.is_empty()
    });
}

pub(super) fn is_slow(test: &TestRun) -> bool {
    test.passed() && test.duration > SLOW
}

fn may_reach(test: &TestRun, probes: Option<&SparseBits>) -> bool {
    // A fragile test stopped early under the probes, so it may run any line. For a slow one that
    // guess would cost a search its budget, and the confirmation runs it anyway.
    test.details.fragile && !is_slow(test)
        || probes.is_none_or(|probes| test.coverage.meets(probes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sweep_keeps_its_start_and_the_tests_that_have_objected() {
        let shortened = |seconds: u64, objectors: &[usize]| {
            let mut groups = vec![vec![0, 1], vec![2, 3], vec![4, 5], vec![6]];
            let cost = |_| Duration::from_secs(seconds);
            shorten(&mut groups, cost, |it| objectors.contains(&it));
            groups
        };
        assert_eq!(shortened(2, &[]).concat(), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(shortened(5, &[]), [vec![0, 1], vec![2]]);
        assert_eq!(shortened(5, &[5]), [vec![0, 1], vec![2], vec![5]]);
        assert_eq!(shortened(60, &[]), [[0]]);
    }
}
