//! How near hints come to the developers' fixes.

use super::{Findings, median};
use crate::summary::title;
use crate::table::{Cell, Table};

const RANKS: [usize; 3] = [1, 5, 10];

pub(super) fn tables(all: &Findings<'_>, _published: bool) -> Vec<Table> {
    let mut tables = Vec::new();
    for (given, rows) in all.by("given") {
        let title = |what| title(what, &rows.distinct("dataset"), given);
        let budget = format!(
            "Budget {} s a bug. The scorings share their probes; only the corrected one ranks by verdicts.",
            rows.distinct("budget_seconds")
        );
        let notes: Vec<String> = std::iter::once(budget).chain(rows.failures()).collect();
        tables.extend(
            [
                rankings(title("Hints"), &rows),
                probes(title("Probes for hints"), &rows),
            ]
            .map(|it| Table {
                notes: notes.clone(),
                ..it
            }),
        );
    }
    tables
}

fn rankings(title: String, rows: &Findings<'_>) -> Table {
    let columns = [
        "Scoring",
        "Bugs",
        "Useful: top 1",
        "5",
        "10",
        "MRR",
        "Exact: top 1",
        "5",
        "10",
        "MRR",
        "Passes: top 10",
        "Innocent cleared",
        "Faulty cleared",
    ];
    let mut table = Table::new(title, &columns);
    for (scoring, own) in rows.measured().by("technique") {
        let mut row = vec![scoring.into(), rows.bugs().into()];
        for column in ["useful_rank", "exact_rank"] {
            row.extend(RANKS.map(|it| own.within(column, it)));
            row.push(Cell::figure(
                Some(own.numbers(column).map(f64::recip).sum::<f64>() / rows.bugs() as f64),
                2,
            ));
        }
        let cleared = |kind: &str| {
            Cell::Text(format!(
                "{} of {}",
                own.numbers(&format!("{kind}_cleared")).sum::<f64>().abs(),
                own.numbers(kind).sum::<f64>().abs()
            ))
        };
        row.extend([
            own.within("passing_rank", 10),
            cleared("innocent"),
            cleared("faulty"),
        ]);
        table.rows.push(row);
    }
    table
}

fn probes(title: String, rows: &Findings<'_>) -> Table {
    let columns = [
        "Bugs",
        "Fault probed",
        "Values found",
        "Fix among candidates",
        "Noise known",
        "Noisy",
        "Most noise",
        "Median seconds a statement",
    ];
    let own = rows.only(|it| it.text("technique") == "corrected");
    let per_statement = own.0.iter().filter_map(|it| {
        Some(it.number("seconds")? / (it.number("innocent")? + it.number("faulty")?))
    });
    let mut table = Table::new(title, &columns);
    table.rows.push(vec![
        rows.bugs().into(),
        own.count(|it| it.is("faulty")),
        own.count(|it| it.is("values_found")),
        own.count(|it| it.is("is_candidate")),
        own.numbers("noise").count().into(),
        own.count(|it| it.is("noise")),
        Cell::figure(own.numbers("noise").reduce(f64::max), 2),
        Cell::figure(median(per_statement.filter(|it| it.is_finite())), 1),
    ]);
    table
}
