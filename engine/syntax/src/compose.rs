//! Edits that write new statements. Their text has `\n` between lines and a tab for each level,
//! and is laid out like the file that it goes into.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::edit::{Edit, apply_edits, as_block, end_with_comment, is_followed_by_else, separator};
use crate::file::SourceFile;
use crate::kind::{Field, Kind};
use crate::node::Node;

/// Stands for the statements that [`Edit::around`] keeps.
const KEPT: char = '\u{0}';

impl Edit {
    pub fn before(statement: Node<'_>, code: &str) -> Self {
        if !statement.is_in_list() {
            return Self::in_braces(statement, &format!("{code}\n{KEPT}"));
        }
        let at = statement.span().start;
        Self::new(
            at..at,
            lay_out(code, statement, statement, statement.indentation()) + &separator(statement),
        )
    }

    pub fn after(statement: Node<'_>, code: &str) -> Self {
        if !statement.is_in_list() {
            return Self::in_braces(statement, &format!("{KEPT}\n{code}"));
        }
        let at = end_with_comment(statement);
        Self::new(
            at..at,
            separator(statement) + &lay_out(code, statement, statement, statement.indentation()),
        )
    }

    /// Makes the statements from `first` to `last` the body of `header`.
    pub fn around(first: Node<'_>, last: Node<'_>, header: &str) -> Self {
        let code = format!("{header} {{\n\t{KEPT}\n}}");
        let needs_braces =
            first.field() == Field::Else || first.parent_kind() == Some(Kind::SwitchRule);
        if needs_braces || is_followed_by_else(first) {
            return Self::in_braces(first, &code);
        }
        Self::new(
            first.span().start..end_with_comment(last),
            lay_out(&code, first, last, first.indentation()),
        )
    }

    /// Puts statements of the same file in the place of one.
    pub fn hoist(statement: Node<'_>, first: Node<'_>, last: Node<'_>) -> Self {
        let file = statement.file();
        let text = file.transplant(
            first.span().start..last.span().end,
            statement.indentation(),
            file.style(),
        );
        match first == last || statement.is_in_list() {
            true => Self::new(statement.span(), text),
            false => Self::new(statement.span(), format!("{{ {text} }}")),
        }
    }

    /// One edit that does what all do; `None` if there are none, or if two overlap.
    pub fn joined(file: &SourceFile, mut edits: Vec<Self>) -> Option<Self> {
        edits.sort_by_key(|it| (it.span.start, it.span.end));
        let span = edits.first()?.span.start..edits.last()?.span.end;
        edits
            .is_sorted_by(|a, b| a.span.end <= b.span.start)
            .then(|| {
                let text = apply_edits(&file.text()[..span.end], &edits);
                Self::new(span.clone(), &text[span.start..])
            })
    }

    /// Like [`Self::joined`], but one may lie in a stretch that the other keeps as it is.
    pub fn merged(&self, other: &Self, file: &SourceFile) -> Option<Self> {
        let apart = Self::joined(file, vec![self.clone(), other.clone()]);
        let distinct = || Self::joined(file, [self.pieces(file), other.pieces(file)].concat());
        apart.or_else(distinct)
    }

    /// The words and marks that it changes.
    fn pieces(&self, file: &SourceFile) -> Vec<Self> {
        let [old, new] = [&file.text()[self.span.clone()], &self.text].map(|text| {
            let runs = text.split_inclusive(|it: char| !it.is_alphanumeric());
            runs.collect::<Vec<_>>()
        });
        let offset =
            |index: usize| self.span.start + old[..index].iter().map(|it| it.len()).sum::<usize>();
        let changes = capture_diff_slices(Algorithm::Myers, &old, &new)
            .into_iter()
            .filter(|it| it.tag() != DiffTag::Equal);
        changes
            .map(|it| {
                Self::new(
                    offset(it.old_range().start)..offset(it.old_range().end),
                    new[it.new_range()].concat(),
                )
            })
            .collect()
    }

    /// Turns a body without braces into a block.
    fn in_braces(body: Node<'_>, code: &str) -> Self {
        let block = format!("{{\n\t{}\n}}", code.replace('\n', "\n\t"));
        let text = lay_out(
            &block,
            body,
            body,
            body.parent().unwrap_or(body).indentation(),
        );
        as_block(body, text)
    }
}

fn lay_out(code: &str, first: Node<'_>, last: Node<'_>, margin: &str) -> String {
    let (file, mut text) = (first.file(), String::new());
    let style = file.style();
    for (number, line) in code.split('\n').enumerate() {
        let content = line.trim_start_matches('\t');
        let indentation = || margin.to_owned() + &style.indent.repeat(line.len() - content.len());
        if number > 0 {
            text += style.line_end;
            text += &indentation();
        }
        match content.starts_with(KEPT) {
            true => {
                text += &file.transplant(
                    first.span().start..end_with_comment(last),
                    &indentation(),
                    style,
                )
            }
            false => text += content,
        }
    }
    text
}
