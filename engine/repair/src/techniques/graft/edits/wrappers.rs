//! A call around a value: a bound, or what the file does to such values elsewhere.
//!
//! ```java
//! best = score;         →  best = Math.max(best, score);
//! lookUp(key)           →  lookUp(key.trim())
//! ```

use graft_syntax::{Field, Kind, Member, Node, Precedence, Primitive};

use super::super::code::Code;
use super::super::site::{Site, is_read, share};
use super::super::terms::is_query;

pub(super) fn offer(site: &Site<'_, '_>) {
    let is_wrappable = |it: &Node<'_>| {
        is_read(*it)
            && !it.kind().is_literal()
            && !matches!(it.kind(), Kind::Parenthesized | Kind::This)
    };
    let places: Vec<_> = site
        .expressions
        .iter()
        .copied()
        .filter(is_wrappable)
        .filter(|&it| site.of(it).is_value() && !site.of(it).is_boolean())
        .collect();
    let part = Site::per_place(places.len());
    for node in places {
        if site.of(node).is_numeric() {
            bound(site, node, part);
        }
        as_elsewhere(site, node, 0.025 * part);
        if node.field() != Field::Object {
            by_its_own_methods(site, node, 0.008 * part);
        }
    }
}

fn bound<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    let habits = site.idioms.habits(node.file(), site.types);
    // A project with a `Math` of its own uses that.
    let mut users = habits
        .calls
        .iter()
        .map(|it| it.template.donor)
        .filter(|it| matches!(it.name_text(), Some("abs" | "max" | "min")));
    let class = users
        .find_map(|it| {
            it.child(Field::Object)
                .filter(|&it| site.types.receiver(it).1)
        })
        .map_or("Math", Node::text);
    let call = |chance: f64, name: &str, first: &str| {
        site.replace(
            "bound-value",
            chance,
            node,
            &Code::primary(format!("{class}.{name}({first}{})", node.text())),
        )
    };
    let is_difference = node.kind() == Kind::Binary && node.operator() == Some("-");
    let is_whole = !node
        .parent()
        .is_some_and(|it| it.kind() == Kind::Binary && site.of(it).is_numeric());
    let is_compared = node
        .parent()
        .is_some_and(|it| matches!(it.operator(), Some("<" | ">" | "<=" | ">=")));
    let zero = match site.of(node).primitive() {
        Some(Primitive::Double) => "0.0, ",
        _ => "0, ",
    };
    let base = part * if is_whole { 0.002 } else { 0.0004 };
    call(
        base * if is_difference {
            10.0
        } else if node.kind() == Kind::Binary {
            3.0
        } else {
            0.5
        },
        "max",
        zero,
    );
    call(
        base * if is_difference || is_compared {
            3.0
        } else {
            0.7
        },
        "abs",
        "",
    );
    if let Some(assigned) = node
        .parent()
        .filter(|it| it.operator() == Some("="))
        .and_then(|it| it.child(Field::Left))
    {
        ["max", "min"]
            .iter()
            .for_each(|name| call(0.012, name, &format!("{}, ", assigned.text())));
    }
    let own = site.of(node);
    let limits = site
        .terms
        .iter()
        .filter(|it| it.of == own && it.weight >= 0.3 && it.code.text != node.text());
    for (chance, limit) in share(base, limits.map(|it| (it.weight, it))) {
        call(chance * 1.5, "min", &format!("{}, ", limit.code.text));
        call(chance, "max", &format!("{}, ", limit.code.text));
    }
}

fn as_elsewhere<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (own, wanted, habits) = (
        site.of(node),
        site.types.wanted_for(node),
        site.idioms.habits(node.file(), site.types),
    );
    let text = Code::of(node).within(Precedence::PRIMARY);
    let mut choices = Vec::new();
    for idiom in habits.calls.iter().filter(|it| {
        it.template.holes.len() <= 2 && site.types.fits(&site.of(it.template.donor), &wanted)
    }) {
        let donor = idiom.nearest_to(node);
        let nearness = if site.node.contains(donor) {
            1.5
        } else if site.member.contains(donor) {
            1.0
        } else {
            0.2
        };
        for (index, _) in idiom
            .template
            .holes
            .iter()
            .enumerate()
            .filter(|(_, hole)| hole.of == own)
        {
            let fillings = idiom.template.fill_around(site, Some((index, &text)));
            choices.extend(
                fillings
                    .into_iter()
                    .map(|(weight, text)| (weight * nearness, (text, donor))),
            );
        }
    }
    for (chance, (text, donor)) in share(chance * if own.is_numeric() { 0.4 } else { 1.0 }, choices)
    {
        site.offer_from(Some(donor), "wrap-in-call", chance, || {
            Code::primary(text).in_place_of(node)
        });
    }
}

fn by_its_own_methods<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (members, wanted) = (
        site.types.members_of(&site.of(node)),
        site.types.wanted_for(node),
    );
    let is_fitting = |it: &&Member| {
        is_query(it)
            && !it.is_static
            && site.types.fits(&it.result, &wanted)
            && site.types.is_accessible(it, node)
    };
    let methods = members
        .methods
        .iter()
        .filter(is_fitting)
        .filter(|_| !wanted.is_object());
    for (chance, method) in share(
        chance,
        methods.map(|it| (0.3 * site.idioms.popularity(&it.name), it)),
    ) {
        site.replace(
            "wrap-in-call",
            chance,
            node,
            &Code::of(node).select(&format!("{}()", method.name)),
        );
    }
}
