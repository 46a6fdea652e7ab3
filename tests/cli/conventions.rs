//! What a developer expects of any tool, and the ways to steer a run.

use std::fs;
use std::process::Command;

use graft_testkit::{checkout, folder, write};

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, command, graft, numbers, outcomes, project};

#[test]
fn doctor_tells_what_it_found_and_what_to_mend() {
    let project = numbers();
    write(project.path(), "src/test/Spec.kt", "");
    let text = graft(&project, "doctor").exits(0).text();
    for words in [
        "graft.toml",
        "main: 1 source file",
        "2 passed, 1 failed",
        "fails: NumbersTest#ofSeveral",
        "Kotlin",
        "Sandbox",
    ] {
        assert!(text.contains(words), "no {words} in {text}");
    }
    let checkup = graft(folder(&[("build.xml", "")]), "doctor --json")
        .exits(2)
        .says("built by Ant")
        .json();
    assert!(
        checkup["jdk"]["major"].is_u64()
            && checkup["error"]["advice"]
                .as_str()
                .unwrap()
                .contains("sources = [")
    );
}

#[test]
fn naming_the_test_sets_other_failures_aside() {
    let unrelated = "@Test public void needsServer() { assertEquals(1, 2); } @Test";
    let project = project(NUMBERS, &NUMBERS_TEST.replacen("@Test", unrelated, 1));
    graft(&project, "repair --test NumbersTest.ofSeveral")
        .exits(0)
        .says("NumbersTest#needsServer fails but does not expose the bug")
        .says("except for what was set aside: NumbersTest#needsServer");
    graft(&project, "repair --test NumbersTest#ofSome")
        .refuses("is none of the project's 4 tests")
        .says("NumbersTest#ofSeveral");
    graft(&project, "repair --test NumbersTest#ofOne").refuses("should fail, but passes");
}

