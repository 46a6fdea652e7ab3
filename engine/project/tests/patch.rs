//! Reading patch files.

use std::process::Command;

use graft_project::{FileChange, MAX_PATCH_BYTES, Workspace};
use graft_testkit::{folder, write};

const FILE: &str = "class A {\n\n  int f() {\n    return 1; // é\n  }\n\n}\n";
const PATCH: &str = "--- a/src/p/A.java\n+++ b/src/p/A.java\n@@ -2,5 +2,5 @@\n \n   int f() {\n-    return 1; // é\n+    return 2; // è\n   }\n \n";

fn workspace(file: impl AsRef<[u8]>) -> Workspace {
    let project = folder(&[
        ("graft.toml", "sources = ['src']\ntests = ['test']"),
        ("test/T.java", "t\n"),
    ]);
    write(project.path(), "src/p/A.java", file);
    Workspace::open(project.path()).unwrap()
}

fn change(path: &str, content: Option<&[u8]>) -> FileChange {
    FileChange {
        path: path.into(),
        content: content.map(Vec::from),
    }
}

fn fixed() -> String {
    FILE.replace("1; // é", "2; // è")
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn every_spelling_of_a_patch_gives_the_same_change_in_the_files_own_form() {
    let miscounted = PATCH.replace("-2,5 +2,5", "-40,2 +40,9");
    let texts = [
        PATCH.to_owned(),
        PATCH.replace(" a/", " ").replace(" b/", " "),
        PATCH.replace("/src/p", ""),
        PATCH.replace('/', "\\").replace("\\\\", "//"),
        PATCH.replace(
            "a/src/p/A.java",
            "src/p/A.java.orig\t2024-05-01 10:00:00 +0200",
        ),
        format!(
            "Index: src/p/A.java\n=====\n{}",
            PATCH.replace(".java", ".java\t(revision 7)")
        ),
        format!(
            "Subject: fix\n---\n A.java | 2 +-\n\ndiff --git a/src/p/A.java b/src/p/A.java\nindex 1..2 100644\n{PATCH}-- \n2.39.5\n"
        ),
        format!("Here is the fix:\n\n```diff\n{miscounted}```\n\n- returns two\n"),
        format!("{miscounted}\nThis is why:\n- it returns two\n"),
        format!("{PATCH}- it returns two\n"),
        PATCH.replace("-2,5 +2,5", "-2,2 +2,2"),
        PATCH.replace("-2,5 +2,5", "..."),
        PATCH.replace("\n \n", "\n\n"),
        PATCH.trim_end().to_owned(),
        PATCH.replace('\n', "\r\n"),
        format!("\u{feff}{PATCH}"),
    ];
    let utf16 = format!("\u{feff}{}", PATCH.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let patches: Vec<_> = texts
        .map(Vec::from)
        .into_iter()
        .chain([latin1(PATCH), utf16])
        .collect();
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        latin1,
    ];
    for form in forms {
        let workspace = workspace(form(FILE));
        let expected = Ok(vec![change("src/p/A.java", Some(&form(&fixed())))]);
        for patch in &patches {
            assert_eq!(
                workspace.read_patch(patch),
                expected,
                "{}",
                patch.escape_ascii()
            );
        }
    }
}

#[test]
fn files_are_made_deleted_and_renamed() {
    let patch = format!(
        "diff --git a/test/T.java b/test/T.java\ndeleted file mode 100644\n--- a/test/T.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-t\n\
         diff --git a/an empty b/an empty\nnew file mode 100644\n\
         --- /dev/null\n+++ \"b/caf\\303\\251\"\n@@ -0,0 +1 @@\n+new\n\\ No newline at end of file\n\
         diff --git a/src/p/A.java b/src/Moved.java\nsimilarity index 90%\nrename from src/p/A.java\nrename to src/Moved.java\n{}",
        PATCH.replace("b/src/p/A", "b/src/Moved")
    );
    let expected = [
        change("an empty", Some(b"")),
        change("café", Some(b"new")),
        change("src/Moved.java", Some(fixed().as_bytes())),
        change("src/p/A.java", None),
        change("test/T.java", None),
    ];
    assert_eq!(
        workspace(FILE).read_patch(patch.as_bytes()).unwrap(),
        expected
    );
}

#[test]
fn a_patch_that_does_not_apply_says_why() {
    let new_file = |name: &str| format!("--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+x\n");
    let hunk = |hunk: &str| format!("--- src/p/A.java\n+++ src/p/A.java\n{hunk}");
    let cases = [
        (String::new(), "empty"),
        ("Sorry, I found no bug.".to_owned(), "not a unified diff"),
        (hunk("@@ -1 +1 @@\n class A {\n"), "changes nothing"),
        (
            "@@ -1 +1 @@\n-a\n+b\n".to_owned(),
            "no `---` and `+++` lines",
        ),
        (PATCH.replace("int f", "int g"), "lacks `int g() {`"),
        (format!("{PATCH}...\n-absent();\n"), "does not match"),
        (
            PATCH.replace("A.java", "B.java"),
            "src/p/B.java is not a file",
        ),
        (hunk("@@ @@\n \n+x\n"), "several places"),
        (
            hunk("@@ -1 +1 @@\n-class A {\n+a\n@@ -1 +1 @@\n-class A {\n+b\n"),
            "overlaps",
        ),
        (
            "--- src/p/A.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-class A {\n".to_owned(),
            "holds more",
        ),
        (new_file("b/../../x"), "outside the project"),
        (new_file("/x"), "outside the project"),
        (new_file("b/test/T.java"), "exists already"),
        (new_file("b/test/T.java/x"), "cannot be the name"),
        (new_file("b/src"), "cannot be the name"),
        (
            format!("{PATCH}Binary files a/x and b/x differ\n"),
            "binary",
        ),
        (" ".repeat(MAX_PATCH_BYTES + 1), "larger than 16 MiB"),
    ];
    let workspace = workspace(FILE);
    for (patch, expected) in cases {
        let reason = workspace
            .read_patch(patch.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(reason.contains(expected), "{reason}, not {expected}");
    }
}

/// Lines that are easily taken for a diff's own syntax.
fn random_line(random: &mut fastrand::Rng) -> &'static str {
    let lines = [
        "", "}", "a();", "b();", " c", "-- a", "++ b", "- ", "-", "@@", "\\ x", "```", "é",
    ];
    lines[random.usize(..lines.len())]
}

#[test]
fn whatever_git_writes_is_read_back() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let old: Vec<_> = (0..random.usize(0..25))
            .map(|_| random_line(&mut random))
            .collect();
        let mut new = old.clone();
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..=new.len());
            let end = (at + random.usize(..3)).min(new.len());
            new.splice(
                at..end,
                (0..random.usize(..3)).map(|_| random_line(&mut random)),
            );
        }
        let end = if random.bool() { "\n" } else { "\r\n" };
        let [old, new] =
            [old, new].map(|lines| lines.join(end) + if random.u8(..4) > 0 { end } else { "" });
        if old == new {
            continue;
        }
        let sides = folder(&[("a/src/p/A.java", &old), ("b/src/p/A.java", &new)]);
        let patch = Command::new("git")
            .args([
                "-c",
                "core.autocrlf=false",
                "diff",
                "--no-index",
                "--no-prefix",
                "--no-color",
                "--no-ext-diff",
            ])
            .args([&format!("-U{}", random.u8(..4)), "a", "b"])
            .current_dir(sides.path())
            .output()
            .unwrap()
            .stdout;
        let expected = Ok(vec![change("src/p/A.java", Some(new.as_bytes()))]);
        assert_eq!(
            workspace(&old).read_patch(&patch),
            expected,
            "seed {seed}: {}",
            patch.escape_ascii()
        );
    }
}

#[test]
fn a_damaged_patch_is_refused_or_can_be_written() {
    let workspace = workspace(FILE);
    let renames = "diff --git \"a/src/A.java\" b/../B.java\nrename from src/A.java\nrename to src/B.java\n--- /dev/null\n+++ b/C\n@@ -0,0 +1 @@\n+c\n\\ No newline at end of file\n";
    graft_testkit::fuzz(&[PATCH.as_ref(), renames.as_ref()], 3000, |patch| {
        if let Ok(changes) = workspace.read_patch(patch) {
            workspace.clean_copy(&changes).unwrap();
        }
    });
}
