//! The tables.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use polars::prelude::*;

use crate::results::{CONDITIONS, GIVEN, Results, texts};
use crate::studies;
use crate::table::{Cell, Table};

/// The rows of one dataset under one setting.
pub(crate) struct Section {
    pub(crate) dataset: String,
    pub(crate) given: String,
    pub(crate) techniques: Vec<(String, DataFrame)>,
    frame: DataFrame,
}

impl Results {
    pub fn tables(&self) -> Result<Vec<Table>> {
        let sections = self.sections()?;
        let mut tables = Vec::new();
        for section in &sections {
            let mut own = vec![section.repairs()?];
            let given_nothing = sections
                .iter()
                .find(|other| other.dataset == section.dataset && other.given == GIVEN[0]);
            own.extend(
                given_nothing
                    .filter(|_| section.given != GIVEN[0])
                    .map(|it| section.gain_over(it))
                    .transpose()?,
            );
            own.extend([section.overlap()?, section.donors()?]);
            let shared = section.shared_bugs()?;
            let count = shared.as_ref().map(|shared| {
                format!(
                    "Not every technique has a row for every bug; all have one for {}.",
                    shared.len()
                )
            });
            let notes = |of: &Section| -> Result<Vec<String>> {
                Ok(of.conditions()?.into_iter().chain(count.clone()).collect())
            };
            let of_all = notes(section)?;
            own.iter_mut().for_each(|it| it.notes.clone_from(&of_all));
            if let Some(shared) = shared.filter(|it| !it.is_empty()) {
                let part = section.among(&shared)?;
                let table = Table {
                    notes: notes(&part)?,
                    ..part.totals()?
                };
                own.insert(1, table);
            }
            tables.extend(own.into_iter().filter(|table| !table.rows.is_empty()));
        }
        tables.extend(studies::tables(&self.findings, self.shows_published));
        Ok(tables)
    }

    pub(crate) fn sections(&self) -> Result<Vec<Section>> {
        let mut sections = Vec::new();
        for (dataset, rows) in groups(&self.frame, "dataset")? {
            let mut settings = groups(&rows, "given")?;
            settings.sort_by_key(|(given, _)| GIVEN.iter().position(|known| known == given));
            for (given, frame) in settings {
                sections.push(Section {
                    dataset: dataset.clone(),
                    given,
                    techniques: groups(&frame, "technique")?,
                    frame,
                });
            }
        }
        Ok(sections)
    }
}

/// Sorted by the column's value, so that the order of the rows does not show in a table.
fn groups(frame: &DataFrame, column: &str) -> Result<Vec<(String, DataFrame)>> {
    let named = |group: DataFrame| {
        let name = texts(&group, column)?.next().unwrap_or_default().to_owned();
        Ok((name, group))
    };
    let mut groups = frame
        .partition_by([column], true)?
        .into_iter()
        .map(named)
        .collect::<Result<Vec<_>>>()?;
    groups.retain(|(_, group)| group.height() > 0);
    groups.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(groups)
}

pub(crate) fn only(frame: &DataFrame, flag: &str) -> Result<DataFrame> {
    Ok(frame.filter(frame.column(flag)?.bool()?)?)
}

fn count(frame: &DataFrame, flag: &str) -> Result<Cell> {
    Ok(Cell::Count(
        frame.column(flag)?.bool()?.sum().unwrap_or(0) as usize
    ))
}

fn bugs(frame: &DataFrame) -> Result<HashSet<&str>> {
    Ok(texts(frame, "bug")?.collect())
}

fn among(frame: &DataFrame, bugs: &HashSet<&str>) -> Result<DataFrame> {
    Ok(frame.filter(&texts(frame, "bug")?.map(|bug| bugs.contains(bug)).collect())?)
}

pub(crate) fn title(what: &str, dataset: &str, given: &str) -> String {
    format!(
        "{what}: {dataset}, given {}{given}",
        if given == GIVEN[0] { "" } else { "the " }
    )
}

impl Section {
    pub(crate) fn title(&self, what: &str) -> String {
        title(what, &self.dataset, &self.given)
    }

    /// The shape of the paper's Tables I, II and III.
    fn repairs(&self) -> Result<Table> {
        let columns = [
            "Project",
            "Technique",
            "Bugs",
            "Plausible",
            "Correct",
            "Min (minutes)",
            "Max",
            "Median",
            "Mean",
            "Unlabelled",
            "Not run",
        ];
        let mut table = Table::new(self.title("Repairs"), &columns);
        let projects = groups(&self.frame, "project")?;
        // A line for each project says nothing where there is only one.
        for (project, rows) in projects.iter().filter(|_| projects.len() > 1) {
            for (technique, rows) in groups(rows, "technique")? {
                table.rows.push(figures(project, &technique, &rows)?);
            }
        }
        for (technique, rows) in &self.techniques {
            table.rows.push(figures("Total", technique, rows)?);
        }
        Ok(table)
    }

    /// The bugs that every technique has a row for, or `None` if those are all the bugs.
    fn shared_bugs(&self) -> Result<Option<HashSet<&str>>> {
        let mut shared = bugs(&self.frame)?;
        let all = shared.len();
        for (_, rows) in &self.techniques {
            let own = bugs(rows)?;
            shared.retain(|bug| own.contains(bug));
        }
        Ok((shared.len() < all).then_some(shared))
    }

    fn among(&self, bugs: &HashSet<&str>) -> Result<Self> {
        let frame = among(&self.frame, bugs)?;
        Ok(Self {
            dataset: self.dataset.clone(),
            given: self.given.clone(),
            techniques: groups(&frame, "technique")?,
            frame,
        })
    }

