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
