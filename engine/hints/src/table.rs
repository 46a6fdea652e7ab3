//! States against desired values, and expressions evaluated over them by Java's rules.

use std::hash::{BuildHasher, Hasher};

use graft_jvm::{Row, Value};
use graft_syntax::Primitive;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::atoms::{Atom, Source};
use crate::expression::{Expression, Form, Operator, Sort};

/// Of each kind: those that a failing test needs changed, and the others.
const MOST_ROWS: usize = 200;
/// Tests compare floating-point results only roughly.
const TOLERANCE: f64 = 1e-9;

/// `None` where evaluation throws.
pub(crate) type Column = Vec<Option<Value>>;

pub(crate) struct Table {
    /// One for each atom.
    pub(crate) columns: Vec<Column>,
    pub(crate) desired: Column,
    /// So many rows come first, in which the site's expression gives another value than is desired.
    pub(crate) wrong: usize,
}

impl Table {
    /// Equal rows count once.
    pub(crate) fn of(rows: &[Row], atoms: &[Atom], original: &Expression) -> Self {
        let mut seen = FxHashSet::default();
        let is_new = |row: &&Row| {
            row.cells.len() <= atoms.len()
                && seen.insert((signature(&row.cells), signature(&[row.value])))
        };
        let rows: Vec<&Row> = rows.iter().filter(is_new).collect();
        let computed = Self::plain(&rows, atoms).evaluate(original);
        let is_wrong = |at: usize| rows[at].is_forced && !agree(computed[at], rows[at].value);
        let (wrong, right): (Vec<_>, Vec<_>) = (0..rows.len()).partition(|&at| is_wrong(at));
        let spread = |all: &[usize]| -> Vec<&Row> {
            all.iter()
                .step_by(all.len().div_ceil(MOST_ROWS).max(1))
                .map(|&at| rows[at])
                .collect()
        };
        Self {
            wrong: spread(&wrong).len(),
            ..Self::plain(&[spread(&wrong), spread(&right)].concat(), atoms)
        }
    }

    /// The rows as they are.
    pub(crate) fn plain(rows: &[&Row], atoms: &[Atom]) -> Self {
        let column = |(index, atom): (usize, &Atom)| {
            let cell = |row: &&Row| match atom.source {
                Source::Literal(value) => Some(value),
                _ => *row.cells.get(index)?,
            };
            rows.iter().map(cell).collect()
        };
        Self {
            columns: atoms.iter().enumerate().map(column).collect(),
            desired: rows.iter().map(|it| it.value).collect(),
            wrong: 0,
        }
    }

    pub(crate) fn evaluate(&self, expression: &Expression) -> Column {
        match &expression.form {
            Form::Atom(index) => self.columns[*index].clone(),
            Form::Apply(_, operands) => {
                let columns: Vec<_> = operands.iter().map(|it| self.evaluate(it)).collect();
                combine(expression, &columns[0], &columns[columns.len() - 1])
            }
        }
    }

    /// The shares of the wrong rows, and of the others, in which `column` is as desired.
    pub(crate) fn agreement(&self, column: &Column) -> [f64; 2] {
        [0..self.wrong, self.wrong..self.desired.len()].map(|rows| match rows.len() {
            0 => 1.0,
            all => {
                rows.filter(|&at| agree(column[at], self.desired[at]))
                    .count() as f64
                    / all as f64
            }
        })
    }
}

pub(crate) fn agree(one: Option<Value>, other: Option<Value>) -> bool {
    match (one, other) {
        (Some(Value::Whole(one)), Some(Value::Whole(other))) => one == other,
        (Some(one), Some(other)) => {
            let (one, other) = (one.real(), other.real());
            one == other || one.is_nan() && other.is_nan() || (one / other - 1.0).abs() < TOLERANCE
        }
        _ => one.is_none() && other.is_none(),
    }
}

/// Equal for equal columns.
pub(crate) fn signature(column: &[Option<Value>]) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    for cell in column {
        hasher.write_u64(match *cell {
            Some(Value::Whole(whole)) => whole as u64 ^ 0x9e37_79b9_7f4a_7c15,
            Some(Value::Real(real)) => real.to_bits().rotate_left(17),
            None => 1,
        });
    }
    hasher.finish()
}

