//! What the probing of one site found, and the hints that follow from it.

use std::rc::Rc;

use crate::advice::Scoring;
use crate::candidates::Change;
use crate::corrected::Candidate;
use crate::expression::Sort;
use crate::hint::{Action, Hint};
use crate::site::Site;
use crate::table::Table;
use crate::{baselines, published};

pub(crate) const HINTS_PER_SITE: usize = 12;
const INNOCENT: f64 = 0.05;

pub(crate) struct Examination<'a> {
    pub(crate) site: Site<'a>,
    /// From passing tests and forced values.
    pub(crate) forced: Table,
    /// Every forced value was tried on every failing test, in vain.
    pub(crate) is_exhausted: bool,
    /// The best first.
    pub(crate) candidates: Vec<Candidate>,
    /// Those that make the failing tests pass. Each has its own table, since several sets of values may do.
    pub(crate) rescuers: Vec<(Candidate, Table)>,
}

impl Examination<'_> {
    /// `None` if no value was found that makes a failing test pass.
    pub(crate) fn desired(&self) -> Option<&Table> {
        let generated = self.rescuers.first().map(|it| &it.1);
        [Some(&self.forced), generated]
            .into_iter()
            .flatten()
            .find(|it| it.wrong > 0)
    }

    pub(crate) fn hints(&self, scoring: Scoring) -> Vec<Hint> {
        match (scoring, self.desired()) {
            (Scoring::Distance, _) => baselines::nearest(&self.site, &self.forced),
            (Scoring::Random, _) => baselines::shuffled(&self.site, &self.forced),
            (_, None) => Vec::from_iter(self.innocence()),
            (Scoring::Published, Some(table)) => published::hints(&self.site, table),
            (Scoring::Corrected, Some(table)) => self.corrected(table),
        }
    }

    fn corrected(&self, table: &Table) -> Vec<Hint> {
        let rescuing = self.rescuers.iter().map(|(candidate, own)| Hint {
            generated: self.forced.wrong == 0,
            ..candidate.rescored(own).hint(&self.site, own)
        });
        let is_other = |it: &&Candidate| {
            self.rescuers
                .iter()
                .all(|(rescuer, _)| !Rc::ptr_eq(&rescuer.whole, &it.whole))
        };
        let others = self.candidates.iter().filter(is_other).take(HINTS_PER_SITE);
        rescuing
            .chain(
                others
                    .filter(|it| it.helps(table))
                    .map(|it| it.hint(&self.site, table)),
            )
            .collect()
    }

    /// Only a boolean has so few values that trying them says anything.
    fn innocence(&self) -> Option<Hint> {
        let site = &self.site;
        let change = Change {
            action: Action::Retain,
            ..Change::replace(&site.expression, site.expression.clone(), 0.0)
        };
        (self.is_exhausted && site.sort == Sort::BOOLEAN)
            .then(|| Hint::new(site, &self.forced, &[change], None, INNOCENT))
    }
}
