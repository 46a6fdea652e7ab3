//! Runs tree-sitter, and copies its tree into our flat one.
//!
//! The copy drops comments and takes the shape that the techniques are specified on: conditions
//! lose their parentheses, a switch is one list of labels and statements, `a + b + c` is one node.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser, TreeCursor};

use crate::file::{MAX_DEPTH, MAX_SOURCE_BYTES};
use crate::kind::{Field, Kind};
use crate::mask;

/// One node. Nodes are stored in pre-order, so a subtree is a range of indexes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NodeData {
    pub(crate) kind: Kind,
    pub(crate) field: Field,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The root is its own parent.
    pub(crate) parent: u32,
    /// The index just past the last descendant.
    pub(crate) after: u32,
}

pub(crate) struct Tree {
    pub(crate) nodes: Vec<NodeData>,
    pub(crate) gaps: usize,
}

struct Grammar {
    language: Language,
    kinds: Vec<Kind>,
    fields: Vec<Field>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language = Language::new(tree_sitter_java::LANGUAGE);
    let kind = |id| match language.node_kind_for_id(id) {
        Some(symbol) if language.node_kind_is_named(id) => Kind::from_grammar(symbol),
        _ => Kind::Token,
    };
    let field = |id| Field::from_grammar(language.field_name_for_id(id).unwrap_or_default());
    Grammar {
        kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
        fields: (0..=language.field_count() as u16).map(field).collect(),
        language,
    }
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&GRAMMAR.language).expect("the grammar suits this tree-sitter");
        parser
    });
}

pub(crate) fn parse(text: &str) -> Tree {
    if text.len() > MAX_SOURCE_BYTES {
        return unreadable();
    }
    let source = mask::plain_whitespace(text);
    let tree = parse_bytes(&source);
    if tree.gaps == 0 {
        return tree;
    }
    let masked = mask::plain_identifiers(&source);
    if masked == *source {
        return tree;
    }
    let second = parse_bytes(&masked);
    let on_characters = |node: &NodeData| {
        text.is_char_boundary(node.start as usize) && text.is_char_boundary(node.end as usize)
    };
    if second.gaps < tree.gaps && second.nodes.iter().all(on_characters) {
        second
    } else {
        tree
    }
}

fn parse_bytes(source: &[u8]) -> Tree {
    // Error recovery can run away on text that is not Java. Counting the parser's progress
    // reports, one per hundred steps, bounds it the same way on every machine.
    let mut reports_left = 100 + source.len() / 10;
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        match reports_left {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    };
    let parsed = PARSER.with_borrow_mut(|parser| {
        parser.reset();
        parser.parse_with_options(
            &mut |at, _| source.get(at..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut progress)),
        )
    });
    match parsed {
        Some(parsed) => Copier::copy(parsed.walk(), source),
        None => unreadable(),
    }
}

fn unreadable() -> Tree {
    let root = NodeData {
        kind: Kind::Gap,
        field: Field::Other,
        start: 0,
        end: 0,
        parent: 0,
        after: 1,
    };
    Tree {
        nodes: vec![root],
        gaps: 1,
    }
}

/// A tree-sitter node whose children are being copied.
#[derive(Clone, Copy)]
struct Open {
    /// Our node that receives the children.
    node: u32,
    depth: usize,
    /// The node itself was left out, and its children go to its parent.
    spliced: bool,
    /// Its children are the content of a condition's parentheses.
    condition: bool,
    /// The grammar's id of a binary node's operator.
    operator: Option<u16>,
}

struct Copier<'s> {
    source: &'s [u8],
    tree: Tree,
    open: Vec<Open>,
}

impl<'s> Copier<'s> {
    /// Iterates rather than recurses, since the input's depth is not ours to choose.
    fn copy(mut cursor: TreeCursor<'_>, source: &'s [u8]) -> Tree {
        let mut copier = Self {
            source,
            tree: Tree {
                nodes: Vec::with_capacity(source.len() / 8),
                gaps: 0,
            },
            open: Vec::new(),
        };
        loop {
            if let Some(open) = copier.enter(&cursor)
                && cursor.goto_first_child()
            {
                copier.open.push(open);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(open) = copier.open.pop() else {
                    return copier.tree;
                };
                cursor.goto_parent();
                if !open.spliced {
                    copier.close(open.node);
                }
            }
        }
    }

