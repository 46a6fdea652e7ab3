//! Conditions that give the desired value in every row, as Nopol makes them.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use graft_jvm::{Force, Value};
use graft_syntax::{Edit, Field, Kind, Node, Precedence};

use crate::advice::Adviser;
use crate::candidates::enumerate;
use crate::desire::Failing;
use crate::expression::{Expression, JUNCTIONS, Sort};
use crate::inquiry::unless_overrun;
use crate::site::Site;
use crate::table::{Table, combine};

const MOST_CONDITIONS: usize = 20;

impl<'a> Adviser<'_, 'a> {
    /// New conditions for an `if`, or guards for any other statement; the smallest first. None
    /// unless each failing test passes with the condition always true, or always false.
    pub fn conditions(&self, statement: Node<'a>, deadline: Instant) -> Result<Vec<Edit>> {
        unless_overrun(self.find_conditions(statement, deadline))
    }

    fn find_conditions(&self, statement: Node<'a>, deadline: Instant) -> Result<Vec<Edit>> {
        let node = match (statement.kind(), statement.child(Field::Condition)) {
            (Kind::If, Some(condition)) => condition,
            (Kind::LocalVariable | Kind::ConstructorCall | Kind::Class, _) => return Ok(Vec::new()),
            _ => statement,
        };
        let Some((site, mut probe)) = self.probe(statement, node, deadline)? else {
            return Ok(Vec::new());
        };
        let (failing, mut rows) = (self.failing_tests(&site, &mut probe)?, Vec::new());
        for test in &failing {
            let mut always = |value| {
                Failing::rescue(
                    test,
                    &mut probe,
                    Force::Set(Value::Whole(value), true),
                    Vec::new(),
                )
                .transpose()
            };
            match [0, 1]
                .into_iter()
                .filter(|_| Instant::now() < deadline)
                .find_map(&mut always)
            {
                Some(angelic) => rows.extend(angelic?),
                None => return Ok(Vec::new()),
            }
        }
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        rows.extend(probe.watch_passing(
            node.file().path(),
            statement.line()..=node.line() + node.lines() - 1,
        )?);
        let edit = |it: Rc<Expression>| match site.is_guard() {
            true => Edit::around(
                statement,
                statement,
                &format!("if ({})", it.text(&site.atoms)),
            ),
            false => Edit::new(node.span(), it.spelled(&site.atoms, Precedence::LOOSEST)),
        };
        Ok(
            fitting(&site, &Table::of(&rows, &site.atoms, &site.expression))
                .into_iter()
                .map(edit)
                .collect(),
        )
    }
}

/// Of the forms `c`, `e && c` and `e || c`.
fn fitting(site: &Site<'_>, table: &Table) -> Vec<Rc<Expression>> {
    let (own, mut found) = (table.evaluate(&site.expression), Vec::new());
    let plain: Vec<_> = enumerate(site, table)
        .into_iter()
        .filter(|it| it.0.sort == Sort::BOOLEAN)
        .collect();
    let negated = plain
        .iter()
        .filter(|it| it.0.operands().is_empty())
        .filter_map(|(it, column)| {
            let negation = Expression::apply("!", [it])?;
            Some((negation.clone(), combine(&negation, column, column)))
        });
    for (clause, column) in plain.iter().cloned().chain(negated) {
        let size = clause.parts().len();
        if table.agreement(&column) == [1.0; 2] {
            found.push((size, clause));
        } else if !site.is_guard() {
            let joined = JUNCTIONS
                .iter()
                .filter_map(|it| Expression::apply(it, [&site.expression, &clause]));
            found.extend(
                joined
                    .filter(|it| table.agreement(&combine(it, &own, &column)) == [1.0; 2])
                    .map(|it| (size + 1, it)),
            );
        }
    }
    found.sort_by_key(|it| it.0);
    found
        .into_iter()
        .take(MOST_CONDITIONS)
        .map(|it| it.1)
        .collect()
}
