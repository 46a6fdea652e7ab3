//! The type of an expression, the member that it uses, and the type that its place wants.

use super::Types;
use super::model::{Member, OBJECT, Primitive, STRING, Type};
use super::resolve::dimensions;
use crate::kind::{Field, Kind};
use crate::node::Node;

impl<'a> Types<'a> {
    /// [`Type::Unknown`] also for a name that means a class or a package.
    pub fn of(&self, expression: Node<'a>) -> Type {
        if let Some(known) = self.expressions.borrow().get(&expression) {
            return known.clone();
        }
        // `var x = x;` would never end.
        self.expressions
            .borrow_mut()
            .insert(expression, Type::Unknown);
        let found = self.work_out(expression);
        self.expressions
            .borrow_mut()
            .insert(expression, found.clone());
        found
    }

    fn work_out(&self, node: Node<'a>) -> Type {
        let of = |field| node.child(field).map_or(Type::Unknown, |it| self.of(it));
        let written = || self.resolve_optional(node.child(Field::Type));
        match node.kind() {
            Kind::Number => Type::Primitive(number_type(node.text())),
            Kind::Boolean | Kind::InstanceOf => Type::BOOLEAN,
            Kind::Character => Type::Primitive(Primitive::Char),
            Kind::String => Type::class(STRING),
            Kind::Null => Type::Null,
            Kind::ClassLiteral => Type::class("java.lang.Class"),
            Kind::This => self.this_at(node),
            Kind::Super => self
                .family(&self.this_at(node))
                .into_iter()
                .nth(1)
                .unwrap_or(Type::Unknown),
            Kind::Parenthesized => node.parts().next().map_or(Type::Unknown, |it| self.of(it)),
            Kind::Cast | Kind::New => written(),
            Kind::NewArray => written().array(dimensions(node)),
            Kind::Assignment => of(Field::Left),
            Kind::Postfix => of(Field::Operand),
            Kind::Prefix => match node.operator() {
                Some("!") => Type::BOOLEAN,
                Some("++" | "--") => of(Field::Operand),
                _ => promoted([of(Field::Operand)]),
            },
            Kind::Binary => self.of_binary(node),
            Kind::Ternary => match (of(Field::Then), of(Field::Else)) {
                (Type::Null, only) | (only, Type::Null) => only.boxed(),
                (one, other) if self.fits(&one, &other) => other,
                (one, _) => one,
            },
            Kind::ArrayAccess => match of(Field::Array) {
                Type::Array(element) => *element,
                _ => Type::Unknown,
            },
            Kind::Identifier | Kind::FieldAccess => match node.variable().filter(|it| !it.is_field)
            {
                Some(local) => self.of_variable(local),
                None => self.field_of(node).map_or(Type::Unknown, |it| it.result),
            },
            Kind::Call => self.callee(node).map_or(Type::Unknown, |it| it.result),
            _ => Type::Unknown,
        }
    }

    fn of_binary(&self, node: Node<'a>) -> Type {
        let operands: Vec<Type> = node.parts().map(|it| self.of(it)).collect();
        match node.operator().unwrap_or_default() {
            "&&" | "||" | "==" | "!=" | "<" | "<=" | ">" | ">=" => Type::BOOLEAN,
            "&" | "|" | "^" if operands.iter().any(Type::is_boolean) => Type::BOOLEAN,
            "+" if operands.iter().any(Type::is_string) => Type::class(STRING),
            "<<" | ">>" | ">>>" => promoted(operands.into_iter().take(1)),
            _ => promoted(operands),
        }
    }

    /// The type whose members follow `object.`, and whether `object` names that type itself.
    pub fn receiver(&self, object: Node<'a>) -> (Type, bool) {
        match self.of(object) {
            Type::Unknown if object.is_dotted_name() && object.variable().is_none() => {
                (self.resolve(object), true)
            }
            value => (value, false),
        }
    }

