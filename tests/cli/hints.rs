use graft_testkit::TempDir;
use serde_json::Value;

use crate::default_technique::numbers;
use crate::harness::{changed_lines, graft};

/// The faulty statement is on line 3.
fn hints(project: &TempDir, options: &str) -> Vec<Value> {
    let advice = graft(
        project,
        &format!("hint --json --at Numbers.java:3 {options}"),
    )
    .exits(0)
    .json();
    advice["hints"].as_array().unwrap().clone()
}

fn worded(hint: &Value) -> String {
    ["action", "old", "new", "verdict"]
        .map(|it| hint[it].as_str().unwrap_or("-"))
        .join(" | ")
}

#[test]
fn a_loop_that_stops_early_reads_like_a_diagnostic() {
    let it = numbers(
        "static int sum(int n) { int total = 0;\n\tfor (int i = 1; i < n; i++) total += i;\nreturn total;\n}",
        &[
            "assertEquals(6, Numbers.sum(3));",
            "assertEquals(15, Numbers.sum(5));",
            "assertEquals(0, Numbers.sum(0));",
        ],
    );
    let text = graft(&it, "hint --top 1").exits(0).text();
    let expected = "hint: replace `i < n` by `i <= n`
 --> src/Numbers.java:3
3 | for (int i = 1; i < n; i++) total += i;
  |                 ^^^^^
  = with i = 3 and n = 3 this was false and had to be true
  = strong evidence: 11 states, with a wrong value in 2
  = with it, the tests that reach it pass";
    assert_eq!(
        text.trim_end()
            .replace("i = 5 and n = 5", "i = 3 and n = 3"),
        expected
    );
}

#[test]
fn each_kind_of_value_gets_its_hint() {
    let cases: [(&str, &[&str], &str); 5] = [
        (
            "static boolean f(int depth) {\nreturn true;\n}",
            &[
                "assertFalse(Numbers.f(2)); assertFalse(Numbers.f(-1));",
                "assertFalse(Numbers.f(-3));",
                "assertFalse(Numbers.f(1));",
                "assertTrue(Numbers.f(0));",
            ],
            "replace | true | depth == 0 | plausible",
        ),
        (
            "static double f(double net, double rate) {\nreturn net;\n}",
            &[
                "assertEquals(3.0, Numbers.f(2, 1.5), 0);",
                "assertEquals(8.75, Numbers.f(7, 1.25), 0);",
                "assertEquals(4.0, Numbers.f(4, 1), 0);",
            ],
            "insert | net | rate | plausible",
        ),
        (
            "static boolean f(String text) {\nreturn text.isEmpty();\n}",
            &[
                "assertTrue(Numbers.f(null));",
                "assertTrue(Numbers.f(\"\")); assertFalse(Numbers.f(\"a\"));",
            ],
            "insert | text.isEmpty() | text == null | plausible",
        ),
        (
            "enum State { OPEN, SHUT, LOST } static boolean f(State state) {\nreturn state == State.LOST;\n}",
            &[
                "assertTrue(Numbers.f(Numbers.State.SHUT));",
                "assertFalse(Numbers.f(Numbers.State.LOST));",
                "assertFalse(Numbers.f(Numbers.State.OPEN));",
            ],
            "replace | State.LOST | State.SHUT | plausible",
        ),
        (
            "static boolean f(char c) {\nreturn c >= 'a' && c <= 'z' && c != 'q';\n}",
            &[
                "assertTrue(Numbers.f('q'));",
                "for (char c : \"Aakprz{\".toCharArray()) assertEquals(Character.isLowerCase(c), Numbers.f(c));",
            ],
            "remove | c != 'q' |  | plausible",
        ),
    ];
    for (members, tests, expected) in cases {
        assert_eq!(worded(&hints(&numbers(members, tests), "")[0]), expected);
    }
}

#[test]
fn the_published_scoring_finds_the_missing_factor_by_correlation() {
    let tests = [(9, 1), (2, 7), (5, 3), (4, 8)]
        .map(|(a, b)| format!("assertEquals({}, Numbers.f({a}, {b}));", a * b));
    let it = numbers(
        "static int f(int a, int b) {\nreturn a + b;\n}",
        &tests.each_ref().map(String::as_str),
    );
    let found: Vec<_> = hints(&it, "--scoring published --top 20")
        .iter()
        .map(worded)
        .collect();
    assert!(
        found.iter().any(|it| it.contains("a * b"))
            && found.iter().any(|it| it.starts_with("remove")),
        "{found:#?}"
    );
}

