//! Which tests a candidate must pass, the likeliest to reject it first.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::Screen;
use crate::baseline::{Line, TestRun};
use crate::bits::{Bits, SparseBits};
use crate::jvm::lock;

const LEADING_REJECTERS: usize = 6;
const REMEMBERED_REJECTERS: usize = 64;

/// An edit that only a run of one method can notice, in the lines of the unpatched file.
#[derive(Debug, Clone)]
pub(crate) struct Reach {
    pub(super) file: u32,
    pub(super) method: RangeInclusive<u32>,
    pub(super) edit: u32,
}

impl Screen {
    /// The failing tests, the likeliest to reject first. Those that cannot notice the edit would
    /// reject it at once, so an inquiry puts them last and any other search first.
    pub(super) fn failing_tests(&self, reach: Option<&Reach>, inquires: bool) -> Vec<usize> {
        let tests = &self.baseline.tests;
        let rejecters = lock(&self.learned).rejecters.clone();
        let method = reach.and_then(|it| self.probes(it.file, it.method.clone()));
        let mut failing: Vec<_> = (0..tests.len())
            .filter(|&it| tests[it].failure().is_some())
            .collect();
        failing.sort_by_cached_key(|it| {
            let (test, recency) = (&tests[*it], rejecters.iter().position(|other| other == it));
            let is_late = may_reach(test, method.as_ref()) != inquires;
            (
                is_late,
                test.details.never_returns,
                recency.unwrap_or(usize::MAX),
                test.details.cpu,
            )
        });
        failing
    }

    /// The passing tests that rejected lately, and can notice the edit.
    pub(super) fn recent_rejecters(&self, reach: Option<&Reach>) -> Vec<usize> {
        let tests = &self.baseline.tests;
        let method = reach.and_then(|it| self.probes(it.file, it.method.clone()));
        let rejecters = lock(&self.learned).rejecters.clone().into_iter();
        let passing =
            rejecters.filter(|&it| tests[it].passed() && may_reach(&tests[it], method.as_ref()));
        passing.take(LEADING_REJECTERS).collect()
    }

    /// All other tests that can notice the edit, by class.
    pub(super) fn remaining_tests(
        &self,
        reach: Option<&Reach>,
        leading: &[usize],
    ) -> Vec<Vec<usize>> {
        let tests = &self.baseline.tests;
        let method = reach.and_then(|it| self.probes(it.file, it.method.clone()));
        let edit = reach.and_then(|it| self.probes(it.file, it.edit..=it.edit));
        let is_needed = |index: &usize| {
            let test = &tests[*index];
            !leading.contains(index)
                && (test.failure().is_some() || (test.passed() && may_reach(test, method.as_ref())))
        };
        let mut groups: Vec<Vec<usize>> = (self.siblings.values())
            .map(|class| class.iter().copied().filter(is_needed).collect())
            .collect();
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
        groups
    }

    pub(super) fn remember_rejecter(&self, test: usize) {
        let rejecters = &mut lock(&self.learned).rejecters;
        rejecters.retain(|&other| other != test);
        rejecters.insert(0, test);
        rejecters.truncate(REMEMBERED_REJECTERS);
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

fn may_reach(test: &TestRun, probes: Option<&SparseBits>) -> bool {
    // A fragile test stopped early under the probes.
    test.details.fragile || probes.is_none_or(|probes| test.coverage.meets(probes))
}
