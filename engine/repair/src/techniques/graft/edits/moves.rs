//! A statement in another place of its list, or just outside its block.
//!
//! ```java
//! save(); check();      →  check(); save();
//! ```

use graft_syntax::{Edit, Kind, Node};

use super::super::site::{Site, leaves};

const FARTHEST: usize = 4;

pub(super) fn offer(site: &Site<'_, '_>) {
    let node = site.node;
    if !node.is_in_list() || !site.takes_neighbours() || leaves(node) {
        return;
    }
    let relocate = |chance: f64, insertion: Edit| {
        let both = Edit::joined(node.file(), vec![Edit::delete(node), insertion]);
        both.into_iter()
            .for_each(|edit| site.offer("move-statement", chance, || edit));
    };
    let siblings = node.siblings();
    let (earlier, later) = siblings.split_at(siblings.partition_point(|it| it.id() < node.id()));
    let can_pass = |other: &&Node<'_>| {
        !matches!(other.kind(), Kind::SwitchLabel | Kind::ConstructorCall)
            && !leaves(**other)
            && !needs(node, **other)
            && !needs(**other, node)
    };
    for (distance, &other) in earlier
        .iter()
        .rev()
        .take_while(can_pass)
        .take(FARTHEST)
        .enumerate()
    {
        relocate(
            0.008 / (1 + distance) as f64,
            Edit::insert_before(other, node),
        );
    }
    for (distance, &other) in later[1..]
        .iter()
        .take_while(can_pass)
        .take(FARTHEST)
        .enumerate()
    {
        relocate(
            0.008 / (1 + distance) as f64,
            Edit::insert_after(other, node),
        );
    }
    if let Some(owner) = node
        .owner()
        .filter(|it| it.is_in_list() && siblings.len() > 1 && node.kind() != Kind::LocalVariable)
    {
        if earlier.is_empty() {
            relocate(0.003, Edit::insert_before(owner, node));
        } else if later.len() == 1 {
            relocate(0.004, Edit::insert_after(owner, node));
        }
    }
}

/// Whether one statement uses a variable that the other declares.
fn needs(user: Node<'_>, declarer: Node<'_>) -> bool {
    declarer.kind() == Kind::LocalVariable
        && user
            .tokens()
            .filter_map(Node::variable)
            .any(|it| declarer.contains(it.name))
}
