//! Another variable, field, constant or expression of a fitting type.
//!
//! ```java
//! scale(width, width)   →  scale(width, height)
//! State.OPEN            →  State.CLOSED
//! find(rest, k)         →  find(rest, k - skipped)
//! ```

use graft_syntax::{Edit, Field, Kind, Member, Node, Type};

use super::super::code::{Code, leading_name, resemblance};
use super::super::site::{Site, is_read, is_written, share, share_against};
use super::super::terms::{Origin, Term};

pub(super) fn offer<'a>(site: &Site<'_, 'a>) {
    let is_name = |it: Node<'_>| {
        it.kind() == Kind::Identifier || (it.kind() == Kind::FieldAccess && it.size() <= 4)
    };
    let is_usable = |it: &Node<'a>| {
        (is_read(*it)
            || (is_written(*it) && !site.types.field_of(*it).is_some_and(|it| it.is_final)))
            && it.kind() != Kind::Parenthesized
    };
    let places: Vec<_> = site
        .expressions
        .iter()
        .copied()
        .filter(is_usable)
        .filter(|&it| site.of(it).is_value())
        .collect();
    let part = Site::per_place(places.len());
    for node in places {
        let chance = match node.kind() {
            _ if is_written(node) => 0.04,
            _ if is_name(node) => 0.2,
            Kind::Call | Kind::ArrayAccess | Kind::FieldAccess | Kind::This => 0.06,
            Kind::Number | Kind::Null => 0.04,
            _ => 0.02,
        };
        if !site.of(node).is_boolean() || is_name(node) || node.kind() == Kind::Boolean {
            substitute(site, node, chance * part);
        }
        if node.kind() == Kind::FieldAccess {
            select_another(site, node, 0.12 * part);
        }
        if is_read(node) && site.of(node).is_numeric() && node.kind() != Kind::Number {
            extend(site, node, 0.014 * part);
        }
    }
    for node in site.of_kind(Kind::Ternary) {
        for branch in [Field::Then, Field::Else]
            .into_iter()
            .filter_map(|it| node.child(it))
        {
            site.replace("keep-one-branch", 0.015, node, &Code::of(branch));
        }
    }
}

fn substitute<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (own, wanted, name) = (
        site.of(node),
        site.types.wanted_for(node),
        leading_name(node),
    );
    let was_constant = site
        .types
        .field_of(node)
        .is_some_and(|it| it.is_static && it.is_final);
    let parameter = parameter_name(site, node);
    let weigh = |term: &Term<'a>| {
        let of_kind = match (term.origin, was_constant) {
            (Origin::Constant, true) => 4.0,
            (Origin::Expression | Origin::Composed, _) if node.is_leaf() => 0.5,
            _ => 1.0,
        };
        let of_type = if term.of == own || term.of == wanted {
            1.0
        } else {
            0.3
        };
        // An argument should read like its parameter, unless it already does.
        let as_argument = parameter.as_deref().map_or(1.0, |it| {
            resemblance(it, &term.name) / resemblance(it, name).sqrt()
        });
        let as_accessor = if term.name.len() > name.len()
            && term.name.to_lowercase().strip_prefix("get") == Some(&name.to_lowercase())
        {
            3.0
        } else {
            1.0
        };
        term.weight * of_kind * of_type * resemblance(name, &term.name) * as_argument * as_accessor
    };
    let is_other = |it: &&Term<'a>| {
        it.code.text != node.text()
            && !(it.is_variable()
                && it.name == name
                && it.origin != Origin::Local
                && node.variable().is_some_and(|it| it.is_field))
    };
    let choices = site
        .fitting(&wanted)
        .filter(is_other)
        .filter(|it| !is_written(node) || (it.is_assignable && it.of == own));
    // A variable's own initializer would give the same value.
    let initializer = node
        .variable()
        .and_then(|it| it.name.parent()?.child(Field::Value))
        .map(Node::text);
    let choices = choices.filter(|it| Some(it.code.text.as_str()) != initializer);
    // Of an `Object`, anything could take the place.
    let choices = choices.filter(|it| {
        !wanted.is_object() || it.of == own || it.is_mentioned || it.origin == Origin::Local
    });
    let repeats: Vec<_> = site
        .expressions
        .iter()
        .filter(|it| it.text() == node.text() && is_read(**it))
        .collect();
    for (chance, term) in share_against(2.0, chance, choices.map(|it| (weigh(it), it))) {
        site.offer_from(term.donor, "replace-value", chance, || {
            term.code.in_place_of(node)
        });
        if repeats.len() > 1 && *repeats[0] == node {
            let all = Edit::joined(
                node.file(),
                repeats
                    .iter()
                    .map(|it| term.code.in_place_of(**it))
                    .collect(),
            );
            all.into_iter().for_each(|edit| {
                site.offer_from(term.donor, "replace-value", chance * 0.5, || edit)
            });
        }
    }
}

fn parameter_name<'a>(site: &Site<'_, 'a>, argument: Node<'a>) -> Option<std::rc::Rc<str>> {
    let list = argument
        .parent()
        .filter(|it| it.kind() == Kind::Arguments)?;
    let index = list.parts().position(|it| it == argument)?;
    site.types
        .callee(list.parent()?)?
        .parameter_names
        .get(index)
        .cloned()
}

fn select_another<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let (Some(old), Some(object), Some(name)) = (
        site.types.field_of(node),
        node.child(Field::Object),
        node.child(Field::Member),
    ) else {
        return;
    };
    let members = site.types.members_of(&site.types.receiver(object).0);
    let is_other = |it: &&Member| {
        it.name != old.name
            && it.is_static == old.is_static
            && it.result == old.result
            && site.types.is_accessible(it, node)
    };
    let text = node.file().text();
    let weigh = |it: &Member| {
        let usage = if site.member.text().contains(&*it.name) {
            2.5
        } else if text.contains(&*it.name) {
            1.5
        } else {
            1.0
        };
        0.3 * usage
            * resemblance(&old.name, &it.name)
            * if it.name.starts_with(&*old.name) {
                2.0
            } else {
                1.0
            }
    };
    for (chance, field) in share(
        chance,
        members
            .fields
            .iter()
            .filter(is_other)
            .map(|it| (weigh(it), it)),
    ) {
        site.respell("replace-field", chance, name, &field.name);
    }
    if !old.is_static && object.kind() != Kind::This {
        site.replace(
            "replace-field",
            chance * 0.1,
            node,
            &Code::primary(name.text()),
        );
    }
}

/// One more operand.
fn extend<'a>(site: &Site<'_, 'a>, node: Node<'a>, chance: f64) {
    let wanted: Type = site.types.wanted_for(node);
    let operands = site.fitting(&wanted).filter(|it| it.is_near());
    for (chance, term) in share(chance, operands.map(|it| (it.weight, it))) {
        for (operator, part) in [("+", 1.0), ("-", 1.0), ("*", 0.5), ("/", 0.2)] {
            site.replace(
                "add-operand",
                chance * part,
                node,
                &Code::of(node).binary(operator, &term.code),
            );
        }
    }
}
