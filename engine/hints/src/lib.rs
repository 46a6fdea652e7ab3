//! Says what to change, from the values that would have made the failing tests pass.
//! `docs/hints.md` explains the method.

mod atoms;
mod candidates;
mod corrected;
mod desire;
mod distance;
mod expression;
mod hint;
mod inquiry;
mod probe;
mod published;
mod site;
mod statistics;
mod table;

use std::time::{Duration, Instant};

use anyhow::Result;
use graft_jvm::Validator;
use graft_localize::Suspect;
use graft_project::FileChange;
use graft_syntax::{Node, SourceFile, Types, apply_edits};
use rustc_hash::FxHashSet;

pub use hint::{Action, Evidence, Hint, Step};
use inquiry::Inquiry;

const STATEMENTS: usize = 15;
const TIME_PER_STATEMENT: Duration = Duration::from_secs(10);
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
}

#[derive(Debug, Default)]
pub struct Advice {
    /// The best first.
    pub hints: Vec<Hint>,
    /// How many statements had an expression to probe and were reached in time.
    pub statements: usize,
}

/// `suspects` come likeliest first. One trial or verdict may overrun the `budget`.
pub fn advise<'a>(
    validator: &Validator,
    types: &Types<'a>,
    suspects: &[Suspect<'a>],
    scoring: Scoring,
    budget: Duration,
    progress: &dyn Fn(Node<'a>),
) -> Result<Advice> {
    let (inquiry, start, mut advice) = (
        Inquiry {
            validator,
            types,
            scoring,
        },
        Instant::now(),
        Advice::default(),
    );
    let places = suspects
        .iter()
        .map(|it| (it, site::expressions(it.node, types)));
    let places: Vec<_> = places
        .filter(|it| !it.1.is_empty())
        .take(STATEMENTS)
        .collect();
    for (at, (suspect, sites)) in places.iter().enumerate() {
        let left = budget.saturating_sub(start.elapsed());
        if left.is_zero() {
            break;
        }
        progress(suspect.node);
        let share =
            (left / (places.len() - at) as u32).clamp(LEAST_TIME_PER_STATEMENT, TIME_PER_STATEMENT);
        let (end, mut hints) = (Instant::now() + share.min(left), Vec::new());
        for (done, &site) in sites.iter().enumerate() {
            let left = end.saturating_duration_since(Instant::now());
            if !left.is_zero() {
                hints.extend(inquiry.hints(
                    suspect.node,
                    site,
                    Instant::now() + left / (sites.len() - done).min(2) as u32,
                )?);
            }
        }
        // One condition that cannot help does not clear the statement's other expressions.
        if hints.iter().any(|it| it.step.action != Action::Retain) && scoring == Scoring::Corrected
        {
            hints.retain(|it| it.step.action != Action::Retain);
        }
        hints
            .iter_mut()
            .for_each(|it| it.score *= suspect.weight.powf(SUSPICION));
        hints.sort_by(|a, b| b.score.total_cmp(&a.score));
        let patience = budget
            .saturating_sub(start.elapsed())
            .clamp(LEAST_VALIDATION_TIME, TIME_PER_STATEMENT);
        validate(
            &mut hints,
            suspect.node.file(),
            validator,
            Instant::now() + patience,
        )?;
        advice.hints.append(&mut hints);
        advice.statements += 1;
    }
    if scoring == Scoring::Corrected {
        // The upper half of the scale is for those that pass.
        advice
            .hints
            .iter_mut()
            .for_each(|it| it.score = (it.score + f64::from(it.passes())) / 2.0);
        advice
            .hints
            .retain(|it| it.verdict != Some("does-not-compile") && it.score >= NOISE);
    }
    advice.hints.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Inserting one thing in several ways is one piece of advice.
    let mut said = FxHashSet::default();
    advice
        .hints
        .retain(|it| said.insert((it.path.clone(), it.step.clone(), it.also.clone())));
    Ok(advice)
}

fn validate(
    hints: &mut [Hint],
    file: &SourceFile,
    validator: &Validator,
    deadline: Instant,
) -> Result<()> {
    let mut applicable: Vec<_> = hints
        .iter_mut()
        .filter(|it| it.edit.is_some())
        .take(VALIDATED_PER_STATEMENT)
        .collect();
    let mut queue = validator.queue();
    for hint in &applicable {
        let content = file
            .encoding()
            .encode(&apply_edits(file.text(), hint.edit.as_slice()));
        queue.submit(vec![FileChange {
            path: hint.path.clone(),
            content: Some(content),
        }]);
    }
    for hint in &mut applicable {
        hint.verdict = queue.next(Some(deadline))?.map(|it| it.name());
        if hint.verdict.is_none() {
            break;
        } else if !hint.passes() {
            hint.evidence = hint.evidence.min(Evidence::Moderate);
        }
    }
    Ok(())
}
