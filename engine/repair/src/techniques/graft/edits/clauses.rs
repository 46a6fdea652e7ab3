//! A condition with one clause more, less, negated or exchanged.
//!
//! ```java
//! if (end < 0)          →  if (end < 0 || end < start)
//! while (true)          →  while (!queue.isEmpty())
//! ```

use graft_syntax::{Edit, Field, Kind, Node, Precedence};

use super::super::code::{Code, without};
use super::super::conditions::clauses;
use super::super::idioms::is_junction;
use super::super::site::{Site, is_read};

pub(super) fn offer(site: &Site<'_, '_>) {
    let is_outermost = |it: Node<'_>| {
        !it.parent().is_some_and(|outer| {
            is_junction(outer)
                || outer.kind() == Kind::Parenthesized
                || outer.operator() == Some("!")
        })
    };
    let conditions = site
        .expressions
        .iter()
        .copied()
        .filter(|&it| site.of(it).is_boolean() && is_read(it) && is_outermost(it));
    for condition in conditions {
        let importance = match (condition.field(), condition.parent_kind()) {
            (Field::Condition, Some(Kind::For)) => 0.3,
            (Field::Condition, _) | (_, Some(Kind::Return)) => 1.0,
            (_, Some(Kind::Declarator | Kind::Assignment)) => 0.7,
            _ => 0.15,
        };
        if condition.kind() == Kind::Boolean {
            replace_constant(site, condition, importance);
        } else {
            take_away(site, condition, importance);
            add(site, condition, importance);
            exchange(site, condition, importance);
        }
    }
    for junction in site
        .expressions
        .iter()
        .copied()
        .filter(|&it| is_junction(it))
    {
        let part = Site::per_place(junction.parts().count() - 1);
        junction
            .parts()
            .for_each(|clause| site.offer("drop-clause", 0.03 * part, || without(clause)));
    }
}

fn take_away<'a>(site: &Site<'_, 'a>, condition: Node<'a>, importance: f64) {
    let all = clauses(condition);
    for &clause in &all {
        let operator = if all.len() == 1 {
            "negate-condition"
        } else {
            "negate-clause"
        };
        let chance = if clause.kind() == Kind::Binary {
            0.004
        } else {
            0.02
        };
        site.replace(
            operator,
            chance * importance * Site::per_place(all.len()),
            clause,
            &Code::opposite_of(clause),
        );
    }
    if all.len() > 1 {
        site.replace(
            "negate-condition",
            0.003 * importance,
            condition,
            &Code::opposite_of(condition),
        );
    }
}

fn add<'a>(site: &Site<'_, 'a>, condition: Node<'a>, importance: f64) {
    let inner = condition.without_parentheses();
    let all = clauses(condition);
    // The whole, then each clause that the other operator could bind more tightly.
    let mut hosts = vec![("&&", inner, 1.0), ("||", inner, 0.7)];
    if is_junction(inner) {
        let tighter = if inner.operator() == Some("&&") {
            "||"
        } else {
            "&&"
        };
        hosts
            .iter_mut()
            .filter(|it| it.0 == tighter)
            .for_each(|it| it.2 *= 0.4);
        hosts.extend(
            inner
                .parts()
                .map(|it| (tighter, it, 0.6 / all.len() as f64)),
        );
    }
    for new in site.conditions() {
        for (code, &(operator, host, part)) in new
            .both_ways()
            .into_iter()
            .flat_map(|code| hosts.iter().map(move |host| (code, host)))
        {
            site.offer_from(
                new.donor,
                "add-clause",
                0.13 * importance * part * new.weight,
                || join(host, operator, code),
            );
        }
    }
}

/// A null test goes first, where it protects the rest.
pub(super) fn join(host: Node<'_>, operator: &str, clause: &Code) -> Edit {
    let is_protective = clause.text.ends_with(if operator == "&&" {
        "!= null"
    } else {
        "== null"
    });
    let kept = Code {
        text: host.text().to_owned(),
        precedence: host.precedence(),
    };
    let joined = if is_protective {
        clause.binary(operator, &kept)
    } else {
        kept.binary(operator, clause)
    };
    // Java needs no parentheses around `&&` inside `||`, but readers do.
    match host
        .parent()
        .filter(|&it| is_junction(it) && it.operator() != Some(operator))
    {
        Some(_) => Edit::new(host.span(), joined.within(Precedence::PRIMARY)),
        None => joined.in_place_of(host),
    }
}

fn exchange<'a>(site: &Site<'_, 'a>, condition: Node<'a>, importance: f64) {
    let all = clauses(condition);
    for &clause in &all {
        let subjects: Vec<&str> = clause
            .descendants()
            .filter(|it| it.variable().is_some())
            .map(Node::text)
            .collect();
        for new in site.conditions() {
            let is_related =
                super::super::familiarity::tokens(&new.holds.text).any(|it| subjects.contains(&it));
            let chance = importance
                * new.weight
                * Site::per_place(all.len())
                * if is_related { 0.03 } else { 0.008 };
            for code in new.both_ways() {
                site.offer_from(new.donor, "replace-clause", chance, || {
                    code.in_place_of(clause)
                });
            }
        }
    }
}

fn replace_constant<'a>(site: &Site<'_, 'a>, constant: Node<'a>, importance: f64) {
    // What follows an endless loop was unreachable, and now must return something.
    let is_last = site.node.kind() == Kind::While
        && site.node.next_statement().is_none()
        && site.node.owner() == Some(site.member);
    let returns = if is_last {
        super::exits::returns(site)
    } else {
        Vec::new()
    };
    let endings: Vec<Option<&String>> = match returns.first() {
        Some(first) if first.1 != "return;" => {
            returns.iter().take(2).map(|it| Some(&it.1)).collect()
        }
        _ => vec![None],
    };
    for new in site.conditions() {
        for (code, ending) in new
            .both_ways()
            .into_iter()
            .flat_map(|code| endings.iter().map(move |it| (code, it)))
        {
            site.offer_from(
                new.donor,
                "replace-clause",
                0.06 * importance * new.weight,
                || {
                    let edit = code.in_place_of(constant);
                    let both = ending.as_ref().and_then(|it| {
                        Edit::joined(
                            constant.file(),
                            vec![edit.clone(), Edit::after(site.node, it)],
                        )
                    });
                    both.unwrap_or(edit)
                },
            );
        }
    }
}
