use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{
    NUMBERS, NUMBERS_TEST, Run, changed_lines, command, graft, numbers, project, snapshot,
};

const DIFF: &str = "--- a/src/Numbers.java
+++ b/src/Numbers.java
@@ -2,7 +2,7 @@
     public static int smallest(int[] values) {
         int best = values[0];
         for (int value : values) {
-            if (value > best) {
+            if (value < best) {
                 best = value;
             }
         }
";

#[test]
fn prints_the_diff_and_leaves_the_project_alone() {
    let project = numbers();
    let before = snapshot(&project);
    let run = graft(&project, "repair")
        .exits(0)
        .says("Adapted from src/Numbers.java:15");
    assert_eq!(run.text(), DIFF);
    assert_eq!(snapshot(&project), before);
}

#[test]
fn json_has_the_documented_fields() {
    let report = graft(numbers(), "repair --technique sharpfix --json")
        .exits(0)
        .json();
    assert_eq!(report["outcome"], "plausible");
    assert!(report["seconds"].as_f64() > report["search_seconds"].as_f64());
    assert!(report["tested"].as_u64() > Some(0));
    let patch = &report["patches"][0];
    let fields = ["diff", "technique", "operator", "path", "line"].map(|field| &patch[field]);
    assert_eq!(
        json!(fields),
        json!([DIFF, "sharpfix", "replace-operator", "src/Numbers.java", 5])
    );
    assert_eq!(
        json!([patch["donor"]["path"], patch["donor"]["line"]]),
        json!(["src/Numbers.java", 14])
    );
}

#[test]
fn apply_writes_the_patch() {
    let project = numbers();
    graft(&project, "repair --apply")
        .exits(0)
        .says("Applied to src/Numbers.java");
    let mended = fs::read_to_string(project.path().join("src/Numbers.java")).unwrap();
    assert_eq!(mended, NUMBERS.replace("value > best", "value < best"));
}

#[test]
fn git_applies_the_diff_of_a_latin1_file_with_tabs_and_crlf() {
    let project = numbers();
    let saved = |source: &str| -> Vec<u8> {
        let source = source
            .trim_end()
            .replace("values[0];", "values[0]; // café")
            .replace("    ", "\t");
        source
            .replace('\n', "\r\n")
            .chars()
            .map(|c| c as u8)
            .collect()
    };
    graft_testkit::write(project.path(), "src/Numbers.java", saved(NUMBERS));
    let settings = fs::read_to_string(project.path().join("graft.toml")).unwrap();
    graft_testkit::write(
        project.path(),
        "graft.toml",
        settings + "encoding = \"ISO-8859-1\"\n",
    );

    let run = Run::of(command(&project, "repair").env("LANG", "C")).exits(0);
    graft_testkit::write(project.path(), "fix.diff", run.bytes());
    Run::of(
        Command::new("git")
            .args(["apply", "fix.diff"])
            .current_dir(&project),
    )
    .exits(0);
    let mended = fs::read(project.path().join("src/Numbers.java")).unwrap();
    assert_eq!(
        mended,
        saved(&NUMBERS.replace("value > best", "value < best"))
    );
}

#[test]
fn without_a_patch_it_shows_what_was_tried_and_the_suspects() {
    let project = project(
        NUMBERS,
        &NUMBERS_TEST.replace("assertEquals(1,", "assertEquals(77,"),
    );
    let run = graft(&project, "repair --technique sharpfix").exits(1);
    assert_eq!(
        run.says("failed a test")
            .says("src/Numbers.java:6  best = value;")
            .text(),
        ""
    );
    let report = graft(&project, "repair --max-patches 2 --json")
        .exits(1)
        .json();
    assert_eq!(
        json!([report["outcome"], report["tested"], report["patches"]]),
        json!(["none", 2, []])
    );
    assert_eq!(
        graft(&project, "repair --budget 1ns --json")
            .exits(1)
            .json()["outcome"],
        "timeout"
    );
}

#[test]
fn the_test_that_objects_only_in_a_clean_build_is_named() {
    let needs_a_warm_jvm = "3})); org.junit.Assert.assertNotSame(ClassLoader.getSystemClassLoader(), getClass().getClassLoader());";
    let project = project(NUMBERS, &NUMBERS_TEST.replace("3}));", needs_a_warm_jvm));
    graft(&project, "repair --technique sharpfix")
        .exits(1)
        .says("but then failed NumbersTest#ofSeveral in a clean build");
}

#[test]
fn at_keeps_the_search_to_one_statement() {
    let project = numbers();
    assert_eq!(
        graft(&project, "repair --at Numbers.java:5")
            .exits(0)
            .text(),
        DIFF
    );
    let report = graft(
        &project,
        "repair --technique sharpfix --at ./src/Numbers.java:19 --json",
    )
    .exits(1)
    .json();
    assert!(report["statements"].as_u64() <= Some(1));
}

#[test]
fn one_jvm_and_several_find_the_same_patches() {
    let project = numbers();
    let [one, four] = [1, 4].map(|jobs| {
        let report = graft(
            &project,
            &format!("repair --top 2 --max-patches 60 --json --jobs {jobs}"),
        )
        .exits(0)
        .json();
        json!([report["tested"], report["patches"]])
    });
    assert_eq!(one, four);
    assert_eq!(one[1].as_array().unwrap().len(), 2);
}

#[test]
fn a_bug_that_loops_forever_is_repaired() {
    let source = "public class Numbers {
    public static int digits(int rest) {
        int count = 0;
        while (rest >= 0) {
            rest /= 10;
            count++;
        }
        return count;
    }

    public static int bits(int rest) {
        int count = 0;
        while (rest > 0) { rest /= 2; count++; }
        return count;
    }
}
";
    let test = "public class NumbersTest extends org.junit.Assert {
    @org.junit.Test(timeout = 2000)
    public void digits() { assertEquals(3, Numbers.digits(123)); assertEquals(1, Numbers.digits(7)); }
}";
    let run = graft(project(source, test), "repair").exits(0);
    assert_eq!(
        changed_lines(&run.text()),
        ["-while (rest >= 0) {", "+while (rest > 0) {"]
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = numbers();
    let mut child = command(&project, "repair")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_method_is_repaired_beside_code_that_the_grammar_cannot_parse() {
    // Unlike Java 21's patterns, an escape outside a literal compiles on every JDK.
    let odd = "public class Numbers { int odd() { return 1 \\u002b 2; }";
    let project = project(
        &NUMBERS.replace("public class Numbers {", odd),
        NUMBERS_TEST,
    );
    graft(&project, "repair")
        .exits(0)
        .says("parts of src/Numbers.java could not be parsed");
}
