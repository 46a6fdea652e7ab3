//! How natural an edit reads, by whether the program has its runs of three tokens elsewhere.

use std::hash::BuildHasher;

use graft_syntax::{Edit, SourceFile};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Enough text to hold two tokens.
const CONTEXT_BYTES: usize = 80;

pub(super) struct Familiarity(FxHashSet<u64>);

impl Familiarity {
    pub(super) fn of(files: &[SourceFile]) -> Self {
        let mut known = FxHashSet::default();
        for file in files {
            let tokens: Vec<&str> = file
                .root()
                .tokens()
                .flat_map(|it| tokens(it.text()))
                .collect();
            known.extend(tokens.windows(3).map(|run| FxBuildHasher.hash_one(run)));
        }
        Self(known)
    }

    /// A factor on an edit's chance, from 0.6 to 1.4.
    pub(super) fn factor(&self, file: &SourceFile, edit: &Edit) -> f64 {
        let (text, span) = (file.text(), &edit.span);
        let before =
            &text[text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start];
        let after = &text[span.end..text.floor_char_boundary(span.end + CONTEXT_BYTES)];
        let (before, old): (Vec<_>, Vec<_>) = (
            tokens(before).collect(),
            tokens(&text[span.clone()]).collect(),
        );
        let (lead, trail) = (
            &before[before.len().saturating_sub(2)..],
            tokens(after).take(2).collect::<Vec<_>>(),
        );
        let (old, new) = (
            [lead, &old, &trail].concat(),
            [lead, &tokens(&edit.text).collect::<Vec<_>>(), &trail].concat(),
        );
        let kept: FxHashSet<&[&str]> = old.windows(3).collect();
        let (mut seen, mut all) = (0.5, 1.0);
        for run in new.windows(3).filter(|it| !kept.contains(it)) {
            seen += f64::from(self.0.contains(&FxBuildHasher.hash_one(run)));
            all += 1.0;
        }
        0.6 + 0.8 * seen / all
    }
}

/// Words, and every other mark by itself.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let word = text
            .find(|it: char| !(it.is_alphanumeric() || it == '_'))
            .unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(text.chars().next()?.len_utf8()));
        Some(token)
    })
}
