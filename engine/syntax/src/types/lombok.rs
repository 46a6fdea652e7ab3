//! The getters and setters that Lombok's annotations stand for.

use super::model::{Member, Primitive, Type};
use crate::kind::{Field, Kind};
use crate::node::Node;

/// Those of `field`, which `declaration` in `class` declares.
pub(super) fn accessors(class: Node<'_>, declaration: Node<'_>, field: &Member) -> Vec<Member> {
    let asks = |own: &str, others: &[&str]| {
        let of_class = |name: &&str| !field.is_static && is_annotated(class, name);
        is_annotated(declaration, own) || [own].iter().chain(others).any(of_class)
    };
    let method = |verb: &str, result: Type| {
        let mut letters = field.name.chars();
        let name: String = verb
            .chars()
            .chain(letters.next().into_iter().flat_map(char::to_uppercase))
            .chain(letters)
            .collect();
        Member {
            is_static: field.is_static,
            ..Member::new(&name, &field.owner, result)
        }
    };
    let mut methods = Vec::new();
    if asks("Getter", &["Data", "Value"]) {
        let verb = if field.result == Type::Primitive(Primitive::Boolean) {
            "is"
        } else {
            "get"
        };
        methods.push(method(verb, field.result.clone()));
    }
    if asks("Setter", &["Data"]) && !field.is_final {
        methods.push(Member {
            parameters: vec![field.result.clone()],
            parameter_names: vec![field.name.clone()],
            ..method("set", Type::Void)
        });
    }
    methods
}

fn is_annotated(declaration: Node<'_>, name: &str) -> bool {
    let modifiers = declaration
        .child_of_kind(Kind::Modifiers)
        .into_iter()
        .flat_map(Node::parts);
    let mut names = modifiers.filter_map(|it| it.child(Field::Name));
    names.any(|it| it.text().trim_start_matches("lombok.") == name)
        && declaration.file().text().contains("lombok.")
}
