//! How a file is laid out, and how to carry code into that layout.

use std::ops::Range;

use crate::edit::starts_line;
use crate::file::SourceFile;
use crate::kind::{Field, Kind};
use crate::node::Node;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Style {
    pub line_end: &'static str,
    /// One level of indentation.
    pub indent: String,
}

impl Style {
    pub(crate) fn of(file: &SourceFile) -> Self {
        let text = file.text();
        let (crlf, lf) = (text.matches("\r\n").count(), text.matches('\n').count());
        let line_end = match lf {
            0 if text.contains('\r') => "\r",
            _ if crlf * 2 > lf => "\r\n",
            _ => "\n",
        };
        let blocks = file
            .root()
            .descendants()
            .filter(|node| node.kind() == Kind::Block);
        let mut steps: Vec<&str> = blocks.filter_map(indentation_step).take(50).collect();
        steps.sort_unstable();
        let commonest = steps.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        Self {
            line_end,
            indent: commonest.map_or("    ", |run| run[0]).to_owned(),
        }
    }
}

fn indentation_step(block: Node<'_>) -> Option<&str> {
    let inner = block.parts().next()?.indentation();
    let step = inner.strip_prefix(block.children().last()?.indentation())?;
    (!step.is_empty()).then_some(step)
}

impl SourceFile {
    /// The white space that starts the line holding `offset`.
    pub fn indentation_at(&self, offset: usize) -> &str {
        let line = self.line(self.line_of(offset)).unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The text of `span`, laid out in `style` for a line that starts with `indentation`.
    pub fn transplant(&self, span: Range<usize>, indentation: &str, style: &Style) -> String {
        self.shifted(self.indentation_at(span.start), span, indentation, style)
    }

    /// As `transplant`, for text whose lines are indented from `base`.
    fn shifted(&self, base: &str, span: Range<usize>, indentation: &str, style: &Style) -> String {
        let step = &self.style().indent;
        let text = self.text()[span].replace("\r\n", "\n");
        let mut lines = text.split(['\n', '\r']);
        let mut moved = lines.next().unwrap_or_default().to_owned();
        let mut in_text_block = moved.matches("\"\"\"").count() % 2 == 1;
        for line in lines {
            moved.push_str(style.line_end);
            if in_text_block {
                moved.push_str(line);
            } else if !line.trim().is_empty() {
                moved.push_str(indentation);
                let mut rest = line.strip_prefix(base).unwrap_or(line.trim_start());
                while let Some(deeper) = rest.strip_prefix(step.as_str()) {
                    moved.push_str(&style.indent);
                    rest = deeper;
                }
                moved.push_str(rest);
            }
            in_text_block ^= line.matches("\"\"\"").count() % 2 == 1;
        }
        moved
    }
}

/// How tightly an expression binds, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence(u8);

impl Precedence {
    pub const LOOSEST: Self = Self(0);
    pub const TERNARY: Self = Self(1);
    pub const UNARY: Self = Self(12);
    pub const PRIMARY: Self = Self(13);

    pub fn of_operator(operator: &str) -> Self {
        Self(match operator {
            "||" => 2,
            "&&" => 3,
            "|" => 4,
            "^" => 5,
            "&" => 6,
            "==" | "!=" => 7,
            "<" | ">" | "<=" | ">=" | "instanceof" => 8,
            "<<" | ">>" | ">>>" => 9,
            "+" | "-" => 10,
            _ => 11,
        })
    }

    pub fn tighter(self) -> Self {
        Self(self.0 + 1)
    }
}

impl<'a> Node<'a> {
    /// The white space that starts its first line.
    pub fn indentation(self) -> &'a str {
        self.file().indentation_at(self.span().start)
    }

    /// What its later lines are indented from: a body that opens on the last line of a wrapped
    /// header goes by the header's first.
    fn margin(self) -> &'a str {
        let is_body = matches!(self.kind(), Kind::Block | Kind::SwitchBlock) && !starts_line(self);
        let header = self.parent().filter(|_| is_body);
        header.unwrap_or(self).indentation()
    }

    pub fn precedence(self) -> Precedence {
        match self.kind() {
            Kind::Assignment | Kind::Lambda => Precedence::LOOSEST,
            Kind::Ternary => Precedence::TERNARY,
            Kind::Binary => Precedence::of_operator(self.operator().unwrap_or_default()),
            Kind::InstanceOf => Precedence::of_operator("instanceof"),
            Kind::Prefix | Kind::Cast | Kind::SwitchExpression => Precedence::UNARY,
            _ => Precedence::PRIMARY,
        }
    }

    /// The loosest expression that can take its place without parentheses.
    pub fn required_precedence(self) -> Precedence {
        let Some(parent) = self.parent() else {
            return Precedence::LOOSEST;
        };
        match (parent.kind(), self.field()) {
            (Kind::Binary | Kind::InstanceOf, Field::Left) => parent.precedence(),
            (Kind::Binary, _) | (Kind::Ternary, Field::Condition) => parent.precedence().tighter(),
            (Kind::Ternary, _) => Precedence::TERNARY,
            (Kind::Prefix | Kind::Cast, _) => Precedence::UNARY,
            (Kind::Postfix | Kind::MethodReference, _) | (_, Field::Object | Field::Array) => {
                Precedence::PRIMARY
            }
            _ => Precedence::LOOSEST,
        }
    }

    /// Its text laid out for `place`'s line, in parentheses if it binds looser than `required`.
    pub fn text_for(self, place: Node<'_>, required: Precedence) -> String {
        let (file, style) = (self.file(), place.file().style());
        let text = file.shifted(self.margin(), self.span(), place.margin(), style);
        if self.precedence() < required {
            format!("({text})")
        } else {
            text
        }
    }
}
