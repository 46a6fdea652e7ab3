//! A missing condition: an early exit before a statement, or an `if` around it.
//!
//! ```java
//! visit(node);          →  if (node.isComment()) { return; } visit(node);
//! stop = now();         →  if (state == RUNNING) { stop = now(); }
//! ```

use graft_syntax::{Edit, Kind, Node};

use super::super::code::Code;
use super::super::site::{Site, leaves};
use super::exits;

pub(super) fn offer(site: &Site<'_, '_>) {
    if !site.takes_neighbours() {
        return;
    }
    let node = site.node;
    // Guards gather at the top of a body, and behind other guards.
    let is_guard = |it: Node<'_>| it.kind() == Kind::If && it.parts().nth(1).is_some_and(leaves);
    let position = match node.previous_statement() {
        _ if !node.is_in_list() => 0.2,
        None => 1.0,
        Some(previous) if is_guard(previous) || is_guard(node) => 0.9,
        Some(previous) if previous.kind() == Kind::LocalVariable => 0.6,
        Some(_) => 0.3,
    };
    let (exits, is_skippable) = (
        exits::all(site),
        !leaves(node) || node.owner() != Some(site.member),
    );
    let worth_skipping = match node.kind() {
        Kind::ExpressionStatement => 1.0,
        Kind::LocalVariable => 0.15,
        Kind::If => 0.1,
        _ => 0.4,
    };
    let reach = reach_of(node, None);
    for condition in site.conditions() {
        for code in condition.both_ways() {
            for (weight, exit) in exits.iter().filter(|it| it.1 != node.text()) {
                let chance = 0.06 * position * weight * condition.weight;
                site.offer_from(condition.donor, "guard-exit", chance, || {
                    Edit::before(node, &exits::guard(&code.text, exit))
                });
            }
            if is_skippable {
                skip(
                    site,
                    "guard-statement",
                    0.035 * worth_skipping * condition.weight,
                    code,
                    reach,
                    condition.donor,
                );
            }
        }
    }
}

/// Puts the statements from the site to `last` under a condition.
pub(super) fn skip<'a>(
    site: &Site<'_, 'a>,
    operator: &'static str,
    chance: f64,
    condition: &Code,
    last: Node<'a>,
    donor: Option<Node<'a>>,
) {
    if !leaves(last) || last.owner() != Some(site.member) {
        site.offer_from(donor, operator, chance, || {
            Edit::around(site.node, last, &format!("if ({})", condition.text))
        });
    }
}

/// The last statement of the list that uses `subject`, or what those up to it declare.
pub(super) fn reach_of<'a>(first: Node<'a>, subject: Option<&'a str>) -> Node<'a> {
    let (mut names, mut last): (Vec<&str>, _) = (subject.into_iter().collect(), first);
    let later: Vec<_> = first
        .siblings()
        .into_iter()
        .filter(|it| it.id() >= first.id())
        .take_while(|it| it.kind() != Kind::SwitchLabel)
        .collect();
    for (index, &statement) in later.iter().enumerate() {
        if statement == first || statement.tokens().any(|it| names.contains(&it.text())) {
            last = statement;
            let declarations = later[..=index]
                .iter()
                .filter(|it| it.kind() == Kind::LocalVariable);
            names.extend(
                declarations
                    .flat_map(|it| it.parts())
                    .filter_map(Node::name_text),
            );
        }
    }
    last
}
