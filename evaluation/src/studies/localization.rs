//! How well bug reports locate their fixes.

use std::collections::HashSet;

use super::statistics::{cliffs_delta, wilcoxon};
use super::{Finding, Findings, median};
use crate::table::{Cell, Table};

const LEVELS: [&str; 2] = ["file", "method"];
const LINES: [usize; 4] = [100, 500, 1000, 5000];
const RANKS: [usize; 3] = [1, 5, 10];
/// In the published study these listed only the best tenth of the modules.
const CUT_SHORT: [&str; 3] = ["bluir", "amalgam", "blia"];

#[derive(Clone, Copy)]
enum Metric {
    Map,
    Mrr,
    Lines(usize),
}

impl Metric {
    fn name(self) -> String {
        match self {
            Self::Map => "MAP".to_owned(),
            Self::Mrr => "MRR".to_owned(),
            Self::Lines(most) => format!("Top-{most} LOC"),
        }
    }

    fn of(self, rows: &Findings<'_>, level: &str) -> f64 {
        let sum: f64 = match self {
            Self::Map => rows.numbers(&format!("{level}_ap")).sum(),
            Self::Mrr => rows.numbers(&format!("{level}_rank")).map(f64::recip).sum(),
            Self::Lines(most) => rows
                .numbers(&format!("{level}_lines"))
                .filter(|&it| it < most as f64)
                .count() as f64,
        };
        sum / rows.0.len() as f64
    }
}

pub(super) fn tables(all: &Findings<'_>, published: bool) -> Vec<Table> {
    if all.distinct("dataset") != "reports" {
        return vec![fusion(all)];
    }
    let rows = all.measured();
    let is_missed = |row: &Finding| {
        let depth = |level| {
            if CUT_SHORT.contains(&row.text("technique")) {
                row.number(&format!("{level}s"))
                    .map(|it| (it / 10.0).ceil())
            } else {
                Some(f64::MAX)
            }
        };
        row.text("technique") != "graft"
            && LEVELS.iter().any(|level| {
                row.number(&format!("{level}_rank"))
                    .is_none_or(|it| Some(it) > depth(level))
            })
    };
    let missed: HashSet<&str> = rows
        .only(is_missed)
        .0
        .iter()
        .map(|it| it.text("bug"))
        .collect();
    let kept = rows.only(|it| !missed.contains(it.text("bug")));
    let mut tables = vec![
        by_project("all reports", &rows, published),
        by_project(
            "without reports that a published technique misses, as in the published study",
            &kept,
            published,
        ),
        overall(&rows),
    ];
    tables.extend((rows.by("project").len() > 1).then(|| levels(&rows)));
    tables[0].notes.push("A report counts if it has dates, a version, and a commit that names it and changes a method of that version.".to_owned());
    tables[0].notes.extend(
        all.only(|it| it.text("outcome") != "measured")
            .0
            .iter()
            .map(|it| {
                format!(
                    "{} could not be studied: {}",
                    it.text("project"),
                    it.text("error")
                )
            }),
    );
    tables
}

/// A project's, at file and at method level.
fn published_map(project: &str, technique: &str) -> Option<[f64; 2]> {
    let mut rows = include_str!("../../published/finerbench4bl.csv")
        .lines()
        .map(|it| Vec::from_iter(it.split(',')));
    let row = rows.find(|it| it[0].eq_ignore_ascii_case(project) && it[1] == technique)?;
    Some([row[3].parse().ok()?, row[4].parse().ok()?])
}

