//! A cheap handle on one node, and the ways to walk from it.

use std::fmt;
use std::ops::Range;

use crate::file::SourceFile;
use crate::kind::{Field, Kind};
use crate::parse::NodeData;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    file: &'a SourceFile,
    id: u32,
}

impl<'a> Node<'a> {
    pub(crate) fn new(file: &'a SourceFile, id: u32) -> Self {
        Self { file, id }
    }

    fn data(self) -> &'a NodeData {
        &self.file.nodes[self.id as usize]
    }

    pub fn file(self) -> &'a SourceFile {
        self.file
    }

    /// Its position in a pre-order walk of the file.
    pub fn id(self) -> u32 {
        self.id
    }

    /// The ids of itself and its descendants.
    pub fn ids(self) -> Range<u32> {
        self.id..self.data().after
    }

    /// The number of nodes in its subtree.
    pub fn size(self) -> usize {
        self.ids().len()
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn field(self) -> Field {
        self.data().field
    }

    pub fn span(self) -> Range<usize> {
        self.data().start as usize..self.data().end as usize
    }

    pub fn text(self) -> &'a str {
        &self.file.text()[self.span()]
    }

    /// Its tokens joined, without comments and the space between them.
    pub fn compact_text(self) -> String {
        self.tokens().map(Node::text).collect()
    }

    /// Whether the two differ in nothing but comments and layout.
    pub fn same_tokens(self, other: Node<'_>) -> bool {
        self.tokens()
            .map(Node::text)
            .eq(other.tokens().map(Node::text))
    }

    pub fn line(self) -> u32 {
        self.file.line_of(self.span().start)
    }

    /// How many lines it spans.
    pub fn lines(self) -> u32 {
        self.file.line_of(self.span().end) - self.line() + 1
    }

    pub fn contains(self, other: Node<'_>) -> bool {
        std::ptr::eq(self.file, other.file) && self.ids().contains(&other.id)
    }

    pub fn is_leaf(self) -> bool {
        self.size() == 1
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.file.node(self.data().parent))
    }

    pub fn parent_kind(self) -> Option<Kind> {
        self.parent().map(Node::kind)
    }

    /// From its parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Itself and everything below it, in pre-order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        self.ids().map(move |id| self.file.node(id))
    }

    /// Like [`Self::descendants`], without the subtrees below it that `skip` picks.
    pub fn descendants_except(self, skip: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |last| {
            let mut id = last.id + 1;
            while id < self.ids().end && skip(self.file.node(id)) {
                id = self.file.node(id).ids().end;
            }
            (id < self.ids().end).then(|| self.file.node(id))
        })
    }

    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Self> {
        self.descendants().filter(|node| node.is_leaf())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |id| (id < self.ids().end).then(|| self.file.node(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.ids().end))
    }

    /// Its children other than keywords, operators and punctuation.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.kind() != Kind::Token)
    }

    pub fn child(self, field: Field) -> Option<Self> {
        self.children_in(field).next()
    }

    pub fn children_in(self, field: Field) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field() == field)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn body(self) -> Option<Self> {
        self.child(Field::Body)
    }

    /// The name that it declares or calls.
    pub fn name_text(self) -> Option<&'a str> {
        self.child(Field::Name).map(Node::text)
    }

    pub fn operator(self) -> Option<&'a str> {
        self.child(Field::Operator).map(Node::text)
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> {
        let list = self.child(Field::Arguments);
        list.into_iter().flat_map(Node::parts)
    }

    pub fn without_parentheses(self) -> Self {
        let mut node = self;
        while node.kind() == Kind::Parenthesized
            && let Some(content) = node.parts().next()
        {
            node = content;
        }
        node
    }

    /// A simple name, or names joined by dots.
    pub fn is_dotted_name(self) -> bool {
        match self.kind() {
            Kind::FieldAccess => self.parts().all(Node::is_dotted_name),
            kind => kind == Kind::Identifier,
        }
    }

    /// Levels in its tree. Names, dotted names and literals are one; blocks and lists add none.
    pub fn height(self) -> usize {
        if self.is_dotted_name() {
            return 1;
        }
        let below = self.parts().map(Node::height).max().unwrap_or(0);
        match self.kind() {
            Kind::Block | Kind::SwitchBlock | Kind::Arguments => below,
            _ => below + 1,
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file) && self.id == other.id
    }
}

impl Eq for Node<'_> {}

impl std::hash::Hash for Node<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.id).hash(state);
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} `{}`", self.kind(), self.text())
    }
}
