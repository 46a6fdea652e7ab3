//! Examines one site: probes it, finds the desired values, and tries out the candidates.

use std::time::{Duration, Instant};

use anyhow::Result;
use graft_jvm::{Cancelled, Force, Probe, Row};
use graft_syntax::Node;

use crate::advice::Adviser;
use crate::constants::solved;
use crate::corrected::{Candidate, blind, rank};
use crate::desire::{Desire, Failing};
use crate::examination::Examination;
use crate::probe::probed;
use crate::site::Site;
use crate::table::Table;

const MOST_TESTS: usize = 4;
const MOST_GENERATORS: usize = 150;
const MOST_RESCUERS: usize = 8;
/// What is left of the score of a candidate that was tried and leaves a test failing.
const TRIED_IN_VAIN: f64 = 0.5;
/// How long tests may go on past a site's deadline, before the site is given up.
const OVERRUN: Duration = Duration::from_secs(10);

/// Nothing, where a probe was abandoned.
pub(crate) fn unless_overrun<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(error) if error.is::<Cancelled>() => Ok(T::default()),
        result => result,
    }
}

impl<'i, 'a> Adviser<'i, 'a> {
    fn compile(
        &self,
        site: &Site<'_>,
        generators: &[String],
        deadline: Instant,
    ) -> Result<Option<Probe<'i>>> {
        let file = site.node.file();
        let probe = self.validator.probe(
            file.path().to_owned(),
            &file.encoding().encode(&probed(site, generators)),
        )?;
        Ok(probe.map(|it| it.abandoned_at(deadline + OVERRUN)))
    }

    /// With the values around it if that compiles, else with its own alone.
    pub(crate) fn probe(
        &self,
        statement: Node<'a>,
        node: Node<'a>,
        deadline: Instant,
    ) -> Result<Option<(Site<'a>, Probe<'i>)>> {
        for site in [true, false]
            .into_iter()
            .filter_map(|is_wide| Site::new(statement, node, self.types, is_wide))
        {
            if let Some(probe) = self.compile(&site, &[], deadline)? {
                return Ok(Some((site, probe)));
            }
        }
        Ok(None)
    }

    /// `None` if the probe does not compile, or no failing test reaches it.
    pub(crate) fn examine(
        &self,
        statement: Node<'a>,
        node: Node<'a>,
        deadline: Instant,
    ) -> Result<Option<Examination<'a>>> {
        let Some((mut site, mut probe)) = self.probe(statement, node, deadline)? else {
            return Ok(None);
        };
        let failing = self.failing_tests(&site, &mut probe)?;
        if failing.is_empty() {
            return Ok(None);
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

        let constants = solved(&site, &Table::of(&rows, &site.atoms, &site.expression));
        site.atoms.extend(constants);
        let unforced: Vec<&Row> = failing
            .iter()
            .flat_map(|it| &it.unforced.seen.rows)
            .collect();
        let unforced = Table::plain(&unforced, &site.atoms);
        let table_of = |rows: &[Row]| Table::of(rows, &site.atoms, &site.expression);
        let forced = table_of(&rows);
        let mut candidates = rank(&site, &forced, &unforced);
        candidates.truncate(MOST_GENERATORS);
        // Compiled apart, since another method may throw what the site's does not declare.
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let mut rescuers = self.try_out(&site, &mut blind(&site), &failing, halfway)?;
        rescuers.extend(self.try_out(&site, &mut candidates, &failing, deadline)?);
        let rescuers = rescuers
            .into_iter()
            .map(|(it, own)| (it, table_of(&[&passing[..], &own].concat())))
            .collect();
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Some(Examination {
            site,
            forced,
            is_exhausted,
            candidates,
            rescuers,
        }))
    }

    pub(crate) fn failing_tests(
        &self,
        site: &Site<'_>,
        probe: &mut Probe<'_>,
    ) -> Result<Vec<Failing>> {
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
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let generators: Vec<String> = candidates
            .iter()
            .map(|it| it.whole.text(&site.atoms))
            .collect();
        let Some(mut probe) = self.compile(site, &generators, deadline)? else {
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