fn by_project(which: &str, rows: &Findings<'_>, published: bool) -> Table {
    let (techniques, mut projects) = (rows.by("technique"), rows.by("project"));
    projects.sort_by_key(|it| it.0);
    let columns: Vec<&str> = ["Project", "Reports"]
        .into_iter()
        .chain(techniques.iter().map(|it| it.0))
        .collect();
    let mut table = Table::new(
        format!("MAP by bug reports, file / method: {which}"),
        &columns,
    );
    let mean = |all: Option<Vec<[f64; 2]>>| {
        let mean = |all: &[[f64; 2]], level: usize| {
            all.iter().map(|it| it[level]).sum::<f64>() / all.len() as f64 + 0.0
        };
        all.map_or(Cell::Empty, |it| {
            Cell::Text(format!("{:.3} / {:.3}", mean(&it, 0), mean(&it, 1)))
        })
    };
    let alone = projects.iter().map(|it| (it.0, std::slice::from_ref(it)));
    for (name, group) in alone.chain((projects.len() > 1).then_some(("Mean", &projects[..]))) {
        let ours = |technique: &str| {
            mean(Some(
                group
                    .iter()
                    .map(|(_, rows)| {
                        LEVELS.map(|it| {
                            Metric::Map.of(&rows.only(|it| it.text("technique") == technique), it)
                        })
                    })
                    .collect(),
            ))
        };
        let reports = group.iter().map(|it| it.1.bugs()).sum::<usize>();
        table.rows.push(
            [name.into(), reports.into()]
                .into_iter()
                .chain(techniques.iter().map(|it| ours(it.0)))
                .collect(),
        );
        let theirs: Vec<Cell> = techniques
            .iter()
            .map(|(technique, _)| {
                mean(
                    group
                        .iter()
                        .map(|it| published_map(it.0, technique))
                        .collect(),
                )
            })
            .collect();
        if published && theirs.iter().any(|it| *it != Cell::Empty) {
            table.rows.push(
                [Cell::Text(format!("{name} (published)")), Cell::Empty]
                    .into_iter()
                    .chain(theirs)
                    .collect(),
            );
        }
    }
    table
}

fn metrics() -> impl Iterator<Item = Metric> {
    [Metric::Map, Metric::Mrr]
        .into_iter()
        .chain(LINES.map(Metric::Lines))
}

fn overall(rows: &Findings<'_>) -> Table {
    let names: Vec<String> = metrics().map(Metric::name).collect();
    let columns: Vec<&str> = ["Technique", "Level"]
        .into_iter()
        .chain(names.iter().map(String::as_str))
        .collect();
    let mut table = Table::new(
        "Localization by bug reports: means over the projects".to_owned(),
        &columns,
    );
    for (technique, own) in rows.by("technique") {
        let projects = own.by("project");
        for level in LEVELS {
            let mean = |metric: Metric| {
                Cell::figure(
                    Some(
                        projects
                            .iter()
                            .map(|it| metric.of(&it.1, level))
                            .sum::<f64>()
                            / projects.len() as f64,
                    ),
                    3,
                )
            };
            table.rows.push(
                [technique.into(), level.into()]
                    .into_iter()
                    .chain(metrics().map(mean))
                    .collect(),
            );
        }
    }
    table
}

fn levels(rows: &Findings<'_>) -> Table {
    let columns = [
        "Technique",
        "Metric",
        "Median: file",
        "method",
        "Wilcoxon p",
        "Cliff's delta",
        "Size",
    ];
    let mut table = Table::new(
        "Methods against files, over the projects".to_owned(),
        &columns,
    );
    for (technique, own) in rows.by("technique") {
        for metric in [Metric::Map, Metric::Mrr, Metric::Lines(1000)] {
            let pairs: Vec<_> = own
                .by("project")
                .iter()
                .map(|it| (metric.of(&it.1, "method"), metric.of(&it.1, "file")))
                .collect();
            let (delta, size) = cliffs_delta(&pairs);
            let figures = [
                median(pairs.iter().map(|it| it.1)),
                median(pairs.iter().map(|it| it.0)),
                wilcoxon(&pairs),
                Some(delta),
            ];
            table.rows.push(
                [technique.into(), Cell::Text(metric.name())]
                    .into_iter()
                    .chain(figures.map(|it| Cell::figure(it, 3)))
                    .chain([size.into()])
                    .collect(),
            );
        }
    }
    table
        .notes
        .push("A positive delta favours methods.".to_owned());
    table
}

fn fusion(rows: &Findings<'_>) -> Table {
    let columns = [
        "By",
        "Bugs",
        "Method: top 1",
        "5",
        "10",
        "Statement: top 1",
        "5",
        "10",
    ];
    let mut table = Table::new(
        format!(
            "Localization by tests and reports: {}",
            rows.distinct("dataset")
        ),
        &columns,
    );
    for (technique, own) in rows.measured().by("technique") {
        let statements = RANKS.map(|it| {
            if technique == "report" {
                Cell::Empty
            } else {
                own.within("statement_rank", it)
            }
        });
        table.rows.push(
            [technique.into(), rows.bugs().into()]
                .into_iter()
                .chain(RANKS.map(|it| own.within("method_rank", it)))
                .chain(statements)
                .collect(),
        );
    }
    table.notes.extend(rows.failures());
    table
}
