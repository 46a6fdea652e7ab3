use serde_json::json;

use crate::harness::{NUMBERS, NUMBERS_TEST, graft, numbers, project, snapshot};

fn patch(old: &str, new: &str) -> String {
    format!(
        "--- a/src/Numbers.java\n+++ b/src/Numbers.java\n@@ -4,3 +4,3 @@\n         for (int value : values) {{\n\
         -            if ({old}) {{\n+            {new} {{\n                 best = value;\n"
    )
}

#[test]
fn each_patch_gets_its_verdict_in_order() {
    let project = numbers();
    let cases = [
        ("timeout", patch("value > best", "while (value >= best)")),
        (
            "crash",
            patch("value > best", "System.exit(0); if (value < best)"),
        ),
        ("fails", patch("value > best", "if (value != best)")),
        (
            "does-not-compile",
            patch("value > best", "if (value < missing)"),
        ),
        (
            "does-not-apply",
            patch("something else", "if (value < best)"),
        ),
        ("plausible", patch("value > best", "if (value < best)")),
    ];
    for (verdict, text) in &cases {
        graft_testkit::write(project.path(), verdict, text);
    }
    let before = snapshot(&project);
    let names = cases.map(|(verdict, _)| verdict);
    let report = graft(&project, &format!("validate . {} --json", names.join(" ")))
        .exits(0)
        .json();
    for (checked, name) in std::iter::zip(report["patches"].as_array().unwrap(), names) {
        assert_eq!(
            json!([checked["path"], checked["verdict"]]),
            json!([name, name])
        );
    }
    assert_eq!(report["patches"].as_array().unwrap().len(), names.len());
    assert_eq!(snapshot(&project), before);
}

#[test]
fn a_green_project_can_be_validated_too() {
    let project = project(
        &NUMBERS.replace("value > best", "value < best"),
        NUMBERS_TEST,
    );
    graft_testkit::write(
        project.path(),
        "same",
        patch("value < best", "if (best > value)"),
    );
    graft_testkit::write(
        project.path(),
        "worse",
        patch("value < best", "if (value > best)"),
    );
    assert_eq!(
        graft(&project, "validate . same").exits(0).text(),
        "plausible         same\n"
    );
    let rejected = graft(&project, "validate . worse").exits(1).text();
    assert!(
        rejected.starts_with("fails") && rejected.contains("ofSeveral"),
        "{rejected}"
    );
}

#[test]
fn dodging_a_test_or_breaking_the_build_does_not_pass() {
    let project = numbers();
    let failing = NUMBERS_TEST
        .lines()
        .find(|line| line.contains("ofSeveral"))
        .unwrap();
    let in_test = |added: &str| {
        format!(
            "--- a/test/NumbersTest.java\n+++ b/test/NumbersTest.java\n@@ -5 +5 @@\n-{failing}\n+{added}\n"
        )
    };
    let fix = patch("value > best", "if (value < best)");
    let in_settings = |added: &str| {
        format!(
            "{fix}--- a/graft.toml\n+++ b/graft.toml\n@@ -1 +1,2 @@\n sources = [\"src\"]\n+{added}\n"
        )
    };
    let cases = [
        (in_test(""), "fails"),
        (in_test(&format!("@org.junit.Ignore {failing}")), "fails"),
        (
            patch(
                "value > best",
                "org.junit.Assume.assumeTrue(values.length > 1); if (value < best)",
            ),
            "fails",
        ),
        (
            in_settings("compiler_args = [\"--release\", \"99\"]"),
            "does-not-compile",
        ),
        (in_settings("jvm_args = [\"-ea\"]"), "plausible"),
        (fix.replace("/src/", "/../src/"), "does-not-apply"),
    ];
    for (number, (text, _)) in cases.iter().enumerate() {
        graft_testkit::write(project.path(), &number.to_string(), text);
    }
    let report = graft(&project, "validate . 0 1 2 3 4 5 --json").json();
    let verdicts: Vec<_> = report["patches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["verdict"])
        .collect();
    assert_eq!(verdicts, cases.map(|(_, verdict)| verdict));
}
