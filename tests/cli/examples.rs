use crate::harness::{changed_lines, graft, snapshot};

fn mended(example: &str) -> Vec<String> {
    let dir = graft_testkit::checkout().join("examples").join(example);
    let before = snapshot(&dir);
    let diff = graft(&dir, "repair").exits(0).text();
    assert_eq!(snapshot(&dir), before);
    changed_lines(&diff)
}

#[test]
fn maven_with_jupiter_and_a_wrong_method() {
    assert_eq!(
        mended("invoice"),
        ["-refund += netPrice(line);", "+refund += grossPrice(line);"]
    );
}

#[test]
fn maven_with_junit_4_and_a_missing_guard() {
    let add = "addresses.add(email.trim());";
    assert_eq!(
        mended("contacts"),
        [
            &format!("-{add}"),
            "+if (email != null) {",
            &format!("+{add}"),
            "+}"
        ]
    );
}

#[test]
fn maven_with_junit_3_and_a_wrong_operator() {
    assert_eq!(
        mended("delivery"),
        [
            "-return load < maxKilograms;",
            "+return load <= maxKilograms;"
        ]
    );
}

#[test]
fn graft_toml_and_a_missing_statement() {
    assert_eq!(mended("playlist"), ["+updateDuration();"]);
}
