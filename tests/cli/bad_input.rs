use graft_testkit::folder;

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, command, graft, numbers, project, snapshot};

#[test]
fn a_project_that_cannot_be_repaired_is_refused_and_untouched() {
    let cases = [
        (
            project(
                &NUMBERS.replace("value > best", "value < best"),
                NUMBERS_TEST,
            ),
            "no test fails (3 passed)",
        ),
        (
            project(
                &NUMBERS.replace("return best", "return worst"),
                NUMBERS_TEST,
            ),
            "Numbers.java:9",
        ),
        (
            project(NUMBERS, &NUMBERS_TEST.replace("smallest", "least")),
            "NumbersTest.java:5",
        ),
        (
            graft_testkit::project("junit4", &[("src/Numbers.java", NUMBERS)]),
            "no tests",
        ),
        (folder(&[("graft.toml", "sorces = [\"src\"]")]), "sorces"),
        (folder(&[("notes.txt", "")]), "graft.toml"),
    ];
    for (project, cause) in cases {
        let before = snapshot(&project);
        graft(&project, "repair").refuses(cause);
        assert_eq!(snapshot(&project), before);
    }
}

#[test]
fn a_missing_jdk_is_named() {
    let project = numbers();
    Run::of(
        command(&project, "repair")
            .env_remove("JAVA_HOME")
            .env("PATH", ""),
    )
    .refuses("JDK");
}

#[test]
fn wrong_arguments_are_refused() {
    let project = numbers();
    for (words, cause) in [
        ("repair nowhere", "nowhere"),
        ("repair --budget 30", "such as 30s"),
        ("repair --jobs 0", "from 1 to 256"),
        ("repair --technique magic", "sharpfix"),
        ("repair --at src/Numbers.java", "FILE:LINE"),
        ("repair --at src/Other.java:3", "src/Other.java is none of"),
        ("repair --at src/Numbers.java:1", "holds no statement"),
        ("repair --at src/Numbers.java:900", "past the end"),
        (
            "validate . missing.diff",
            "cannot read the patch missing.diff",
        ),
    ] {
        graft(&project, words).refuses(cause);
    }
}
