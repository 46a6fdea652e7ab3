//! What the tests do on the unpatched program.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::bits::Bits;

/// One run of the whole suite, its failures rechecked.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The sources that a repair may change, relative to the root.
    pub files: Vec<PathBuf>,
    /// Their lines that hold code, sorted; empty without coverage.
    pub lines: Vec<Line>,
    pub tests: Vec<TestRun>,
    pub unloadable: Vec<Unloadable>,
    pub time_zone: String,
    pub locale: String,
    /// Wall time of compiling and testing, as first measured if `cached`.
    pub seconds: f64,
    #[serde(skip)]
    pub cached: bool,
    /// Indexes of `lines` in methods too large for probes.
    pub(crate) unprobed: Vec<u32>,
    /// The most heap that the suite kept after a collection.
    pub(crate) retained_megabytes: u32,
}

/// A line of `Baseline::files[file]`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line {
    pub file: u32,
    pub line: u32,
}

/// A test, a row of a parameterized one, or a class whose set-up failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestRun {
    /// Such as `p.ShapeTest#area` or `p.ShapeTest#area[2]`; a class has no `#`.
    pub name: String,
    pub outcome: Outcome,
    pub duration: Duration,
    #[serde(skip)]
    pub(crate) coverage: Bits,
    pub(crate) details: Details,
}

/// What it takes to run a test again and to recognize its result.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Details {
    pub(crate) class: TestClass,
    /// Empty for the class itself.
    pub(crate) key: String,
    /// With the set-up of its class.
    pub(crate) cpu: Duration,
    pub(crate) wall: Duration,
    /// Stands for the lines of test code at which it failed.
    pub(crate) place: u32,
    /// It timed out or ended the JVM.
    pub(crate) never_returns: bool,
    /// It failed in the suite or under probes, but passes with its class.
    pub(crate) fragile: bool,
    /// It fails, but is not among the tests that are known to expose the bug.
    #[serde(skip)]
    pub(crate) unrelated: bool,
    /// It fails for want of what the sandbox withholds.
    #[serde(skip)]
    pub(crate) confined: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TestClass {
    pub(crate) module: usize,
    pub(crate) name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    Failed(Failure),
    Skipped,
    /// It both passed and failed, or fails for another reason than the bug; no verdict depends on it.
    Flaky,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The class of what was thrown; or `timeout`, or `exit` if the JVM ended.
    pub exception: String,
    pub message: String,
    /// The frames in `Baseline::files`: the root cause's first, each stack from the inside out.
    pub frames: Vec<Line>,
}

/// A class that may hold tests but could not be loaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unloadable {
    pub class: String,
    pub reason: String,
}

/// On one line.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.message.split_whitespace().collect();
        write!(
            f,
            "{}{}{}",
            self.exception,
            if words.is_empty() { "" } else { ": " },
            words.join(" ")
        )
    }
}

impl TestRun {
    #[cfg(test)]
    pub(crate) fn new(
        name: &str,
        outcome: Outcome,
        covered: impl IntoIterator<Item = u32>,
    ) -> TestRun {
        TestRun {
            name: name.to_owned(),
            outcome,
            duration: Duration::ZERO,
            coverage: covered.into_iter().collect(),
            details: Details::default(),
        }
    }

    /// Ascending indexes into `Baseline::lines`.
    pub fn covered(&self) -> impl Iterator<Item = u32> + '_ {
        self.coverage.iter()
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Outcome::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// Whether `name` means this test: `Class`, or `Class#method` with `#`, `::` or `.`, with or
    /// without the package. A method stands for all its rows, and a class for those nested in it.
    pub fn goes_by(&self, name: &str) -> bool {
        let parts = |name: &str| -> Vec<String> {
            let plain = name.split(['[', '(']).next().unwrap_or(name).trim();
            plain
                .split(['.', '$', '#', ':'])
                .filter(|it| !it.is_empty())
                .map(String::from)
                .collect()
        };
        let (own, named) = (parts(&self.name), parts(name));
        let is_within =
            |named: &[String]| !named.is_empty() && own.windows(named.len()).any(|it| it == named);
        // A class whose set-up fails stands for all its methods.
        let class = &named[..named.len().saturating_sub(1)];
        is_within(&named) || !self.name.contains('#') && !class.is_empty() && own.ends_with(class)
    }

    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }
}

