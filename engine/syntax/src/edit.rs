//! Edits, and the ways to make one that keeps the file's layout and Java's grouping.

use std::ops::Range;

use crate::kind::{Field, Kind};
use crate::layout::Precedence;
use crate::node::Node;

/// Replaces a span of a file's text, and nothing else.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// Applies edits that are in order and do not overlap.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len() + 64);
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&text[copied..edit.span.start]);
        edited.push_str(&edit.text);
        copied = edit.span.end;
    }
    edited + &text[copied..]
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    /// Puts `new`, from any file, in the place of `old`.
    pub fn replace(old: Node<'_>, new: Node<'_>) -> Self {
        let text = new.text_for(old, old.required_precedence());
        if old.fuses_with(&text) {
            Self::new(old.span(), format!(" {text}"))
        } else if captures_else(old, new) {
            Self::new(old.span(), braced(old, &[new]))
        } else {
            Self::new(old.span(), text)
        }
    }

    /// Joins `condition` and `other` with `&&` or `||`.
    pub fn combine(
        condition: Node<'_>,
        operator: &str,
        other: Node<'_>,
        other_first: bool,
    ) -> Self {
        let level = Precedence::of_operator(operator);
        let kept = if condition.precedence() < level {
            format!("({})", condition.text())
        } else {
            condition.text().to_owned()
        };
        let added = other.text_for(condition, level);
        let (left, right) = if other_first {
            (added, kept)
        } else {
            (kept, added)
        };
        let joined = format!("{left} {operator} {right}");
        if level < condition.required_precedence() {
            Self::new(condition.span(), format!("({joined})"))
        } else {
            Self::new(condition.span(), joined)
        }
    }

    pub fn insert_before(statement: Node<'_>, new: Node<'_>) -> Self {
        if !statement.is_in_list() {
            return add_braces(statement, &[new, statement]);
        }
        let text = new.text_for(statement, Precedence::LOOSEST) + &separator(statement);
        Self::new(statement.span().start..statement.span().start, text)
    }

    pub fn insert_after(statement: Node<'_>, new: Node<'_>) -> Self {
        if !statement.is_in_list() {
            return add_braces(statement, &[statement, new]);
        }
        let text = separator(statement) + &new.text_for(statement, Precedence::LOOSEST);
        let at = end_with_comment(statement);
        Self::new(at..at, text)
    }

    /// Removes a statement, and its line if it has one to itself.
    pub fn delete(statement: Node<'_>) -> Self {
        let Range { start, end } = statement.span();
        if !statement.is_in_list() {
            return Self::new(start..end, "{}");
        }
        let text = statement.file().text();
        let rest = text[end..].trim_start_matches([' ', '\t']);
        match ["\r\n", "\n", "\r"]
            .iter()
            .find_map(|line_end| rest.strip_prefix(line_end))
        {
            Some(next_line) if starts_line(statement) => {
                let line_start = start - statement.indentation().len();
                Self::new(line_start..text.len() - next_line.len(), "")
            }
            _ => Self::new(start..end, ""),
        }
    }

    /// Runs the statements from `first` to `last` only if `condition` holds.
    pub fn guard(first: Node<'_>, last: Node<'_>, condition: Node<'_>) -> Self {
        let (file, outer) = (first.file(), first.indentation());
        let (style, span) = (file.style(), first.span().start..end_with_comment(last));
        let (line_end, inner) = (style.line_end, format!("{outer}{}", style.indent));
        let test = condition.text_for(first, Precedence::LOOSEST);
        let body = file.transplant(span.clone(), &inner, style);
        let guarded = format!("if ({test}) {{{line_end}{inner}{body}{line_end}{outer}}}");
        if is_followed_by_else(first) {
            Self::new(span, format!("{{ {guarded} }}"))
        } else {
            Self::new(span, guarded)
        }
    }
}

impl Node<'_> {
    /// Whether `text`, in its place, needs a space before it: `-` before `-x` would read as a
    /// decrement, and `return` before `x` as one word.
    pub fn fuses_with(self, text: &str) -> bool {
        let before = self.file().text()[..self.span().start].chars().next_back();
        before.zip(text.chars().next()).is_some_and(|(a, b)| {
            (a == b && matches!(a, '+' | '-')) || (a.is_alphanumeric() && b.is_alphanumeric())
        })
    }
}

pub(crate) fn starts_line(node: Node<'_>) -> bool {
    let before = node.file().text()[..node.span().start].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}

/// What goes between a statement and a new neighbour.
pub(crate) fn separator(statement: Node<'_>) -> String {
    if starts_line(statement) {
        format!(
            "{}{}",
            statement.file().style().line_end,
            statement.indentation()
        )
    } else {
        " ".to_owned()
    }
}

/// Where a statement ends, counting a `//` comment behind it.
pub(crate) fn end_with_comment(statement: Node<'_>) -> usize {
    let end = statement.span().end;
    let rest = statement.file().text()[end..]
        .split(['\r', '\n'])
        .next()
        .unwrap_or_default();
    if starts_line(statement) && statement.is_in_list() && rest.trim_start().starts_with("//") {
        end + rest.len()
    } else {
        end
    }
}

/// Turns a body without braces into a block of `statements`.
fn add_braces(body: Node<'_>, statements: &[Node<'_>]) -> Edit {
    as_block(body, braced(body, statements))
}

/// Puts `block` in the place of a body, with its brace on the header's line.
pub(crate) fn as_block(body: Node<'_>, block: String) -> Edit {
    let text = body.file().text();
    let header_end = text[..body.span().start].trim_end().len();
    let header_line = text[..header_end]
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or_default();
    // The brace cannot move up behind a comment.
    if header_line.contains("//") {
        Edit::new(body.span(), block)
    } else {
        Edit::new(header_end..body.span().end, format!(" {block}"))
    }
}

fn braced(body: Node<'_>, statements: &[Node<'_>]) -> String {
    let style = body.file().style();
    let outer = body.parent().unwrap_or(body).indentation();
    let inner = format!("{outer}{}", style.indent);
    let mut block = String::from("{");
    for statement in statements {
        let text = statement.file().transplant(statement.span(), &inner, style);
        block += &format!("{}{inner}{text}", style.line_end);
    }
    block + style.line_end + outer + "}"
}

pub(crate) fn is_followed_by_else(statement: Node<'_>) -> bool {
    let file = statement.file();
    let next = statement.ids().end;
    next < file.root().ids().end && file.node(next).text() == "else"
}

/// Whether `new`, put in the place of `old`, would take an outer statement's `else` for its own.
fn captures_else(old: Node<'_>, new: Node<'_>) -> bool {
    let open_if = |node: Node<'_>| {
        node.kind() == Kind::If
            && node.child(Field::Else).is_none()
            && node.span().end == new.span().end
    };
    is_followed_by_else(old) && new.descendants().any(open_if)
}
