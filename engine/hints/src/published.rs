//! MintHint's scoring as it was published: by correlation alone.

use std::rc::Rc;

use crate::candidates::{Change, enumerate};
use crate::distance::distance;
use crate::expression::Expression;
use crate::hint::{Action, Hint};
use crate::site::Site;
use crate::statistics::{Controls, Ranks};
use crate::table::Table;

const LIKELY: f64 = 0.4;
const ADDS_SOMETHING: f64 = 0.1;
const ADDS_MUCH: f64 = 0.6;
const NEAR: usize = 2;
/// Ours: the publication states no bounds.
const MOST_VISITED: usize = 1000;
const MOST_CHOSEN: usize = 10;
const TIE: f64 = 1e-9;

struct Scored {
    ranks: Ranks,
    likelihood: f64,
    /// What choosing it advises, and that advice's score.
    change: Change,
    score: f64,
}

pub(crate) fn hints(site: &Site<'_>, table: &Table) -> Vec<Hint> {
    let (desired, parts) = (Ranks::of(&table.desired), site.expression.parts());
    let likelihood = |it: &Expression| Ranks::of(&table.evaluate(it)).likelihood(&desired);
    let own = parts.iter().map(|it| (it.clone(), table.evaluate(it)));
    let mut likely: Vec<_> = (own.chain(enumerate(site, table)))
        .map(|(it, column)| (Ranks::of(&column).likelihood(&desired), it))
        .filter(|it| it.0 > LIKELY)
        .collect();
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    let advise = |(own, new): (f64, Rc<Expression>)| {
        let (apart, old) = parts
            .iter()
            .map(|it| (distance(it, &new), it))
            .min_by_key(|it| it.0)?;
        let (action, score) = match apart {
            0 => (Action::Retain, own),
            1..=NEAR => (Action::Replace, own.max(1.0 - likelihood(old))),
            _ => (Action::Insert, own),
        };
        let (ranks, subject) = (
            Ranks::of(&table.evaluate(&new)),
            if apart == 0 { old } else { &new }.clone(),
        );
        let old = if action == Action::Insert {
            &site.expression
        } else {
            old
        }
        .clone();
        Some(Scored {
            ranks,
            likelihood: own,
            change: Change {
                action,
                old,
                new,
                subject,
                cost: 0.0,
            },
            score,
        })
    };
    let likely: Vec<Scored> = likely
        .into_iter()
        .take(MOST_VISITED)
        .filter_map(advise)
        .collect();

    let mut advice: Vec<(Vec<Change>, f64)> = simple(&likely, &desired)
        .iter()
        .map(|it| (vec![it.change.clone()], it.score))
        .collect();
    let is_settled = |part: &Rc<Expression>| {
        advice
            .iter()
            .any(|(it, _)| it[0].action != Action::Insert && Rc::ptr_eq(&it[0].old, part))
    };
    let removals = parts.iter().filter(|it| !is_settled(it)).map(|part| {
        (
            vec![Change {
                action: Action::Remove,
                ..Change::replace(part, part.clone(), 0.0)
            }],
            1.0 - likelihood(part),
        )
    });
    advice.extend(removals.collect::<Vec<_>>());
    advice.extend(compound(&likely, &desired));
    let hint = |(changes, score): (Vec<Change>, f64)| {
        let made = |whole: Rc<Expression>, it: &Change| {
            (it.action == Action::Replace).then(|| whole.with(&it.old, &it.new))?
        };
        let whole = changes
            .iter()
            .try_fold(site.expression.clone(), made)
            .filter(|it| it.sort.fits(site.sort));
        Hint::new(site, table, &changes, whole.as_ref(), score)
    };
    advice.into_iter().map(hint).collect()
}

fn simple<'s>(likely: &'s [Scored], desired: &Ranks) -> Vec<&'s Scored> {
    let mut controls = Controls::default();
    let adds = |it: &&Scored| {
        let adds = controls.partial_likelihood(&it.ranks, desired) >= ADDS_SOMETHING;
        if adds {
            controls.add(&it.ranks);
        }
        adds
    };
    likely.iter().filter(adds).take(MOST_CHOSEN).collect()
}

/// One set for each kind of advice among the candidates that tie for first.
fn compound(likely: &[Scored], desired: &Ranks) -> Vec<(Vec<Change>, f64)> {
    let tied = || {
        likely
            .iter()
            .take_while(|it| likely[0].likelihood - it.likelihood < TIE)
    };
    let firsts = [Action::Retain, Action::Replace, Action::Insert]
        .map(|action| tied().find(|it| it.change.action == action));
    let overlap = |one: &Change, other: &Change| {
        one.action != Action::Insert && other.action != Action::Insert && one.overlaps(other)
    };
    let grow = |first: &Scored| {
        let (mut chosen, mut controls) = (vec![first], Controls::default());
        while chosen.len() < MOST_CHOSEN {
            controls.add(&chosen[chosen.len() - 1].ranks);
            let free = likely.iter().filter(|it| {
                !chosen
                    .iter()
                    .any(|taken| overlap(&taken.change, &it.change))
            });
            let best = free
                .map(|it| (controls.partial_likelihood(&it.ranks, desired), it))
                .rev()
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, next)) = best.filter(|it| it.0 >= ADDS_MUCH) else {
                break;
            };
            chosen.push(next);
        }
        let score = chosen.iter().map(|it| it.score).fold(0.0, f64::max);
        (chosen.len() > 1).then(|| (chosen.iter().map(|it| it.change.clone()).collect(), score))
    };
    firsts.into_iter().flatten().filter_map(grow).collect()
}
