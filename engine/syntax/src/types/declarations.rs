//! Reads what a class of the program extends and declares.

use std::rc::Rc;

use super::model::{Access, Header, Member, Members, Type};
use super::resolve::type_parameter_name;
use super::{Types, classes_around, lombok};
use crate::kind::{Field, Kind};
use crate::node::Node;

impl Node<'_> {
    /// Whether this declaration is written with a modifier such as `static`.
    pub fn has_modifier(self, keyword: &str) -> bool {
        let modifiers = self.child_of_kind(Kind::Modifiers);
        modifiers.is_some_and(|list| list.has_keyword(keyword))
    }

    /// Whether a keyword or a mark is among its own children.
    pub fn has_keyword(self, keyword: &str) -> bool {
        self.children()
            .any(|it| it.is_leaf() && it.text() == keyword)
    }
}

impl<'a> Types<'a> {
    pub(super) fn read_header(&self, class: Node<'a>) -> Header {
        let mut supertypes: Vec<Type> = (crate::members::supertypes(class).into_iter())
            .map(|it| self.resolve(it))
            .collect();
        if class.kind() == Kind::EnumConstant {
            supertypes.push(self.this_at(class));
        } else if class.has_keyword("enum") {
            let own = Type::Class(self.name_of(class), Vec::new());
            supertypes.insert(0, Type::Class("java.lang.Enum".into(), vec![own]));
        }
        Header {
            type_parameters: type_parameters(class),
            supertypes,
        }
    }

    pub(super) fn read_members(&self, class: Node<'a>, owner: &Rc<str>) -> Members {
        let (mut members, mut generated) = (Members::default(), Vec::new());
        let own = || Type::Class(owner.clone(), Vec::new());
        let in_interface = class.has_keyword("interface");
        let declare = |node: Node<'a>, name: &str, result| Member {
            access: access(node, in_interface),
            is_static: node.has_modifier("static"),
            is_final: node.has_modifier("final"),
            ..Member::new(name, owner, result)
        };
        for node in class
            .child_of_kind(Kind::ClassBody)
            .into_iter()
            .flat_map(Node::parts)
        {
            let name = node.name_text().unwrap_or_default();
            match node.kind() {
                Kind::FieldDeclaration => {
                    for (name, result) in self.variables_of(node) {
                        let mut field = declare(node, &name, result);
                        field.is_static |= in_interface;
                        field.is_final |= in_interface;
                        generated.extend(lombok::accessors(class, node, &field));
                        members.fields.push(field);
                    }
                }
                Kind::EnumConstant => members.fields.push(Member {
                    is_static: true,
                    is_final: true,
                    ..Member::new(name, owner, own())
                }),
                Kind::Method => {
                    let result = self.resolve_optional(node.child(Field::Type));
                    members
                        .methods
                        .push(self.with_parameters(declare(node, name, result), node));
                }
                Kind::Constructor => {
                    let constructor = declare(node, Member::CONSTRUCTOR, own());
                    members
                        .methods
                        .push(self.with_parameters(constructor, node));
                }
                _ => {}
            }
        }
        generated.retain(|it| {
            members
                .methods
                .iter()
                .all(|written| written.name != it.name)
        });
        members.methods.extend(generated);
        if class.has_keyword("enum") {
            members.methods.push(Member {
                is_static: true,
                ..Member::new("values", owner, own().array(1))
            });
        }
        if class.has_keyword("record") {
            let constructor =
                self.with_parameters(Member::new(Member::CONSTRUCTOR, owner, own()), class);
            for (name, result) in
                std::iter::zip(&constructor.parameter_names, &constructor.parameters)
            {
                let accessor = Member::new(name, owner, result.clone());
                members.fields.push(Member {
                    access: Access::Private,
                    is_final: true,
                    ..accessor.clone()
                });
                members.methods.push(accessor);
            }
            members.methods.push(constructor);
        }
        members
    }

    fn with_parameters(&self, member: Member, node: Node<'a>) -> Member {
        let list = || {
            node.child(Field::Parameters)
                .into_iter()
                .flat_map(Node::parts)
        };
        let (parameter_names, parameters) = list().flat_map(|it| self.variables_of(it)).unzip();
        Member {
            is_variadic: list().any(|it| it.kind() == Kind::VariadicParameter),
            type_parameters: if node.kind() == Kind::Class {
                Vec::new()
            } else {
                type_parameters(node)
            },
            parameters,
            parameter_names,
            ..member
        }
    }

    fn variables_of(&self, declaration: Node<'a>) -> Vec<(Rc<str>, Type)> {
        let declarators = declaration
            .parts()
            .filter(|it| it.kind() == Kind::Declarator);
        (declarators.chain([declaration]))
            .filter_map(|it| it.child(Field::Name)?.variable())
            .map(|it| (it.name.text().into(), self.of_variable(it)))
            .collect()
    }

    /// The type of `this`, whether or not the place is static.
    pub fn this_at(&self, at: Node<'a>) -> Type {
        classes_around(at)
            .next()
            .map_or(Type::Unknown, |it| self.instance_of(it))
    }

    pub(super) fn instance_of(&self, class: Node<'a>) -> Type {
        let inside = class.child_of_kind(Kind::ClassBody).unwrap_or(class);
        let variables = type_parameters(class).into_iter();
        Type::Class(
            self.name_of(class),
            variables.map(|it| self.type_named(&it, inside)).collect(),
        )
    }
}

fn type_parameters(declarer: Node<'_>) -> Vec<Rc<str>> {
    let list = declarer.child_of_kind(Kind::TypeParameters);
    list.into_iter()
        .flat_map(Node::parts)
        .map(|it| type_parameter_name(it).into())
        .collect()
}

fn access(declaration: Node<'_>, in_interface: bool) -> Access {
    if declaration.has_modifier("private") {
        Access::Private
    } else if declaration.has_modifier("protected") {
        Access::Protected
    } else if in_interface || declaration.has_modifier("public") {
        Access::Public
    } else {
        Access::Package
    }
}
