//! From one site to its hints: probe it, find the desired values, and score the candidates.

use std::time::Instant;

use anyhow::Result;
use graft_jvm::{Force, Probe, Row, Validator};
use graft_syntax::{Node, Types};

use crate::candidates::Change;
use crate::corrected::{Candidate, rank};
use crate::desire::{Desire, Failing};
use crate::expression::Sort;
use crate::hint::{Action, Hint};
use crate::probe::probed;
use crate::site::Site;
use crate::table::Table;
use crate::{Scoring, published};

const MOST_TESTS: usize = 4;
const MOST_GENERATORS: usize = 150;
const MOST_RESCUERS: usize = 6;
const HINTS_PER_SITE: usize = 12;
/// What is left of the score of a candidate that was tried and leaves a test failing.
const TRIED_IN_VAIN: f64 = 0.5;
const INNOCENT: f64 = 0.05;

pub(crate) struct Inquiry<'i, 'a> {
    pub(crate) validator: &'i Validator,
    pub(crate) types: &'i Types<'a>,
    pub(crate) scoring: Scoring,
}

impl<'i, 'a> Inquiry<'i, 'a> {
    fn compile(&self, site: &Site<'_>, generators: &[String]) -> Result<Option<Probe<'i>>> {
        let file = site.node.file();
        self.validator.probe(
            file.path().to_owned(),
            &file.encoding().encode(&probed(site, generators)),
        )
    }

    /// None at all if the probe does not compile, or the tests give no signal.
    pub(crate) fn hints(
        &self,
        statement: Node<'a>,
        node: Node<'a>,
        deadline: Instant,
    ) -> Result<Vec<Hint>> {
        let mut compiled = None;
        for site in [true, false]
            .into_iter()
            .filter_map(|is_wide| Site::new(statement, node, self.types, is_wide))
        {
            compiled = self.compile(&site, &[])?.map(|probe| (site, probe));
            if compiled.is_some() {
                break;
            }
        }
        let Some((site, mut probe)) = compiled else {
            return Ok(Vec::new());
        };
        let failing = self.failing_tests(&site, &mut probe)?;
        if failing.is_empty() {
            return Ok(Vec::new());
        }
        let lines = statement.line()..=node.line() + node.lines() - 1;
        let passing = probe.watch_passing(node.file().path(), lines)?;
        let (mut rows, mut is_exhausted) = (passing.clone(), true);
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        for test in &failing {
            match test.search(&mut probe, &site, halfway)? {
                Desire::Found(found) => rows.extend(found),
                Desire::Exhausted => continue,
                Desire::OutOfBudget => {}
            }
            is_exhausted = false;
        }
        drop(probe);

        let unforced: Vec<&Row> = failing
            .iter()
            .flat_map(|it| &it.unforced.seen.rows)
            .collect();
        let unforced = Table::plain(&unforced, &site.atoms);
        let table = Table::of(&rows, &site.atoms, &site.expression);
        let mut candidates = rank(&site, &table, &unforced);
        candidates.truncate(MOST_GENERATORS);
        let rescuers = self.try_out(&site, &mut candidates, &failing, deadline)?;
        let mut hints = Vec::new();
        // Each rescuer is held against its own rows, since several sets of values may do.
        for (candidate, own) in &rescuers {
            let own = Table::of(&[&passing[..], own].concat(), &site.atoms, &site.expression);
            hints.push((candidate.rescored(&own).hint(&site, &own), own));
        }
        let (mut hints, mut tables): (Vec<_>, Vec<_>) = hints.into_iter().unzip();
        hints
            .iter_mut()
            .for_each(|it| it.generated = table.wrong == 0);
        let table = if table.wrong == 0 && !tables.is_empty() {
            tables.swap_remove(0)
        } else {
            table
        };
        if table.wrong == 0 {
            let is_innocent = is_exhausted && site.sort == Sort::BOOLEAN;
            return Ok(Vec::from_iter(is_innocent.then(|| retained(&site, &table))));
        }
        if self.scoring == Scoring::Published {
            return Ok(published::hints(&site, &table));
        }
        let is_other = |it: &&Candidate| {
            rescuers
                .iter()
                .all(|(rescuer, _)| !std::rc::Rc::ptr_eq(&rescuer.whole, &it.whole))
        };
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let others = candidates.iter().filter(is_other).take(HINTS_PER_SITE);
        hints.extend(
            others
                .filter(|it| it.helps(&table))
                .map(|it| it.hint(&site, &table)),
        );
        Ok(hints)
    }

    fn failing_tests(&self, site: &Site<'_>, probe: &mut Probe<'_>) -> Result<Vec<Failing>> {
        let baseline = self.validator.baseline();
        let lines = site.statement.line()..site.node.line() + site.node.lines();
        let is_here = |index: u32| {
            let line = baseline.lines[index as usize];
            lines.contains(&line.line)
                && baseline.files[line.file as usize] == site.node.file().path()
        };
        let mut tests: Vec<_> = baseline
            .tests
            .iter()
            .enumerate()
            .filter(|(_, it)| it.failure().is_some() && it.covered().any(is_here))
            .collect();
        tests.sort_by_key(|(_, it)| it.duration.as_millis() / 100);
        tests
            .iter()
            .take(MOST_TESTS)
            .filter_map(|(test, _)| Failing::watch(probe, *test).transpose())
            .collect()
    }

    /// Runs candidates as the source of the site's values, which loops and recursion need. Returns
    /// those that rescue every failing test, with their rows, and lowers the scores of the rest.
    fn try_out(
        &self,
        site: &Site<'_>,
        candidates: &mut [Candidate],
        failing: &[Failing],
        deadline: Instant,
    ) -> Result<Vec<(Candidate, Vec<Row>)>> {
        let generators: Vec<String> = candidates
            .iter()
            .map(|it| it.whole.text(&site.atoms))
            .collect();
        let Some(mut probe) = self.compile(site, &generators)? else {
            return Ok(Vec::new());
        };
        let mut rescuers = Vec::new();
        for (candidate, number) in candidates.iter_mut().zip(1..) {
            if Instant::now() < deadline && rescuers.len() < MOST_RESCUERS {
                let rescue = |test: &Failing| {
                    test.rescue(&mut probe, Force::Generate(number), Vec::new())
                        .transpose()
                };
                if let Some(rows) = failing
                    .iter()
                    .map(rescue)
                    .collect::<Option<Result<Vec<_>>>>()
                {
                    rescuers.push((candidate.clone(), rows?.concat()));
                }
            }
            candidate.score *= TRIED_IN_VAIN;
        }
        Ok(rescuers)
    }
}

fn retained(site: &Site<'_>, table: &Table) -> Hint {
    let change = Change {
        action: Action::Retain,
        ..Change::replace(&site.expression, site.expression.clone(), 0.0)
    };
    Hint::new(site, table, &[change], None, INNOCENT)
}
