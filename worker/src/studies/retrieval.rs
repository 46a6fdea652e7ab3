//! `graft study ingredients`, `search` and `reuse`: whether a fix's ingredient exists, and how soon
//! a search finds it.

use anyhow::{Error, Result};
use graft_repair::{Focus, Place, Program, Retrieval, Retriever};
use graft_search::{Corpus, LeakGuard, Variant};
use graft_syntax::{Node, SourceFile};

use super::finding::Measured;
use super::ingredient::{Ingredient, Presence};
use crate::attempt::{Assignment, open_corpus};

/// `None` unless the bug's fix is simple.
fn with_ingredient<T>(
    assignment: &Assignment,
    study: impl FnOnce(&Ingredient<'_>, &Retriever<'_>) -> Result<T>,
) -> Result<Option<T>> {
    let (program, answer) = assignment.shelf.claim(&assignment.job)?.program()?;
    let Some(ingredient) = Ingredient::of_fix(&answer, &program) else {
        return Ok(None);
    };
    let (corpus, filter) = (
        open_corpus(assignment)?,
        assignment
            .job
            .conditions
            .leak_filter
            .parse()
            .map_err(Error::msg)?,
    );
    let guard = LeakGuard::new(filter, program.files(), &corpus)?;
    study(
        &ingredient,
        &Retriever {
            program: &program,
            corpus: &corpus,
            guard: &guard,
        },
    )
    .map(Some)
}

pub(super) fn ingredients(assignment: &Assignment) -> Result<Vec<Measured>> {
    let row = with_ingredient(assignment, |ingredient, retriever| {
        let local = in_program(ingredient, retriever.program);
        let query = std::iter::once(ingredient.code)
            .chain(ingredient.code.ancestors())
            .find(|it| it.is_proper_statement());
        let (corpus, mut global): (&dyn Corpus, _) = (retriever.corpus, Presence::default());
        if !corpus.describe().is_empty() {
            retriever.each_hit(
                Variant::SsFix,
                query.unwrap_or(ingredient.code),
                |_, chunk| {
                    global |= ingredient.presence_in(chunk);
                    !global.exact
                },
            )?;
        }
        Ok(Measured::of("ingredients")
            .with("type", format!("{:?}", ingredient.modification))
            .with("local_exact", local.exact)
            .with("local_parameterized", local.parameterized)
            .with("global_exact", global.exact)
            .with("global_parameterized", global.parameterized))
    })?;
    Ok(vec![row.unwrap_or(Measured::of("ingredients"))])
}

fn in_program(ingredient: &Ingredient<'_>, program: &Program) -> Presence {
    let mut presence = Presence::default();
    for body in program
        .files()
        .iter()
        .flat_map(SourceFile::methods)
        .filter_map(Node::body)
    {
        presence |= ingredient.presence_in(&body.body_statements());
    }
    presence
}

/// A row for each way to search that the index allows, or one that is empty if the fix is not simple.
pub(super) fn search(assignment: &Assignment) -> Result<Vec<Measured>> {
    let rows = with_ingredient(assignment, |ingredient, retriever| {
        let is_possible = |way: &Retrieval| !matches!(way, Retrieval::Indexed(variant) if !retriever.corpus.has(*variant));
        let measure = |way| {
            let (mut exact, mut parameterized) = (None, None);
            for &target in &ingredient.targets {
                let found = first_ranks(ingredient, retriever, way, target, |it| it.exact)?;
                exact = [exact, found.0].into_iter().flatten().min();
                parameterized = [parameterized, found.1].into_iter().flatten().min();
            }
            Ok(Measured::of(way)
                .with_some("exact_rank", exact)
                .with_some("parameterized_rank", parameterized))
        };
        Retrieval::all().filter(is_possible).map(measure).collect()
    })?;
    Ok(rows.unwrap_or_default())
}

/// Those of the first candidates that hold the ingredient exactly, and parameterized.
fn first_ranks(
    ingredient: &Ingredient<'_>,
    retriever: &Retriever<'_>,
    way: Retrieval,
    target: Node<'_>,
    is_enough: fn(Presence) -> bool,
) -> Result<(Option<usize>, Option<usize>)> {
    let (mut rank, mut exact, mut parameterized) = (0, None, None);
    retriever.each_candidate(way, target, |code| {
        let presence = ingredient.presence_in(code);
        rank += 1;
        exact = exact.or(presence.exact.then_some(rank));
        parameterized =
            parameterized.or((presence.exact || presence.parameterized).then_some(rank));
        !is_enough(presence)
    })?;
    Ok((exact, parameterized))
}

/// The faulty statement, with the technique's first candidate that holds the ingredient: exactly
/// if any does, else parameterized.
pub(crate) fn promising_candidate(assignment: &Assignment) -> Result<Option<Focus>> {
    let way = if assignment.job.technique == "ssfix" {
        Retrieval::Indexed(Variant::SsFix)
    } else {
        Retrieval::SharpFix
    };
    let focus = with_ingredient(assignment, |ingredient, retriever| {
        let mut found = Vec::new();
        for &target in &ingredient.targets {
            let (exact, parameterized) =
                first_ranks(ingredient, retriever, way, target, |it| it.exact)?;
            found.extend(
                exact
                    .or(parameterized)
                    .map(|rank| ((exact.is_none(), rank), target)),
            );
        }
        let best = found.into_iter().min_by_key(|it| it.0);
        Ok(best.map(|((_, rank), it)| {
            Focus::Candidate(
                Place {
                    path: it.file().path().to_owned(),
                    line: it.line(),
                },
                rank,
            )
        }))
    })?;
    Ok(focus.flatten())
}
