//! The paper's Figures 1 and 2: which ingredients exist, and how soon each search finds them.

use super::{Finding, Findings};
use crate::table::{Cell, Table};

const PLACES: [&str; 4] = [
    "local_exact",
    "local_parameterized",
    "global_exact",
    "global_parameterized",
];
const RANKS: [usize; 4] = [50, 100, 200, 500];
const PUBLISHED_SIMPLE: usize = 103;

/// The bug, the four [`PLACES`], and the ranks of sharpFix and ssFix.
fn published_rows() -> Vec<Vec<&'static str>> {
    let lines = include_str!("../../published/simple-bugs.csv")
        .lines()
        .skip(1);
    lines.map(|it| it.split(',').collect()).collect()
}

fn conditions(rows: &Findings<'_>, published: bool) -> Vec<String> {
    let own = format!(
        "Of {} bugs. Leak filter {}, corpus {}.",
        rows.bugs(),
        rows.distinct("leak_filter"),
        rows.distinct("corpus")
    );
    let theirs =
        published.then(|| "Published: of 357 bugs. Leak filter paper, corpus MUSE.".to_owned());
    [Some(own), rows.failures(), theirs]
        .into_iter()
        .flatten()
        .collect()
}

pub(super) fn ingredients(all: &Findings<'_>, published: bool) -> Vec<Table> {
    let published = published && all.distinct("dataset") == "defects4j";
    let columns = [
        "Type",
        "Simple bugs",
        "Exact",
        "Parameterized",
        "Exact: local",
        "global",
        "Parameterized: local",
        "global",
    ];
    let counts = |name: &str, simple: usize, found: &[[bool; 4]]| {
        let count = |places: &[usize]| {
            found
                .iter()
                .filter(|it| places.iter().any(|&at| it[at]))
                .count()
                .into()
        };
        [name.into(), simple.into()]
            .into_iter()
            .chain([&[0, 2][..], &[1, 3], &[0], &[2], &[1], &[3]].map(count))
            .collect()
    };
    let own = |name: &str, rows: &Findings<'_>| {
        counts(
            name,
            rows.0.len(),
            &Vec::from_iter(rows.0.iter().map(|row| PLACES.map(|it| row.is(it)))),
        )
    };
    let (mut tables, filters) = (Vec::new(), all.by("leak_filter"));
    for (filter, rows) in &filters {
        let mut table = Table::new(
            format!(
                "Fix ingredients: {}, {filter} filter",
                all.distinct("dataset")
            ),
            &columns,
        );
        let simple = rows.only(|it| !it.text("type").is_empty());
        let mut types = simple.by("type");
        types.sort_by_key(|it| it.0);
        table.rows.extend(
            types
                .iter()
                .map(|(name, rows)| own(name, rows))
                .chain([own("Total", &simple)]),
        );
        let theirs: Vec<_> = published_rows()
            .iter()
            .map(|row| [1, 2, 3, 4].map(|at| row[at] == "true"))
            .collect();
        table
            .rows
            .extend(published.then(|| counts("Total (published)", PUBLISHED_SIMPLE, &theirs)));
        tables.push(Table {
            notes: conditions(rows, published),
            drawn: 3,
            ..table
        });
    }
    tables.extend(
        filters
            .first()
            .filter(|_| published)
            .map(|it| agreement(&it.1)),
    );
    tables
}

/// A fix that is not simple to us has no ingredient anywhere.
fn agreement(rows: &Findings<'_>) -> Table {
    let mut table = Table::new(
        "Local ingredients, against the authors' findings".to_owned(),
        &["Search", "Bugs in both", "Agree", "Differ"],
    );
    let (theirs, measured) = (published_rows(), rows.measured());
    let ours = |bug: &str| -> Option<&Finding> {
        measured.0.iter().copied().find(|it| it.text("bug") == bug)
    };
    let both: Vec<_> = theirs
        .iter()
        .filter_map(|it| Some((it, ours(it[0])?)))
        .collect();
    for (name, places) in [
        ("Exact", &[0][..]),
        ("Parameterized", &[1]),
        ("Both", &[0, 1]),
    ] {
        let differing = both.iter().filter(|(theirs, ours)| {
            places
                .iter()
                .any(|&at| (theirs[at + 1] == "true") != ours.is(PLACES[at]))
        });
        let differing: Vec<&str> = differing.map(|it| it.0[0]).collect();
        table.rows.push(vec![
            name.into(),
            both.len().into(),
            (both.len() - differing.len()).into(),
            Cell::Text(differing.join(" ")),
        ]);
    }
    table
}

pub(super) fn search(all: &Findings<'_>, published: bool) -> Vec<Table> {
    let published = published && all.distinct("dataset") == "defects4j";
    let table = |(filter, rows): (&str, Findings<'_>)| {
        let title = format!(
            "Promising candidates: {}, {filter} filter",
            all.distinct("dataset")
        );
        let mut table = Table::new(
            title,
            &[
                "Search",
                "Top 50",
                "Top 100",
                "Top 200",
                "Top 500",
                "Parameterized, top 500",
                "Simple bugs",
            ],
        );
        for (way, own) in rows
            .only(|it| !it.text("technique").is_empty())
            .by("technique")
        {
            let rest = [own.within("parameterized_rank", 500), own.bugs().into()];
            table.rows.push(
                [way.into()]
                    .into_iter()
                    .chain(RANKS.map(|it| own.within("exact_rank", it)))
                    .chain(rest)
                    .collect(),
            );
        }
        for (way, column, parameterized) in [
            ("sharpfix (published)", 5, 59),
            ("ssfix (published)", 6, 61),
        ]
        .into_iter()
        .filter(|_| published)
        {
            let within = |most| {
                published_rows()
                    .iter()
                    .filter(|row| row[column].parse().is_ok_and(|it: usize| it <= most))
                    .count()
                    .into()
            };
            table.rows.push(
                [way.into()]
                    .into_iter()
                    .chain(RANKS.map(within))
                    .chain([parameterized, PUBLISHED_SIMPLE].map(Cell::from))
                    .collect(),
            );
        }
        Table {
            notes: conditions(&rows, published),
            drawn: RANKS.len(),
            ..table
        }
    };
    all.by("leak_filter").into_iter().map(table).collect()
}
