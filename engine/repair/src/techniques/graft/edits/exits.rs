//! The ways in which a guard can leave: what the method returns, a jump, or an exception.

use graft_syntax::{Kind, Node, Primitive, Type};

use super::super::site::{Site, share};
use super::super::terms::Origin;

/// The statements that could end a guard at the site, with weights that sum to less than 1.
pub(super) fn all(site: &Site<'_, '_>) -> Vec<(f64, String)> {
    let outer = site.node.ancestors().take_while(|&it| it != site.member);
    let in_loop = outer
        .take_while(|it| it.kind() != Kind::Lambda)
        .any(|it| it.kind().is_loop());
    let mut exits: Vec<_> = returns(site)
        .into_iter()
        .map(|(weight, text)| (weight * if in_loop { 2.0 } else { 3.0 }, text))
        .collect();
    if in_loop {
        exits.extend([(2.0, "continue;".to_owned()), (0.6, "break;".to_owned())]);
    }
    let eagerness = if site.missing_exception.is_some() {
        8.0
    } else {
        0.15
    };
    exits.extend(
        throws(site)
            .into_iter()
            .map(|(weight, text)| (weight * eagerness, text)),
    );
    let mut exits = share(1.0, exits);
    exits.sort_by(|a, b| b.0.total_cmp(&a.0));
    exits.truncate(6);
    exits
}

/// The likeliest first.
pub(super) fn returns(site: &Site<'_, '_>) -> Vec<(f64, String)> {
    let wanted = site.types.returned_at(site.node);
    if wanted == Type::Void {
        return vec![(
            if site.member.kind() == Kind::Constructor {
                0.2
            } else {
                1.0
            },
            "return;".to_owned(),
        )];
    }
    let mut found: Vec<_> = defaults(site, &wanted)
        .into_iter()
        .map(|(weight, value)| (weight, format!("return {value};")))
        .collect();
    if wanted.is_value() && !wanted.is_boolean() {
        let habits = site.idioms.habits(site.node.file(), site.types);
        let returns = habits.exits.iter().filter(|it| {
            it.template.donor.kind() == Kind::Return
                && site.member.contains(it.nearest_to(site.node))
        });
        for idiom in returns {
            let plainness = if idiom.template.donor.size() <= 6 {
                0.7
            } else {
                0.1
            };
            found.extend(
                idiom
                    .template
                    .fill(site)
                    .into_iter()
                    .take(1)
                    .map(|(weight, text)| (weight * plainness, text)),
            );
        }
        let is_used_here = |name: &str| site.expressions.iter().any(|it| it.text() == name);
        let at_hand = site.fitting(&wanted).filter(|it| {
            it.of == wanted
                && (it.origin == Origin::Local
                    || it.name == "this"
                    || it.origin == Origin::Constant
                    || (it.origin == Origin::Field && is_used_here(&it.code.text)))
        });
        found.extend(share(
            0.3,
            at_hand.map(|it| (it.weight.min(1.0), format!("return {};", it.code.text))),
        ));
    }
    found.sort_by(|a, b| a.1.cmp(&b.1));
    found.dedup_by(|next, kept| {
        let is_same = next.1 == kept.1;
        kept.0 += if is_same { next.0 } else { 0.0 };
        is_same
    });
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    share(1.3, found)
}

/// The values that stand for nothing.
pub(super) fn defaults<'a>(site: &Site<'_, 'a>, of: &Type) -> Vec<(f64, String)> {
    let plain: &[(f64, &str)] = match (of, of.primitive()) {
        (_, Some(Primitive::Boolean)) => &[(1.0, "false"), (0.7, "true")],
        (Type::Primitive(Primitive::Double), _) => {
            &[(0.8, "0.0"), (0.3, "Double.NaN"), (0.1, "1.0")]
        }
        (Type::Primitive(_), _) => &[(0.8, "0"), (0.3, "-1"), (0.1, "1")],
        _ if of.is_string() => &[(0.7, "null"), (0.6, "\"\"")],
        _ if of.is_reference() => &[(0.8, "null")],
        _ => &[],
    };
    let empty = match of {
        Type::Array(element) if !matches!(**element, Type::Array(_)) => site
            .types
            .spell(element, site.node)
            .map(|it| format!("new {it}[0]")),
        Type::Class(name, _) => ["List", "Set", "Map"]
            .iter()
            .find(|it| name.strip_prefix("java.util.") == Some(it))
            .and_then(|kind| {
                Some(format!(
                    "{}.empty{kind}()",
                    site.types
                        .spell(&Type::class("java.util.Collections"), site.node)?
                ))
            }),
        _ => None,
    };
    plain
        .iter()
        .map(|(weight, text)| (*weight, (*text).to_owned()))
        .chain(empty.map(|it| (0.6, it)))
        .collect()
}

/// What the file throws elsewhere, the nearer the likelier.
fn throws(site: &Site<'_, '_>) -> Vec<(f64, String)> {
    let habits = site.idioms.habits(site.node.file(), site.types);
    let expected = site.missing_exception.unwrap_or_default();
    let class_of = |it: Node<'_>| {
        it.descendants()
            .find(|it| it.kind().is_name())
            .map_or(String::new(), |it| it.text().to_owned())
    };
    let mut best: Vec<(f64, String, String)> = Vec::new();
    for idiom in habits
        .exits
        .iter()
        .filter(|it| it.template.donor.kind() == Kind::Throw)
    {
        let donor = idiom.nearest_to(site.node);
        let nearness = if site.member.contains(donor) {
            1.0
        } else {
            0.3
        } / (1.0 + f64::from(donor.line().abs_diff(site.node.line())) / 100.0);
        best.extend(
            idiom
                .template
                .fill(site)
                .into_iter()
                .take(1)
                .map(|(weight, text)| (weight * nearness, class_of(donor), text)),
        );
    }
    let fallback = if expected.is_empty() {
        "java.lang.IllegalArgumentException"
    } else {
        expected
    };
    if let Some(class) = site.types.spell(&Type::class(fallback), site.node) {
        best.push((0.25, class.clone(), format!("throw new {class}();")));
    }
    // Tests tell exceptions apart by their class, so one of each is enough.
    best.sort_by(|a, b| a.1.cmp(&b.1).then(b.0.total_cmp(&a.0)));
    best.dedup_by(|a, b| a.1 == b.1);
    share(
        1.0,
        best.into_iter().map(|(weight, class, text)| {
            (
                weight * if expected.ends_with(&class) { 8.0 } else { 1.0 },
                text,
            )
        }),
    )
}

/// `if (condition) { exit }`
pub(super) fn guard(condition: &str, exit: &str) -> String {
    format!("if ({condition}) {{\n\t{exit}\n}}")
}
