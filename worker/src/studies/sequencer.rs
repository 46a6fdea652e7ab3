//! `graft study sequencer`: whether the model has the developer's fix among its candidates for the line.

use std::time::Instant;

use anyhow::Result;
use graft_sequencer::{Line, Model, Replacement};
use graft_syntax::{Kind, SourceFile, apply_edits, changed_tokens};

use super::finding::{Measured, rounded};
use crate::attempt::Assignment;

pub(super) fn measure(assignment: &Assignment) -> Result<Vec<Measured>> {
    let (program, answer) = assignment.shelf.claim(&assignment.job)?.program()?;
    let named = assignment.job.conditions.open_model()?;
    let model = Model::or_shipped(named.as_ref());
    let row = Measured::of("sequencer").with("model", format!("m{}", model.checksum()));
    let place = answer.only_pair(&program).and_then(|(buggy, fixed)| {
        // What is only inserted has a neighbour on either side, and these may stand on two lines.
        let mut lines: Vec<u32> = changed_tokens(buggy, fixed)
            .iter()
            .map(|it| it.line())
            .collect();
        lines.dedup();
        let mut lines: Vec<Line<'_>> = lines.iter().filter_map(|&it| Line::at(buggy, it)).collect();
        lines.dedup_by_key(|it| it.span());
        Some((
            buggy,
            lines
                .into_iter()
                .find(|it| holds_the_change(it, buggy, fixed))?,
        ))
    });
    let Some((buggy, line)) = place else {
        return Ok(vec![row.with("candidates", 0)]);
    };
    let start = Instant::now();
    let candidates = model.replacements(&line);
    let seconds = start.elapsed().as_secs_f64();
    let is_fix = |it: &Replacement| {
        let text = apply_edits(buggy.text(), std::slice::from_ref(&it.edit));
        answer.is_identical(&[SourceFile::from_bytes(
            buggy.path(),
            text.as_bytes(),
            "UTF-8",
        )])
    };
    let rank = candidates.iter().position(is_fix).map(|it| it + 1);
    Ok(vec![
        row.with("candidates", candidates.len())
            .with_some("exact_rank", rank)
            .with("seconds", rounded(seconds)),
    ])
}

/// Whether all the code around the line is the same in both.
fn holds_the_change(line: &Line<'_>, buggy: &SourceFile, fixed: &SourceFile) -> bool {
    let code = |file| -> Vec<_> {
        let nodes = SourceFile::root(file).descendants_except(|it| it.kind() == Kind::Import);
        nodes.filter(|it| it.is_leaf()).collect()
    };
    let (old, new, span) = (code(buggy), code(fixed), line.span());
    let head = std::iter::zip(&old, &new)
        .take_while(|(a, b)| a.text() == b.text())
        .count();
    let tail = std::iter::zip(old.iter().rev(), new.iter().rev())
        .take_while(|(a, b)| a.text() == b.text())
        .count();
    head >= old.partition_point(|it| it.span().start < span.start)
        && tail >= old.len() - old.partition_point(|it| it.span().start < span.end)
}
