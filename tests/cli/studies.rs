use std::collections::HashMap;
use std::path::Path;

use crate::experiments::{FIX, dataset, rows};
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
        squeezed(&table).contains("|1|1|1|0.33|2|0of0|0of2|"),
        "{table}"
    );
    assert!(table.contains("1 of the 3 could not be studied"));
    assert_eq!(graft(&work, "tables run").exits(0).text(), table);
    assert_eq!(graft(&work, "status run --json").exits(0).json()["done"], 3);
    graft(&work, "run test.toml --out run").refuses("`techniques` is missing");
}

#[test]
fn an_ingredient_is_sought_found_and_reused() {
    let bugs = [
        ("Min-1", NUMBERS, "value < best"),
        ("Min-2", NUMBERS, "Integer.signum(value - best) < 0"),
    ];
    let work = dataset("", &bugs);
    graft(&work, "study ingredients test.toml --out ingredients").exits(0);
    let found = findings(
        &work.path().join("ingredients"),
        "bug type local_exact local_parameterized global_exact",
    );
    assert_eq!(found[1], "Min-2 M2 false false false");
    assert!(
        found[0].starts_with("Min-1 M2") && found[0].ends_with("true false"),
        "{found:?}"
    );

    graft(&work, "study search test.toml --out search").exits(0);
    let ranks = findings(&work.path().join("search"), "bug technique exact_rank");
    assert!(
        ranks.contains(&"Min-1 sharpfix 2".to_owned())
            && ranks.contains(&"Min-2 sharpfix -".to_owned()),
        "{ranks:?}"
    );
    let page = graft(&work, "tables ingredients search --format html")
        .exits(0)
        .text();
    assert_eq!(page.matches("<svg").count(), 2);

    let table = graft(&work, "study reuse test.toml --out reuse")
        .exits(0)
        .text();
    let rows = rows(work.path().join("reuse"));
    assert_eq!(
        [&rows[0], &rows[2]],
        [
            "Min Min-1 sharpfix candidate plausible identical",
            "Min Min-2 sharpfix candidate ineligible"
        ]
    );
    assert!(
        squeezed(&table).contains("|Total|sharpfix|1|1|1|"),
        "{table}"
    );
}

#[test]
fn an_outside_tool_is_validated_and_judged_in_each_trial() {
    let settings = "techniques = [\"mine\", \"broken\"]\ntrials = 2\n\
        tools.mine.command = [\"sh\", \"-c\", \"grep -q ofSeveral $3 && rm -r src && cp $0/$2/* $1\", \"HOME\", \"{out}\", \"{seed}\", \"{failing}\"]\n\
        tools.broken.command = [\"sh\", \"-c\", \"exit 3\", \"{out}\"]";
    let patches = graft_testkit::folder(&[
        ("1/2.diff", &FIX.replace("FIXED", "value == best")),
        ("1/10.diff", &FIX.replace("FIXED", "value < best")),
        (
            "2/1.diff",
            "--- a/test/NumbersTest.java\n+++ b/test/NumbersTest.java\n@@ -1 +1 @@\n-import static org.junit.Assert.assertEquals;\n+import static org.junit.Assert.*;\n",
        ),
    ]);
    let work = dataset(
        &settings.replace("HOME", patches.path().to_str().unwrap()),
        &[("Min-1", NUMBERS, "value < best")],
    );
    graft(&work, "run test.toml --out run").exits(0);
    let expected = [
        "mine nothing plausible identical",
        "mine@2 nothing none",
        "broken nothing crash",
    ];
    assert_eq!(
        rows(work.path().join("run")),
        expected.map(|it| format!("Min Min-1 {it}"))
    );
    let log = |name: &str| {
        std::fs::read_to_string(work.path().join("run/bugs/Min-1").join(name)).unwrap()
    };
    assert!(
        log("mine.nothing.log").contains("2.diff: fails")
            && log("mine@2.nothing.log").contains("refused")
    );
    assert!(work.path().join("bugs/Min-1/src/Numbers.java").exists());

    assert!(
        log("broken.nothing.log")
            .contains("the tool ended with exit status: 3\nit left no *.diff or *.patch")
    );

    let mistyped = dataset(
        "techniques = \"mine\"\ntools.mine.command = [\"x\", \"{output}\"]",
        &[("Min-1", NUMBERS, "")],
    );
    graft(&mistyped, "run test.toml").refuses("has {output}, which is none of");
    let misnamed = dataset(
        "techniques = \"mien\"\ntools.mine.command = [\"x\", \"{out}\"]",
        &[("Min-1", NUMBERS, "")],
    );
    graft(&misnamed, "run test.toml").refuses(", mine");
}
