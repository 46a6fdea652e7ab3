//! The expressions that could take a site's place: each single edit of it, and all small ones.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::atoms::{Atom, Source};
use crate::expression::{
    ARITHMETIC, BOUNDS, COMPARISONS, Expression, FAMILIES, Form, JUNCTIONS, Operator, Sort,
};
use crate::hint::Action;
use crate::site::Site;
use crate::table::{Column, Table, combine, signature};

const MOST_ENUMERATED: usize = 50_000;
const MOST_CLAUSES: usize = 1500;

/// `new` in the place of `old`, which is a part of the site's expression.
#[derive(Clone)]
pub(crate) struct Change {
    pub(crate) action: Action,
    pub(crate) old: Rc<Expression>,
    pub(crate) new: Rc<Expression>,
    /// What is inserted or removed, if that is the action.
    pub(crate) subject: Rc<Expression>,
    /// Lower for what fixes more often do.
    pub(crate) cost: f64,
}

impl Change {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let spans = self.old.span.as_ref().zip(other.old.span.as_ref());
        spans.is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    }

    pub(crate) fn replace(old: &Rc<Expression>, new: Rc<Expression>, cost: f64) -> Self {
        Self {
            action: Action::Replace,
            old: old.clone(),
            subject: new.clone(),
            new,
            cost,
        }
    }
}

/// Each with its cost. One with side effects stays where it is.
fn terms(site: &Site<'_>) -> Vec<(Rc<Expression>, f64)> {
    let usable = site
        .atoms
        .iter()
        .enumerate()
        .filter(|it| !matches!(it.1.source, Source::InPlace(_) | Source::Instead(_)));
    let mut terms: Vec<_> = usable
        .map(|(index, atom)| (Expression::atom(index, &site.atoms), atom.cost))
        .collect();
    terms.sort_by(|a, b| a.1.total_cmp(&b.1));
    terms
}

fn is_literal(expression: &Expression, site: &Site<'_>) -> bool {
    matches!(expression.form, Form::Atom(index) if matches!(site.atoms[index].source, Source::Literal(_)))
}

/// How many of its operators have only literals to work on, as in `'a' != 'q'`.
pub(crate) fn constant_parts(expression: &Rc<Expression>, site: &Site<'_>) -> usize {
    let is_constant = |it: &&Rc<Expression>| {
        it.operands().len() > 1 && it.operands().iter().all(|it| is_literal(it, site))
    };
    expression.parts().iter().filter(is_constant).count()
}

/// Flags, their negations, and comparisons of two atoms; the cheapest first.
fn clauses(site: &Site<'_>, terms: &[(Rc<Expression>, f64)]) -> Vec<(Rc<Expression>, f64)> {
    let mut clauses = Vec::new();
    for (at, (left, cost)) in terms
        .iter()
        .enumerate()
        .filter(|it| !is_literal(&it.1.0, site))
    {
        if left.sort == Sort::BOOLEAN {
            clauses.push((left.clone(), *cost));
            clauses.extend(Expression::apply("!", [left]).map(|it| (it, cost + 0.1)));
            continue;
        }
        for (_, (right, more)) in terms
            .iter()
            .enumerate()
            .filter(|(other, it)| *other > at || is_literal(&it.0, site))
        {
            let rarity = if left.sort == right.sort || is_literal(right, site) {
                0.2
            } else {
                0.7
            };
            clauses.extend(COMPARISONS.iter().filter_map(|it| {
                Some((Expression::apply(it, [left, right])?, rarity + cost + more))
            }));
        }
    }
    clauses.sort_by(|a, b| a.1.total_cmp(&b.1));
    clauses.truncate(MOST_CLAUSES);
    clauses
}

/// `a * b - c` as `a * (b - c)`, and back.
fn regrouped(outer: Operator, operands: &[Rc<Expression>]) -> Vec<Option<Rc<Expression>>> {
    let inner = |it: &Rc<Expression>| match (&it.form, it.operands()) {
        (Form::Apply(operator, _), [left, right]) if !BOUNDS.contains(operator) => {
            Some((*operator, left.clone(), right.clone()))
        }
        _ => None,
    };
    let ([left, right], false) = (operands, BOUNDS.contains(&outer)) else {
        return Vec::new();
    };
    let rightward = inner(left).and_then(|(operator, a, b)| {
        Expression::apply(operator, [&a, &Expression::apply(outer, [&b, right])?])
    });
    vec![
        rightward,
        inner(right).and_then(|(operator, b, c)| {
            Expression::apply(operator, [&Expression::apply(outer, [left, &b])?, &c])
        }),
    ]
}

/// Other calls in the place of those with side effects. No table can tell what they would give.
pub(crate) fn blind_edits(site: &Site<'_>) -> Vec<Change> {
    let parts = site.expression.parts();
    let change = |(index, atom): (usize, &Atom)| {
        let old = parts
            .iter()
            .find(|it| matches!(it.form, Form::Atom(own) if atom.source == Source::Instead(own)))?;
        Some(Change::replace(
            old,
            Expression::atom(index, &site.atoms),
            0.6 + atom.cost,
        ))
    };
    site.atoms.iter().enumerate().filter_map(change).collect()
}