#[test]
fn a_bad_probe_an_endless_loop_and_a_silent_site_each_cost_only_themselves() {
    let it = numbers(
        "static int f(int n) { int late; if (n > 99) late = 1; int spent = 0;\nwhile (spent < 2) spent++;\nfinal int two = 2; switch (n) { case two: break; }\nreturn n - 1;\n}",
        &[
            "assertEquals(4, Numbers.f(3));",
            "assertEquals(8, Numbers.f(7));",
        ],
    );
    assert_eq!(worded(&hints(&it, "")[0]), "retain | spent < 2 |  | -");
    graft(&it, "hint --at Numbers.java:4")
        .exits(1)
        .says("makes a failing test pass");
    assert!(
        graft(&it, "hint --top 1")
            .exits(0)
            .text()
            .starts_with("hint: replace `n - 1` by `n + 1`")
    );
}

#[test]
fn repair_ends_with_hints_or_with_what_they_synthesize() {
    let rows = [(2, 3, 5), (7, 1, 4), (3, 9, 2), (6, 4, 11)];
    let mut tests = rows
        .map(|(a, b, c)| format!("assertEquals({}, Numbers.f({a}, {b}, {c}));", a * b - c))
        .to_vec();
    tests.push(
        "assertEquals(0, Numbers.f(2, 3, 6)); assertEquals(0, Numbers.f(0, 8, 0));".to_owned(),
    );
    let it = numbers(
        "static int f(int a, int b, int c) {\nreturn 0;\n}",
        &tests.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let report = graft(&it, "repair --json --max-patches 3")
        .exits(1)
        .says("hint: replace `0` by `a * b - c`")
        .json();
    assert_eq!(report["hints"][0]["new"], "a * b - c");
    let run = graft(&it, "repair").exits(0).says("Made by synthesize");
    assert_eq!(changed_lines(&run.text())[1], "+return a * b - c;");
}

#[test]
fn two_changes_to_one_expression_make_one_compound_hint() {
    let it = numbers(
        "static boolean within(int x, int low, int high) {\nreturn x > low && x < high;\n}",
        &[
            "assertTrue(Numbers.within(2, 2, 6)); assertTrue(Numbers.within(-4, -4, 0));",
            "assertTrue(Numbers.within(6, 2, 6)); assertTrue(Numbers.within(9, 1, 9));",
            "assertTrue(Numbers.within(3, 2, 6)); assertFalse(Numbers.within(1, 2, 6)); assertFalse(Numbers.within(7, 2, 6));",
        ],
    );
    let best = &hints(&it, "")[0];
    assert_eq!(best["result"], "x >= low && x <= high", "{best}");
    assert_eq!(best["also"].as_array().unwrap().len(), 1);
}

#[test]
fn a_statement_on_the_line_of_its_guard_is_probed_too() {
    let it = numbers(
        "static int larger(int a, int b) {\nif (a > b) return b;\nreturn b;\n}",
        &[
            "assertEquals(5, Numbers.larger(5, 2)); assertEquals(9, Numbers.larger(9, 4));",
            "assertEquals(3, Numbers.larger(1, 3));",
        ],
    );
    assert_eq!(worded(&hints(&it, "")[0]), "replace | b | a | plausible");
    let unaided = graft(&it, "hint --json --top 30").exits(0).json();
    assert!(
        unaided["hints"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["line"] == 3 && worded(it) == "replace | b | a | plausible")
    );
}

#[test]
fn what_the_method_lacks_is_found_too() {
    let cases: [(&str, &str, &str); 4] = [
        (
            "static int f(int h, int m) {\nreturn h * 360 + m;\n}",
            "assertEquals(3602, Numbers.f(1, 2)); assertEquals(7205, Numbers.f(2, 5));",
            "h * 3600 + m",
        ),
        (
            "static int f(int h, int m) {\nreturn 7 * h - m;\n}",
            "assertEquals(21, Numbers.f(5, 2)); assertEquals(-14, Numbers.f(9, 11));",
            "7 * (h - m)",
        ),
        (
            "static int f(int h, int m) {\nreturn minus(h, m);\n}\nstatic int minus(int a, int b) { return a - 3 * b; }",
            "assertEquals(-13, Numbers.f(5, 2)); assertEquals(-16, Numbers.f(9, 11));",
            "minus(m, h)",
        ),
        (
            "static boolean f(int n) {\nreturn n > 0;\n}\nstatic boolean isListed(int n) { return \"-3 4 9 15\".contains(\"\" + n); }",
            "assertFalse(Numbers.f(7)); assertTrue(Numbers.f(9)); assertFalse(Numbers.f(2)); assertTrue(Numbers.f(4)); assertFalse(Numbers.f(-3)); assertFalse(Numbers.f(12));",
            "n > 0 && isListed(n)",
        ),
    ];
    for (members, test, result) in cases {
        let best = &hints(
            &numbers(members, &Vec::from_iter(test.split_inclusive(';'))),
            "",
        )[0];
        assert_eq!(
            [&best["result"], &best["verdict"]],
            [result, "plausible"],
            "{best}"
        );
    }
}