impl Baseline {
    #[cfg(test)]
    pub(crate) fn new(files: Vec<PathBuf>, lines: Vec<Line>, tests: Vec<TestRun>) -> Baseline {
        Baseline {
            files,
            lines,
            tests,
            ..Baseline::default()
        }
    }

    pub fn failing(&self) -> impl Iterator<Item = &TestRun> {
        self.tests.iter().filter(|test| test.failure().is_some())
    }

    /// The tests that fail now or then, but not for the bug.
    pub fn set_aside(&self) -> impl Iterator<Item = &TestRun> {
        self.tests
            .iter()
            .filter(|test| test.outcome == Outcome::Flaky)
    }

    /// Sets aside the failing tests that `exposing` does not name, unless it is empty.
    pub(crate) fn keep_failures_of(&mut self, exposing: &[String]) {
        for test in self
            .tests
            .iter_mut()
            .filter(|test| test.failure().is_some())
        {
            if !exposing.is_empty() && !exposing.iter().any(|name| test.goes_by(name)) {
                (test.outcome, test.details.unrelated) = (Outcome::Flaky, true);
            }
        }
    }

    /// Finds the failures that a sandbox causes. They may be set aside, if some other remains.
    pub(crate) fn mark_confined(&mut self, may_set_aside: bool) {
        const SIGNS: [&str; 3] = [
            "Read-only file system",
            "Network is unreachable",
            "UnknownHostException",
        ];
        let is_confined = |it: &Failure| {
            SIGNS
                .iter()
                .any(|sign| it.message.contains(sign) || it.exception.contains(sign))
        };
        let has_other = self
            .tests
            .iter()
            .filter_map(TestRun::failure)
            .any(|it| !is_confined(it));
        for test in self
            .tests
            .iter_mut()
            .filter(|it| it.failure().is_some_and(is_confined))
        {
            test.details.confined = true;
            if may_set_aside && has_other {
                test.outcome = Outcome::Flaky;
            }
        }
    }

    /// One line for each test or class that was not taken at face value; neighbours in a class that
    /// have the same remark share a line.
    pub fn notes(&self) -> Vec<String> {
        let tests = self.tests.iter().filter_map(|test| {
            let remark = match test.outcome {
                Outcome::Flaky if test.details.confined => {
                    "needs the network or writes outside the project, and was set aside (--allow-network or --no-sandbox lets it run)"
                }
                Outcome::Failed(_) if test.details.confined => {
                    "may fail only because of the sandbox (try --allow-network or --no-sandbox)"
                }
                Outcome::Flaky if test.details.unrelated => {
                    "fails but does not expose the bug, and was set aside"
                }
                Outcome::Flaky => "is flaky, and was set aside",
                Outcome::Passed if test.details.fragile => {
                    "failed in the whole run but passes with its class, and counts as passing"
                }
                _ => return None,
            };
            Some((test, remark))
        });
        let tests: Vec<_> = tests.collect();
        let alike = tests.chunk_by(|a, b| a.1 == b.1 && a.0.details.class == b.0.details.class);
        let tests = alike.map(|group| match group {
            [(only, remark)] => format!("{} {remark}", only.name),
            _ => format!(
                "{} {}; so for {} more of its class",
                group[0].0.name,
                group[0].1,
                group.len() - 1
            ),
        });
        let classes = (self.unloadable.iter())
            .map(|it| format!("{} could not be loaded: {}", it.class, it.reason));
        tests.chain(classes).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_goes_by_the_names_that_builds_and_editors_give_it() {
        let goes_by =
            |test: &str, name: &str| TestRun::new(test, Outcome::Passed, []).goes_by(name);
        for name in [
            "CartTest",
            "shop.CartTest",
            "Empty#total",
            "CartTest$Empty::total",
            "CartTest.Empty.total()",
        ] {
            assert!(goes_by("shop.CartTest$Empty#total[2]", name), "{name}");
        }
        for name in ["Test", "other.CartTest", "Empty#totals", "", "#"] {
            assert!(!goes_by("shop.CartTest$Empty#total[2]", name), "{name}");
        }
        assert!(goes_by("shop.CartTest", "CartTest#total"));
    }
}