pub(crate) fn single_edits(site: &Site<'_>) -> Vec<Change> {
    let terms = terms(site);
    let (clauses, mut changes) = (clauses(site, &terms), Vec::new());
    for old in &site.expression.parts() {
        let mut offer =
            |action, new: Option<Rc<Expression>>, subject: Option<&Rc<Expression>>, cost: f64| {
                changes.extend(new.map(|new| Change {
                    action,
                    subject: subject.unwrap_or(&new).clone(),
                    old: old.clone(),
                    new,
                    cost,
                }));
            };
        let size = old.parts().len() as f64;
        if let Form::Apply(operator, operands) = &old.form {
            if let [left, right] = &operands[..] {
                let family = FAMILIES
                    .iter()
                    .copied()
                    .filter(|it| it.contains(operator))
                    .flatten();
                for other in family.filter(|it| *it != operator) {
                    let is_near = other.trim_end_matches('=') == operator.trim_end_matches('=');
                    offer(
                        Action::Replace,
                        Expression::apply(other, [left, right]),
                        None,
                        if is_near { 0.5 } else { 0.9 },
                    );
                }
                offer(
                    Action::Replace,
                    Expression::apply(operator, [right, left]),
                    None,
                    1.2,
                );
            }
            for new in regrouped(operator, operands) {
                offer(Action::Replace, new, None, 1.0);
            }
            for (kept, gone) in std::iter::zip(operands, operands.iter().rev())
                .filter(|it| it.0.sort.fits(old.sort))
            {
                let action = if operands.len() == 1 {
                    Action::Replace
                } else {
                    Action::Remove
                };
                offer(
                    action,
                    Some(kept.clone()),
                    Some(gone),
                    0.8 + 0.05 * gone.parts().len() as f64,
                );
            }
        }
        for (term, cost) in terms.iter().filter(|it| {
            it.0.sort.fits(old.sort) || old.sort.number().and(it.0.sort.number()).is_some()
        }) {
            offer(
                Action::Replace,
                Some(term.clone()),
                None,
                0.6 + 0.3 * size + cost + if term.sort == old.sort { 0.0 } else { 0.5 },
            );
        }
        if old.sort == Sort::BOOLEAN {
            offer(Action::Replace, Expression::apply("!", [old]), None, 1.2);
            for (clause, cost) in &clauses {
                offer(
                    Action::Replace,
                    Some(clause.clone()),
                    None,
                    1.2 + 0.3 * size + cost,
                );
                // A null test guards what follows it.
                let guards = clause.operands().iter().any(|it| it.sort == Sort::NULL);
                let [first, second] = if guards { [clause, old] } else { [old, clause] };
                for junction in JUNCTIONS.into_iter().filter(|_| !is_literal(old, site)) {
                    offer(
                        Action::Insert,
                        Expression::apply(junction, [first, second]),
                        Some(clause),
                        1.3 + cost,
                    );
                }
            }
        } else if old.sort.number().is_some() && !is_literal(old, site) {
            for operator in ["-", "abs"] {
                offer(
                    Action::Replace,
                    Expression::apply(operator, [old]),
                    None,
                    1.6,
                );
            }
            for (term, cost) in &terms {
                for (operator, rarity) in ARITHMETIC
                    .iter()
                    .chain(&BOUNDS)
                    .zip([1.1, 1.1, 1.4, 1.6, 2.0, 1.4, 1.4])
                {
                    // Of `a + a`, `a - a` and the like, only the square is common.
                    let is_odd = *operator != "*" && old.atoms().eq(term.atoms());
                    let rarity = rarity + f64::from(is_odd);
                    offer(
                        Action::Insert,
                        Expression::apply(operator, [old, term]),
                        Some(term),
                        rarity + cost,
                    );
                }
            }
        }
    }
    changes.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    changes
}

/// Expressions of up to five nodes, the smaller first. Of those with equal columns one is kept.
pub(crate) fn enumerate(site: &Site<'_>, table: &Table) -> Vec<(Rc<Expression>, Column)> {
    let (mut seen, mut tried) = (FxHashSet::default(), 0);
    let mut is_new = |it: &(Rc<Expression>, Column)| {
        it.1.iter().any(Option::is_some) && seen.insert((it.0.sort, signature(&it.1)))
    };
    let mut all: Vec<_> = terms(site)
        .into_iter()
        .map(|(it, _)| (it.clone(), table.evaluate(&it)))
        .filter(&mut is_new)
        .collect();
    let (atoms, mut smaller) = (all.len(), 0);
    for _level in 0..2 {
        let grown = std::mem::replace(&mut smaller, all.len())..all.len();
        for (left, right) in grown.flat_map(|left| (0..atoms).map(move |right| (left, right))) {
            let is_last = left >= atoms;
            for operator in ARITHMETIC.iter().chain(&COMPARISONS).chain(&JUNCTIONS) {
                let applied = Expression::apply(operator, [&all[left].0, &all[right].0]);
                let Some(applied) = applied.filter(|it| !is_last || it.sort.fits(site.sort)) else {
                    continue;
                };
                let column = combine(&applied, &all[left].1, &all[right].1);
                all.extend(Some((applied, column)).filter(&mut is_new));
                tried += 1;
            }
            if tried >= MOST_ENUMERATED {
                return all;
            }
        }
    }
    all
}
