//! `graft study hints`: how near each scoring's hints come to the developer's fix.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use graft_repair::{Action, Hint, Step, Visit};
use graft_syntax::{
    Difference, Edit, Kind, Node, SourceFile, apply_edits, changed_tokens, differences, form,
};

use super::finding::{Measured, rounded};
use crate::attempt::Assignment;
use crate::judge::Answer;

/// Hints past this rank are not looked at.
const DEEPEST: usize = 100;
const SHOWN: usize = 10;

pub(super) fn measure(assignment: &Assignment, log: &mut String) -> Result<Vec<Measured>> {
    let claim = assignment.shelf.claim(&assignment.job)?;
    let (subject, answer) = claim.with_answer()?;
    let (libraries, budget) = (
        subject.libraries(),
        Duration::from_secs_f64(assignment.job.conditions.budget_seconds),
    );
    let comparison = subject.compare_scorings(&libraries, budget)?;
    let fix = Fix::of(&answer, &subject.program);
    let faulty = answer.faulty_nodes(&subject.program);
    let (guilty, innocent): (Vec<&Visit<'_>>, Vec<_>) = comparison
        .visits
        .iter()
        .partition(|it| faulty.contains(&it.statement()));
    let changed: Vec<_> = guilty
        .iter()
        .flat_map(|&visit| visit.sites().map(move |site| (visit, site)))
        .filter_map(|(visit, site)| Some((visit, site, fix.in_place_of(site)?)))
        .collect();
    let noise = changed
        .iter()
        .find_map(|(visit, site, fixed)| visit.noise(*site, *fixed));
    let is_candidate = changed
        .iter()
        .any(|(visit, site, fixed)| is_among(*fixed, &visit.candidates(*site)));
    let seconds: f64 = comparison
        .visits
        .iter()
        .map(|it| it.time().as_secs_f64())
        .sum();

    let mut rows = Vec::new();
    for (scoring, hints) in &comparison.rankings {
        let rank = |is_it: &dyn Fn(&Hint) -> bool| {
            hints.iter().take(DEEPEST).position(is_it).map(|it| it + 1)
        };
        let cleared = |visits: &[&Visit<'_>]| {
            visits
                .iter()
                .filter(|it| is_cleared(it.statement(), hints))
                .count()
        };
        let name = format!("{scoring:?}").to_lowercase();
        for hint in hints.iter().take(SHOWN) {
            let Step {
                action, old, new, ..
            } = &hint.step;
            writeln!(
                log,
                "{name}: line {}: {action:?} `{old}` `{new}`: {}",
                hint.line,
                hint.verdict.unwrap_or("not validated")
            )?;
        }
        rows.push(
            Measured::of(name)
                .with_some("exact_rank", rank(&|it| fix.is_made_by(it)))
                .with_some(
                    "useful_rank",
                    rank(&|it| fix.is_made_by(it) || fix.is_helped_by(it)),
                )
                .with_some("passing_rank", rank(&Hint::passes))
                .with("innocent", innocent.len())
                .with("innocent_cleared", cleared(&innocent))
                .with("faulty", guilty.len())
                .with("faulty_cleared", cleared(&guilty))
                .with(
                    "values_found",
                    guilty.iter().any(|it| it.has_desired_values()),
                )
                .with_some("noise", noise.map(rounded))
                .with("is_candidate", is_candidate)
                .with("seconds", rounded(seconds)),
        );
    }
    Ok(rows)
}

/// It has hints, and they all say to retain it.
fn is_cleared(statement: Node<'_>, hints: &[Hint]) -> bool {
    let mut own = hints
        .iter()
        .filter(|it| it.path == statement.file().path() && it.statement == statement.id())
        .peekable();
    own.peek().is_some() && own.all(|it| it.step.action == Action::Retain)
}

fn is_among(wanted: Node<'_>, candidates: &[String]) -> bool {
    // Parsing them all would take seconds, and equal trees have equal letters and digits.
    let letters = |text: &str| {
        text.chars()
            .filter(|it| it.is_alphanumeric())
            .map(u64::from)
            .sum::<u64>()
    };
    let (sum, wanted) = (letters(&wanted.compact_text()), form(wanted));
    candidates
        .iter()
        .filter(|it| letters(it) == sum)
        .any(|it| value(&parsed(it)).is_some_and(|it| form(it) == wanted))
}

fn parsed(expression: &str) -> SourceFile {
    SourceFile::parse_member(&format!("Object $ = {expression}\n;"))
}

fn value(parsed: &SourceFile) -> Option<Node<'_>> {
    parsed
        .root()
        .descendants()
        .find(|it| it.kind() == Kind::Declarator)?
        .parts()
        .nth(1)
}

