//! The findings of studies, and their tables.

mod hints;
mod localization;
mod retrieval;
mod sequencer;
mod statistics;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use graft_project::Problem;
use graft_project::text::{Sheet, column_name, undefuse};

use crate::results::{Source, texts};
use crate::table::{Cell, Table};

const KEY: [&str; 7] = [
    "study",
    "dataset",
    "bug",
    "technique",
    "given",
    "leak_filter",
    "outcome",
];
const STUDIES: [(&str, Tables); 5] = [
    ("localization", localization::tables),
    ("hints", hints::tables),
    ("ingredients", retrieval::ingredients),
    ("search", retrieval::search),
    ("sequencer", sequencer::tables),
];

/// From one study's findings on one dataset, and whether to show the published figures too.
type Tables = fn(&Findings<'_>, bool) -> Vec<Table>;

/// A row of `findings.csv`. Truth values and numbers are read as numbers.
pub(crate) struct Finding(HashMap<String, (String, Option<f64>)>);

impl Finding {
    pub(crate) fn read(sheet: &Sheet, name: &Path) -> Result<Vec<Self>> {
        let source = Source { sheet, name };
        let raw = source.raw()?;
        let mut rows: Vec<Self> = (0..raw.height()).map(|_| Self(HashMap::new())).collect();
        for column in raw.get_column_names() {
            for (row, cell) in rows.iter_mut().zip(texts(&raw, column)?) {
                let cell = undefuse(cell.trim());
                let truth = ["false", "true"]
                    .iter()
                    .position(|it| it.eq_ignore_ascii_case(cell));
                let number = truth.map(|it| it as f64).or_else(|| sheet.number(cell));
                row.0.insert(column_name(column), (cell.to_owned(), number));
            }
        }
        for (at, row) in rows.iter().enumerate().filter(|it| !it.1.is_blank()) {
            let unreadable = row
                .0
                .iter()
                .find(|(name, it)| is_measure(name) && !it.0.is_empty() && it.1.is_none());
            if row.number("format") > Some(1.0)
                || STUDIES.iter().all(|it| it.0 != row.text("study"))
            {
                let advice = format!(
                    "upgrade graft; it knows format 1 of {}",
                    STUDIES.map(|it| it.0).join(", ")
                );
                return Err(source.wrong(at, "study", row.text("study"), &advice).into());
            } else if let Some((column, (cell, _))) = unreadable {
                return Err(source
                    .wrong(at, column, cell, "write a plain number, true or false")
                    .into());
            }
        }
        rows.retain(|it| !it.is_blank());
        Ok(rows)
    }

    fn is_blank(&self) -> bool {
        self.0.values().all(|it| it.0.is_empty())
    }

    fn text(&self, column: &str) -> &str {
        self.0.get(column).map_or("", |it| &it.0)
    }

    fn number(&self, column: &str) -> Option<f64> {
        self.0.get(column)?.1
    }

    fn is(&self, column: &str) -> bool {
        self.number(column).is_some_and(|it| it != 0.0)
    }
}

/// Every column of a study holds numbers or truth values, but these.
fn is_measure(column: &str) -> bool {
    let is_words = ["project", "error", "corpus", "type", "model"].contains(&column);
    !KEY.contains(&column) && !is_words && !column.is_empty()
}

/// Some rows of one study.
#[derive(Clone)]
struct Findings<'a>(Vec<&'a Finding>);

impl<'a> Findings<'a> {
    /// In the order in which the values first come.
    fn by(&self, column: &str) -> Vec<(&'a str, Self)> {
        let (mut groups, mut places) = (Vec::<(&str, Self)>::new(), HashMap::new());
        for &row in &self.0 {
            let at = *places.entry(row.text(column)).or_insert(groups.len());
            if at == groups.len() {
                groups.push((row.text(column), Self(Vec::new())));
            }
            groups[at].1.0.push(row);
        }
        groups
    }

    fn only(&self, keep: impl Fn(&Finding) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|it| keep(it)).collect())
    }

    fn measured(&self) -> Self {
        self.only(|it| it.text("outcome").eq_ignore_ascii_case("measured"))
    }

    /// With those that could not be studied.
    fn bugs(&self) -> usize {
        self.0
            .iter()
            .map(|it| it.text("bug"))
            .collect::<HashSet<_>>()
            .len()
    }

    fn count(&self, is_it: impl Fn(&Finding) -> bool) -> Cell {
        self.0.iter().filter(|it| is_it(it)).count().into()
    }

    fn within(&self, column: &str, rank: usize) -> Cell {
        self.count(|it| it.number(column).is_some_and(|it| it <= rank as f64))
    }

    fn numbers(&self, column: &str) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(move |it| it.number(column))
    }

    fn distinct(&self, column: &str) -> String {
        let values: BTreeSet<&str> = self.0.iter().map(|it| it.text(column)).collect();
        Vec::from_iter(values).join(" or ")
    }

    fn failures(&self) -> Option<String> {
        let failed = self.bugs() - self.measured().bugs();
        (failed > 0).then(|| {
            format!(
                "{failed} of the {} could not be studied, and count as misses.",
                self.bugs()
            )
        })
    }
}

fn median(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let mut numbers: Vec<f64> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    Some((numbers.get(numbers.len() / 2)? + numbers[(numbers.len() - 1) / 2]) / 2.0)
}

pub(crate) fn refuse_repeats(findings: &[Finding]) -> Result<(), Problem> {
    let mut seen = HashSet::new();
    match findings
        .iter()
        .find(|row| !seen.insert(KEY.map(|it| row.text(it))))
    {
        None => Ok(()),
        Some(row) => Err(Problem::new(
            format!(
                "{} has two rows for {} in the study of {}",
                row.text("bug"),
                row.text("technique"),
                row.text("study")
            ),
            "make tables of each run by itself",
        )),
    }
}

pub(crate) fn tables(findings: &[Finding], published: bool) -> Vec<Table> {
    let mut tables = Vec::new();
    for (study, make) in STUDIES {
        let own = Findings(
            findings
                .iter()
                .filter(|it| it.text("study") == study)
                .collect(),
        );
        tables.extend(
            BTreeMap::from_iter(own.by("dataset"))
                .values()
                .flat_map(|it| make(it, published)),
        );
    }
    tables
}