    /// The field that a simple name or a selection means.
    pub fn field_of(&self, node: Node<'a>) -> Option<Member> {
        let find =
            |fields: &[Member], name: &str| fields.iter().find(|it| &*it.name == name).cloned();
        match node.kind() {
            Kind::Identifier if node.variable().is_none_or(|it| it.is_field) => self
                .scopes_at(node)
                .find_map(|(members, _)| find(&members.fields, node.text())),
            Kind::FieldAccess => {
                let holder = self.receiver(node.child(Field::Object)?).0;
                find(
                    &self.members_of(&holder).fields,
                    node.child(Field::Member)?.text(),
                )
            }
            _ => None,
        }
    }

    /// The methods or constructors that a call's name could mean.
    pub fn overloads(&self, call: Node<'a>) -> Vec<Member> {
        let name = match call.kind() {
            Kind::Call => call.name_text().unwrap_or_default(),
            _ => Member::CONSTRUCTOR,
        };
        let named = |methods: &[Member]| -> Vec<Member> {
            let is_it = |it: &&Member| &*it.name == name && self.is_accessible(it, call);
            methods.iter().filter(is_it).cloned().collect()
        };
        let holder = match (call.kind(), call.child(Field::Object)) {
            (Kind::Call, None) => {
                let mut scopes = self
                    .scopes_at(call)
                    .map(|(members, _)| named(&members.methods));
                return scopes.find(|it| !it.is_empty()).unwrap_or_default();
            }
            (Kind::Call, Some(object)) => self.receiver(object).0,
            (Kind::New, _) => self.of(call),
            _ => call
                .child(Field::Constructor)
                .map_or(Type::Unknown, |it| self.of(it)),
        };
        named(&self.members_of(&holder).methods)
    }

    /// The overload that a call, a `new`, a `this(…)` or a `super(…)` picks.
    pub fn callee(&self, call: Node<'a>) -> Option<Member> {
        let arguments: Vec<Type> = call.arguments().map(|it| self.of(it)).collect();
        self.pick(self.overloads(call), &arguments)
    }

    /// The best of `overloads` for these arguments, with its type variables filled in.
    pub fn pick(&self, overloads: Vec<Member>, arguments: &[Type]) -> Option<Member> {
        let applied = overloads.iter().filter_map(|it| self.apply(it, arguments));
        let narrower = |one: &Member, other: &Member| {
            std::iter::zip(&one.parameters, &other.parameters)
                .all(|(own, wide)| self.fits(own, wide))
        };
        // Java tries without boxing first, then without spreading.
        let phase = |it: &Member| {
            let boxes = std::iter::zip(arguments, &it.parameters).any(|(from, to)| {
                from.is_value() && *from != Type::Null && from.is_reference() != to.is_reference()
            });
            (it.is_variadic, boxes)
        };
        applied.reduce(|best, next| {
            let is_better = phase(&next) < phase(&best)
                || (phase(&next) == phase(&best)
                    && narrower(&next, &best)
                    && !narrower(&best, &next));
            if is_better { next } else { best }
        })
    }

    /// `method` as called with these arguments, if they may suit it.
    pub fn apply(&self, method: &Member, arguments: &[Type]) -> Option<Member> {
        let count = arguments.len();
        let passes_array =
            count == method.parameters.len() && matches!(arguments.last(), Some(Type::Array(_)));
        let parameter = |of: &Member, index| match passes_array {
            true => of.parameters.get(index).cloned(),
            false => of.parameter(index, count).cloned(),
        };
        if count + usize::from(method.is_variadic) < method.parameters.len() {
            return None;
        }
        let declared: Vec<Type> = (0..count)
            .map(|index| parameter(method, index))
            .collect::<Option<_>>()?;
        let value_of = |variable: &str| {
            method
                .type_parameters
                .iter()
                .any(|it| &**it == variable)
                .then(|| {
                    let mut pairs = std::iter::zip(&declared, arguments);
                    pairs
                        .find_map(|(pattern, actual)| self.infer(variable, pattern, actual))
                        .unwrap_or(Type::Unknown)
                })
        };
        let suits = |(to, from): (&Type, &Type)| {
            let is_variable =
                matches!(to, Type::Variable(name, _) if method.type_parameters.contains(name));
            match (to.substituted(&value_of), from) {
                (Type::Array(element), Type::Array(_)) if *element == Type::Unknown => true,
                (to, _) => is_variable || self.may_fit(from, &to),
            }
        };
        std::iter::zip(&declared, arguments)
            .all(suits)
            .then(|| Member {
                result: method.result.substituted(&value_of),
                parameters: method
                    .parameters
                    .iter()
                    .map(|it| it.substituted(&value_of))
                    .collect(),
                ..method.clone()
            })
    }

