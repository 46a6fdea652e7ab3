//! The values that are recorded at a site, of which its candidates are built.

use std::hash::BuildHasher;
use std::ops::Range;

use graft_jvm::Value;
use graft_syntax::{Field, Kind, Node, Precedence, Primitive, Role, Type, Types};
use rustc_hash::FxBuildHasher;

use crate::expression::Sort;

const MOST_ATOMS: usize = 80;
const MOST_CONSTANTS: usize = 16;
const MOST_NEAR: usize = 24;
const LARGEST_EXPRESSION: usize = 22;
/// A method is taken to have no side effect if its name starts so.
const QUERIES: [&str; 10] = [
    "get",
    "is",
    "has",
    "contains",
    "startsWith",
    "endsWith",
    "equals",
    "compare",
    "indexOf",
    "lastIndexOf",
];
const PURE: [&str; 13] = [
    "size", "length", "charAt", "peek", "ordinal", "abs", "max", "min", "pow", "sqrt", "floor",
    "ceil", "signum",
];

#[derive(Debug, Clone)]
pub(crate) struct Atom {
    pub(crate) text: String,
    pub(crate) sort: Sort,
    pub(crate) precedence: Precedence,
    pub(crate) source: Source,
    /// How far-fetched it is in a fix; 0 for a part of the site.
    pub(crate) cost: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    Literal(Value),
    /// It is evaluated once more, before the statement.
    Beforehand,
    /// It may have side effects, so it is recorded where and when the program evaluates it.
    InPlace(Range<usize>),
    /// Another call in the place of that atom. It may have side effects too, so it can only be tried.
    Instead(usize),
}

/// The atoms of one site.
pub(crate) struct Gatherer<'t, 'a> {
    pub(crate) types: &'t Types<'a>,
    pub(crate) site: Node<'a>,
    pub(crate) atoms: Vec<Atom>,
}

pub(crate) fn sort_of(of: &Type) -> Option<Sort> {
    match of.primitive() {
        Some(primitive) => Some(Sort::Primitive(primitive)),
        None if *of == Type::Null => Some(Sort::NULL),
        None => of
            .is_reference()
            .then(|| Sort::Object(FxBuildHasher.hash_one(format!("{of:?}")) | 1)),
    }
}

pub(crate) fn is_pure(expression: Node<'_>) -> bool {
    let own_name = expression.enclosing_method().and_then(Node::name_text);
    expression
        .descendants()
        .all(|it| match (it.kind(), it.name_text()) {
            (Kind::Call, Some(name)) => {
                let is_recursive = Some(name) == own_name && it.child(Field::Object).is_none();
                !is_recursive && (PURE.contains(&name) || is_query(name))
            }
            (
                Kind::Assignment
                | Kind::New
                | Kind::NewArray
                | Kind::Lambda
                | Kind::MethodReference
                | Kind::SwitchExpression,
                _,
            ) => false,
            _ => !matches!(it.operator(), Some("++" | "--")),
        })
}

