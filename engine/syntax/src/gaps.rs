//! Whose white space and comments stand around changed tokens: the user's or the new code's.

use std::ops::Range;

use crate::edit::Edit;
use crate::file::SourceFile;
use crate::node::Node;

/// Tokens in a row, and the gap on each side. Without tokens, both gaps are the same one.
pub(crate) struct Stretch<'a> {
    /// With the gaps.
    span: Range<usize>,
    before: &'a str,
    code: &'a str,
    after: &'a str,
    is_one_token: bool,
}

impl<'a> Stretch<'a> {
    pub(crate) fn of(file: &'a SourceFile, tokens: &[Node<'a>], range: Range<usize>) -> Self {
        let text = file.text();
        let gap_before = |index: usize| {
            let start = tokens[..index].last().map_or(0, |it| it.span().end);
            start..tokens.get(index).map_or(text.len(), |it| it.span().start)
        };
        let (before, after) = (gap_before(range.start), gap_before(range.end));
        Self {
            span: before.start..after.end,
            code: &text[before.end..after.start.max(before.end)],
            before: &text[before],
            after: &text[after],
            is_one_token: range.len() == 1,
        }
    }

    pub(crate) fn replaced_by(&self, new: &Stretch<'_>) -> Edit {
        let text = match (self.code, new.code) {
            ("", _) => new.inserted_in(self.before),
            (_, "") => self.removed_for(new.before),
            _ if self.is_word_or_operator() && new.is_word_or_operator() => {
                [self.before, new.code, self.after].concat()
            }
            _ => {
                let (before, after) = (
                    either(self.before, new.before),
                    either(self.after, new.after),
                );
                // A closing brace stands further out than a statement.
                match self.code.starts_with('}') == new.code.starts_with('}') {
                    true => [before, new.code, after].concat(),
                    false => [&indented_like(before, new.before), new.code, after].concat(),
                }
            }
        };
        self.edit_to(&text)
    }

    /// A gap that stays is no part of the edit, whose span is reported to editors.
    fn edit_to(&self, mut text: &str) -> Edit {
        let mut span = self.span.clone();
        if let Some(rest) = text.strip_suffix(self.after) {
            (text, span.end) = (rest, span.end - self.after.len());
        }
        let is_within = self.before.len() <= span.len();
        if let Some(rest) = text.strip_prefix(self.before).filter(|_| is_within) {
            (text, span.start) = (rest, span.start + self.before.len());
        }
        Edit::new(span, text)
    }

    fn is_word_or_operator(&self) -> bool {
        self.is_one_token && !self.code.starts_with(|it| "()[]{}.,;!".contains(it))
    }

    /// The user's `gap` goes where its comments still stand by the code that they are about.
    fn inserted_in(&self, gap: &str) -> String {
        let is_repeated = has_comment(gap) && gap.trim() == self.before.trim();
        let (remark, next_lines) = split_at_break(gap);
        match [gap, self.before, self.after].map(breaks) {
            _ if is_repeated => [gap, self.code, self.after].concat(),
            [true, true, true] => {
                [remark, split_at_break(self.before).1, self.code, next_lines].concat()
            }
            [true, true, false] => [gap, self.code, self.after].concat(),
            // The user's line is wrapped here; a prefix such as `!` goes with what follows.
            [true, false, false] if self.after.is_empty() && !self.before.is_empty() => {
                [gap, self.code].concat()
            }
            [true, false, false] => [self.before, self.code, gap].concat(),
            _ => [self.before, self.code, either(gap, self.after)].concat(),
        }
    }

    /// `gap` is the new code's, between the tokens that become neighbours.
    fn removed_for(&self, gap: &str) -> String {
        match [self.before, self.after].map(breaks) {
            [true, true] => [split_at_break(self.before).0, split_at_break(self.after).1].concat(),
            _ if has_comment(self.before) && has_comment(self.after) => {
                [self.before, self.after].concat()
            }
            _ if has_comment(self.after) => self.after.to_owned(),
            _ if has_comment(self.before) => self.before.to_owned(),
            [false, true] => either(self.after, gap).to_owned(),
            _ => either(self.before, gap).to_owned(),
        }
    }
}

/// The user's gap if it has a comment or both start a line; spaces belong to the new tokens.
fn either<'a>(users: &'a str, new: &'a str) -> &'a str {
    match has_comment(users) || (breaks(users) && breaks(new)) {
        true => users,
        false => new,
    }
}

fn indented_like(gap: &str, model: &str) -> String {
    let [kept, models] = [gap, model].map(|it| it.trim_end_matches([' ', '\t']));
    [kept, &model[models.len()..]].concat()
}

/// What ends the line before, and the rest.
fn split_at_break(gap: &str) -> (&str, &str) {
    let mut at = 0;
    while let Some(rest) = gap.get(at..).filter(|it| !it.is_empty()) {
        let line = rest.find(['\r', '\n']).unwrap_or(rest.len());
        // A block comment may run over the end of its line.
        match rest[..line]
            .find('/')
            .filter(|&it| rest[it..].starts_with("/*"))
        {
            Some(open) => {
                at += rest[open + 2..]
                    .find("*/")
                    .map_or(rest.len(), |it| open + it + 4);
            }
            None => return gap.split_at(at + line),
        }
    }
    (gap, "")
}

fn breaks(gap: &str) -> bool {
    !split_at_break(gap).1.is_empty()
}

fn has_comment(gap: &str) -> bool {
    !gap.trim().is_empty()
}
