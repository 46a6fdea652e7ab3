//! From a type as written to the class that it means (JLS 6.5).

use std::rc::Rc;

use super::model::{OBJECT, Primitive, Type};
use super::{Types, classes_around};
use crate::kind::{Field, Kind};
use crate::node::Node;
use crate::scope::Variable;

impl<'a> Types<'a> {
    /// The type that a type's node stands for.
    pub fn resolve(&self, written: Node<'a>) -> Type {
        let inner = || written.parts().find(|part| part.kind().is_type());
        match written.kind() {
            Kind::PrimitiveType => {
                Primitive::named(written.text()).map_or(Type::Void, Type::Primitive)
            }
            Kind::ArrayType => self.resolve_optional(inner()).array(dimensions(written)),
            Kind::GenericType => {
                let Type::Class(name, _) = self.resolve_optional(inner()) else {
                    return Type::Unknown;
                };
                let arguments = written.child_of_kind(Kind::TypeArguments);
                let arguments = arguments.into_iter().flat_map(Node::parts);
                Type::Class(name, arguments.map(|it| self.resolve(it)).collect())
            }
            Kind::TypeIdentifier | Kind::Identifier => self.type_named(written.text(), written),
            Kind::QualifiedType | Kind::FieldAccess => {
                let names = written.descendants_except(|it| it.kind() == Kind::TypeArguments);
                let names: Vec<&str> = names
                    .filter(|it| it.kind().is_name())
                    .map(Node::text)
                    .collect();
                let nested = names.split_first().and_then(|(first, rest)| {
                    let outer = self.type_named(first, written).class_name()?.clone();
                    rest.iter()
                        .try_fold(outer, |outer, name| self.member_class(&outer, name))
                });
                raw(nested.or_else(|| self.fully_named(&names)))
            }
            // A wildcard stands for its bound, an annotated type for the type.
            _ => self.resolve_optional(inner()),
        }
    }

    pub(super) fn resolve_optional(&self, written: Option<Node<'a>>) -> Type {
        written.map_or(Type::Unknown, |it| self.resolve(it))
    }

    pub fn of_variable(&self, variable: Variable<'a>) -> Type {
        let declarator = variable.name.parent().unwrap_or(variable.name);
        let Some(written) = variable.declared_type else {
            let owner = classes_around(declarator)
                .next()
                .filter(|_| variable.is_field);
            return raw(owner.map(|it| self.name_of(it)));
        };
        if written.text() == "var" {
            let value = declarator
                .child(Field::Value)
                .map_or(Type::Unknown, |it| self.of(it));
            return match declarator.kind() {
                Kind::ForEach => self.element_of(&value),
                _ => value,
            };
        }
        let extra = dimensions(declarator).max(variable.extra_dimensions.into());
        self.resolve(written).array(extra)
    }

    /// The class or type variable that a simple name means at a place.
    pub fn type_named(&self, name: &str, at: Node<'a>) -> Type {
        for outer in at.ancestors() {
            let is_named = |it: &Node<'_>| it.kind() == Kind::Class && it.name_text() == Some(name);
            if let Some(variable) = self.type_variable(name, outer, at) {
                return variable;
            } else if outer.kind() == Kind::Block {
                if let Some(local) = outer.parts().find(is_named) {
                    return raw(Some(self.name_of(local)));
                }
            } else if matches!(outer.kind(), Kind::ClassBody | Kind::File)
                && let Some(class) = self.meaning_in(outer, name)
            {
                return raw(Some(class));
            }
        }
        Type::Unknown
    }

    fn type_variable(&self, name: &str, declarer: Node<'a>, at: Node<'a>) -> Option<Type> {
        if !(declarer.kind().is_method() || declarer.kind() == Kind::Class) {
            return None;
        }
        let list = declarer.child_of_kind(Kind::TypeParameters)?;
        let parameter = list.parts().find(|it| type_parameter_name(*it) == name)?;
        // Bounds may name each other, so inside the list they are left alone.
        let bound = parameter
            .parts()
            .last()
            .filter(|it| !it.is_leaf() && !list.contains(at));
        let bound = self.resolve_optional(bound);
        let bound = bound.class_name().cloned().unwrap_or(OBJECT.into());
        Some(Type::Variable(name.into(), bound))
    }

