//! Statements, their neighbours, and the methods and classes around them.

use crate::file::SourceFile;
use crate::kind::{Field, Kind};
use crate::node::Node;

impl<'a> Node<'a> {
    /// Blocks and `case` labels are statements too.
    pub fn is_statement(self) -> bool {
        self.kind().is_statement() || (self.kind() == Kind::Class && self.is_in_list())
    }

    /// A statement that can be repaired or donated: neither a block nor a `case` label.
    pub fn is_proper_statement(self) -> bool {
        self.is_statement() && !matches!(self.kind(), Kind::Block | Kind::SwitchLabel | Kind::Empty)
    }

    /// The proper statements of its subtree, itself included, in pre-order.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        self.descendants().filter(|node| node.is_proper_statement())
    }

    /// Whether it stands directly in a block or a switch, where it can have neighbours.
    pub fn is_in_list(self) -> bool {
        matches!(self.parent_kind(), Some(Kind::Block | Kind::SwitchBlock))
    }

    /// The statements of its list, itself among them. A body without braces is a list of one.
    pub fn siblings(self) -> Vec<Self> {
        match self.parent() {
            Some(list) if self.is_in_list() => list.parts().collect(),
            _ => vec![self],
        }
    }

    pub fn previous_statement(self) -> Option<Self> {
        let earlier = self.siblings().into_iter().take_while(|&node| node != self);
        earlier.last()
    }

    pub fn next_statement(self) -> Option<Self> {
        self.siblings()
            .into_iter()
            .find(|node| node.id() > self.id())
    }

    /// The statements that start after it on its first line, as in `if (done) return;`.
    pub fn line_mates(self) -> impl Iterator<Item = Self> {
        let later =
            (self.id() + 1..self.file().root().ids().end).map(move |id| self.file().node(id));
        later
            .take_while(move |it| it.line() == self.line())
            .filter(|it| it.is_proper_statement())
    }

    /// The statements of a body, with braces or without.
    pub fn body_statements(self) -> Vec<Self> {
        match self.kind() {
            Kind::Block | Kind::SwitchBlock => self.parts().collect(),
            Kind::Empty => Vec::new(),
            _ => vec![self],
        }
    }

    /// Its nearest ancestor that is not a block.
    pub fn owner(self) -> Option<Self> {
        self.ancestors()
            .find(|node| !matches!(node.kind(), Kind::Block | Kind::SwitchBlock))
    }

    /// The innermost method or constructor around it.
    pub fn enclosing_method(self) -> Option<Self> {
        self.ancestors().find(|node| node.kind().is_method())
    }

    /// The innermost method, constructor, initializer or field around it.
    pub fn enclosing_member(self) -> Option<Self> {
        self.ancestors()
            .find(|node| node.parent_kind() == Some(Kind::ClassBody))
            .or_else(|| self.enclosing_method())
    }

    /// The innermost named class around it.
    pub fn enclosing_class(self) -> Option<Self> {
        self.ancestors().find(|node| node.kind() == Kind::Class)
    }

    /// The members that a class declares.
    pub fn members(self) -> impl Iterator<Item = Self> {
        self.body().into_iter().flat_map(Node::parts)
    }

    /// A method's name and its parameter types as written: `add(int,List<T>)`.
    pub fn signature(self) -> String {
        let parameters = self
            .child(Field::Parameters)
            .into_iter()
            .flat_map(Node::parts);
        let types: Vec<String> = parameters.map(parameter_type).collect();
        format!(
            "{}({})",
            self.name_text().unwrap_or_default(),
            types.join(",")
        )
    }

    /// The package and the named classes around it: `shop.Cart.Item`.
    pub fn qualifier(self) -> String {
        let classes = self.ancestors().filter(|node| node.kind() == Kind::Class);
        let mut names: Vec<&str> = classes.filter_map(Node::name_text).collect();
        let package = self.file().package();
        names.extend(Some(package.as_str()).filter(|name| !name.is_empty()));
        names.reverse();
        names.join(".")
    }
}

fn parameter_type(parameter: Node<'_>) -> String {
    let is_name = |part: Node<'_>| part.field() == Field::Name || part.kind() == Kind::Declarator;
    let parts = parameter.children();
    parts
        .filter(|&part| {
            !is_name(part) && !matches!(part.kind(), Kind::Modifiers | Kind::Annotation)
        })
        .map(Node::compact_text)
        .collect()
}

impl SourceFile {
    /// The first token on a line, passing over the `} else` of `} else if (…)`.
    pub fn token_at(&self, line: u32) -> Option<Node<'_>> {
        let span = self.line_span(line)?;
        let first = self
            .nodes
            .partition_point(|node| (node.start as usize) < span.start);
        let on_line = || {
            (first as u32..self.nodes.len() as u32)
                .map(|id| self.node(id))
                .take_while(|node| node.span().start < span.end)
                .filter(|node| node.is_leaf())
        };
        on_line()
            .find(|token| !matches!(token.text(), "{" | "}" | "else"))
            .or_else(|| on_line().next())
    }

    /// The innermost statement that a line starts in, within its method.
    pub fn statement_at(&self, line: u32) -> Option<Node<'_>> {
        let token = self.token_at(line)?;
        let enclosing = token
            .ancestors()
            .take_while(|node| node.kind() != Kind::ClassBody)
            .find(|node| node.is_proper_statement());
        // `case 1: return a;` and `int f() { return a; }` start outside the statement they hold.
        let holds_statement = enclosing.is_none() || token.parent_kind() == Some(Kind::SwitchLabel);
        let starting_here = (token.id()..self.nodes.len() as u32)
            .map(|id| self.node(id))
            .take_while(|node| node.line() == line)
            .find(|node| node.is_proper_statement());
        starting_here.filter(|_| holds_statement).or(enclosing)
    }
}
