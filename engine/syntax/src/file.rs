//! A parsed Java file.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::encoding::Encoding;
use crate::kind::Kind;
use crate::layout::Style;
use crate::names::{self, Name};
use crate::node::Node;
use crate::parse::{self, NodeData};
use crate::scope::Scopes;

/// A longer file is one gap.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;
/// What is nested deeper is a gap, so that code may recurse over any tree.
pub const MAX_DEPTH: usize = 400;

/// Java text and its tree. Parsing never fails: what cannot be read is counted in [`Self::gaps`].
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: String,
    encoding: Encoding,
    pub(crate) nodes: Vec<NodeData>,
    gaps: usize,
    line_starts: OnceLock<Vec<usize>>,
    scopes: OnceLock<Scopes>,
    names: OnceLock<Vec<Option<Name>>>,
    style: OnceLock<Style>,
}

impl SourceFile {
    /// Parses a file's bytes, which are expected in the charset that Java calls `charset`.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: &[u8], charset: &str) -> Self {
        let (text, encoding) = Encoding::decode(bytes, charset);
        Self {
            path: path.into(),
            encoding,
            ..Self::parse(text)
        }
    }

    pub fn parse(text: impl Into<String>) -> Self {
        let text = text.into();
        let tree = parse::parse(&text);
        Self::new(text, tree.nodes, tree.gaps)
    }

    /// Parses one method, constructor or initializer apart from its class.
    pub fn parse_member(text: &str) -> Self {
        Self::parse(format!("class $ {{\n{text}\n}}"))
    }

    /// Parses a method of `class` that was stored apart from its file, and gives its names the
    /// meanings that [`Node::name_codes`] recorded there.
    pub fn restore_method(class: &str, text: &str, name_codes: &[u8]) -> Self {
        let file = Self::parse(format!("class {class} {{\n{text}\n}}"));
        let names = file
            .methods()
            .next()
            .and_then(|method| names::restore(method, name_codes));
        Self {
            names: names.map(OnceLock::from).unwrap_or_default(),
            ..file
        }
    }

    fn new(text: String, nodes: Vec<NodeData>, gaps: usize) -> Self {
        Self {
            path: PathBuf::new(),
            text,
            encoding: Encoding::Utf8,
            nodes,
            gaps,
            line_starts: OnceLock::new(),
            scopes: OnceLock::new(),
            names: OnceLock::new(),
            style: OnceLock::new(),
        }
    }

    /// A copy of `root`'s subtree with some tokens respelled. [`Self::counterpart`] finds the
    /// copy of any node.
    pub fn renamed<'a>(root: Node<'a>, rename: impl Fn(Node<'a>) -> Option<&'a str>) -> Self {
        let source = root.file();
        let mut text = String::from(root.indentation());
        let mut copied = root.span().start;
        let mut nodes = Vec::with_capacity(root.size());
        // (old end, new end) of each respelled token.
        let mut shifts = vec![(copied, text.len())];
        for node in root.descendants() {
            if let Some(name) = rename(node) {
                text.push_str(&source.text[copied..node.span().start]);
                text.push_str(name);
                copied = node.span().end;
                shifts.push((copied, text.len()));
            }
        }
        text.push_str(&source.text[copied..root.span().end]);
        let moved = |offset: u32| {
            let offset = offset as usize;
            let (old, new) = shifts[shifts.partition_point(|&(old, _)| old <= offset) - 1];
            (offset - old + new) as u32
        };
        for node in root.descendants() {
            let data = source.nodes[node.id() as usize];
            nodes.push(NodeData {
                start: moved(data.start),
                end: moved(data.end),
                parent: data.parent.saturating_sub(root.id()),
                after: data.after - root.id(),
                ..data
            });
        }
        Self {
            style: source.style().clone().into(),
            ..Self::new(text, nodes, 0)
        }
    }

    /// The copy of `node` in the file that [`Self::renamed`] made of `root`.
    pub fn counterpart(&self, root: Node<'_>, node: Node<'_>) -> Node<'_> {
        self.node(node.id() - root.id())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many stretches of text are missing from the tree.
    pub fn gaps(&self) -> usize {
        self.gaps
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The node with this [`Node::id`].
    pub fn node(&self, id: u32) -> Node<'_> {
        Node::new(self, id)
    }

    /// Every method and constructor that has a body, nested ones included.
    pub fn methods(&self) -> impl Iterator<Item = Node<'_>> {
        let nodes = self.root().descendants();
        nodes.filter(|node| node.kind().is_method() && node.body().is_some())
    }

    /// The package's dotted name; empty for the unnamed package.
    pub fn package(&self) -> String {
        let declaration = self.root().child_of_kind(Kind::Package);
        let name = declaration.and_then(|package| package.parts().last());
        name.map(Node::compact_text).unwrap_or_default()
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// A line without its line end.
    pub fn line(&self, line: u32) -> Option<&str> {
        self.line_span(line).map(|span| &self.text[span])
    }

    pub(crate) fn line_span(&self, line: u32) -> Option<Range<usize>> {
        let starts = self.line_starts();
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        let next = *starts.get(line as usize).unwrap_or(&self.text.len());
        Some(start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len())
    }

    /// Lines end as in Java: at LF, CR or CRLF.
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| {
                bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            let later = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    pub fn style(&self) -> &Style {
        self.style.get_or_init(|| Style::of(self))
    }

    pub(crate) fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::of(self))
    }

    pub(crate) fn names(&self) -> &[Option<Name>] {
        self.names.get_or_init(|| names::classify(self))
    }
}
