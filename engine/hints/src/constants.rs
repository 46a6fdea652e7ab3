//! Numbers that the program lacks, worked out from the desired values.

use graft_jvm::Value;
use graft_syntax::{Precedence, Primitive};

use crate::atoms::{Atom, Source};
use crate::expression::{Expression, Sort};
use crate::site::Site;
use crate::table::Table;

const COST: f64 = 0.8;

/// For each whole literal that a numeric site is linear in, what would mend its first wrong row.
pub(crate) fn solved(site: &Site<'_>, table: &Table) -> Vec<Atom> {
    let int = Sort::Primitive(Primitive::Int);
    let literal = |value: i64| {
        site.atoms
            .iter()
            .position(|it| it.sort == int && it.source == Source::Literal(Value::Whole(value)))
    };
    let solve = |part| {
        let with = |value| {
            Some(
                table.evaluate(
                    &*site
                        .expression
                        .with(&part, &Expression::atom(literal(value)?, &site.atoms))?,
                )[0]?
                    .real(),
            )
        };
        let value = (table.desired[0]?.real() - with(0)?) / (with(1)? - with(0)?);
        (value.fract() == 0.0
            && value.abs() < f64::from(i32::MAX)
            && literal(value as i64).is_none())
        .then_some(value as i64)
    };
    let is_literal = |it: &std::rc::Rc<Expression>| {
        it.sort == int
            && it.operands().is_empty()
            && it
                .atoms()
                .all(|it| matches!(site.atoms[it].source, Source::Literal(_)))
    };
    let literals = site
        .expression
        .parts()
        .into_iter()
        .filter(|it| table.wrong > 0 && site.sort.number().is_some() && is_literal(it));
    let atom = |value: i64| Atom {
        text: value.to_string(),
        sort: int,
        precedence: Precedence::UNARY,
        source: Source::Literal(Value::Whole(value)),
        cost: COST,
    };
    literals.filter_map(solve).map(atom).collect()
}
