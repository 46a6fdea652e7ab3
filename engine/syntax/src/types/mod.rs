//! Java's types, as far as choosing well-typed edits needs them.
//!
//! It is a guide, not a checker: it infers generic methods only from their arguments, ignores
//! wildcards' variance, and answers [`Type::Unknown`] where it cannot tell. javac has the last word.

mod declarations;
mod expressions;
mod lombok;
mod lookup;
mod model;
mod resolve;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::file::SourceFile;
use crate::kind::Kind;
use crate::node::Node;

pub use model::{Access, Header, Libraries, Member, Members, NoLibraries, Primitive, Type};

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// The classes of a program and of its libraries, each read when first needed.
pub struct Types<'a> {
    libraries: &'a dyn Libraries,
    /// By binary name. Local and anonymous classes get a name when they are first met.
    declared: Memo<Rc<str>, Node<'a>>,
    names: Memo<Node<'a>, Rc<str>>,
    headers: Memo<Rc<str>, Option<Rc<Header>>>,
    members: Memo<Rc<str>, Rc<Members>>,
    inherited: Memo<Type, Rc<Members>>,
    /// What a simple type name means inside a class.
    meanings: Memo<(Node<'a>, Box<str>), Option<Rc<str>>>,
    expressions: Memo<Node<'a>, Type>,
}

impl<'a> Types<'a> {
    pub fn new(files: &'a [SourceFile], libraries: &'a dyn Libraries) -> Self {
        let types = Self {
            libraries,
            declared: Memo::default(),
            names: Memo::default(),
            headers: Memo::default(),
            members: Memo::default(),
            inherited: Memo::default(),
            meanings: Memo::default(),
            expressions: Memo::default(),
        };
        for file in files {
            let package = file.package();
            let prefix = if package.is_empty() {
                package
            } else {
                package + "."
            };
            types.declare(file.root().parts(), &prefix);
        }
        types
    }

    fn declare(&self, members: impl Iterator<Item = Node<'a>>, prefix: &str) {
        for class in members.filter(|it| it.kind() == Kind::Class) {
            let name: Rc<str> = format!("{prefix}{}", class.name_text().unwrap_or_default()).into();
            self.declared
                .borrow_mut()
                .entry(name.clone())
                .or_insert(class);
            self.names.borrow_mut().insert(class, name.clone());
            self.declare(
                class.members().collect::<Vec<_>>().into_iter(),
                &format!("{name}$"),
            );
        }
    }

    /// Of a class declaration, or of the `new` or enum constant that has a class body.
    fn name_of(&self, class: Node<'a>) -> Rc<str> {
        if let Some(name) = self.names.borrow().get(&class) {
            return name.clone();
        }
        let outer = classes_around(class).next();
        let outer = outer.map(|outer| self.name_of(outer)).unwrap_or_default();
        let own = class.name_text().filter(|_| class.kind() == Kind::Class);
        let name: Rc<str> = format!("{outer}${}{}", class.id(), own.unwrap_or_default()).into();
        self.declared.borrow_mut().insert(name.clone(), class);
        self.names.borrow_mut().insert(class, name.clone());
        name
    }

    /// Where the program declares a class.
    pub fn declaration(&self, binary_name: &str) -> Option<Node<'a>> {
        self.declared.borrow().get(binary_name).copied()
    }

    fn header(&self, name: &str) -> Option<Rc<Header>> {
        if let Some(known) = self.headers.borrow().get(name) {
            return known.clone();
        }
        let header = match self.declaration(name) {
            Some(class) => {
                // Reading it may come back here, through a cycle or a type argument.
                self.headers
                    .borrow_mut()
                    .insert(name.into(), Some(Rc::default()));
                Some(self.read_header(class))
            }
            None => self.libraries.class(name).map(|(header, members)| {
                self.members
                    .borrow_mut()
                    .insert(name.into(), members.into());
                header
            }),
        };
        let header = header.map(Rc::new);
        self.headers
            .borrow_mut()
            .insert(name.into(), header.clone());
        header
    }

    fn declared_members(&self, name: &Rc<str>) -> Rc<Members> {
        self.header(name);
        if let Some(known) = self.members.borrow().get(name) {
            return known.clone();
        }
        let read = self
            .declaration(name)
            .map(|class| self.read_members(class, name));
        let members = Rc::new(read.unwrap_or_default());
        self.members
            .borrow_mut()
            .insert(name.clone(), members.clone());
        members
    }
}

/// The named and anonymous classes whose bodies hold a node, from the inside out.
fn classes_around(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let bodies = node.ancestors().filter(|it| it.kind() == Kind::ClassBody);
    bodies.filter_map(Node::parent)
}
