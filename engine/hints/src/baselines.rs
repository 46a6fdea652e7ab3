//! Orders of a site's single edits that ignore the desired values, to hold the scorings against.

use crate::candidates::{Change, single_edits};
use crate::distance::distance;
use crate::examination::HINTS_PER_SITE;
use crate::hint::Hint;
use crate::site::Site;
use crate::table::Table;

/// Ties fall at random.
pub(crate) fn nearest(site: &Site<'_>, table: &Table) -> Vec<Hint> {
    best(site, table, |change, chance| {
        1.0 / (distance(&change.old, &change.new) as f64 + chance).max(1.0)
    })
}

pub(crate) fn shuffled(site: &Site<'_>, table: &Table) -> Vec<Hint> {
    best(site, table, |_, chance| chance)
}

/// `score` is also given a number from 0 to 1 that is the same in every run.
fn best(site: &Site<'_>, table: &Table, score: impl Fn(&Change, f64) -> f64) -> Vec<Hint> {
    let (mut random, own) = (
        fastrand::Rng::with_seed(site.node.id().into()),
        site.expression.text(&site.atoms),
    );
    let mut scored: Vec<_> = single_edits(site)
        .into_iter()
        .map(|it| (score(&it, random.f64()), it))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let hint = |(score, change): (f64, Change)| {
        let whole = site.expression.with(&change.old, &change.new)?;
        (whole.sort.fits(site.sort) && whole.text(&site.atoms) != own)
            .then(|| Hint::new(site, table, &[change], Some(&whole), score))
    };
    scored
        .into_iter()
        .filter_map(hint)
        .take(HINTS_PER_SITE)
        .collect()
}