    /// Copies the cursor's node, and says whether its children are wanted.
    fn enter(&mut self, cursor: &TreeCursor<'_>) -> Option<Open> {
        let source = cursor.node();
        let kinds = &GRAMMAR.kinds;
        let mut kind = *kinds.get(source.kind_id() as usize).unwrap_or(&Kind::Gap);
        if kind == Kind::Comment {
            return None;
        }
        let (start, end) = (source.start_byte(), source.end_byte());
        if start == end && source.is_missing() {
            self.tree.gaps += 1;
            return None;
        }
        let mut field = GRAMMAR.fields[cursor.field_id().map_or(0, |id| id.get() as usize)];
        let operator = match kind {
            Kind::Binary => source.child_by_field_name("operator").map(|o| o.kind_id()),
            _ => None,
        };
        let outer = self.open.last().copied();
        if let Some(outer) = outer {
            let parent = self.tree.nodes[outer.node as usize].kind;
            let condition = kind == Kind::Parenthesized
                && !outer.condition
                && (parent == Kind::Synchronized
                    || (field == Field::Condition && !matches!(parent, Kind::For | Kind::Ternary)));
            let chained = field == Field::Left && operator.is_some() && operator == outer.operator;
            if condition || chained || matches!(kind, Kind::SwitchGroup | Kind::EnumMembers) {
                return Some(Open {
                    spliced: true,
                    condition,
                    operator,
                    ..outer
                });
            }
            if outer.condition && kind != Kind::Token {
                field = Field::Condition;
            }
            (kind, field) = refine(kind, field, parent, &self.source[start..end]);
        }
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        let too_deep = depth >= MAX_DEPTH && source.child_count() > 0;
        if too_deep {
            kind = Kind::Gap;
        }
        self.tree.gaps += usize::from(kind == Kind::Gap);
        let node = self.tree.nodes.len() as u32;
        self.tree.nodes.push(NodeData {
            kind,
            field,
            start: start as u32,
            end: end as u32,
            parent: outer.map_or(0, |outer| outer.node),
            after: node + 1,
        });
        let leaf = too_deep || matches!(kind, Kind::String | Kind::PrimitiveType);
        (!leaf).then_some(Open {
            node,
            depth,
            spliced: false,
            condition: false,
            operator,
        })
    }

    fn close(&mut self, node: u32) {
        let nodes = &mut self.tree.nodes;
        let (at, last) = (node as usize, nodes.len() - 1);
        nodes[at].after = nodes.len() as u32;
        match nodes[at].kind {
            Kind::DeclarationExpression if self.source[nodes[last].start as usize] == b';' => {
                nodes[last].parent = nodes[at].parent;
                nodes[at].after -= 1;
                nodes[at].end = nodes[last - 1].end;
            }
            Kind::Postfix if nodes.get(at + 1).is_some_and(|n| n.kind == Kind::Token) => {
                nodes[at].kind = Kind::Prefix;
            }
            _ => {}
        }
    }
}

/// Tells apart what the grammar gives one name.
fn refine(kind: Kind, field: Field, parent: Kind, text: &[u8]) -> (Kind, Field) {
    let is_body = (parent == Kind::If && matches!(field, Field::Then | Field::Else))
        || (parent.is_loop() && field == Field::Body);
    let in_list = matches!(parent, Kind::Block | Kind::SwitchBlock | Kind::Labeled);
    match (kind, parent) {
        (Kind::SwitchExpression, _) if is_body || in_list => (Kind::Switch, field),
        (Kind::Token, _) if is_body && text == b";" => (Kind::Empty, field),
        (Kind::LocalVariable, _) if field == Field::Init => (Kind::DeclarationExpression, field),
        (Kind::Token, Kind::Postfix) => (kind, Field::Operator),
        (_, Kind::Postfix) => (kind, Field::Operand),
        _ => (kind, field),
    }
}
