//! Subtypes, inherited members, and what a place can use.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::model::{Access, Member, Members, OBJECT, Type};
use super::resolve::import_paths;
use super::{Types, classes_around};
use crate::kind::Kind;
use crate::node::Node;

impl<'a> Types<'a> {
    /// A type and all its supertypes, nearest first, with their type arguments.
    fn family_with_gaps(&self, of: &Type) -> (Vec<Type>, bool) {
        let start = match of {
            Type::Variable(_, bound) => Type::class(bound),
            Type::Class(..) => of.clone(),
            _ => Type::class(OBJECT),
        };
        let (mut family, mut next, mut has_gaps) = (vec![start], 0, false);
        while let Some(current) = family.get(next).cloned() {
            next += 1;
            let header = current.class_name().and_then(|name| self.header(name));
            has_gaps |= header.is_none() && !current.is_object();
            for supertype in header.iter().flat_map(|it| &it.supertypes) {
                let is_new = family
                    .iter()
                    .all(|it| it.class_name() != supertype.class_name());
                if is_new && !supertype.is_object() {
                    family.push(self.as_seen_from(&current, supertype));
                }
            }
        }
        if !family[0].is_object() {
            family.push(Type::class(OBJECT));
        }
        (family, has_gaps)
    }

    pub(super) fn family(&self, of: &Type) -> Vec<Type> {
        self.family_with_gaps(of).0
    }

    /// `declared` stands in the class of `holder`. A raw holder erases its variables.
    fn as_seen_from(&self, holder: &Type, declared: &Type) -> Type {
        let Type::Class(name, arguments) = holder else {
            return declared.clone();
        };
        let header = self.header(name).unwrap_or_default();
        if header.type_parameters.is_empty() {
            return declared.clone();
        }
        match declared {
            Type::Class(name, _) if arguments.is_empty() => Type::class(name),
            _ => declared.substituted(&|variable| {
                let index = header
                    .type_parameters
                    .iter()
                    .position(|it| &**it == variable)?;
                let argument = arguments.get(index).filter(|it| it.is_value());
                Some(argument.cloned().unwrap_or(Type::class(OBJECT)))
            }),
        }
    }

    /// `of` as the supertype with this binary name.
    pub fn as_supertype(&self, of: &Type, name: &str) -> Option<Type> {
        let is_it = |it: &Type| it.class_name().is_some_and(|own| &**own == name);
        self.family(of).into_iter().find(is_it)
    }

    /// What a `for` loop over it gives.
    pub fn element_of(&self, container: &Type) -> Type {
        match (
            container,
            self.as_supertype(container, "java.lang.Iterable"),
        ) {
            (Type::Array(element), _) => (**element).clone(),
            (_, Some(Type::Class(_, arguments))) => {
                arguments.into_iter().next().unwrap_or(Type::class(OBJECT))
            }
            _ => Type::Unknown,
        }
    }

