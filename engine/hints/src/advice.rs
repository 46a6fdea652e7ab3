//! From suspicious statements to ranked, validated hints.

use std::time::{Duration, Instant};

use anyhow::Result;
use graft_jvm::{Validator, Verdict};
use graft_localize::Suspect;
use graft_project::FileChange;
use graft_syntax::{Node, SourceFile, Types, apply_edits};
use rustc_hash::FxHashSet;

use crate::examination::Examination;
use crate::hint::{Action, Evidence, Hint, Step};
use crate::inquiry::unless_overrun;
use crate::site;

const STATEMENTS: usize = 15;
pub(crate) const TIME_PER_STATEMENT: Duration = Duration::from_secs(10);
const LEAST_TIME_PER_STATEMENT: Duration = Duration::from_secs(3);
const LEAST_VALIDATION_TIME: Duration = Duration::from_secs(1);
const VALIDATED_PER_STATEMENT: usize = 12;
/// How much a statement's weight counts in the scores of its hints.
const SUSPICION: f64 = 0.1;
const NOISE: f64 = 0.01;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scoring {
    #[default]
    Corrected,
    Published,
    /// A baseline that ignores the desired values, like the next.
    Distance,
    Random,
}

#[derive(Debug, Default)]
pub struct Advice {
    /// The best first.
    pub hints: Vec<Hint>,
    /// How many statements had an expression to probe and were reached in time.
    pub statements: usize,
}

pub struct Adviser<'i, 'a> {
    pub validator: &'i Validator,
    pub types: &'i Types<'a>,
    /// Hears of each statement before it is probed.
    pub progress: &'i dyn Fn(Node<'a>),
}

/// A statement that was probed.
pub(crate) struct Consultation<'a> {
    pub(crate) statement: Node<'a>,
    weight: f64,
    pub(crate) examinations: Vec<Examination<'a>>,
    pub(crate) time: Duration,
}

impl<'a> Adviser<'_, 'a> {
    /// `suspects` come likeliest first. One trial or verdict may overrun the `budget`.
    pub fn advise(
        &self,
        suspects: &[Suspect<'a>],
        scoring: Scoring,
        budget: Duration,
    ) -> Result<Advice> {
        self.consult(suspects, scoring, budget, &mut drop)
    }

    pub(crate) fn consult(
        &self,
        suspects: &[Suspect<'a>],
        scoring: Scoring,
        budget: Duration,
        keep: &mut dyn FnMut(Consultation<'a>),
    ) -> Result<Advice> {
        let (start, mut advice) = (Instant::now(), Advice::default());
        let left = || budget.saturating_sub(start.elapsed());
        let places = suspects
            .iter()
            .map(|it| (it, site::expressions(it.node, self.types)));
        let places: Vec<_> = places
            .filter(|it| !it.1.is_empty())
            .take(STATEMENTS)
            .collect();
        for (at, (suspect, sites)) in places.iter().enumerate() {
            if left().is_zero() {
                break;
            }
            (self.progress)(suspect.node);
            let (began, share) = (Instant::now(), left() / (places.len() - at) as u32);
            let share = share
                .clamp(LEAST_TIME_PER_STATEMENT, TIME_PER_STATEMENT)
                .min(left());
            let mut consultation = Consultation {
                statement: suspect.node,
                weight: suspect.weight,
                examinations: self.examine_all(suspect.node, sites, began + share)?,
                time: Duration::ZERO,
            };
            let mut hints = consultation.hints(scoring);
            let applicable = hints.iter_mut().filter(|it| it.edit.is_some());
            self.validate(
                applicable
                    .take(VALIDATED_PER_STATEMENT)
                    .map(|it| (suspect.node.file(), it))
                    .collect(),
                left().clamp(LEAST_VALIDATION_TIME, TIME_PER_STATEMENT),
            )?;
            advice.hints.append(&mut hints);
            advice.statements += 1;
            consultation.time = began.elapsed();
            keep(consultation);
        }
        rank(&mut advice.hints, scoring);
        Ok(advice)
    }

    fn examine_all(
        &self,
        statement: Node<'a>,
        sites: &[Node<'a>],
        end: Instant,
    ) -> Result<Vec<Examination<'a>>> {
        let mut examinations = Vec::new();
        for (done, &site) in sites.iter().enumerate() {
            let left = end.saturating_duration_since(Instant::now());
            if !left.is_zero() {
                let deadline = Instant::now() + left / (sites.len() - done).min(2) as u32;
                examinations.extend(unless_overrun(self.examine(statement, site, deadline))?);
            }
        }
        Ok(examinations)
    }

    /// Each of the `hints` has an edit.
    pub(crate) fn validate(
        &self,
        hints: Vec<(&SourceFile, &mut Hint)>,
        patience: Duration,
    ) -> Result<()> {
        let (deadline, mut queue) = (Instant::now() + patience, self.validator.queue());
        for (file, hint) in &hints {
            let content = file
                .encoding()
                .encode(&apply_edits(file.text(), hint.edit.as_slice()));
            queue.submit(vec![FileChange {
                path: hint.path.clone(),
                content: Some(content),
            }]);
        }
        for (_, hint) in hints {
            let verdict = queue.next(Some(deadline))?;
            hint.verdict = verdict.as_ref().map(Verdict::name);
            if let Some(Verdict::Fails { test }) = verdict {
                hint.failing = Some(test);
            }
            if hint.verdict.is_none() {
                break;
            } else if !hint.passes() {
                hint.evidence = hint.evidence.min(Evidence::Moderate);
            }
        }
        Ok(())
    }
}

impl Consultation<'_> {
    /// The best first.
    pub(crate) fn hints(&self, scoring: Scoring) -> Vec<Hint> {
        let mut hints: Vec<Hint> = self
            .examinations
            .iter()
            .flat_map(|it| it.hints(scoring))
            .collect();
        // One condition that cannot help does not clear the statement's other expressions.
        if scoring == Scoring::Corrected && hints.iter().any(|it| it.step.action != Action::Retain)
        {
            hints.retain(|it| it.step.action != Action::Retain);
        }
        hints
            .iter_mut()
            .for_each(|it| it.score *= self.weight.powf(SUSPICION));
        hints.sort_by(|a, b| b.score.total_cmp(&a.score));
        hints
    }
}

pub(crate) fn rank(hints: &mut Vec<Hint>, scoring: Scoring) {
    if scoring == Scoring::Corrected {
        // The upper half of the scale is for those that pass.
        hints
            .iter_mut()
            .for_each(|it| it.score = (it.score + f64::from(it.passes())) / 2.0);
        hints.retain(|it| it.verdict != Some("does-not-compile") && it.score >= NOISE);
    }
    hints.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Inserting one thing in several ways is one piece of advice.
    let mut said = FxHashSet::default();
    let gist = |it: &Step| Step {
        joined: None,
        ..it.clone()
    };
    hints.retain(|it| {
        said.insert((
            it.path.clone(),
            gist(&it.step),
            Vec::from_iter(it.also.iter().map(gist)),
        ))
    });
}
