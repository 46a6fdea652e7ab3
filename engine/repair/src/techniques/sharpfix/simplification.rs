//! Recognizes patches that only take code away or cancel it out. They pass weak tests, and are
//! rarely right.

use graft_syntax::{Field, Kind, Node};

pub(super) fn is_trivial(old: Node<'_>, new: Node<'_>) -> bool {
    only_simplifies(old, new) || pointless_operations(new) > pointless_operations(old)
}

/// Compares top-down, children by position.
fn only_simplifies(old: Node<'_>, new: Node<'_>) -> bool {
    if old.text() == new.text() || (new.kind().is_literal() && !old.kind().is_literal()) {
        return true;
    }
    let (old_parts, new_parts) = (meaningful_parts(old), meaningful_parts(new));
    let alike = old.kind() == new.kind() && !new.is_leaf() && new_parts.len() <= old_parts.len();
    (alike && std::iter::zip(old_parts, new_parts).all(|(old, new)| only_simplifies(old, new)))
        || contains_tokens(old, new)
}

fn meaningful_parts(node: Node<'_>) -> Vec<Node<'_>> {
    let meaningful =
        |child: &Node<'_>| child.kind() != Kind::Token || child.field() == Field::Operator;
    node.children().filter(meaningful).collect()
}

/// By whole tokens, so that `v` is not taken for a part of `value`, nor `<` of `<=`.
fn contains_tokens(old: Node<'_>, new: Node<'_>) -> bool {
    let [old, new] = [old, new].map(|node| node.tokens().map(Node::text).collect::<Vec<_>>());
    old.windows(new.len().max(1)).any(|window| window == new)
}

/// Counts the likes of `x - x`, `a && false` and `a || true`.
fn pointless_operations(code: Node<'_>) -> usize {
    let is_pointless = |binary: &Node<'_>| {
        let operands: Vec<Node<'_>> = binary.parts().map(Node::without_parentheses).collect();
        let has = |literal: &str| operands.iter().any(|operand| operand.text() == literal);
        match (binary.operator(), operands.as_slice()) {
            (Some("&&"), _) => has("false"),
            (Some("||"), _) => has("true"),
            (Some("-" | "/" | "%" | "==" | "!=" | "<" | ">" | "<=" | ">="), [left, right, ..]) => {
                left.same_tokens(*right)
            }
            _ => false,
        }
    };
    code.descendants()
        .filter(|node| node.kind() == Kind::Binary)
        .filter(is_pointless)
        .count()
}
