//! Less code: a statement, a branch, or the condition around a body.
//!
//! ```java
//! if (cached) { return last; }   →  (nothing)
//! ```

use graft_syntax::{Edit, Field, Kind, Node};

use super::super::site::{Site, leaves};

pub(super) fn offer(site: &Site<'_, '_>) {
    let node = site.node;
    let is_only = node.siblings().len() == 1;
    match (
        node.kind(),
        node.child(Field::Then),
        node.child(Field::Else),
    ) {
        (Kind::If, Some(then), otherwise) => {
            let before_else = node
                .parent()
                .and_then(|it| it.child(Field::Then))
                .filter(|_| node.field() == Field::Else);
            match (otherwise, before_else) {
                (Some(otherwise), _) => {
                    keep(site, otherwise, 0.008, "delete-branch");
                    site.offer("delete-branch", 0.002, || {
                        Edit::new(then.span().end..node.span().end, "")
                    });
                }
                (None, Some(before)) => site.offer("delete-branch", 0.008, || {
                    Edit::new(before.span().end..node.span().end, "")
                }),
                (None, None) => site.offer("delete-branch", 0.01, || Edit::delete(node)),
            }
            if !leaves(then) || node.next_statement().is_none() {
                keep(site, then, 0.005, "delete-condition");
            }
        }
        (Kind::ExpressionStatement, ..) => site.offer(
            "delete-statement",
            if is_only { 0.003 } else { 0.007 },
            || Edit::delete(node),
        ),
        (Kind::Break | Kind::Continue | Kind::Return | Kind::Throw, ..)
            if !is_only && node.owner() != Some(site.member) =>
        {
            site.offer("delete-statement", 0.006, || Edit::delete(node));
        }
        (kind, ..) if kind.is_loop() => {
            site.offer("delete-statement", 0.002, || Edit::delete(node))
        }
        _ => {}
    }
}

fn keep<'a>(site: &Site<'_, 'a>, branch: Node<'a>, chance: f64, operator: &'static str) {
    let statements = if site.node.is_in_list() {
        branch.body_statements()
    } else {
        vec![branch]
    };
    if let Some((&first, &last)) = statements.first().zip(statements.last()) {
        site.offer(operator, chance, || Edit::hoist(site.node, first, last));
    }
}
