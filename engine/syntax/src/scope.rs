//! Which variables a file declares, and where each can be seen.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::file::SourceFile;
use crate::kind::{Field, Kind};
use crate::node::Node;

/// A local variable, parameter, field or enum constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Variable<'a> {
    /// Its name where it is declared.
    pub name: Node<'a>,
    /// Absent for enum constants and inferred lambda parameters.
    pub declared_type: Option<Node<'a>>,
    /// Brackets after the name, or `...`, make it an array of its declared type.
    pub extra_dimensions: bool,
    pub is_field: bool,
}

impl Variable<'_> {
    /// False for a local that is declared bare, and assigned nowhere between there and `place`.
    pub fn has_value_at(self, place: Node<'_>) -> bool {
        let Some(declarator) = self
            .name
            .parent()
            .filter(|it| it.parent_kind() == Some(Kind::LocalVariable))
        else {
            return true;
        };
        let mut between = (self.name.id() + 1..place.id()).map(|id| place.file().node(id));
        match declarator.child(Field::Value) {
            Some(value) => !value.contains(place),
            None => between.any(|it| {
                it.field() == Field::Left
                    && it.parent_kind() == Some(Kind::Assignment)
                    && it.text() == self.name.text()
            }),
        }
    }
}

#[derive(Debug)]
struct Declaration {
    name: u32,
    /// The ids of the nodes that see it.
    scope: Range<u32>,
}

#[derive(Debug)]
pub(crate) struct Scopes {
    /// The declarations of each name, ordered by where their scopes start.
    by_name: FxHashMap<Box<str>, Vec<Declaration>>,
}

impl Scopes {
    pub(crate) fn of(file: &SourceFile) -> Self {
        let mut by_name = FxHashMap::<Box<str>, Vec<Declaration>>::default();
        for name in file.root().descendants() {
            if name.kind() == Kind::Identifier
                && let Some(scope) = declared_scope(name)
            {
                let declaration = Declaration {
                    name: name.id(),
                    scope,
                };
                by_name
                    .entry(name.text().into())
                    .or_default()
                    .push(declaration);
            }
        }
        for declarations in by_name.values_mut() {
            declarations.sort_by_key(|declaration| declaration.scope.start);
        }
        Self { by_name }
    }
}

/// Where the variable is visible, if `name` declares one.
pub(crate) fn declared_scope(name: Node<'_>) -> Option<Range<u32>> {
    let parent = name.parent()?;
    let until_end_of = |node: Node<'_>| name.id()..node.ids().end;
    let enclosing = |kinds: &[Kind]| name.ancestors().find(|node| kinds.contains(&node.kind()));
    let named = name.field() == Field::Name;
    Some(match parent.kind() {
        Kind::Declarator if named => {
            let declaration = parent.parent()?;
            match declaration.kind() {
                Kind::FieldDeclaration => declaration.parent()?.ids(),
                Kind::VariadicParameter => until_end_of(declaration.parent()?.parent()?),
                _ => until_end_of(declaration.parent()?),
            }
        }
        Kind::EnumConstant if named => parent.parent()?.ids(),
        Kind::Parameter | Kind::Resource if named => until_end_of(parent.parent()?.parent()?),
        Kind::CatchParameter if named => until_end_of(parent.parent()?),
        Kind::ForEach if named => parent.body()?.ids(),
        Kind::Lambda if name.field() == Field::Parameters => until_end_of(parent),
        Kind::InferredParameters => until_end_of(parent.parent()?),
        // Java scopes pattern variables by control flow; the enclosing block is an upper bound.
        Kind::InstanceOf if named => until_end_of(enclosing(&[Kind::Block, Kind::ClassBody])?),
        Kind::Pattern => until_end_of(enclosing(&[Kind::Block, Kind::ClassBody])?),
        _ => return None,
    })
}

impl<'a> Variable<'a> {
    fn declared_by(name: Node<'a>) -> Self {
        let parent = name.parent().unwrap_or(name);
        let declaration = match parent.kind() {
            Kind::Declarator => parent.parent().unwrap_or(parent),
            _ => parent,
        };
        let declared_type = match declaration.kind() {
            Kind::CatchParameter => declaration
                .child_of_kind(Kind::CatchType)
                .and_then(|types| types.parts().next().filter(|_| types.parts().count() == 1)),
            _ => declaration.children().find(|part| part.kind().is_type()),
        };
        Self {
            name,
            declared_type,
            extra_dimensions: declaration.kind() == Kind::VariadicParameter
                || parent.child(Field::Dimensions).is_some(),
            is_field: matches!(
                declaration.kind(),
                Kind::FieldDeclaration | Kind::EnumConstant
            ),
        }
    }
}

impl<'a> Node<'a> {
    /// The variable of this file that `name` would mean here. Inherited fields are not seen.
    pub fn lookup(self, name: &str) -> Option<Variable<'a>> {
        self.visible(name).next()
    }

    /// The variable that this name, or this `this.name`, stands for.
    pub fn variable(self) -> Option<Variable<'a>> {
        match self.kind() {
            Kind::Identifier if declared_scope(self).is_some() => Some(Variable::declared_by(self)),
            Kind::Identifier => self.lookup(self.text()),
            Kind::FieldAccess if self.child(Field::Object)?.kind() == Kind::This => {
                let mut visible = self.visible(self.child(Field::Member)?.text());
                visible.find(|variable| variable.is_field)
            }
            _ => None,
        }
    }

    /// The parameters and local variables that can be named here, the last declared first.
    pub fn locals(self) -> Vec<Variable<'a>> {
        let names = self.file().scopes().by_name.keys();
        let mut locals: Vec<_> = names.filter_map(|name| self.lookup(name)).collect();
        locals.retain(|it| !it.is_field);
        locals.sort_by_key(|it| std::cmp::Reverse(it.name.id()));
        locals
    }

    /// Innermost first.
    fn visible(self, name: &str) -> impl Iterator<Item = Variable<'a>> + use<'a> {
        let declarations = self.file().scopes().by_name.get(name);
        let declarations = declarations.map(Vec::as_slice).unwrap_or_default();
        let begun = declarations.partition_point(|found| found.scope.start <= self.id());
        declarations[..begun]
            .iter()
            .rev()
            .filter(move |declaration| declaration.scope.contains(&self.id()))
            .map(move |declaration| Variable::declared_by(self.file().node(declaration.name)))
    }
}
