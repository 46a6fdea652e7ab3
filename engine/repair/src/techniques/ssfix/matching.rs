//! Pairs components one to one: leaves by their text, then inner ones by the pairs inside them.

use graft_search::{Bag, bigrams};
use graft_syntax::{Field, Kind, Node};

use crate::reuse::components::{components, is_inner};

const LEAF_THRESHOLD: f64 = 0.2;
const INNER_THRESHOLD: f64 = 0.4;

/// A target component and a donor component.
pub(super) type Pair<'t, 'd> = (Node<'t>, Node<'d>);

pub(super) fn pairs<'t, 'd>(target: &[Node<'t>], donor: &[Node<'d>]) -> Vec<Pair<'t, 'd>> {
    let (target, donor) = (components(target), components(donor));
    let mut pairs = leaf_pairs(&target, &donor);
    for &old in target.iter().filter(|&&node| is_inner(node)) {
        let fits = |&new: &Node<'d>| {
            let common = pairs
                .iter()
                .filter(|(a, b)| old.contains(*a) && new.contains(*b))
                .count();
            let sizes = size(old, &target) + size(new, &donor);
            2.0 * common as f64 / sizes as f64 >= INNER_THRESHOLD
        };
        let is_free = |&new: &Node<'d>| pairs.iter().all(|&(_, taken)| taken != new);
        let mut offered = donor
            .iter()
            .copied()
            .filter(|&new| is_inner(new) && are_compatible(old, new));
        let partner = offered.find(|new| is_free(new) && fits(new));
        pairs.extend(partner.map(|new| (old, new)));
    }
    pairs
}

fn size(component: Node<'_>, all: &[Node<'_>]) -> usize {
    all.iter()
        .filter(|&&other| component.contains(other))
        .count()
}

/// Greedily, the most alike first.
fn leaf_pairs<'t, 'd>(target: &[Node<'t>], donor: &[Node<'d>]) -> Vec<Pair<'t, 'd>> {
    fn leaves<'a>(components: &[Node<'a>]) -> Vec<(Node<'a>, Bag)> {
        let leaves = components.iter().filter(|&&node| !is_inner(node));
        leaves
            .map(|&node| (node, bigrams(&node.compact_text())))
            .collect()
    }
    let (target, donor) = (leaves(target), leaves(donor));
    let mut scored = Vec::new();
    for (old, old_bigrams) in &target {
        let compatible = donor.iter().filter(|(new, _)| are_compatible(*old, *new));
        scored.extend(
            compatible.map(|(new, new_bigrams)| (old_bigrams.dice(new_bigrams), *old, *new)),
        );
    }
    scored.retain(|&(score, ..)| score >= LEAF_THRESHOLD);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs: Vec<Pair<'t, 'd>> = Vec::new();
    for (_, old, new) in scored {
        if pairs.iter().all(|&(a, b)| a != old && b != new) {
            pairs.push((old, new));
        }
    }
    pairs
}

fn are_compatible(a: Node<'_>, b: Node<'_>) -> bool {
    if a.kind() != b.kind() {
        return a.kind().is_loop() && b.kind().is_loop();
    }
    match a.kind() {
        Kind::Assignment | Kind::Binary | Kind::Prefix | Kind::Postfix => {
            a.operator() == b.operator()
        }
        Kind::Call => a.name_text() == b.name_text(),
        Kind::New | Kind::NewArray => raw_type(a) == raw_type(b),
        Kind::ArrayAccess => a
            .child(Field::Array)
            .zip(b.child(Field::Array))
            .is_some_and(|(a, b)| are_compatible(a, b)),
        Kind::Identifier => a.text() == b.text(),
        _ => true,
    }
}

fn raw_type(creation: Node<'_>) -> Option<String> {
    let written = creation.child(Field::Type)?;
    let raw = if written.kind() == Kind::GenericType {
        written.parts().next()?
    } else {
        written
    };
    Some(raw.compact_text())
}
