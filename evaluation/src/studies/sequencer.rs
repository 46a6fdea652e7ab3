//! How often the learned model proposes the developer's fix of a line.

use super::{Findings, median};
use crate::summary::title;
use crate::table::{Cell, Table};

const RANKS: [usize; 4] = [1, 5, 10, 50];

pub(super) fn tables(rows: &Findings<'_>, published: bool) -> Vec<Table> {
    let columns = [
        "Project",
        "Bugs",
        "With candidates",
        "Identical: top 1",
        "5",
        "10",
        "50",
        "Median seconds a line",
    ];
    let mut table = Table::new(
        title("The learned model", &rows.distinct("dataset"), "statement"),
        &columns,
    );
    for (project, own) in rows
        .by("project")
        .into_iter()
        .chain([("All", rows.clone())])
    {
        let mut row = vec![
            project.into(),
            own.bugs().into(),
            own.count(|it| it.is("candidates")),
        ];
        row.extend(RANKS.map(|it| own.within("exact_rank", it)));
        row.push(Cell::figure(median(own.numbers("seconds")), 2));
        table.rows.push(row);
    }
    table.notes.push(format!("Model {}. No test is run, so a candidate that is only equivalent to the fix does not count.", rows.measured().distinct("model")));
    table.notes.extend(rows.failures());
    if published && rows.distinct("dataset") == "defects4j" {
        table.notes.push("Published, of 75 one-line bugs: 58 with candidates and 14 with a correct one, four of whose fixes were in the training data.".to_owned());
    }
    vec![table]
}
