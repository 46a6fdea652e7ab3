//! What sharpFix takes from around a matched donor statement: neighbours, a guard, the method.

use graft_syntax::{Edit, Field, Kind, Node};

use crate::reuse::components::as_statement;
use crate::reuse::modification::Modification;

/// Gives the target the statement before its match, and separately the one after.
pub(super) fn insertions(old: Node<'_>, new: Node<'_>) -> Vec<Modification> {
    let Some((old, new)) = as_statement(old).zip(as_statement(new)) else {
        return Vec::new();
    };
    let before = missing(old.previous_statement(), new.previous_statement());
    let after = missing(old.next_statement(), new.next_statement());
    let before = before.map(|added| Modification::insert_before(old, added));
    before
        .into_iter()
        .chain(after.map(|added| Modification::insert_after(old, added)))
        .collect()
}

fn missing<'d>(own: Option<Node<'_>>, offered: Option<Node<'d>>) -> Option<Node<'d>> {
    offered.filter(|&offered| {
        offered.is_proper_statement() && !own.is_some_and(|own| own.same_tokens(offered))
    })
}

/// Puts the target, and separately the rest of its block, under the `if` around its match.
pub(super) fn guards(old: Node<'_>, new: Node<'_>) -> Vec<Modification> {
    let Some((old, new)) = as_statement(old).zip(as_statement(new)) else {
        return Vec::new();
    };
    let enclosing_if = new.owner().filter(|owner| owner.kind() == Kind::If);
    let Some(condition) = enclosing_if.and_then(|owner| owner.child(Field::Condition)) else {
        return Vec::new();
    };
    if matches!(
        old.parent_kind(),
        Some(Kind::SwitchBlock | Kind::SwitchRule)
    ) {
        return Vec::new();
    }
    let guard = |operator, last| {
        Modification::adding(
            operator,
            Edit::guard(old, last, condition),
            condition.height(),
        )
    };
    let rest = old.siblings().pop().filter(|&last| last != old);
    let mut found = vec![guard("guard-statement", old)];
    found.extend(rest.map(|last| guard("guard-rest", last)));
    found
}

pub(super) fn method_replacement(old: Node<'_>, new: Node<'_>) -> Option<Modification> {
    let edit = Edit::replace(old.body()?, new.body()?);
    Some(Modification::replacing(
        "replace-method",
        old,
        edit,
        old.height().max(new.height()),
    ))
}
