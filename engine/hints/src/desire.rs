//! Searches for the values of a site that would have made a failing test pass.

use std::time::Instant;

use anyhow::Result;
use graft_jvm::{Force, Plan, Probe, Row, Trial, Value};
use graft_syntax::Primitive;

use crate::atoms::is_pure;
use crate::expression::Sort;
use crate::site::Site;

const MOST_TRIALS: usize = 160;
const SINGLE_FLIPS: u32 = 64;
const PAIRED_FLIPS: u32 = 8;
/// A number is forced at the first occurrence, at so many of the last, and at all.
const LAST_OCCURRENCES: u32 = 2;
const FIRST_BUDGET: u32 = 20_000;

pub(crate) enum Desire {
    /// The rows of a run in which the test passes.
    Found(Vec<Row>),
    /// Every plan was tried.
    Exhausted,
    OutOfBudget,
}

/// A failing test that runs the site.
pub(crate) struct Failing {
    pub(crate) test: usize,
    pub(crate) unforced: Trial,
}

impl Failing {
    /// `None` if it does not reach the site, or passes once probed.
    pub(crate) fn watch(probe: &mut Probe<'_>, test: usize) -> Result<Option<Self>> {
        let unforced = probe.run(
            test,
            &Plan {
                budget: FIRST_BUDGET,
                records: true,
                ..Plan::default()
            },
        )?;
        Ok((!unforced.passed && unforced.seen.count > 0).then_some(Self { test, unforced }))
    }

    /// The rows of the test under a plan, if it passes twice.
    pub(crate) fn rescue(
        &self,
        probe: &mut Probe<'_>,
        force: Force,
        occurrences: Vec<u32>,
    ) -> Result<Option<Vec<Row>>> {
        // A forced value may make a loop endless.
        let budget = FIRST_BUDGET + self.unforced.seen.count.min(FIRST_BUDGET) * 10;
        let plan = Plan {
            force,
            occurrences,
            budget,
            records: false,
        };
        if !probe.run(self.test, &plan)?.passed {
            return Ok(None);
        }
        let again = probe.run(
            self.test,
            &Plan {
                records: true,
                ..plan
            },
        )?;
        Ok(again.passed.then_some(again.seen.rows))
    }

    pub(crate) fn search(
        &self,
        probe: &mut Probe<'_>,
        site: &Site<'_>,
        deadline: Instant,
    ) -> Result<Desire> {
        for (tried, (force, occurrences)) in self.plans(site).into_iter().enumerate() {
            if tried == MOST_TRIALS || Instant::now() >= deadline {
                return Ok(Desire::OutOfBudget);
            }
            if let Some(rows) = self.rescue(probe, force, occurrences)? {
                return Ok(Desire::Found(rows));
            }
        }
        Ok(Desire::Exhausted)
    }

    /// Those that change least come first.
    fn plans(&self, site: &Site<'_>) -> Vec<(Force, Vec<u32>)> {
        let (rows, count) = (&self.unforced.seen.rows, self.unforced.seen.count);
        // It may be the evaluation itself that throws.
        let skips = is_pure(site.node) || rows.iter().any(|it| it.value.is_none());
        let last = |how_many: u32| (count.saturating_sub(how_many)..count).rev();
        let always = |force| (force, Vec::new());
        match site.sort {
            Sort::Object(_) => Vec::new(),
            Sort::BOOLEAN => {
                let [no, yes] = [0, 1].map(|it| Force::Set(Value::Whole(it), skips));
                let thrown = rows
                    .last()
                    .filter(|it| it.value.is_none())
                    .map(|_| [no, yes].map(|it| (it, vec![count - 1])));
                let pairs = last(PAIRED_FLIPS).flat_map(|one| {
                    last(PAIRED_FLIPS)
                        .filter(move |&it| it < one)
                        .map(move |other| vec![other, one])
                });
                let (near, far): (Vec<_>, Vec<_>) = last(SINGLE_FLIPS)
                    .map(|it| (Force::Invert, vec![it]))
                    .partition(|it| it.1[0] + PAIRED_FLIPS >= count);
                (thrown.into_iter().flatten().chain(near))
                    .chain([Force::Invert, yes, no].map(always))
                    .chain(far)
                    .chain(pairs.map(|it| (Force::Invert, it)))
                    .collect()
            }
            Sort::Primitive(primitive) => {
                let mut places: Vec<Vec<u32>> = last(LAST_OCCURRENCES)
                    .chain([0])
                    .map(|it| vec![it])
                    .collect();
                places.dedup();
                places.extend((count > 1).then(Vec::new));
                let forces = self.numbers(primitive, skips).into_iter();
                forces
                    .flat_map(|force| places.iter().map(move |it| (force, it.clone())))
                    .collect()
            }
        }
    }

    fn numbers(&self, primitive: Primitive, skips: bool) -> Vec<Force> {
        let set = |value| Force::Set(value, skips);
        let mut forces = Vec::new();
        if let Some([expected, actual]) = compared_values(&self.unforced.message) {
            let difference = match (expected, actual) {
                (Value::Whole(expected), Value::Whole(actual)) => {
                    Value::Whole(expected.wrapping_sub(actual))
                }
                _ => Value::Real(expected.real() - actual.real()),
            };
            let ratio = expected.real() / actual.real();
            forces.extend([
                set(expected),
                Force::Add(difference),
                Force::Scale(ratio),
                Force::Scale(1.0 / ratio),
            ]);
        }
        forces.extend([1, -1, 2, -2].map(|it| Force::Add(Value::Whole(it))));
        forces.push(Force::Scale(-1.0));
        let visible = self
            .unforced
            .seen
            .rows
            .last()
            .into_iter()
            .flat_map(|it| it.cells.iter().flatten().copied());
        let small = match primitive {
            Primitive::Char => 32..127,
            _ => -8..17,
        };
        let values = [Value::Whole(0)]
            .into_iter()
            .chain(visible)
            .chain(small.map(Value::Whole));
        for force in values
            .filter(|it| primitive >= Primitive::Float || matches!(it, Value::Whole(_)))
            .map(set)
        {
            if !forces.contains(&force) {
                forces.push(force);
            }
        }
        forces
    }
}

/// What an assertion expected and what it got, as JUnit, TestNG, Hamcrest and AssertJ word it.
fn compared_values(message: &str) -> Option<[Value; 2]> {
    let lower = message.to_ascii_lowercase();
    let (expected, actual) = lower[lower.rfind("expected")?..].split_once("but")?;
    let number = |text: &str| {
        let mut words = text.split(|c: char| !(c.is_ascii_alphanumeric() || ".-".contains(c)));
        words.find_map(|word| {
            let word = word.trim_end_matches(['l', 'd']);
            word.parse()
                .map(Value::Whole)
                .ok()
                .or_else(|| word.parse().map(Value::Real).ok())
        })
    };
    Some([number(expected)?, number(actual)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_framework_tells_what_it_expected() {
        for message in [
            "row 7 expected:<-3> but was:<2.5E1>",
            "expected [-3] but found [25.0]",
            "\nExpected: is <-3L>\n     but: was <25.0>",
            "expected: -3\n but was: 25.0",
        ] {
            assert_eq!(
                compared_values(message),
                Some([Value::Whole(-3), Value::Real(25.0)]),
                "{message}"
            );
        }
        assert_eq!(compared_values("expected:<red> but was:<blue>"), None);
    }
}