#[test]
fn only_the_chosen_files_are_patched() {
    let project = project(
        NUMBERS,
        &NUMBERS_TEST.replace("Numbers.smallest", "Front.of"),
    );
    let front = "class Front {\n    static int of(int[] values) {\n        return Numbers.smallest(values);\n    }\n}\n";
    write(project.path(), "src/ui/Front.java", front);
    write(project.path(), "src/Idle.java", "class Idle {}");
    let paths = |words: &str| {
        let report = graft(
            &project,
            &format!("repair --json --top 3 --max-patches 150 {words}"),
        )
        .json();
        let patches = report["patches"].as_array().unwrap().iter();
        patches
            .map(|it| it["path"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(paths("--only Num*.java")[0], "src/Numbers.java");
    assert!(
        paths("--only ./src/ui/")
            .iter()
            .all(|it| it == "src/ui/Front.java")
    );
    graft(&project, "repair --only lib")
        .refuses("--only lib matches none of the project's 3 source files");
    graft(&project, "repair --only Idle.java").refuses("run no line of --only Idle.java");
}

#[test]
fn the_time_zone_and_locale_are_recorded_and_can_be_pinned() {
    let test = r#"public class NumbersTest { @org.junit.Test public void zone() {
        org.junit.Assert.assertEquals(0, java.util.TimeZone.getDefault().getRawOffset()); } }"#;
    let project = project(NUMBERS, test);
    let in_tokyo = |words: &str| Run::of(command(&project, words).env("TZ", "Asia/Tokyo")).json();
    let checkup = in_tokyo("doctor --json");
    assert_eq!(
        (&checkup["time_zone"], &*outcomes(&checkup)[0]),
        (&"Asia/Tokyo".into(), "NumbersTest#zone failed")
    );
    let pinned =
        in_tokyo("doctor --json --jvm-arg -Duser.timezone=UTC --jvm-arg=-Duser.language=tr");
    assert_eq!(outcomes(&pinned), ["NumbersTest#zone passed"]);
    assert!(pinned["locale"].as_str().unwrap().starts_with("tr"));
}

#[test]
fn the_fix_in_sarif_gives_the_same_file_as_apply() {
    let source = NUMBERS
        .replacen("if (value >", "/* é😀 */ if (value >", 1)
        .replace('\n', "\r\n");
    let project = graft_testkit::project(
        "junit4",
        &[
            ("src/my code/Numbers.java", &source),
            ("test/NumbersTest.java", NUMBERS_TEST),
        ],
    );
    let log = graft(&project, "repair --format sarif --apply")
        .exits(0)
        .json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(
        change["artifactLocation"]["uri"],
        "src/my%20code/Numbers.java"
    );
    let replacement = &change["replacements"][0];
    let offset = |side: &str| {
        let [line, column] = ["Line", "Column"].map(|it| {
            replacement["deletedRegion"][format!("{side}{it}")]
                .as_u64()
                .unwrap() as usize
                - 1
        });
        source
            .split_inclusive('\n')
            .take(line)
            .flat_map(str::encode_utf16)
            .count()
            + column
    };
    let mut units: Vec<u16> = source.encode_utf16().collect();
    units.splice(
        offset("start")..offset("end"),
        replacement["insertedContent"]["text"]
            .as_str()
            .unwrap()
            .encode_utf16(),
    );
    let applied = fs::read_to_string(project.path().join("src/my code/Numbers.java")).unwrap();
    assert!(applied != source && applied == String::from_utf16(&units).unwrap());

    let log = graft(
        numbers(),
        "repair --format sarif --at Numbers.java:3 --max-patches 1",
    )
    .exits(1)
    .json();
    assert_eq!(log["runs"][0]["results"][0]["ruleId"], "suspicious-line");
}

#[test]
fn the_archive_holds_all_that_is_needed_to_repair() {
    let place = folder(&[]);
    let mut dist = Command::new(checkout().join("scripts/dist.sh"));
    let archive = Run::of(
        dist.arg(env!("CARGO_BIN_EXE_graft"))
            .arg(place.path())
            .env("GZIP", "-1"),
    )
    .exits(0)
    .text();
    Run::of(Command::new("tar").current_dir(&place).args([
        "--strip-components=1",
        "-xf",
        archive.trim(),
    ]))
    .exits(0);
    let read = |path: &str| fs::read_to_string(place.path().join(path)).unwrap();
    assert!(read("share/man/man1/graft-repair.1").contains("allow\\-network"));
    assert!(read("share/bash-completion/completions/graft").contains("--allow-network"));

    let (project, mut installed) = (numbers(), Command::new(place.path().join("bin/graft")));
    let run = Run::of(
        installed
            .current_dir(&project)
            .arg("repair")
            .env("GRAFT_CACHE_DIR", place.path()),
    )
    .exits(0);
    assert!(
        !(run.text() + &run.errors()).contains(['\x1b', '\r']),
        "it drew on what is no terminal"
    );
}

#[test]
fn warm_and_fresh_verdicts_are_compared() {
    let agreement = graft(numbers(), "study agreement --max-patches 8 --json")
        .exits(0)
        .json();
    assert_eq!(agreement["candidates"], 8);
    assert!(
        agreement["verdicts"]["plausible"]["plausible"].is_u64()
            && agreement["verdicts"]["fails"]["fails"].is_u64()
    );

    // Screening leaves out a test that never ran the edited line, so it misses this one.
    let reads_source = r#"@Test public void source() throws Exception {
        assertEquals(-1, new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("src/Numbers.java")))
            .substring(0, 200).indexOf('<')); } @Test"#;
    let project = project(NUMBERS, &NUMBERS_TEST.replacen("@Test", reads_source, 1));
    assert!(
        graft(&project, "study agreement --max-patches 8")
            .exits(1)
            .text()
            .contains("warm:  Plausible")
    );
}

#[test]
fn a_project_inside_a_repository_takes_and_gives_the_paths_of_git() {
    let settings = "sources = ['src']\ntests = ['test']\nclasspath = ['lib']";
    let repository = folder(&[
        ("app/graft.toml", settings),
        ("app/src/Numbers.java", NUMBERS),
        ("app/test/NumbersTest.java", NUMBERS_TEST),
    ]);
    let (hamcrest, junit) = (
        &graft_testkit::jars("junit4")[0],
        &graft_testkit::jars("junit4")[1],
    );
    write(
        repository.path(),
        "app/lib/junit.jar",
        fs::read(junit).unwrap(),
    );
    graft(&repository, "repair app")
        .exits(1)
        .says("NoClassDefFoundError: org/hamcrest");
    write(
        repository.path(),
        "app/lib/hamcrest.jar",
        fs::read(hamcrest).unwrap(),
    );

    let git = |words: &str| {
        Run::of(
            Command::new("git")
                .current_dir(&repository)
                .args(words.split(' ')),
        )
        .exits(0)
    };
    git("init");
    git("add app/src");
    let log = graft(&repository, "repair app --format sarif --apply")
        .exits(0)
        .text();
    assert!(log.contains(r#""uri": "app/src/Numbers.java""#));
    write(repository.path(), "fix.diff", git("diff").bytes());
    git("checkout app/src");
    graft(&repository, "validate app fix.diff").exits(0);
}