pub(crate) fn is_query(name: &str) -> bool {
    let starts = |start: &&str| {
        name.strip_prefix(start)
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    QUERIES.iter().any(starts) && !name.starts_with("getAnd")
}

impl<'a> Gatherer<'_, 'a> {
    /// The index of the atom for a part of the site.
    pub(crate) fn own(&mut self, node: Node<'a>, of: &Type) -> Option<usize> {
        let source = match literal(node) {
            Some(value) => Source::Literal(value),
            None if is_pure(node) => Source::Beforehand,
            None => Source::InPlace(node.span()),
        };
        self.add(node.text(), of, node.precedence(), source, 0.0)
    }

    pub(crate) fn truth(&mut self) -> Option<usize> {
        self.add(
            "true",
            &Type::BOOLEAN,
            Precedence::PRIMARY,
            Source::Literal(Value::Whole(1)),
            0.0,
        )
    }

    pub(crate) fn add(
        &mut self,
        text: &str,
        of: &Type,
        precedence: Precedence,
        source: Source,
        cost: f64,
    ) -> Option<usize> {
        let known = self
            .atoms
            .iter()
            .position(|it| it.text == text && it.source == source);
        if known.is_none() && (cost == 0.0 || self.atoms.len() < MOST_ATOMS) {
            let (text, sort) = (text.to_owned(), sort_of(of)?);
            self.atoms.push(Atom {
                text,
                sort,
                precedence,
                source,
                cost,
            });
            return Some(self.atoms.len() - 1);
        }
        known
    }

    pub(crate) fn add_value(&mut self, text: &str, of: &Type, cost: f64) {
        self.add(text, of, Precedence::PRIMARY, Source::Beforehand, cost);
    }

    /// Those that cannot fail to compile.
    pub(crate) fn add_literals(&mut self) {
        let int = Type::Primitive(Primitive::Int);
        let mut literals = vec![
            ("0", &int, 0, 0.2),
            ("1", &int, 1, 0.2),
            ("-1", &int, -1, 0.6),
            ("2", &int, 2, 0.8),
            ("null", &Type::Null, 0, 0.2),
        ];
        if self.site.kind() == Kind::Boolean {
            literals.extend([
                ("false", &Type::BOOLEAN, 0, 0.1),
                ("true", &Type::BOOLEAN, 1, 0.1),
            ]);
        }
        for (text, of, value, cost) in literals {
            self.add(
                text,
                of,
                Precedence::UNARY,
                Source::Literal(Value::Whole(value)),
                cost,
            );
        }
    }

    /// What else is at hand, the nearest first.
    pub(crate) fn add_surroundings(&mut self) {
        let (site, types) = (self.site, self.types);
        let member = site.enclosing_member().unwrap_or(site);
        let is_in = |code: Node<'_>, name: &str| code.tokens().any(|it| it.text() == name);
        let mut variables: Vec<(String, Type, f64)> = Vec::new();
        for local in site
            .locals()
            .into_iter()
            .rev()
            .filter(|it| it.has_value_at(site))
        {
            variables.push((local.name.text().to_owned(), types.of_variable(local), 0.3));
        }
        for field in types.members_at(site).fields {
            let is_hidden = site.lookup(&field.name).is_some_and(|it| !it.is_field);
            let cost = if is_in(member, &field.name) { 0.4 } else { 1.0 };
            if !is_hidden && (cost < 1.0 || !field.is_static) {
                variables.push((field.name.to_string(), field.result, cost));
            }
        }
        variables
            .iter_mut()
            .filter(|it| is_in(site, &it.0))
            .for_each(|it| it.2 = 0.1);
        variables.sort_by(|a, b| a.2.total_cmp(&b.2));
        let near = variables.partition_point(|it| it.2 < 1.0).min(MOST_NEAR);
        variables[..near]
            .iter()
            .for_each(|(name, of, cost)| self.add_value(name, of, *cost));
        self.add_enum_constants();
        self.add_variants(&variables[..near]);
        for (name, of, cost) in &variables[..near] {
            self.add_measures(name, of, cost + 0.3);
        }
        self.add_expressions_of(member);
        self.add_predicates(&variables[..near]);
        variables[near..]
            .iter()
            .for_each(|(name, of, cost)| self.add_value(name, of, *cost));
    }

    fn add_measures(&mut self, name: &str, of: &Type, cost: f64) {
        let int = Type::Primitive(Primitive::Int);
        if matches!(of, Type::Array(_)) {
            return self.add_value(&format!("{name}.length"), &int, cost);
        }
        let members = self.types.members_of(of);
        for method in members.methods.iter().filter(|it| it.parameters.is_empty()) {
            if matches!(&*method.name, "length" | "size" | "isEmpty")
                && self.types.is_accessible(method, self.site)
            {
                self.add_value(&format!("{name}.{}()", method.name), &method.result, cost);
            }
        }
    }

    fn add_enum_constants(&mut self) {
        for of in self
            .site
            .descendants()
            .filter(|&it| is_value(it))
            .map(|it| self.types.of(it))
            .collect::<Vec<_>>()
        {
            let Some(class) = self
                .types
                .as_supertype(&of, "java.lang.Enum")
                .and_then(|_| self.types.spell(&of, self.site))
            else {
                continue;
            };
            let members = self.types.members_of(&of);
            for constant in members
                .fields
                .iter()
                .filter(|it| it.is_static && it.result == of)
                .take(MOST_CONSTANTS)
            {
                self.add_value(&format!("{class}.{}", constant.name), &of, 0.4);
            }
        }
    }

    /// The literals and queries of the method that mean the same at the site.
    fn add_expressions_of(&mut self, member: Node<'a>) {
        let site = self.site;
        let is_visible = |name: Node<'a>| {
            name.variable()
                .is_none_or(|it| site.lookup(name.text()) == Some(it) && it.has_value_at(site))
        };
        let mut found: Vec<_> = member
            .descendants()
            .filter(|&it| is_value(it) && it.size() <= LARGEST_EXPRESSION)
            .collect();
        found.sort_by_key(|it| it.line().abs_diff(site.line()));
        for node in found {
            let of = self.types.of(node);
            if let Some(value) = literal(node) {
                self.add(
                    node.text(),
                    &of,
                    Precedence::PRIMARY,
                    Source::Literal(value),
                    0.7,
                );
            } else if matches!(
                node.kind(),
                Kind::Call | Kind::ArrayAccess | Kind::FieldAccess
            ) && is_pure(node)
                && node
                    .descendants()
                    .filter(|&it| it.kind() == Kind::Identifier && is_value(it))
                    .all(is_visible)
            {
                self.add_value(node.text(), &of, 0.6);
            }
        }
    }
}

pub(crate) fn is_value(node: Node<'_>) -> bool {
    let is_variable = node.name().is_some_and(|it| it.role == Role::Variable)
        && !matches!(node.field(), Field::Name | Field::Member);
    node.kind().is_expression() || node.kind() == Kind::Identifier && is_variable
}

/// Any but a plainly written one is left for the JVM to read.
fn literal(node: Node<'_>) -> Option<Value> {
    let text = node.text();
    let is_octal = text.len() > 1 && text.starts_with('0') && !text.contains('.');
    match (node.kind(), text.chars().collect::<Vec<_>>().as_slice()) {
        (Kind::Null, _) => Some(Value::Whole(0)),
        (Kind::Boolean, _) => Some(Value::Whole((text == "true").into())),
        (Kind::Character, &[_, only, _]) => Some(Value::Whole(only as i64)),
        (Kind::Number, _) if !is_octal => text
            .parse()
            .map(Value::Whole)
            .ok()
            .or_else(|| text.parse().map(Value::Real).ok()),
        _ => None,
    }
}
