//! Says of each name whether it is a variable, a method or a type, and whether it is the JDK's.
//!
//! It reads one file and no classpath, so a corpus gives the same answers on every machine. A
//! member counts as the JDK's when the file shows its receiver to be of a JDK type.

use rustc_hash::FxHashMap;

use crate::file::SourceFile;
use crate::jdk;
use crate::kind::{Field, Kind};
use crate::node::Node;
use crate::scope::declared_scope;

/// Indexes store these by their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Variable,
    Method,
    Type,
    Package,
    Label,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name {
    pub role: Role,
    /// It resolves to something under `java.`, or is an array's `length`.
    pub jdk: bool,
}

impl Node<'_> {
    /// What this identifier is; `None` for any other node.
    pub fn name(self) -> Option<Name> {
        self.file().names()[self.id() as usize]
    }

    /// One byte for each name under it: all that the rest of the file says about them.
    pub fn name_codes(self) -> Vec<u8> {
        let names = self.descendants().filter_map(Node::name);
        names
            .map(|name| name.role as u8 * 2 + u8::from(name.jdk))
            .collect()
    }
}

/// The names of `method`'s file, if `codes` are as many as its names.
pub(crate) fn restore(method: Node<'_>, codes: &[u8]) -> Option<Vec<Option<Name>>> {
    const ROLES: [Role; 5] = [
        Role::Variable,
        Role::Method,
        Role::Type,
        Role::Package,
        Role::Label,
    ];
    let mut names = vec![None; method.file().root().size()];
    let mut codes = codes.iter();
    for node in method.descendants().filter(|node| node.kind().is_name()) {
        let code = codes.next()?;
        names[node.id() as usize] = Some(Name {
            role: *ROLES.get(usize::from(code / 2))?,
            jdk: code % 2 == 1,
        });
    }
    codes.next().is_none().then_some(names)
}

/// What is known of an expression's type.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Jdk,
    /// A JDK type whose methods may return the project's types, such as `List<Item>`.
    JdkContainer,
    Unknown,
}

pub(crate) fn classify(file: &SourceFile) -> Vec<Option<Name>> {
    let mut classifier = Classifier::new(file);
    // Pre-order reaches a receiver before the member selected from it.
    for node in file
        .root()
        .descendants()
        .filter(|node| node.kind().is_name())
    {
        classifier.names[node.id() as usize] = Some(classifier.name(node));
    }
    classifier.names
}

struct Classifier<'a> {
    /// Names that are imported one by one or declared here, and whether each is the JDK's.
    known: FxHashMap<&'a str, bool>,
    opened_packages: Vec<String>,
    return_types: FxHashMap<&'a str, Option<Node<'a>>>,
    names: Vec<Option<Name>>,
}

impl<'a> Classifier<'a> {
    fn new(file: &'a SourceFile) -> Self {
        let mut classifier = Self {
            known: FxHashMap::default(),
            opened_packages: vec!["java.lang".to_owned(), file.package()],
            return_types: FxHashMap::default(),
            names: vec![None; file.root().size()],
        };
        for node in file.root().descendants() {
            match node.kind() {
                Kind::Import => classifier.import(node),
                Kind::Class => classifier
                    .known
                    .extend(node.name_text().map(|name| (name, false))),
                Kind::Method => {
                    let method = node.name_text().map(|name| (name, node.child(Field::Type)));
                    classifier.return_types.extend(method);
                }
                _ => {}
            }
        }
        classifier
    }

    fn import(&mut self, import: Node<'a>) {
        let Some(path) = import.parts().next() else {
            return;
        };
        if import.parts().count() > 1 {
            self.opened_packages.push(path.compact_text());
        } else if let Some(name) = path.name_text() {
            self.known.insert(name, starts_with_java(path));
        }
    }

    fn name(&self, node: Node<'a>) -> Name {
        let text = node.text();
        let parent = node.parent().unwrap_or(node);
        let named = node.field() == Field::Name;
        let (role, jdk) = match parent.kind() {
            Kind::QualifiedType => {
                let role = if is_capitalized(text) {
                    Role::Type
                } else {
                    Role::Package
                };
                (role, self.is_jdk_type(parent))
            }
            _ if node.kind() == Kind::TypeIdentifier => (Role::Type, self.is_jdk_type(node)),
            Kind::Class | Kind::Annotation | Kind::RecordPattern | Kind::Constructor => {
                (Role::Type, self.is_jdk_type(node))
            }
            Kind::QualifiedName | Kind::Package | Kind::Import => {
                (Role::Package, starts_with_java(parent))
            }
            Kind::Labeled | Kind::Break | Kind::Continue => (Role::Label, false),
            Kind::Method => (Role::Method, false),
            Kind::Call if named => (Role::Method, self.is_jdk_call(parent, text)),
            Kind::MethodReference if parent.parts().next() != Some(node) => {
                let receiver = parent.parts().next().map(|part| self.origin(part));
                (Role::Method, receiver != Some(Origin::Unknown))
            }
            Kind::FieldAccess if node.field() == Field::Member => self.member(parent, text),
            _ if declared_scope(node).is_some() || node.lookup(text).is_some() => {
                (Role::Variable, false)
            }
            _ => self.undeclared(node, parent),
        };
        Name { role, jdk }
    }

