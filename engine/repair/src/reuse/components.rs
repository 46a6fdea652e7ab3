//! The statements and expressions that matching pairs up.

use graft_syntax::{Kind, Node};

/// The components under `roots`: the inner ones in post-order, then the leaves in pre-order.
pub(crate) fn components<'a>(roots: &[Node<'a>]) -> Vec<Node<'a>> {
    let nodes = roots.iter().flat_map(|root| root.descendants());
    let (mut inner, leaves): (Vec<_>, Vec<_>) = nodes
        .filter(|&node| is_component(node))
        .partition(|&node| is_inner(node));
    inner.sort_by_key(|node| (node.ids().end, std::cmp::Reverse(node.id())));
    inner.extend(leaves);
    inner
}

/// An expression statement is represented by its expression.
fn is_component(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Block | Kind::ExpressionStatement | Kind::Parenthesized | Kind::ClassLiteral => false,
        kind if kind.is_literal() || node.is_dotted_name() => false,
        kind => node.is_statement() || kind.is_expression(),
    }
}

pub(crate) fn is_inner(component: Node<'_>) -> bool {
    use Kind::*;
    matches!(
        component.kind(),
        If | For | While | Switch | Try | Synchronized | Class
    )
}

/// The statement that a component is, or is the whole of.
pub(crate) fn as_statement(component: Node<'_>) -> Option<Node<'_>> {
    match component.parent() {
        Some(parent) if parent.kind() == Kind::ExpressionStatement => Some(parent),
        _ => component.is_proper_statement().then_some(component),
    }
}
