//! Each baseline, on the kind of bug that it is known for.

use graft_testkit::TempDir;

use crate::default_technique::numbers;
use crate::harness::{changed_lines, graft};

fn patch(project: &TempDir, options: &str) -> String {
    let diff = graft(
        project,
        &format!("repair --max-patches 600 --technique {options}"),
    )
    .exits(0)
    .text();
    changed_lines(&diff)
        .join(" ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn jkali_takes_away_what_does_harm() {
    let it = numbers(
        "static int twice(int n) {\nint result = 2 * n;\nif (n > 3)\nresult++;\nreturn result;\n}",
        &[
            "assertEquals(10, Numbers.twice(5));",
            "assertEquals(4, Numbers.twice(2));",
        ],
    );
    assert_eq!(patch(&it, "jkali"), "-result++; +{}");
}

#[test]
fn jgenprog_brings_a_missing_statement_and_its_seed_decides() {
    let it = numbers(
        "int total, count;\nvoid add(int n) {\ntotal += n;\ncount++;\n}\nvoid clear() {\ncount = 0;\n}\nvoid start() {\ntotal = 0;\n}",
        &[
            "Numbers it = new Numbers(); it.add(4); it.add(3); assertEquals(7, it.total); it.clear(); assertEquals(0, it.total); assertEquals(0, it.count);",
        ],
    );
    let first = patch(&it, "jgenprog --seed 2");
    assert!(first.contains("+total = 0;"), "{first}");
    assert_eq!(patch(&it, "jgenprog --seed 2 --jobs 1"), first);
}

#[test]
fn nopol_changes_a_condition() {
    let it = numbers(
        "static String fit(int size, int room) {\nif (size < room) {\nreturn \"fits\";\n}\nreturn \"no\";\n}",
        &[
            "assertEquals(\"fits\", Numbers.fit(3, 3)); assertEquals(\"fits\", Numbers.fit(8, 8));",
            "assertEquals(\"fits\", Numbers.fit(2, 7)); assertEquals(\"no\", Numbers.fit(4, 3)); assertEquals(\"no\", Numbers.fit(9, 8));",
        ],
    );
    let found = patch(&it, "nopol");
    assert!(
        found.ends_with("+if (size <= room) {") || found.ends_with("+if (room >= size) {"),
        "{found}"
    );
}

#[test]
fn nopol_adds_a_missing_guard() {
    let it = numbers(
        "static int length(String text) {\nint length = 0;\nlength += text.length();\nreturn length;\n}",
        &[
            "assertEquals(0, Numbers.length(null));",
            "assertEquals(2, Numbers.length(\"ab\")); assertEquals(1, Numbers.length(\"c\"));",
        ],
    );
    let found = patch(&it, "nopol");
    assert!(found.contains("+if (text != null) {"), "{found}");
}

#[test]
fn hdrepair_makes_the_change_that_fixes_often_make() {
    let it = numbers(
        "static int area(int width, int height) {\nreturn Math.multiplyExact(width, width);\n}\nstatic int side(int height) {\nreturn height;\n}",
        &["assertEquals(6, Numbers.area(2, 3)); assertEquals(20, Numbers.area(5, 4));"],
    );
    let found = patch(&it, "hdrepair");
    assert!(
        found.ends_with("(width, height);") || found.ends_with("(height, width);"),
        "{found}"
    );
}