    fn meaning_in(&self, scope: Node<'a>, name: &str) -> Option<Rc<str>> {
        let key = (scope, Box::from(name));
        if let Some(known) = self.meanings.borrow().get(&key) {
            return known.clone();
        }
        let meaning = match scope.parent() {
            Some(class) => self.member_class(&self.name_of(class), name),
            None => self.imported(scope, name),
        };
        self.meanings.borrow_mut().insert(key, meaning.clone());
        meaning
    }

    fn imported(&self, file: Node<'a>, name: &str) -> Option<Rc<str>> {
        let imports: Vec<Vec<&str>> = import_paths(file).collect();
        let package = file.file().package();
        let own: Vec<&str> = package.split('.').filter(|it| !it.is_empty()).collect();
        let single = imports.iter().filter(|path| path.last() == Some(&name));
        let opened = imports.iter().filter_map(|path| path.strip_suffix(&["*"]));
        let containers = [own.as_slice()]
            .into_iter()
            .chain(opened)
            .chain([&["java", "lang"][..]]);
        let found = (single.clone().cloned())
            .chain(containers.map(|container| [container, &[name]].concat()))
            .find_map(|path| self.fully_named(&path));
        // A class that cannot be read still equals itself.
        let unread = || match single.clone().next() {
            Some(path)
                if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) =>
            {
                Some(path.join(".").into())
            }
            _ => crate::jdk::packages_of(name)
                .contains(&"java.lang")
                .then(|| format!("java.lang.{name}").into()),
        };
        found.or_else(unread)
    }

    /// The package ends at the first name that is a class.
    pub(super) fn fully_named(&self, path: &[&str]) -> Option<Rc<str>> {
        (1..=path.len()).find_map(|length| {
            let top: Rc<str> = path[..length].join(".").into();
            self.exists(&top).then_some(())?;
            path[length..]
                .iter()
                .try_fold(top, |outer, name| self.member_class(&outer, name))
        })
    }

    fn exists(&self, name: &str) -> bool {
        self.declaration(name).is_some() || self.header(name).is_some()
    }

    pub(super) fn member_class(&self, outer: &Rc<str>, name: &str) -> Option<Rc<str>> {
        let nested = |owner: &str| Some(format!("{owner}${name}")).filter(|it| self.exists(it));
        let inherited = || {
            let family = self.family(&Type::Class(outer.clone(), Vec::new()));
            family.iter().find_map(|it| nested(it.class_name()?))
        };
        nested(outer).or_else(inherited).map(Into::into)
    }

    /// How to write a type at a place without a new import; `None` if it has no name.
    pub fn spell(&self, of: &Type, at: Node<'a>) -> Option<String> {
        Some(match of {
            Type::Primitive(primitive) => primitive.keyword().to_owned(),
            Type::Array(element) => self.spell(element, at)? + "[]",
            Type::Variable(name, _) => name.to_string(),
            Type::Class(name, _) => {
                let simple = name.rsplit(['.', '$']).next()?;
                if self.type_named(simple, at).class_name() == Some(name) {
                    simple.to_owned()
                } else if simple.starts_with(|it: char| it.is_ascii_digit()) {
                    return None;
                } else if let Some((outer, _)) = name.rsplit_once('$') {
                    format!("{}.{simple}", self.spell(&Type::class(outer), at)?)
                } else {
                    name.to_string()
                }
            }
            Type::Unknown | Type::Void | Type::Null => return None,
        })
    }
}

fn raw(name: Option<Rc<str>>) -> Type {
    name.map_or(Type::Unknown, |name| Type::Class(name, Vec::new()))
}

pub(super) fn dimensions(node: Node<'_>) -> usize {
    let lists = node.children_in(Field::Dimensions);
    lists
        .flat_map(Node::children)
        .filter(|it| it.text() == "[")
        .count()
}

pub(super) fn type_parameter_name(parameter: Node<'_>) -> &str {
    parameter
        .child_of_kind(Kind::TypeIdentifier)
        .map_or("", Node::text)
}

/// Each import's names, the last of which may be `*`.
pub(super) fn import_paths(file: Node<'_>) -> impl Iterator<Item = Vec<&str>> {
    let imports = file.parts().filter(|it| it.kind() == Kind::Import);
    imports.map(|import| {
        let names = import
            .tokens()
            .filter(|it| it.kind().is_name() || it.text() == "*");
        names.map(Node::text).collect()
    })
}
