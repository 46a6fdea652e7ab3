//! `findings.csv`: a row for each bug and each thing that a study compares.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Study;
use crate::record::{FORMAT, Record};
use crate::run::sheet;

pub(crate) const FINDINGS: &str = "findings.csv";
const KEY: [&str; 7] = [
    "study",
    "dataset",
    "project",
    "bug",
    "technique",
    "given",
    "outcome",
];
const CONDITIONS: [&str; 5] = ["error", "budget_seconds", "leak_filter", "corpus", "format"];

/// What was measured of one technique on one bug.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(crate) technique: String,
    /// Where a task measures several bugs, such as the reports of a project.
    pub(crate) bug: Option<String>,
    /// By the column's name.
    cells: Vec<(String, String)>,
}

impl Measured {
    pub(crate) fn of(technique: impl ToString) -> Self {
        Self {
            technique: technique.to_string(),
            ..Self::default()
        }
    }

    pub(crate) fn with(self, column: &str, value: impl ToString) -> Self {
        self.with_some(column, Some(value))
    }

    /// The cell is empty for `None`.
    pub(crate) fn with_some(mut self, column: &str, value: Option<impl ToString>) -> Self {
        self.cells.push((
            column.to_owned(),
            value.map(|it| it.to_string()).unwrap_or_default(),
        ));
        self
    }
}

/// Four decimals.
pub(crate) fn rounded(number: f64) -> f64 {
    // An empty sum is -0.
    (number * 1e4).round() / 1e4 + 0.0
}

/// A task that failed has one row, without measures.
pub(crate) fn write<'a>(
    path: &Path,
    study: Study,
    tasks: impl Iterator<Item = (&'a Record, &'a [Measured])> + Clone,
) -> Result<()> {
    let mut measures: Vec<&str> = Vec::new();
    for (column, _) in tasks.clone().flat_map(|it| it.1).flat_map(|it| &it.cells) {
        if !measures.contains(&column.as_str()) {
            measures.push(column);
        }
    }
    let heading = KEY.iter().chain(&measures).chain(&CONDITIONS);
    let mut rows = vec![heading.map(|&it| it.to_owned()).collect()];
    for (record, found) in tasks {
        let nothing = [Measured::default()];
        for measured in if found.is_empty() { &nothing } else { found } {
            let cell = |column: &&str| {
                measured
                    .cells
                    .iter()
                    .find(|it| it.0 == *column)
                    .map(|it| it.1.clone())
                    .unwrap_or_default()
            };
            let key = [
                study.to_string(),
                record.dataset.clone(),
                record.project.clone(),
                measured.bug.as_ref().unwrap_or(&record.bug).clone(),
                measured.technique.clone(),
                record.given.to_string(),
                record.outcome.to_string(),
            ];
            let conditions = [
                record.error.clone(),
                record.budget_seconds.to_string(),
                record.leak_filter.clone(),
                record.corpus.clone(),
                FORMAT.to_string(),
            ];
            rows.push(
                key.into_iter()
                    .chain(measures.iter().map(cell))
                    .chain(conditions)
                    .collect::<Vec<_>>(),
            );
        }
    }
    sheet::write(path, &rows)
}
