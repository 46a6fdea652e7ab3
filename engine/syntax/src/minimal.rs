//! Shrinks an edit to the tokens that it changes, so that the user's comments and layout stay.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::edit::{Edit, apply_edits};
use crate::file::SourceFile;
use crate::gaps::Stretch;

impl Edit {
    /// An edit of `file` that gives the same tokens, and changes fewer lines if it can.
    pub fn minimized(self, file: &SourceFile) -> Self {
        let edited = SourceFile::parse(apply_edits(file.text(), std::slice::from_ref(&self)));
        let Some(pieces) = token_edits(file, &edited) else {
            return self;
        };
        let text = apply_edits(file.text(), &pieces);
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
            return self;
        };
        // Dropping a gap can fuse two tokens.
        let is_better = changed_lines(file.text(), &text)
            < changed_lines(file.text(), edited.text())
            && SourceFile::parse(text.as_str())
                .root()
                .same_tokens(edited.root());
        if !is_better {
            return self;
        }
        let tail = file.text().len() - last.span.end;
        Self::new(
            first.span.start..last.span.end,
            &text[first.span.start..text.len() - tail],
        )
    }
}

/// `None` if some code changes its depth in braces, and so needs its new indentation.
fn token_edits(old: &SourceFile, new: &SourceFile) -> Option<Vec<Edit>> {
    let [old_tokens, new_tokens] = [old, new].map(|file| file.root().tokens().collect::<Vec<_>>());
    let [old_texts, new_texts] = [&old_tokens, &new_tokens]
        .map(|tokens| tokens.iter().map(|it| it.text()).collect::<Vec<_>>());
    let edit = |(removed, added): (Range<usize>, Range<usize>)| {
        let keeps_depth =
            depth_change(&old_texts[removed.clone()]) == depth_change(&new_texts[added.clone()]);
        keeps_depth.then(|| {
            Stretch::of(old, &old_tokens, removed).replaced_by(&Stretch::of(
                new,
                &new_tokens,
                added,
            ))
        })
    };
    changes(&old_texts, &new_texts)
        .into_iter()
        .map(edit)
        .collect()
}

/// The tokens removed and added in each place, with a kept token between any two places.
fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let operations = capture_diff_slices(Algorithm::Myers, old, new);
    let (mut changes, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    let is_change = |it: &DiffOp| it.tag() != DiffTag::Equal;
    for run in operations.chunk_by(|a, b| is_change(a) == is_change(b)) {
        let (old_start, new_start) = (old_at, new_at);
        old_at += run.iter().map(|it| it.old_range().len()).sum::<usize>();
        new_at += run.iter().map(|it| it.new_range().len()).sum::<usize>();
        if is_change(&run[0]) {
            changes.push((old_start..old_at, new_start..new_at));
        }
    }
    changes
}

fn depth_change(tokens: &[&str]) -> isize {
    tokens
        .iter()
        .map(|&token| isize::from(token == "{") - isize::from(token == "}"))
        .sum()
}

fn changed_lines(old: &str, new: &str) -> usize {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    let changes = operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal);
    changes
        .map(|change| change.old_range().len() + change.new_range().len())
        .sum()
}
