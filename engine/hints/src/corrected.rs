//! Our scoring. Correlation cannot tell `c` from `!c` or `c + 1`, so agreement comes first.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidates::{Change, blind_edits, constant_parts, enumerate, single_edits};
use crate::distance::distance;
use crate::expression::Expression;
use crate::hint::{Evidence, Hint};
use crate::site::Site;
use crate::statistics::Ranks;
use crate::table::{Table, agree, signature};

/// What a unit of cost leaves of a score.
const PARSIMONY: f64 = 0.9;
/// Of candidates that the table cannot tell apart.
const ALTERNATES: usize = 4;
/// A passing test often passes with a wrong value, so its rows count little against a candidate
/// that is known to rescue the failing ones.
const TRUST_IN_ROWS: f64 = 0.15;
const PAIRED: usize = 120;
const FEWEST_ROWS: usize = 5;
const MODERATE: f64 = 0.9;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) changes: Vec<Change>,
    pub(crate) whole: Rc<Expression>,
    pub(crate) score: f64,
    /// The mean of that with the wrong rows and that with the rest.
    agreement: f64,
    /// It can only be tried.
    pub(crate) is_blind: bool,
}

struct Ranker<'r> {
    site: &'r Site<'r>,
    table: &'r Table,
    desired: Ranks,
    /// That of the site's own expression.
    likelihood: f64,
    constant_parts: usize,
    spelled: FxHashSet<String>,
    found: Vec<(Candidate, u64)>,
}

/// The best and the smallest by turns, since the rows may be wrong. With no wrong row in the table, a candidate must differ somewhere in `failing`.
pub(crate) fn rank(site: &Site<'_>, table: &Table, failing: &Table) -> Vec<Candidate> {
    let desired = Ranks::of(&table.desired);
    let mut ranker = Ranker {
        site,
        table,
        likelihood: Ranks::of(&table.evaluate(&site.expression)).likelihood(&desired),
        desired,
        constant_parts: constant_parts(&site.expression, site),
        spelled: FxHashSet::from_iter([site.expression.text(&site.atoms)]),
        found: Vec::new(),
    };
    let edits = single_edits(site);
    edits
        .iter()
        .for_each(|it| ranker.consider(vec![it.clone()], failing));
    let is_exact = |it: &(Candidate, u64)| it.0.agreement == 1.0;
    if table.wrong > 0 && !ranker.found.iter().any(is_exact) {
        let cheap = &edits[..edits.len().min(PAIRED)];
        for (at, one) in cheap.iter().enumerate() {
            cheap[at..]
                .iter()
                .filter(|other| !one.overlaps(other))
                .for_each(|other| ranker.consider(vec![one.clone(), other.clone()], failing));
        }
    }
    if table.wrong > 0 {
        for (new, column) in enumerate(site, table) {
            if new.sort.fits(site.sort) && table.agreement(&column).iter().all(|&it| it >= MODERATE)
            {
                let cost = 1.5
                    + 0.4 * distance(&site.expression, &new) as f64
                    + new.atoms().map(|it| site.atoms[it].cost).sum::<f64>();
                ranker.consider(vec![Change::replace(&site.expression, new, cost)], failing);
            }
        }
    }
    let (mut found, mut twins) = (ranker.found, FxHashMap::<u64, usize>::default());
    found.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
    found.retain(|(_, column)| {
        *twins.entry(*column).and_modify(|it| *it += 1).or_default() < ALTERNATES
    });
    let mut smallest: Vec<usize> = (0..found.len()).collect();
    smallest.sort_by(|&a, &b| {
        parsimony(&found[b].0.changes).total_cmp(&parsimony(&found[a].0.changes))
    });
    let mut left: Vec<_> = found.into_iter().map(|it| Some(it.0)).collect();
    smallest
        .into_iter()
        .enumerate()
        .flat_map(<[usize; 2]>::from)
        .filter_map(|at| left[at].take())
        .collect()
}

pub(crate) fn blind(site: &Site<'_>) -> Vec<Candidate> {
    let candidate = |change: Change| {
        let (whole, changes) = (
            site.expression.with(&change.old, &change.new)?,
            vec![change],
        );
        Some(Candidate {
            score: parsimony(&changes),
            changes,
            whole,
            agreement: 0.0,
            is_blind: true,
        })
    };
    blind_edits(site)
        .into_iter()
        .filter_map(candidate)
        .collect()
}

impl Ranker<'_> {
    fn consider(&mut self, changes: Vec<Change>, failing: &Table) {
        let (site, table) = (self.site, self.table);
        let whole = changes
            .iter()
            .try_fold(site.expression.clone(), |whole, it| {
                whole.with(&it.old, &it.new)
            });
        let Some(whole) = whole.filter(|it| {
            it.sort.fits(site.sort) && constant_parts(it, site) <= self.constant_parts
        }) else {
            return;
        };
        let unforced = failing.evaluate(&whole);
        if std::iter::zip(&unforced, &failing.desired).all(|(new, old)| agree(*new, *old)) {
            return;
        }
        let column = table.evaluate(&whole);
        let [mends, keeps] = table.agreement(&column);
        let agreement = (mends + keeps) / 2.0;
        // A number that is never right may still follow the desired ones better than the code does.
        let gain = || (Ranks::of(&column).likelihood(&self.desired) - self.likelihood).max(0.0);
        let fit = if mends == 0.0 && site.sort.number().is_some() {
            0.25 * keeps + 0.25 * gain()
        } else {
            agreement * agreement
        };
        if (changes.len() == 1 || agreement == 1.0) && self.spelled.insert(whole.text(&site.atoms))
        {
            let score = fit * parsimony(&changes);
            let behaviour = signature(&[column, unforced].concat());
            self.found.push((
                Candidate {
                    changes,
                    whole,
                    score,
                    agreement,
                    is_blind: false,
                },
                behaviour,
            ));
        }
    }
}

impl Candidate {
    /// For one that rescues the failing tests, by the `table` of its own values.
    pub(crate) fn rescored(&self, table: &Table) -> Self {
        if self.is_blind {
            return self.clone();
        }
        let agreement = table
            .agreement(&table.evaluate(&self.whole))
            .iter()
            .sum::<f64>()
            / 2.0;
        Self {
            score: agreement.powf(TRUST_IN_ROWS) * parsimony(&self.changes),
            agreement,
            ..self.clone()
        }
    }

    /// Whether it mends a wrong row, or follows the desired values closely.
    pub(crate) fn helps(&self, table: &Table) -> bool {
        let column = table.evaluate(&self.whole);
        let follows = || {
            self.whole.sort.number().is_some()
                && Ranks::of(&column).likelihood(&Ranks::of(&table.desired)) >= MODERATE
        };
        table.agreement(&column)[0] > 0.0 || follows()
    }

    pub(crate) fn hint(&self, site: &Site<'_>, table: &Table) -> Hint {
        let varies = table.desired.iter().any(|it| !agree(*it, table.desired[0]));
        let evidence = match self.agreement {
            _ if table.desired.len() < FEWEST_ROWS || !varies => Evidence::Weak,
            1.0 => Evidence::Strong,
            MODERATE.. => Evidence::Moderate,
            _ => Evidence::Weak,
        };
        Hint {
            evidence,
            ..Hint::new(site, table, &self.changes, Some(&self.whole), self.score)
        }
    }
}

fn parsimony(changes: &[Change]) -> f64 {
    PARSIMONY.powf(changes.iter().map(|it| it.cost).sum())
}
