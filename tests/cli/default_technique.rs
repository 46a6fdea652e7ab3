//! What the default technique does beyond one edit at one statement.

use graft_testkit::TempDir;

use crate::harness::{changed_lines, graft, project};

fn tests(methods: &[&str]) -> String {
    let methods = methods
        .iter()
        .zip(0..)
        .map(|(body, number)| format!("@org.junit.Test public void t{number}() {{\n{body}\n}}\n"));
    format!(
        "public class NumbersTest extends org.junit.Assert {{\n{}}}",
        methods.collect::<String>()
    )
}

pub(crate) fn numbers(members: &str, methods: &[&str]) -> TempDir {
    project(
        &format!("public class Numbers {{\n{members}\n}}\n"),
        &tests(methods),
    )
}

fn mended(project: &TempDir) -> Vec<String> {
    changed_lines(&graft(project, "repair --max-patches 1500").exits(0).text())
}

#[test]
fn two_faults_in_two_files_are_mended_together() {
    let it = numbers(
        "static boolean isAdult(int age) {\nreturn age > 18;\n}",
        &[
            "assertTrue(Numbers.isAdult(18)); assertTrue(Numbers.isAdult(40)); assertFalse(Numbers.isAdult(17));",
            "assertEquals(6, Area.of(2, 3)); assertEquals(20, Area.of(5, 4));",
        ],
    );
    let area =
        "class Area {\nstatic int of(int width, int height) {\nreturn width + height;\n}\n}\n";
    graft_testkit::write(it.path(), "src/Area.java", area);
    graft(&it, "repair --max-patches 1500 --apply")
        .exits(0)
        .says("src/Area.java")
        .says("src/Numbers.java");
    let read = |name| std::fs::read_to_string(it.path().join("src").join(name)).unwrap();
    assert_eq!(read("Area.java"), area.replace('+', "*"));
    assert!(read("Numbers.java").contains("age >= 18"));
}

#[test]
fn a_twin_that_the_failing_test_has_not_reached_is_mended_too() {
    let it = numbers(
        "static boolean fits(int load, int most) {\nreturn load < most;\n}\nstatic int free(int load, int most) {\nreturn load < most ? 1 : 0;\n}",
        &[
            "assertTrue(Numbers.fits(3, 3) && Numbers.fits(1, 3) && !Numbers.fits(4, 3));\nassertEquals(1, Numbers.free(3, 3));",
        ],
    );
    assert_eq!(
        mended(&it)
            .iter()
            .filter(|it| it.contains("load <= most"))
            .count(),
        2
    );
}

#[test]
fn a_field_is_a_place() {
    let it = numbers(
        "static boolean roundsUp = false;\nstatic int half(int n) {\nreturn (n + (roundsUp ? 1 : 0)) / 2;\n}",
        &[
            "boolean before = Numbers.roundsUp; assertEquals(2, Numbers.half(3)); assertTrue(before);",
        ],
    );
    assert_eq!(mended(&it)[1..], ["+static boolean roundsUp = true;"]);
    let given = graft(&it, "repair --max-patches 50 --at Numbers.java:2").exits(0);
    assert_eq!(
        changed_lines(&given.text())[1..],
        ["+static boolean roundsUp = true;"]
    );
    graft(&it, "repair --technique sharpfix --at Numbers.java:2")
        .exits(1)
        .says("leave out --technique");
}

#[test]
fn a_guard_can_return_a_field_that_its_statement_reads() {
    let it = numbers(
        "String name, unit;\nString label() {\nreturn name + \" in \" + unit.toLowerCase();\n}",
        &[
            "Numbers it = new Numbers(); it.name = \"depth\"; assertEquals(\"depth\", it.label());",
            "Numbers it = new Numbers(); it.name = \"mass\"; it.unit = \"KG\"; assertEquals(\"mass in kg\", it.label());",
        ],
    );
    assert_eq!(mended(&it)[..2], ["+if (unit == null) {", "+return name;"]);
}

#[test]
fn an_exception_that_a_test_waits_for_is_thrown() {
    let it = numbers(
        "static int count(String text) {\nreturn \"a\".equals(text) ? 1 : 0;\n}",
        &[
            "try { Numbers.count(null); fail(); } catch (IllegalArgumentException expected) { }",
            "assertEquals(0, Numbers.count(\"\") + Numbers.count(\"b\"));",
        ],
    );
    assert_eq!(
        mended(&it)[..2],
        [
            "+if (text == null) {",
            "+throw new IllegalArgumentException(\"text is null\");"
        ]
    );
}

#[test]
fn a_patch_that_only_removes_code_says_that_it_is_doubtful() {
    let it = numbers(
        "static int runs;\nstatic String greet() {\nruns++;\nreturn \"ab\";\n}",
        &["Numbers.greet(); assertEquals(0, Numbers.runs);"],
    );
    let report = graft(&it, "repair --max-patches 300 --top 4 --json")
        .exits(0)
        .json();
    let patches = report["patches"].as_array().unwrap();
    let deletion = patches
        .iter()
        .find(|it| it["operator"] == "delete-statement")
        .unwrap();
    assert_eq!(deletion["doubt"], "it removes or disables code");
    assert!(patches.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
}

#[test]
fn one_missing_check_in_four_methods_is_one_patch() {
    let calls = ["length()", "indexOf('a')", "trim().length()", "hashCode()"];
    let methods = calls.iter().zip(0..).map(|(call, n)| {
        format!("static int m{n}(String text{n}) {{\nreturn text{n}.{call};\n}}\n")
    });
    let checks = calls.iter().zip(0..).map(|(call, n)| format!("assertEquals(\"ba\".{call}, Numbers.m{n}(\"ba\")); assertEquals(0, Numbers.m{n}(null));"));
    let checks: Vec<_> = checks.collect();
    let it = numbers(
        &methods.collect::<String>(),
        &checks.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let added = mended(&it).concat();
    assert!(
        (0..4).all(|n| added.contains(&format!("text{n} == null"))),
        "{added}"
    );
}

#[test]
fn a_patch_that_makes_no_sense_is_passed_over() {
    let it = numbers(
        "static int gap(int low, int high) {\nreturn high - low;\n}",
        &["assertEquals(0, Numbers.gap(5, 2));"],
    );
    let report = graft(&it, "repair --json --top 50 --max-patches 30").json();
    assert!(report["rejected"]["nonsense"].as_u64().unwrap() > 0);
    assert!(!report["patches"].to_string().contains("high - high"));
}
