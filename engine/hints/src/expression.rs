//! Typed expressions over a site's atoms, and their spelling in Java.

use std::ops::Range;
use std::rc::Rc;

use graft_syntax::{Precedence, Primitive};

use crate::atoms::Atom;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Primitive(Primitive),
    /// A reference, with a number that stands for its type; 0 for `null`.
    Object(u64),
}

impl Sort {
    pub(crate) const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub(crate) const NULL: Self = Self::Object(0);

    pub(crate) fn number(self) -> Option<Primitive> {
        match self {
            Self::Primitive(primitive) if primitive != Primitive::Boolean => Some(primitive),
            _ => None,
        }
    }

    pub(crate) fn is_real(self) -> bool {
        self.number().is_some_and(|it| it >= Primitive::Float)
    }

    /// Whether a value of this sort can stand for one of `wanted` without a cast.
    pub(crate) fn fits(self, wanted: Self) -> bool {
        match (self.number(), wanted.number()) {
            (Some(own), Some(wanted)) => own == wanted || own < wanted && wanted != Primitive::Char,
            _ => self == wanted || self == Self::NULL && matches!(wanted, Self::Object(_)),
        }
    }

    /// What Java computes two numbers in.
    pub(crate) fn promoted(self, other: Self) -> Option<Self> {
        Some(Self::Primitive(
            self.number()?.max(other.number()?).max(Primitive::Int),
        ))
    }
}

/// As Java spells it: an operator, or the name of a method of `Math`.
pub(crate) type Operator = &'static str;

pub(crate) const ARITHMETIC: [Operator; 5] = ["+", "-", "*", "/", "%"];
pub(crate) const BITWISE: [Operator; 3] = ["&", "|", "^"];
pub(crate) const SHIFTS: [Operator; 3] = ["<<", ">>", ">>>"];
pub(crate) const COMPARISONS: [Operator; 6] = ["==", "!=", "<", "<=", ">", ">="];
pub(crate) const JUNCTIONS: [Operator; 2] = ["&&", "||"];
pub(crate) const BOUNDS: [Operator; 2] = ["max", "min"];
pub(crate) const FAMILIES: [&[Operator]; 6] = [
    &ARITHMETIC,
    &BITWISE,
    &SHIFTS,
    &COMPARISONS,
    &JUNCTIONS,
    &BOUNDS,
];
pub(crate) const UNARY: [Operator; 3] = ["!", "-", "abs"];

#[derive(Debug)]
pub(crate) struct Expression {
    pub(crate) form: Form,
    pub(crate) sort: Sort,
    /// Where the program has it, without parentheses of its own.
    pub(crate) span: Option<Range<usize>>,
}

#[derive(Debug)]
pub(crate) enum Form {
    Atom(usize),
    Apply(Operator, Vec<Rc<Expression>>),
}

impl Expression {
    pub(crate) fn atom(index: usize, atoms: &[Atom]) -> Rc<Self> {
        Rc::new(Self {
            form: Form::Atom(index),
            sort: atoms[index].sort,
            span: None,
        })
    }

    /// `None` if the types forbid it.
    pub(crate) fn typed(operator: Operator, operands: Vec<Rc<Self>>) -> Option<Self> {
        let sorts: Vec<Sort> = operands.iter().map(|it| it.sort).collect();
        let sort = match (operator, &sorts[..]) {
            ("!", [Sort::BOOLEAN])
            | ("&&" | "||" | "&" | "|" | "^", [Sort::BOOLEAN, Sort::BOOLEAN]) => Sort::BOOLEAN,
            ("-" | "abs", [only]) => only.promoted(*only)?,
            ("==" | "!=", [left, right]) if left.fits(*right) || right.fits(*left) => Sort::BOOLEAN,
            (_, [left, right]) if !JUNCTIONS.contains(&operator) => {
                let both = left.promoted(*right)?;
                match operator {
                    _ if COMPARISONS.contains(&operator) => Sort::BOOLEAN,
                    _ if ARITHMETIC.contains(&operator) || BOUNDS.contains(&operator) => both,
                    _ if both.is_real() => return None,
                    _ if SHIFTS.contains(&operator) => left.promoted(*left)?,
                    _ => both,
                }
            }
            _ => return None,
        };
        Some(Self {
            form: Form::Apply(operator, operands),
            sort,
            span: None,
        })
    }

    pub(crate) fn apply<const N: usize>(
        operator: Operator,
        operands: [&Rc<Self>; N],
    ) -> Option<Rc<Self>> {
        Self::typed(operator, operands.map(Rc::clone).into()).map(Rc::new)
    }

    pub(crate) fn operands(&self) -> &[Rc<Self>] {
        match &self.form {
            Form::Atom(_) => &[],
            Form::Apply(_, operands) => operands,
        }
    }

    /// Itself and all within it, each before its operands.
    pub(crate) fn parts(self: &Rc<Self>) -> Vec<Rc<Self>> {
        let within = self.operands().iter().flat_map(Self::parts);
        std::iter::once(self.clone()).chain(within).collect()
    }

    pub(crate) fn atoms(self: &Rc<Self>) -> impl Iterator<Item = usize> + use<> {
        self.parts().into_iter().filter_map(|it| match it.form {
            Form::Atom(index) => Some(index),
            Form::Apply(..) => None,
        })
    }

    /// With `new` in the place of its part `old`, if the types allow that.
    pub(crate) fn with(self: &Rc<Self>, old: &Rc<Self>, new: &Rc<Self>) -> Option<Rc<Self>> {
        match &self.form {
            _ if Rc::ptr_eq(self, old) => Some(new.clone()),
            Form::Atom(_) => Some(self.clone()),
            Form::Apply(operator, operands) => {
                let changed: Vec<_> = operands
                    .iter()
                    .map(|it| it.with(old, new))
                    .collect::<Option<_>>()?;
                if std::iter::zip(operands, &changed).all(|(one, other)| Rc::ptr_eq(one, other)) {
                    return Some(self.clone());
                }
                Self::typed(operator, changed).map(Rc::new)
            }
        }
    }

    /// With parentheses if it binds less tightly than `required`.
    pub(crate) fn spelled(&self, atoms: &[Atom], required: Precedence) -> String {
        let (text, own) = match &self.form {
            Form::Atom(index) => (atoms[*index].text.clone(), atoms[*index].precedence),
            Form::Apply(name, operands) if name.starts_with(char::is_alphabetic) => {
                let arguments: Vec<_> = operands.iter().map(|it| it.text(atoms)).collect();
                (
                    format!("Math.{name}({})", arguments.join(", ")),
                    Precedence::PRIMARY,
                )
            }
            Form::Apply(operator, operands) => match &operands[..] {
                [left, right] => {
                    let own = Precedence::of_operator(operator);
                    (
                        format!(
                            "{} {operator} {}",
                            left.spelled(atoms, own),
                            right.spelled(atoms, own.tighter())
                        ),
                        own,
                    )
                }
                _ => (
                    format!(
                        "{operator}{}",
                        operands[0].spelled(atoms, Precedence::PRIMARY)
                    ),
                    Precedence::UNARY,
                ),
            },
        };
        if own < required {
            format!("({text})")
        } else {
            text
        }
    }

    pub(crate) fn text(&self, atoms: &[Atom]) -> String {
        self.spelled(atoms, Precedence::LOOSEST)
    }
}