    /// Whether a value of one type can surely be assigned to another.
    pub fn fits(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown | Type::Void, _) | (_, Type::Unknown | Type::Void) => false,
            _ if from == to => true,
            (_, Type::Primitive(wide)) => from.primitive().is_some_and(|it| it.widens_to(*wide)),
            (Type::Null, _) => true,
            (Type::Primitive(_), _) => self.fits(&from.boxed(), to),
            (Type::Array(from), Type::Array(to)) => {
                from.is_reference() && to.is_reference() && self.fits(from, to)
            }
            (Type::Variable(from, _), Type::Variable(to, _)) => from == to,
            (_, Type::Class(name, wanted)) => match self.as_supertype(from, name) {
                Some(Type::Class(_, arguments)) => {
                    std::iter::zip(&arguments, wanted).all(|(own, wanted)| {
                        !own.is_value()
                            || !wanted.is_value()
                            || self.fits(own, wanted)
                            || self.fits(wanted, own)
                    })
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Like [`Self::fits`], with the benefit of the doubt.
    pub fn may_fit(&self, from: &Type, to: &Type) -> bool {
        *from == Type::Unknown
            || *to == Type::Unknown
            || self.fits(from, to)
            || (to.is_reference() && from.class_name().is_some() && self.family_with_gaps(from).1)
    }

    /// Its own and inherited members, without the overridden and without inherited constructors.
    pub fn members_of(&self, of: &Type) -> Rc<Members> {
        if let Some(known) = self.inherited.borrow().get(of) {
            return known.clone();
        }
        let (mut all, mut seen) = (Members::default(), FxHashSet::default());
        if matches!(of, Type::Array(_)) {
            all.fields.push(Member {
                is_final: true,
                ..Member::new("length", &OBJECT.into(), Type::INT)
            });
        }
        let family = if of.is_reference() {
            self.family(of)
        } else {
            Vec::new()
        };
        for (distance, holder) in family.iter().enumerate() {
            let Some(name) = holder.class_name() else {
                continue;
            };
            let declared = self.declared_members(name);
            let lists = [
                (&declared.fields, &mut all.fields),
                (&declared.methods, &mut all.methods),
            ];
            for (list, (declared, gathered)) in lists.into_iter().enumerate() {
                let is_inherited = |it: &&Member| distance == 0 || &*it.name != Member::CONSTRUCTOR;
                for member in declared.iter().filter(is_inherited) {
                    let member = self.member_as_seen_from(holder, member);
                    if seen.insert((list, member.name.clone(), member.parameters.clone())) {
                        gathered.push(member);
                    }
                }
            }
        }
        let all = Rc::new(all);
        self.inherited.borrow_mut().insert(of.clone(), all.clone());
        all
    }

    fn member_as_seen_from(&self, holder: &Type, member: &Member) -> Member {
        if member.is_static {
            return member.clone();
        }
        Member {
            result: self.as_seen_from(holder, &member.result),
            parameters: member
                .parameters
                .iter()
                .map(|it| self.as_seen_from(holder, it))
                .collect(),
            ..member.clone()
        }
    }

    pub fn is_accessible(&self, member: &Member, at: Node<'a>) -> bool {
        if member.access == Access::Public {
            return true;
        }
        let declaration = self.declaration(&member.owner);
        let in_package =
            || declaration.is_some_and(|it| it.file().package() == at.file().package());
        match member.access {
            Access::Private => declaration.is_some_and(|it| std::ptr::eq(it.file(), at.file())),
            // `clone` and `finalize` are out of reach on other objects, and never a fix on this one.
            Access::Protected if &*member.owner != OBJECT => {
                in_package()
                    || classes_around(at).any(|it| {
                        self.as_supertype(&self.instance_of(it), &member.owner)
                            .is_some()
                    })
            }
            _ => in_package(),
        }
    }

    /// The members that a simple name can mean at a place, innermost first. Each group says whether
    /// its instance members can be used there.
    pub(super) fn scopes_at(&self, at: Node<'a>) -> impl Iterator<Item = (Rc<Members>, bool)> {
        let mut has_instance = true;
        let mut inner = at;
        let around = at.ancestors().filter_map(move |outer| {
            let member = std::mem::replace(&mut inner, outer);
            has_instance &= outer.kind() != Kind::ConstructorCall;
            let class = outer.parent().filter(|_| outer.kind() == Kind::ClassBody)?;
            has_instance &= !is_static(member);
            Some((self.members_of(&self.instance_of(class)), has_instance))
        });
        around.chain(std::iter::once_with(move || {
            (self.static_imports(at.file().root()), false)
        }))
    }

    fn static_imports(&self, file: Node<'a>) -> Rc<Members> {
        // No class has this name, so it can key the file's imports.
        let key = Type::class(&format!("import {}", file.file().path().display()));
        if let Some(known) = self.inherited.borrow().get(&key) {
            return known.clone();
        }
        let mut all = Members::default();
        let imports = file.parts().filter(|it| it.kind() == Kind::Import);
        for (_, path) in imports
            .zip(import_paths(file))
            .filter(|(it, _)| it.has_keyword("static"))
        {
            let Some((name, class)) = path
                .split_last()
                .and_then(|(name, class)| Some((*name, self.fully_named(class)?)))
            else {
                continue;
            };
            let members = self.members_of(&Type::class(&class));
            let is_imported = |it: &&Member| it.is_static && (name == "*" || &*it.name == name);
            all.fields
                .extend(members.fields.iter().filter(is_imported).cloned());
            all.methods
                .extend(members.methods.iter().filter(is_imported).cloned());
        }
        let all = Rc::new(all);
        self.inherited.borrow_mut().insert(key, all.clone());
        all
    }

    /// The fields and methods that a place can use by their simple names.
    pub fn members_at(&self, at: Node<'a>) -> Members {
        let mut all = Members::default();
        for (members, has_instance) in self.scopes_at(at) {
            for (offered, gathered) in [
                (&members.fields, &mut all.fields),
                (&members.methods, &mut all.methods),
            ] {
                let hidden: FxHashSet<Rc<str>> =
                    gathered.iter().map(|it| it.name.clone()).collect();
                let is_usable = |it: &&Member| {
                    (has_instance || it.is_static)
                        && &*it.name != Member::CONSTRUCTOR
                        && !hidden.contains(&it.name)
                        && self.is_accessible(it, at)
                };
                gathered.extend(offered.iter().filter(is_usable).cloned());
            }
        }
        all
    }

    /// Whether `this` can be used at a place.
    pub fn has_this(&self, at: Node<'a>) -> bool {
        self.scopes_at(at)
            .next()
            .is_some_and(|(_, has_instance)| has_instance)
    }
}

fn is_static(member: Node<'_>) -> bool {
    member.has_modifier("static")
        || matches!(member.kind(), Kind::StaticInitializer | Kind::EnumConstant)
        || (member.kind() == Kind::Class && !member.has_keyword("class"))
}
