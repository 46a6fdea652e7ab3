//! Inserts the donor's unmatched statements, and deletes the target's.
//!
//! An expression statement is matched only through its expression, so it always counts as
//! unmatched and never anchors an insertion, as in the authors' tool.

use graft_syntax::Node;

use super::matching::Pair;
use crate::reuse::modification::Modification;

fn unmatched<'a>(chunk: &[Node<'a>], matched: &[Node<'a>]) -> Vec<Node<'a>> {
    let statements = chunk.iter().flat_map(|root| root.statements());
    let holds_match = |outer: Node<'a>| {
        matched
            .iter()
            .any(|&node| node.is_statement() && outer.contains(node))
    };
    statements
        .filter(|&statement| !holds_match(statement))
        .collect()
}

pub(super) fn deletions<'t>(target: &[Node<'t>], pairs: &[Pair<'t, '_>]) -> Vec<Modification> {
    let matched: Vec<_> = pairs.iter().map(|&(old, _)| old).collect();
    unmatched(target, &matched)
        .into_iter()
        .map(Modification::delete)
        .collect()
}

/// Between the counterparts of its nearest matched neighbours.
pub(super) fn insertions<'t, 'd>(donor: &[Node<'d>], pairs: &[Pair<'t, 'd>]) -> Vec<Modification> {
    let matched: Vec<_> = pairs.iter().map(|&(_, new)| new).collect();
    let counterpart = |sibling: &Node<'d>| {
        pairs
            .iter()
            .find(|(_, new)| new == sibling)
            .map(|&(old, _)| old)
    };
    let mut found = Vec::new();
    for new in unmatched(donor, &matched) {
        let (earlier, later): (Vec<_>, Vec<_>) = new
            .siblings()
            .into_iter()
            .partition(|other| other.id() < new.id());
        let first = earlier.iter().rev().find_map(counterpart);
        let second = later.iter().find_map(counterpart);
        let after = |place: Node<'t>| Modification::insert_after(place, new);
        match (first, second) {
            (Some(first), Some(second)) if first.siblings().contains(&second) => {
                let between = first.id().min(second.id())..first.id().max(second.id());
                found.extend(
                    statements_around(first)
                        .filter(|place| between.contains(&place.id()))
                        .map(after),
                );
            }
            _ => {
                let from_first = first.map(|first| {
                    statements_around(first).filter(move |place| place.id() >= first.id())
                });
                found.extend(from_first.into_iter().flatten().map(after));
                let to_second = second.map(|second| {
                    statements_around(second).filter(move |place| place.id() <= second.id())
                });
                found.extend(
                    to_second
                        .into_iter()
                        .flatten()
                        .map(|place| Modification::insert_before(place, new)),
                );
            }
        }
    }
    found
}

fn statements_around(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    statement
        .siblings()
        .into_iter()
        .filter(|node| node.is_proper_statement())
}
