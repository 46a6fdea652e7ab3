//! A null test before a value is used: to skip, to leave, or to use a default.
//!
//! ```java
//! total += row.size();  →  if (row != null) { total += row.size(); }
//! name.trim()           →  name == null ? null : name.trim()
//! ```

use graft_syntax::{Edit, Field, Kind, Node, Type};

use super::super::code::Code;
use super::super::conditions::clauses;
use super::super::site::{Site, is_read, share};
use super::clauses::join;
use super::exits;
use super::guards::{reach_of, skip};

pub(super) fn offer(site: &Site<'_, '_>) {
    let is_crash = site.threw("NullPointerException");
    let mut suspects: Vec<(f64, Node<'_>)> = Vec::new();
    for &node in site
        .expressions
        .iter()
        .filter(|&&it| site.of(it).is_reference() && may_be_null(it))
    {
        let unboxes =
            site.of(node).primitive().is_some() && !site.types.wanted_for(node).is_reference();
        let is_iterated = site.node.kind() == Kind::ForEach && node.parent() == Some(site.node);
        let weight = match node.field() {
            Field::Object | Field::Array => 1.0,
            _ if unboxes || is_iterated => 1.0,
            _ if node.parent_kind() == Some(Kind::Arguments) => 0.25,
            _ => continue,
        };
        if suspects.iter().all(|it| it.1.text() != node.text()) {
            suspects.push((weight, node));
        }
    }
    let used: Vec<_> = suspects
        .iter()
        .filter(|it| it.0 == 1.0)
        .map(|it| it.1)
        .collect();
    // Where one of two like values can be missing, so can the other.
    let pairs = used
        .iter()
        .enumerate()
        .flat_map(|(index, one)| used[index + 1..].iter().map(move |other| [*one, *other]));
    let pairs = pairs.filter(|[one, other]| {
        is_crash
            && site.takes_neighbours()
            && site.of(*one) == site.of(*other)
            && !one.contains(*other)
    });
    for (chance, pair) in share(0.7, pairs.map(|it| (1.0, it))) {
        let [one, other] = pair.map(|it| Code::of(it).with("==", "null"));
        for (weight, exit) in exits::all(site) {
            site.offer("null-exit", chance * weight, || {
                Edit::before(
                    site.node,
                    &exits::guard(&one.binary("||", &other).text, &exit),
                )
            });
        }
    }
    for (chance, node) in share(if is_crash { 0.9 } else { 0.01 }, suspects) {
        in_the_expression(site, node, chance);
        if site.takes_neighbours() {
            before_the_statement(site, node, chance);
        }
    }
    if site.missing_exception.is_some()
        && site.takes_neighbours()
        && site.node.owner() == Some(site.member)
        && site.node.previous_statement().is_none()
    {
        refuse_parameters(site);
    }
}

fn may_be_null(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        Kind::Identifier | Kind::FieldAccess | Kind::Call | Kind::ArrayAccess
    ) && node.size() <= 20
        && is_read(node)
}

fn in_the_expression<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (is_null, is_set) = (
        Code::of(node).with("==", "null"),
        Code::of(node).with("!=", "null"),
    );
    let outer: Vec<_> = node
        .ancestors()
        .take_while(|&it| it != site.node)
        .filter(|it| it.kind().is_expression() && is_read(*it))
        .collect();
    if let Some(&condition) = outer.iter().rfind(|&&it| site.of(it).is_boolean()) {
        for clause in clauses(condition)
            .into_iter()
            .filter(|it| it.contains(node))
        {
            site.offer("null-clause", chance * 0.3, || join(clause, "&&", &is_set));
            site.offer("null-clause", chance * 0.2, || join(clause, "||", &is_null));
        }
        site.offer("null-clause", chance * 0.1, || {
            join(condition, "&&", &is_set)
        });
        site.offer("null-clause", chance * 0.1, || {
            join(condition, "||", &is_null)
        });
    }
    let is_chain = |it: &&Node<'a>| {
        matches!(
            it.kind(),
            Kind::Call | Kind::FieldAccess | Kind::ArrayAccess
        )
    };
    if let Some(&user) = outer
        .iter()
        .take_while(is_chain)
        .last()
        .filter(|&&it| !site.of(it).is_boolean())
    {
        for (weight, value) in exits::defaults(site, &site.of(user)) {
            site.replace(
                "null-default",
                chance * 0.12 * weight,
                user,
                &is_null.choose(&Code::primary(value), &Code::of(user)),
            );
        }
    }
}

fn before_the_statement<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (is_null, is_set) = (
        Code::of(node).with("==", "null"),
        Code::of(node).with("!=", "null"),
    );
    let subject = node.is_leaf().then(|| node.text());
    skip(
        site,
        "null-skip",
        chance * 0.25,
        &is_set,
        reach_of(site.node, subject),
        None,
    );
    for (weight, exit) in exits::all(site) {
        site.offer("null-exit", chance * 0.35 * weight, || {
            Edit::before(site.node, &exits::guard(&is_null.text, &exit))
        });
    }
    if site
        .terms
        .iter()
        .any(|it| it.is_assignable && it.code.text == node.text())
    {
        for (weight, value) in exits::defaults(site, &site.of(node))
            .into_iter()
            .filter(|it| it.1 != "null")
        {
            let assignment = format!("{} = {value};", node.text());
            site.offer("null-default", chance * 0.3 * weight, || {
                Edit::before(site.node, &exits::guard(&is_null.text, &assignment))
            });
        }
    }
}

fn refuse_parameters(site: &Site<'_, '_>) {
    let class = site
        .missing_exception
        .filter(|it| !it.is_empty())
        .unwrap_or("java.lang.IllegalArgumentException");
    let Some(class) = site.types.spell(&Type::class(class), site.node) else {
        return;
    };
    let parameters = site
        .node
        .locals()
        .into_iter()
        .filter(|it| site.types.of_variable(*it).is_reference());
    for (chance, name) in share(0.08, parameters.map(|it| (1.0, it.name.text()))) {
        let throw = format!("throw new {class}(\"{name} is null\");");
        site.offer("null-exit", chance, || {
            Edit::before(site.node, &exits::guard(&format!("{name} == null"), &throw))
        });
    }
}
