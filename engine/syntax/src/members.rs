//! Rejects an edit that uses a name which cannot be in scope, long before `javac` would.
//!
//! It may let a wrong name pass, but it must never reject a right one. So it holds its peace
//! wherever members could come from something it cannot see: a library, an annotation processor,
//! a wildcard static import.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::file::SourceFile;
use crate::jdk;
use crate::kind::{Field, Kind};
use crate::names::Role;
use crate::node::Node;

/// JDK supertypes that bring no member beyond `Object`'s.
const BARE_SUPERTYPES: [&str; 5] = [
    "Object",
    "Serializable",
    "Cloneable",
    "RandomAccess",
    "EventListener",
];

/// The named classes of a program, by simple name.
pub struct Classes<'a> {
    by_name: FxHashMap<&'a str, Vec<Node<'a>>>,
}

impl<'a> Classes<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        let mut by_name = FxHashMap::<&str, Vec<Node<'_>>>::default();
        for node in files.into_iter().flat_map(|file| file.root().descendants()) {
            if node.kind() == Kind::Class
                && let Some(name) = node.name_text()
            {
                by_name.entry(name).or_default().push(node);
            }
        }
        Self { by_name }
    }

    /// Prepares to check new versions of a method or initializer.
    pub fn check_for(&self, member: Node<'a>) -> NameCheck<'a> {
        let original = SourceFile::parse_member(member.text());
        NameCheck {
            member,
            already_used: free_names(&original)
                .map(|name| name.text().to_owned())
                .collect(),
            inherited: self.visible_members(member),
        }
    }

    /// Every field and method that a simple name could mean around `node`, if that is known.
    fn visible_members(&self, node: Node<'a>) -> Option<FxHashSet<&'a str>> {
        let mut names = FxHashSet::default();
        for import in node
            .file()
            .root()
            .parts()
            .filter(|part| part.kind() == Kind::Import)
        {
            let is_static = import.children().any(|token| token.text() == "static");
            if is_static {
                names.insert(import.parts().last()?.name_text()?);
            } else if import.compact_text().starts_with("importlombok.") {
                return None;
            }
        }
        let bodies = node
            .ancestors()
            .filter(|outer| outer.kind() == Kind::ClassBody);
        let mut pending: Vec<Node<'a>> = bodies.filter_map(Node::parent).collect();
        let mut seen = Vec::new();
        while let Some(class) = pending.pop() {
            if seen.contains(&class) {
                continue;
            }
            seen.push(class);
            if class.file().gaps() > 0 || !is_plain(class) {
                return None;
            }
            for member in class.child_of_kind(Kind::ClassBody)?.parts() {
                let declarators = member
                    .parts()
                    .filter(|part| part.kind() == Kind::Declarator);
                names.extend(declarators.chain([member]).filter_map(Node::name_text));
            }
            for supertype in supertypes(class) {
                pending.extend(self.resolve(supertype)?);
            }
        }
        Some(names)
    }

    /// The program's classes that a type could mean; `None` if it could mean a library's.
    fn resolve(&self, written: Node<'a>) -> Option<Vec<Node<'a>>> {
        let is_argument = |node: Node<'_>| node.kind() == Kind::TypeArguments;
        let mut names = written
            .descendants_except(is_argument)
            .filter(|node| node.kind().is_name());
        let first = names.next()?;
        let last = names.last().unwrap_or(first);
        if first.name()?.jdk {
            return BARE_SUPERTYPES.contains(&last.text()).then(Vec::new);
        }
        let file = written.file();
        let imports = file
            .root()
            .parts()
            .filter(|part| part.kind() == Kind::Import);
        let imported = imports
            .filter_map(|import| import.parts().last())
            .find(|path| path.name_text() == Some(first.text()));
        let prefix = match (first.name()?.role, imported) {
            (Role::Package, _) => written.compact_text(),
            (_, Some(path)) => path.compact_text(),
            _ => format!("{}.{}", file.package(), first.text()),
        };
        let classes = self.by_name.get(last.text())?;
        let in_named_package = |class: &Node<'_>| {
            let rest = prefix.strip_prefix(&class.file().package());
            rest.and_then(|rest| rest.strip_prefix('.'))
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        classes
            .iter()
            .any(in_named_package)
            .then(|| classes.clone())
    }
}

/// A class or interface whose members are all in its text: no enum, record or annotated class.
fn is_plain(class: Node<'_>) -> bool {
    let harmless = |annotation: Node<'_>| {
        let name = annotation.name_text();
        matches!(
            name,
            Some("Override" | "Deprecated" | "SuppressWarnings" | "Nullable")
        )
    };
    let members = class
        .child_of_kind(Kind::ClassBody)
        .into_iter()
        .flat_map(Node::parts);
    let mut annotations = members
        .filter(|member| member.kind() == Kind::FieldDeclaration)
        .chain([class])
        .filter_map(|declaration| declaration.child_of_kind(Kind::Modifiers))
        .flat_map(Node::parts);
    let keyword = |token: Node<'_>| matches!(token.text(), "class" | "interface" | "new");
    class.children().any(keyword) && annotations.all(harmless)
}

pub(crate) fn supertypes(class: Node<'_>) -> Vec<Node<'_>> {
    let clauses = class.parts().filter(|part| part.kind() == Kind::Supertypes);
    let listed = clauses.flat_map(|clause| {
        clause
            .child_of_kind(Kind::TypeList)
            .unwrap_or(clause)
            .parts()
    });
    listed.chain(class.child(Field::Type)).collect()
}

/// The variables and methods that a parsed member names without declaring or qualifying them.
fn free_names(member: &SourceFile) -> impl Iterator<Item = Node<'_>> {
    // An inner class has members of its own, and `case` and annotations have scopes of their own.
    let has_own_scope = |node: Node<'_>| match node.kind() {
        Kind::ClassBody => node
            .ancestors()
            .any(|outer| outer.kind() == Kind::ClassBody),
        kind => matches!(kind, Kind::SwitchLabel | Kind::Annotation),
    };
    member
        .root()
        .descendants_except(has_own_scope)
        .filter(|&node| match node.name().map(|name| name.role) {
            Some(Role::Variable) => {
                let could_be_type = node.field() == Field::Object
                    || node.parent_kind() == Some(Kind::MethodReference);
                node.field() != Field::Member
                    && !(could_be_type && node.text().starts_with(char::is_uppercase))
                    && node.variable().is_none()
            }
            Some(Role::Method) => node.parent().is_some_and(|call| {
                call.kind() == Kind::Call && call.child(Field::Object).is_none()
            }),
            _ => false,
        })
}

/// Knows the names that one member may use.
pub struct NameCheck<'a> {
    member: Node<'a>,
    already_used: FxHashSet<String>,
    inherited: Option<FxHashSet<&'a str>>,
}

impl NameCheck<'_> {
    /// A name in a new version of the member, parsed by [`SourceFile::parse_member`], that is
    /// certainly out of scope.
    pub fn unknown_name<'p>(&self, patched: &'p SourceFile) -> Option<&'p str> {
        let inherited = self.inherited.as_ref()?;
        free_names(patched).map(Node::text).find(|&name| {
            !(inherited.contains(name)
                || self.already_used.contains(name)
                || jdk::is_object_method(name)
                || self.member.lookup(name).is_some())
        })
    }
}