    /// What `variable` must be for `pattern` to describe `actual`.
    fn infer(&self, variable: &str, pattern: &Type, actual: &Type) -> Option<Type> {
        match (pattern, actual) {
            (Type::Variable(name, _), _) if &**name == variable => {
                Some(actual.boxed()).filter(Type::is_reference)
            }
            (Type::Array(pattern), Type::Array(actual)) if actual.is_reference() => {
                self.infer(variable, pattern, actual)
            }
            (Type::Class(name, patterns), _) if !patterns.is_empty() => {
                let Type::Class(_, actuals) = self.as_supertype(actual, name)? else {
                    return None;
                };
                std::iter::zip(patterns, &actuals)
                    .find_map(|(pattern, actual)| self.infer(variable, pattern, actual))
            }
            _ => None,
        }
    }

    /// What the method around a place returns; unknown inside a lambda.
    pub fn returned_at(&self, at: Node<'a>) -> Type {
        let ends = |it: &Node<'_>| {
            it.kind().is_method() || matches!(it.kind(), Kind::Lambda | Kind::ClassBody)
        };
        match at.ancestors().find(ends) {
            Some(method) if method.kind() == Kind::Method => {
                self.resolve_optional(method.child(Field::Type))
            }
            Some(method) if method.kind() == Kind::Constructor => Type::Void,
            _ => Type::Unknown,
        }
    }

    /// The type that another expression must fit to take this one's place.
    pub fn wanted_for(&self, node: Node<'a>) -> Type {
        let own = self.of(node);
        let Some(parent) = node.parent() else {
            return own;
        };
        let wanted = match (parent.kind(), node.field()) {
            (Kind::Parenthesized, _) | (Kind::Ternary, Field::Then | Field::Else) => {
                self.wanted_for(parent)
            }
            (Kind::Return, _) => self.returned_at(parent),
            (Kind::Declarator, Field::Value) => {
                parent.child(Field::Name).map_or(Type::Unknown, |it| {
                    it.variable()
                        .map_or(Type::Unknown, |it| self.of_variable(it))
                })
            }
            (Kind::Assignment, Field::Right) => self.of(parent),
            (Kind::Arguments, _) => {
                let index = parent.parts().take_while(|&it| it != node).count();
                let callee = parent.parent().and_then(|call| self.callee(call));
                let parameter =
                    callee.and_then(|it| it.parameter(index, parent.parts().count()).cloned());
                parameter
                    .filter(|it| self.fits(&own, it))
                    .unwrap_or(Type::Unknown)
            }
            (Kind::Binary, _) if own.is_numeric() && self.of(parent).is_boolean() => {
                promoted(parent.parts().map(|it| self.of(it)))
            }
            (Kind::Binary, _) if own.is_numeric() && self.of(parent).is_numeric() => {
                self.of(parent)
            }
            (Kind::Binary, _) if own == Type::Null => parent
                .parts()
                .map(|it| self.of(it))
                .find(Type::is_reference)
                .unwrap_or(Type::class(OBJECT)),
            _ => Type::Unknown,
        };
        if wanted.is_value() { wanted } else { own }
    }
}

/// The type in which arithmetic on these operands is done.
fn promoted(operands: impl IntoIterator<Item = Type>) -> Type {
    let widest = operands.into_iter().try_fold(Primitive::Int, |widest, it| {
        Some(widest.max(it.primitive()?))
    });
    widest.map_or(Type::Unknown, Type::Primitive)
}

fn number_type(text: &str) -> Primitive {
    let text = text.to_ascii_lowercase();
    let is_floating = match text.starts_with("0x") {
        true => text.contains('p'),
        false => text.contains(['.', 'e', 'f', 'd']),
    };
    match (is_floating, text.chars().last()) {
        (true, Some('f')) => Primitive::Float,
        (true, _) => Primitive::Double,
        (false, Some('l')) => Primitive::Long,
        (false, _) => Primitive::Int,
    }
}