    /// For the shared bugs: totals that can be compared, where those of `repairs` cannot.
    fn totals(&self) -> Result<Table> {
        let mut table = Table::new(
            self.title("On the bugs that all techniques share"),
            &["Technique", "Bugs", "Plausible", "Correct"],
        );
        for (technique, rows) in &self.techniques {
            table.rows.push(vec![
                technique.as_str().into(),
                rows.height().into(),
                count(rows, "plausible")?,
                count(rows, "correct")?,
            ]);
        }
        Ok(table)
    }

    /// The paper's E1 and E2: what knowing the place gains, on the bugs that were run both ways.
    fn gain_over(&self, given_nothing: &Self) -> Result<Table> {
        let columns = [
            "Technique",
            "Bugs",
            "Plausible",
            "Correct",
            "Plausible given nothing",
            "Correct given nothing",
        ];
        let mut table = Table::new(self.title("Against the same bugs given nothing"), &columns);
        for (technique, told) in &self.techniques {
            if let Some((_, untold)) = given_nothing
                .techniques
                .iter()
                .find(|(other, _)| other == technique)
            {
                let (told, untold) = (among(told, &bugs(untold)?)?, among(untold, &bugs(told)?)?);
                let counts = [
                    count(&told, "plausible")?,
                    count(&told, "correct")?,
                    count(&untold, "plausible")?,
                    count(&untold, "correct")?,
                ];
                table.rows.push(
                    [technique.as_str().into(), told.height().into()]
                        .into_iter()
                        .chain(counts)
                        .collect(),
                );
            }
        }
        Ok(table)
    }

    fn overlap(&self) -> Result<Table> {
        let shared: Vec<String> = self
            .techniques
            .iter()
            .map(|(name, _)| format!("Also by {name}"))
            .collect();
        let columns: Vec<&str> = ["Technique", "Correct", "By no other"]
            .into_iter()
            .chain(shared.iter().map(String::as_str))
            .collect();
        let mut table = Table::new(self.title("Overlap of correct repairs"), &columns);
        let correct = self
            .techniques
            .iter()
            .map(|(_, rows)| only(rows, "correct"))
            .collect::<Result<Vec<_>>>()?;
        let sets = correct.iter().map(bugs).collect::<Result<Vec<_>>>()?;
        for (index, own) in sets.iter().enumerate().filter(|_| sets.len() > 1) {
            let alone = own
                .iter()
                .filter(|bug| sets.iter().filter(|set| set.contains(*bug)).count() == 1)
                .count();
            let mut row = vec![
                self.techniques[index].0.as_str().into(),
                own.len().into(),
                alone.into(),
            ];
            row.extend(sets.iter().enumerate().map(|(other, set)| {
                if other == index {
                    Cell::Empty
                } else {
                    own.intersection(set).count().into()
                }
            }));
            table.rows.push(row);
        }
        Ok(table)
    }

    fn donors(&self) -> Result<Table> {
        let mut table = Table::new(
            self.title("Where donors came from"),
            &["Technique", "Donor", "Plausible", "Correct"],
        );
        for (technique, rows) in &self.techniques {
            for (origin, rows) in groups(&only(rows, "plausible")?, "donor_origin")?
                .iter()
                .filter(|(origin, _)| !origin.is_empty())
            {
                table.rows.push(vec![
                    technique.as_str().into(),
                    origin.as_str().into(),
                    rows.height().into(),
                    count(rows, "correct")?,
                ]);
            }
        }
        Ok(table)
    }

    /// One sentence for each technique.
    fn conditions(&self) -> Result<Vec<String>> {
        let describe = |(technique, rows): &(String, DataFrame)| {
            let values = |column: &str, suffix: &str| -> Result<Option<String>> {
                let distinct: BTreeSet<&str> = texts(rows, column)?
                    .filter(|value| !value.is_empty())
                    .collect();
                let shown =
                    |value: &str| value.strip_suffix(".0").unwrap_or(value).to_owned() + suffix;
                Ok(distinct
                    .into_iter()
                    .take(5)
                    .map(shown)
                    .reduce(|a, b| format!("{a} or {b}")))
            };
            let [budget, patches, filter, corpus] = CONDITIONS;
            let stated = |value: Option<String>| value.unwrap_or("not stated".to_owned());
            let limit = values(patches, " patches")?
                .map(|limit| format!(" or {limit}"))
                .unwrap_or_default();
            let origins = groups(&only(rows, "correct")?, "donor_origin")?;
            let origins = origins
                .iter()
                .filter(|(origin, _)| !origin.is_empty())
                .map(|(origin, rows)| format!("{} {origin}", rows.height()));
            let donors = origins
                .reduce(|a, b| format!("{a}, {b}"))
                .map(|list| format!("; donors of correct patches: {list}"));
            Ok(format!(
                "{technique}: budget {}{limit}, leak filter {}, corpus {}{}.",
                stated(values(budget, " s")?),
                stated(values(filter, "")?),
                stated(values(corpus, "")?),
                donors.unwrap_or_default(),
            ))
        };
        self.techniques.iter().map(describe).collect()
    }
}

/// The minutes are those of the plausible runs. Bugs that could not run stay among the bugs.
fn figures(project: &str, technique: &str, rows: &DataFrame) -> Result<Vec<Cell>> {
    let seconds = rows
        .column("seconds")?
        .f64()?
        .filter(rows.column("plausible")?.bool()?)?;
    let mut row = vec![
        project.into(),
        technique.into(),
        rows.height().into(),
        count(rows, "plausible")?,
        count(rows, "correct")?,
    ];
    row.extend(
        [
            seconds.min(),
            seconds.max(),
            seconds.median(),
            seconds.mean(),
        ]
        .map(Cell::minutes),
    );
    row.extend([count(rows, "unlabelled")?, count(rows, "not_run")?]);
    Ok(row)
}