    /// A simple name that no variable of this file explains.
    fn undeclared(&self, node: Node<'a>, parent: Node<'a>) -> (Role, bool) {
        let text = node.text();
        let qualifies = node.field() == Field::Object || parent.kind() == Kind::MethodReference;
        let is_type = is_capitalized(text)
            && (looks_like_type(text) || self.known.contains_key(text) || self.is_jdk_type(node));
        if qualifies && is_type {
            (Role::Type, self.is_jdk_type(node))
        } else if qualifies && leads_to_type(node) {
            (Role::Package, text == "java")
        } else {
            (Role::Variable, self.known.get(text) == Some(&true))
        }
    }

    fn member(&self, access: Node<'a>, text: &str) -> (Role, bool) {
        let Some(object) = access.child(Field::Object) else {
            return (Role::Variable, false);
        };
        let jdk = self.origin(object) != Origin::Unknown;
        match self.last_name(object).map(|name| name.role) {
            Some(Role::Package) if is_capitalized(text) => (Role::Type, jdk),
            Some(Role::Package) => (Role::Package, jdk),
            Some(Role::Type) if looks_like_type(text) && access.field() == Field::Object => {
                (Role::Type, jdk)
            }
            _ => (
                Role::Variable,
                jdk || (text == "length" && object.kind() != Kind::This),
            ),
        }
    }

    fn is_jdk_call(&self, call: Node<'a>, name: &str) -> bool {
        let declared_here = self.return_types.contains_key(name);
        match call.child(Field::Object) {
            Some(object) => self.origin(object) != Origin::Unknown || jdk::is_object_method(name),
            None if declared_here => false,
            None => self.known.get(name) == Some(&true) || jdk::is_object_method(name),
        }
    }

    fn is_jdk_type(&self, node: Node<'a>) -> bool {
        let Some(first) = node.tokens().next().map(Node::text) else {
            return false;
        };
        let opened = |package: &&str| self.opened_packages.iter().any(|open| open == package);
        match self.known.get(first) {
            Some(&jdk) => jdk,
            None => first == "java" || jdk::packages_of(first).iter().any(opened),
        }
    }

    fn last_name(&self, expression: Node<'a>) -> Option<Name> {
        let last = match expression.kind() {
            Kind::FieldAccess => expression.child(Field::Member)?,
            Kind::Call => expression.child(Field::Name)?,
            _ => expression,
        };
        self.names[last.id() as usize]
    }

    fn origin(&self, expression: Node<'a>) -> Origin {
        let expression = expression.without_parentheses();
        let is_jdk = self.last_name(expression).is_some_and(|name| name.jdk);
        let of = |part: Option<Node<'a>>| part.map_or(Origin::Unknown, |part| self.origin(part));
        match expression.kind() {
            Kind::String | Kind::ClassLiteral => Origin::Jdk,
            Kind::Cast | Kind::New => self.type_origin(expression.child(Field::Type)),
            Kind::ArrayAccess => of(expression.child(Field::Array)),
            Kind::Call => match (expression.child(Field::Object), expression.name_text()) {
                (_, Some("toString" | "getClass")) => Origin::Jdk,
                (Some(object), _) if is_jdk && self.origin(object) == Origin::Jdk => Origin::Jdk,
                (None, Some(name)) => {
                    self.type_origin(self.return_types.get(name).copied().flatten())
                }
                _ => Origin::Unknown,
            },
            _ if is_jdk => Origin::Jdk,
            _ => self.type_origin(expression.variable().and_then(|found| found.declared_type)),
        }
    }

    /// An array takes the origin of its elements.
    fn type_origin(&self, declared: Option<Node<'a>>) -> Origin {
        let Some(declared) = declared.filter(|&declared| self.is_jdk_type(declared)) else {
            return Origin::Unknown;
        };
        let mut arguments = declared
            .descendants()
            .filter(|node| node.parent_kind() == Some(Kind::TypeArguments))
            .filter(|node| node.kind() != Kind::Token);
        if arguments.all(|argument| self.is_jdk_type(argument)) {
            Origin::Jdk
        } else {
            Origin::JdkContainer
        }
    }
}

fn starts_with_java(path: Node<'_>) -> bool {
    path.tokens()
        .next()
        .is_some_and(|first| first.text() == "java")
}

fn is_capitalized(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn looks_like_type(name: &str) -> bool {
    is_capitalized(name) && name.contains(char::is_lowercase)
}

/// Whether `head` starts a dotted name like `org.shop.Cart`, which goes on past a type.
fn leads_to_type(head: Node<'_>) -> bool {
    let accesses = head
        .ancestors()
        .take_while(|node| node.kind() == Kind::FieldAccess);
    accesses
        .filter(|access| {
            access.field() == Field::Object || access.parent_kind() == Some(Kind::MethodReference)
        })
        .filter_map(|access| access.child(Field::Member))
        .any(|member| is_capitalized(member.text()))
}