struct Fix<'a> {
    /// The buggy and the fixed.
    files: Vec<(&'a SourceFile, &'a SourceFile)>,
    differences: Vec<Difference<'a, 'a>>,
}

impl<'a> Fix<'a> {
    fn of(answer: &'a Answer, program: &'a graft_repair::Program) -> Self {
        let files: Vec<_> = answer.pairs(program).collect();
        Self {
            differences: files
                .iter()
                .flat_map(|(buggy, fixed)| differences(buggy.root(), fixed.root()))
                .collect(),
            files,
        }
    }

    /// What `site` became, if the fix changes nothing outside it.
    fn in_place_of(&self, site: Node<'_>) -> Option<Node<'a>> {
        let [(buggy, fixed)] = self.files[..] else {
            return None;
        };
        let is_site = |it: &Node<'_>| {
            let patched = apply_edits(
                buggy.text(),
                &[Edit::new(site.span(), format!("({})", it.text()))],
            );
            differences(SourceFile::parse(patched).root(), fixed.root()).is_empty()
        };
        let first = self.differences.first()?;
        let start = first.new.first().copied().unwrap_or(first.within.1);
        let around = std::iter::once(start)
            .chain(start.ancestors())
            .take_while(|it| !it.is_statement());
        around
            .filter(|_| buggy.path() == site.file().path())
            .find(is_site)
    }

    fn is_made_by(&self, hint: &Hint) -> bool {
        let ([(buggy, fixed)], Some(_)) = (&self.files[..], &hint.edit) else {
            return false;
        };
        buggy.path() == hint.path
            && differences(
                SourceFile::parse(apply_edits(buggy.text(), hint.edit.as_slice())).root(),
                fixed.root(),
            )
            .is_empty()
    }

    /// Whether a step of it adds a largest subtree that the fix adds to its statement, or removes one that the fix deletes.
    fn is_helped_by(&self, hint: &Hint) -> bool {
        let Some((buggy, fixed)) = self.files.iter().find(|it| it.0.path() == hint.path) else {
            return false;
        };
        let statement = buggy.node(hint.statement);
        let is_here = changed_tokens(buggy, fixed)
            .into_iter()
            .any(|it| it.ancestors().find(|it| it.is_proper_statement()) == Some(statement));
        let added: Vec<String> = self
            .differences
            .iter()
            .flat_map(Difference::added)
            .map(form)
            .collect();
        let deleted: Vec<String> = self
            .differences
            .iter()
            .flat_map(Difference::deleted)
            .map(form)
            .collect();
        let helps = |step: &Step| {
            let (old, new) = (parsed(&step.old), parsed(&step.new));
            let (adds, removes) = match (step.action, value(&old), value(&new)) {
                (Action::Replace, Some(old), Some(new)) => {
                    let own = differences(old, new);
                    (
                        own.iter().flat_map(Difference::added).collect(),
                        own.iter().flat_map(Difference::deleted).collect(),
                    )
                }
                (Action::Insert, _, Some(new)) => (vec![new], Vec::new()),
                (Action::Remove, Some(old), _) => (Vec::new(), vec![old]),
                _ => (Vec::new(), Vec::new()),
            };
            adds.into_iter().any(|it| added.contains(&form(it)))
                || removes.into_iter().any(|it| deleted.contains(&form(it)))
        };
        is_here && std::iter::once(&hint.step).chain(&hint.also).any(helps)
    }
}
