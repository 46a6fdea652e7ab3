//! A wider type, so that a sum does not overflow or a quotient lose its fraction.
//!
//! ```java
//! int total = 0;        →  double total = 0;
//! done / count          →  (double) done / count
//! ```

use graft_syntax::{Edit, Field, Kind, Node, Primitive, Type};

use super::super::code::Code;
use super::super::site::Site;

pub(super) fn offer(site: &Site<'_, '_>) {
    if matches!(
        site.node.kind(),
        Kind::LocalVariable | Kind::FieldDeclaration
    ) {
        widen_declaration(site);
    }
    for node in site
        .of_kind(Kind::Binary)
        .filter(|&it| site.of(it).is_integral())
    {
        widen_arithmetic(site, node);
    }
    for cast in site.of_kind(Kind::Cast) {
        let Some((written, value)) = cast.child(Field::Type).zip(cast.child(Field::Value)) else {
            continue;
        };
        if site.of(cast).is_numeric() {
            site.replace("change-cast", 0.008, cast, &Code::of(value));
            wider(written.text()).iter().for_each(|(other, chance)| {
                site.respell("change-cast", chance * 0.5, written, other)
            });
        }
    }
}

fn wider(keyword: &str) -> &'static [(&'static str, f64)] {
    match keyword {
        "byte" | "short" | "char" => &[("int", 0.02)],
        "int" => &[("long", 0.012), ("double", 0.012)],
        "long" => &[("double", 0.008)],
        "float" => &[("double", 0.04)],
        _ => &[],
    }
}

fn widen_declaration(site: &Site<'_, '_>) {
    let Some(written) = site.node.child(Field::Type) else {
        return;
    };
    let names: Vec<_> = site.node.parts().filter_map(Node::name_text).collect();
    // Where the variable meets fractions, it likely was meant to hold one.
    let uses = site
        .member
        .descendants()
        .filter(|it| it.kind() == Kind::Identifier && names.contains(&it.text()));
    let is_fractional =
        |it: Node<'_>| matches!(it.kind(), Kind::Binary | Kind::Assignment | Kind::Arguments);
    let meets_fractions = uses
        .filter_map(Node::parent)
        .filter(|&it| is_fractional(it))
        .flat_map(Node::parts)
        .any(|it| site.of(it).is_numeric() && !site.of(it).is_integral());
    let locals = site
        .member
        .descendants()
        .filter(|it| it.kind() == Kind::LocalVariable);
    let twins: Vec<_> = locals
        .filter_map(|it| it.child(Field::Type))
        .filter(|it| it.text() == written.text())
        .collect();
    let returns_fraction = site.types.returned_at(site.node).primitive() >= Some(Primitive::Float);
    for &(other, chance) in wider(written.text()) {
        let chance = chance
            * if other == "double" && (meets_fractions || returns_fraction) {
                3.0
            } else {
                1.0
            };
        site.respell("widen-type", chance, written, other);
        let all = Edit::joined(
            written.file(),
            twins.iter().map(|it| Edit::new(it.span(), other)).collect(),
        );
        all.into_iter()
            .filter(|_| (2..=4).contains(&twins.len()))
            .for_each(|edit| site.offer("widen-type", chance * 0.4, || edit));
    }
}

fn widen_arithmetic<'a>(site: &Site<'_, 'a>, node: Node<'a>) {
    let (Some(first), Some(last), Some(operator)) =
        (node.parts().next(), node.parts().last(), node.operator())
    else {
        return;
    };
    let outer = node
        .ancestors()
        .find(|it| it.kind() != Kind::Parenthesized)
        .filter(|it| it.kind() == Kind::Cast);
    let wanted = outer.map_or_else(|| site.types.wanted_for(node), |it| site.of(it));
    let to = match wanted.primitive() {
        Some(wide) if Some(wide) > site.of(node).primitive() => wide,
        _ if operator == "*"
            && site.of(node) == Type::INT
            && node.parent().is_some_and(|it| site.of(it).is_boolean()) =>
        {
            Primitive::Long
        }
        _ => return,
    };
    let chance = match operator {
        "/" if to >= Primitive::Float => 0.12,
        "*" | "<<" => 0.04,
        "+" | "-" => 0.008,
        _ => return,
    };
    if last.kind() == Kind::Number
        && to == Primitive::Double
        && last.text().bytes().all(|it| it.is_ascii_digit())
    {
        site.respell(
            "widen-arithmetic",
            chance,
            last,
            &format!("{}.0", last.text()),
        );
    } else {
        site.replace(
            "widen-arithmetic",
            chance,
            first,
            &Code::of(first).prefixed(&format!("({}) ", to.keyword())),
        );
    }
}
