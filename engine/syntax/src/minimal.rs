//! Shrinks an edit to the tokens that it changes, so that the user's comments and layout stay.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::edit::{Edit, apply_edits};
use crate::file::SourceFile;
use crate::node::Node;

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
    let mut edits = Vec::new();
    for (tag, removed, added) in capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts)
        .iter()
        .map(|it| it.as_tag_tuple())
    {
        if tag == DiffTag::Equal {
            continue;
        }
        if depth_change(&old_texts[removed.clone()]) != depth_change(&new_texts[added.clone()]) {
            return None;
        }
        // An insertion or a deletion takes the gap before it along.
        let span = |tokens: &[Node<'_>], range: std::ops::Range<usize>| {
            let after = |index: usize| {
                index
                    .checked_sub(1)
                    .map_or(0, |previous| tokens[previous].span().end)
            };
            let start = if tag == DiffTag::Replace {
                tokens[range.start].span().start
            } else {
                after(range.start)
            };
            start..after(range.end)
        };
        edits.push(Edit::new(
            span(&old_tokens, removed),
            &new.text()[span(&new_tokens, added)],
        ));
    }
    edits
        .is_sorted_by(|a, b| a.span.end <= b.span.start)
        .then_some(edits)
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
