//! Chunks: the pieces of a method that are searched for, and found, as one.

use std::ops::Range;

use graft_syntax::{Field, Kind, Node};

/// ssFix keeps its targets to this many lines where it can.
const TARGET_LINES: u32 = 6;
const SSFIX_WINDOW: usize = 3;

/// A method, a condition, or statements that follow one another. Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk<'a>(Vec<Node<'a>>);

impl<'a> Chunk<'a> {
    pub fn single(node: Node<'a>) -> Self {
        Self(vec![node])
    }

    /// The largest nodes of `method` within `span` of its file's text.
    pub fn within(method: Node<'a>, span: Range<usize>) -> Option<Self> {
        let is_inside = |node: &Node<'_>| {
            node.kind() != Kind::Token
                && span.start <= node.span().start
                && node.span().end <= span.end
        };
        let first = method.descendants().find(is_inside)?;
        Some(Self(
            first.siblings().into_iter().filter(is_inside).collect(),
        ))
    }

    pub fn nodes(&self) -> &[Node<'a>] {
        &self.0
    }

    pub fn first(&self) -> Node<'a> {
        self.0[0]
    }

    pub fn span(&self) -> Range<usize> {
        self.first().span().start..self.0[self.0.len() - 1].span().end
    }

    pub fn lines(&self) -> u32 {
        self.first().file().line_of(self.span().end) - self.first().line() + 1
    }

    pub fn compact_text(&self) -> String {
        self.0.iter().map(|node| node.compact_text()).collect()
    }

    /// What ssFix searches for: a suspicious statement, with as much around it as fits six lines.
    pub fn ssfix_target(statement: Node<'a>) -> Self {
        let mut lines = statement.lines();
        if lines >= TARGET_LINES {
            return Self::single(statement);
        }
        let owner = statement.owner();
        if let Some(owner) =
            owner.filter(|owner| owner.is_statement() && owner.lines() <= TARGET_LINES)
        {
            return Self::single(owner);
        }
        let mut fits = |neighbour: &Node<'_>| {
            let fits = lines + neighbour.lines() <= TARGET_LINES;
            lines += if fits { neighbour.lines() } else { 0 };
            fits
        };
        let before = statement.previous_statement().filter(&mut fits);
        let after = statement.next_statement().filter(&mut fits);
        Self(
            [before, Some(statement), after]
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    /// `size` statements of the list, with `statement` as near their middle as may be.
    pub(crate) fn window_around(statement: Node<'a>, size: usize) -> Self {
        let list = statement.siblings();
        let size = size.min(list.len());
        let position = list.iter().position(|&node| node == statement).unwrap_or(0);
        let start = position.saturating_sub(size / 2).min(list.len() - size);
        Self(list[start..start + size].to_vec())
    }

    /// Every `size` neighbouring statements of a method, and every shorter list whole.
    pub(crate) fn windows(method: Node<'a>, size: usize) -> Vec<Self> {
        let mut chunks = Vec::new();
        for list in own_nodes(method)
            .filter(|&node| is_list(node))
            .map(Node::body_statements)
        {
            chunks.extend(
                list.windows(size.min(list.len()).max(1))
                    .map(|window| Self(window.to_vec())),
            );
        }
        chunks
    }

    /// What ssFix indexes: windows of three, compound statements, and conditions.
    pub(crate) fn ssfix_chunks(method: Node<'a>) -> Vec<Self> {
        use Kind::*;
        let mut chunks = Self::windows(method, SSFIX_WINDOW);
        for node in own_nodes(method) {
            if node.kind().is_loop() || matches!(node.kind(), If | Switch | Try | Synchronized) {
                chunks.push(Self::single(node));
            }
            if matches!(node.kind(), If | While | Do | For) {
                chunks.extend(node.child(Field::Condition).map(Self::single));
            }
        }
        chunks.sort_by_key(|chunk| (chunk.span().start, chunk.span().end));
        chunks.dedup();
        chunks
    }
}

/// The methods of an inner class are indexed on their own.
fn own_nodes(method: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    method.descendants_except(|node| node.kind() == Kind::ClassBody)
}

/// A block, a switch's body, or a body without braces.
fn is_list(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Block | Kind::SwitchBlock)
        || (node.is_proper_statement() && !node.is_in_list())
}
