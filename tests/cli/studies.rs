use std::collections::HashMap;
use std::path::Path;

use crate::experiments::dataset;
use crate::harness::{NUMBERS, graft};

/// The given `columns` of each finding.
pub(crate) fn findings(run: &Path, columns: &str) -> Vec<String> {
    let text = std::fs::read_to_string(run.join("findings.csv")).unwrap();
    let heading = text.lines().next().unwrap().split(',');
    let row = |line: &str| {
        let cells: HashMap<_, _> = heading.clone().zip(line.split(',')).collect();
        let shown: Vec<_> = columns
            .split(' ')
            .map(|it| cells[it])
            .map(|it| if it.is_empty() { "-" } else { it })
            .collect();
        shown.join(" ")
    };
    text.lines().skip(1).map(row).collect()
}

pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn hints_are_held_against_the_fix_and_shares_make_one_file() {
    let broken = NUMBERS.replace("return best", "return worst");
    let bugs = [
        ("Min-1", NUMBERS, "best > value"),
        ("Min-2", NUMBERS, "Integer.signum(value - best) < 0"),
        ("Min-3", &broken, ""),
    ];
    let work = dataset("given = \"statement\"", &bugs);
    graft(&work, "study hints test.toml --out run --shard 2/2").exits(0);
    let table = graft(&work, "study hints test.toml --out run --shard 1/2")
        .exits(0)
        .text();
    let found = findings(
        &work.path().join("run"),
        "bug technique outcome exact_rank values_found is_candidate",
    );
    assert_eq!(found.len(), 9);
    assert_eq!(found[0], "Min-1 corrected measured 1 true true");
    assert_eq!(found[4], "Min-2 corrected measured - true false");
    assert_eq!(found[8], "Min-3 - setup-error - - -");
    assert!(
        squeezed(&table).contains("|corrected|3|1|1|1|0.33|1|1|1|0.33|2|"),
        "{table}"
    );
    assert!(table.contains("1 of the 3 could not be studied"));
    assert_eq!(graft(&work, "tables run").exits(0).text(), table);
    assert_eq!(graft(&work, "status run --json").exits(0).json()["done"], 3);
    graft(&work, "run test.toml --out run").refuses("`techniques` is missing");
}