/// The column of `applied`, from those of its first and last operand.
pub(crate) fn combine(applied: &Expression, left: &Column, right: &Column) -> Column {
    let Form::Apply(operator, operands) = &applied.form else {
        return left.clone();
    };
    let (first, last) = (operands[0].sort, operands[operands.len() - 1].sort);
    let width = if applied.sort == Sort::BOOLEAN {
        first.promoted(last)
    } else {
        Some(applied.sort)
    };
    let width = width.and_then(Sort::number).unwrap_or(Primitive::Long);
    let cell = |(left, right): (&Option<Value>, &Option<Value>)| match (
        *operator,
        (*left)?,
        operands.len(),
    ) {
        ("&&", Value::Whole(0), _) | ("||", Value::Whole(1), _) => *left,
        ("&&" | "||", ..) => *right,
        ("!", only, _) => Some(Value::Whole(1 - only.whole())),
        ("-", only, 1) => compute("*", only, Value::Whole(-1), width),
        (_, left, _) => compute(operator, left, (*right)?, width),
    };
    std::iter::zip(left, right).map(cell).collect()
}

fn compute(operator: Operator, left: Value, right: Value, width: Primitive) -> Option<Value> {
    let rounded = |real: f64| {
        if width == Primitive::Float {
            f64::from(real as f32)
        } else {
            real
        }
    };
    let order = match width {
        Primitive::Float | Primitive::Double => {
            rounded(left.real()).partial_cmp(&rounded(right.real()))
        }
        _ => Some(left.whole().cmp(&right.whole())),
    };
    let holds = match operator {
        "==" => order.is_some_and(|it| it.is_eq()),
        "!=" => !order.is_some_and(|it| it.is_eq()),
        "<" => order.is_some_and(|it| it.is_lt()),
        "<=" => order.is_some_and(|it| it.is_le()),
        ">" => order.is_some_and(|it| it.is_gt()),
        ">=" => order.is_some_and(|it| it.is_ge()),
        _ if width >= Primitive::Float => {
            return real(operator, rounded(left.real()), rounded(right.real()))
                .map(|it| Value::Real(rounded(it)));
        }
        _ => {
            return whole(
                operator,
                left.whole(),
                right.whole(),
                width == Primitive::Long,
            )
            .map(Value::Whole);
        }
    };
    Some(Value::Whole(holds.into()))
}

fn real(operator: Operator, left: f64, right: f64) -> Option<f64> {
    Some(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => left % right,
        "abs" => left.abs(),
        "max" | "min" if left.is_nan() || right.is_nan() => f64::NAN,
        "max" => std::cmp::max_by(left, right, f64::total_cmp),
        "min" => std::cmp::min_by(left, right, f64::total_cmp),
        _ => return None,
    })
}

fn whole(operator: Operator, left: i64, right: i64, is_long: bool) -> Option<i64> {
    let shift = right as u32 & if is_long { 63 } else { 31 };
    let result = match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" if right != 0 => left.wrapping_div(right),
        "%" if right != 0 => left.wrapping_rem(right),
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "<<" => left << shift,
        ">>" => left >> shift,
        ">>>" if is_long => (left as u64 >> shift) as i64,
        ">>>" => i64::from(left as u32 >> shift),
        "abs" => left.wrapping_abs(),
        "max" => left.max(right),
        "min" => left.min(right),
        _ => return None,
    };
    Some(if is_long {
        result
    } else {
        i64::from(result as i32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Primitive::{Double, Float, Int, Long};
    use Value::{Real, Whole};

    #[test]
    fn arithmetic_is_that_of_the_language_specification() {
        let (least, most) = (i64::from(i32::MIN), i64::from(i32::MAX));
        let cases = [
            ("+", Whole(most), Whole(1), Int, Some(Whole(least))),
            ("+", Whole(most), Whole(1), Long, Some(Whole(most + 1))),
            ("/", Whole(least), Whole(-1), Int, Some(Whole(least))),
            ("/", Whole(-7), Whole(2), Int, Some(Whole(-3))),
            ("%", Whole(-7), Whole(2), Int, Some(Whole(-1))),
            ("%", Whole(1), Whole(0), Int, None),
            ("abs", Whole(least), Whole(least), Int, Some(Whole(least))),
            ("<<", Whole(1), Whole(33), Int, Some(Whole(2))),
            (">>>", Whole(-1), Whole(1), Int, Some(Whole(most))),
            ("/", Whole(1), Whole(0), Double, Some(Real(f64::INFINITY))),
            (
                "==",
                Whole(16_777_217),
                Real(16_777_216.0),
                Float,
                Some(Whole(1)),
            ),
            (">=", Real(f64::NAN), Real(1.0), Double, Some(Whole(0))),
            ("!=", Real(f64::NAN), Real(f64::NAN), Double, Some(Whole(1))),
        ];
        for (operator, left, right, width, result) in cases {
            assert_eq!(
                compute(operator, left, right, width),
                result,
                "{left:?} {operator} {right:?}"
            );
        }
        assert!(
            compute("max", Real(f64::NAN), Real(1.0), Double)
                .unwrap()
                .real()
                .is_nan()
        );
    }
}
