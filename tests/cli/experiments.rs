use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use graft_testkit::{TempDir, folder, jars, write};
use serde_json::json;

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, Server, command, eventually, graft};

pub(crate) const FIX: &str = "--- a/src/Numbers.java\n+++ b/src/Numbers.java\n@@ -5 +5 @@\n-            if (value > best) {\n+            if (FIXED) {\n";

/// A dataset of the given bugs, each with its source and the developer's condition.
pub(crate) fn dataset(settings: &str, bugs: &[(&str, &str, &str)]) -> TempDir {
    let experiment = format!(
        "name = \"test\"\nbudget = \"60s\"\n{settings}\n[dataset]\nkind = \"folders\"\npath = \"bugs\"\n"
    );
    let work = folder(&[("test.toml", &experiment)]);
    for (bug, source, condition) in bugs {
        let put = |path: &str, text: &str| write(work.path(), &format!("bugs/{bug}{path}"), text);
        put(
            "/graft.toml",
            &format!(
                "sources = [\"src\"]\ntests = [\"test\"]\nclasspath = {:?}\n",
                jars("junit4")
            ),
        );
        put("/src/Numbers.java", source);
        put("/test/NumbersTest.java", NUMBERS_TEST);
        put(".diff", &FIX.replace("FIXED", condition));
    }
    work
}

/// The key, outcome and verdict of each row.
pub(crate) fn rows(run: impl AsRef<Path>) -> Vec<String> {
    let text = fs::read_to_string(run.as_ref().join("results.csv")).unwrap_or_default();
    text.lines()
        .skip(1)
        .map(|line| {
            line.split(',')
                .skip(1)
                .take(6)
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned()
        })
        .collect()
}

#[test]
fn a_run_gives_a_row_for_every_bug_and_labels_carry_over() {
    let broken = NUMBERS.replace("return best", "return worst");
    let bugs = [
        ("Min-10", NUMBERS, "best > value"),
        ("Min-2", NUMBERS, "(value) < best"),
        ("Odd-1", &broken, ""),
    ];
    let work = dataset("techniques = [\"sharpfix\"]", &bugs);
    let (first, second) = (work.path().join("first"), work.path().join("second"));
    let table = graft(&work, "run test.toml --out first")
        .exits(0)
        .says("3 of 3 tasks done: 2 plausible, 1 setup-error")
        .text();
    assert!(
        table
            .split_whitespace()
            .collect::<String>()
            .contains("|Total|sharpfix|3|2|1|"),
        "{table}"
    );
    let expected = |verdict| {
        [
            "Min Min-2 sharpfix nothing plausible identical".to_owned(),
            format!("Min Min-10 sharpfix nothing plausible {verdict}"),
            "Odd Odd-1 sharpfix nothing setup-error".to_owned(),
        ]
    };
    assert_eq!(rows(&first), expected("unlabelled"));
    assert!(
        fs::read_to_string(first.join("bugs/Odd-1/sharpfix.nothing.log"))
            .unwrap()
            .contains("Numbers.java:9")
    );

    let shown = graft(&work, "label first").exits(0).text();
    assert!(
        shown.contains("+            if (value < best) {")
            && shown.contains("+            if (best > value) {")
    );
    graft(
        &work,
        "label first --bug Min-2 --verdict incorrect --reason x --labeller me",
    )
    .refuses("0 patches");
    for verdict in ["equivalent", "incorrect", "equivalent", "equivalent"] {
        let command = format!(
            "label first --bug Min-10 --verdict {verdict} --reason =mirrored --labeller me"
        );
        graft(&work, &command).exits(0);
    }
    let labels = fs::read_to_string(work.path().join("labels.csv")).unwrap();
    assert_eq!(
        labels.matches(",equivalent,'=mirrored,me,").count(),
        2,
        "a label is stored again only if another has replaced it"
    );
    graft(&work, "label first").exits(1);
    assert_eq!(rows(&first), expected("equivalent"));

    let saved = fs::read(first.join("results.csv")).unwrap();
    graft(&work, "run test.toml --out first").exits(0);
    assert_eq!(
        fs::read(first.join("results.csv")).unwrap(),
        saved,
        "a finished run is not run again"
    );
    for share in ["2/2", "1/2"] {
        graft(
            &work,
            &format!("run test.toml --out second --shard {share}"),
        )
        .exits(0);
    }
    assert_eq!(rows(&second), expected("equivalent"));
    assert_eq!(graft(&work, "status second --json").json()["done"], 3);

    graft(
        &work,
        "label second --bug Min-10 --verdict incorrect --reason doubt --labeller me",
    )
    .exits(0);
    graft(&work, "tables first")
        .exits(0)
        .says("`graft label first` brings it up to date");

    write(work.path(), "bugs/Odd-1/src/Numbers.java", NUMBERS);
    graft(&work, "run test.toml --out first").refuses("version was");
    let changed = fs::read_to_string(work.path().join("test.toml"))
        .unwrap()
        .replace("60s", "2m");
    write(work.path(), "test.toml", changed);
    graft(&work, "run test.toml --out first").refuses("budget_seconds was 60.0 and is now 120.0");
}

#[test]
fn what_is_given_narrows_the_search() {
    let work = dataset(
        "techniques = \"sharpfix\"\ngiven = [\"statement\", \"method\"]",
        &[("Min-1", NUMBERS, "value < best"), ("Far-1", NUMBERS, "")],
    );
    let elsewhere = "--- a/src/Numbers.java\n+++ b/src/Numbers.java\n@@ -13 +13 @@\n-        long best = values[0];\n+        long best = values[1];\n";
    write(work.path(), "bugs/Far-1.diff", elsewhere);
    graft(&work, "run test.toml").exits(0);
    let outcomes = [
        "Far Far-1 sharpfix statement none",
        "Far Far-1 sharpfix method none",
        "Min Min-1 sharpfix statement plausible identical",
        "Min Min-1 sharpfix method plausible identical",
    ];
    assert_eq!(rows(work.path().join("test")), outcomes);
}

#[test]
fn a_patch_that_passed_is_confirmed_once_while_its_bug_stays_the_same() {
    let patches = folder(&[
        ("less.diff", &FIX.replace("FIXED", "value < best")),
        ("equal.diff", &FIX.replace("FIXED", "value <= best")),
    ]);
    let tool = |name: &str, patch: &str| {
        let patch = patches.path().join(patch);
        format!("tools.{name}.command = [\"cp\", {patch:?}, \"{{out}}\"]\n")
    };
    let settings = "techniques = [\"first\", \"other\", \"again\"]\n".to_owned()
        + &tool("first", "less.diff")
        + &tool("other", "equal.diff")
        + &tool("again", "less.diff");
    let work = dataset(&settings, &[("Min-1", NUMBERS, "value < best")]);
    let recalled_in = |out: &str| {
        let words = format!("run test.toml --jobs 1 --out {out}");
        Run::of(command(&work, &words).env("GRAFT_CACHE_DIR", "cache")).exits(0);
        let rows = rows(work.path().join(out));
        assert!(rows.iter().all(|it| it.contains("plausible")), "{rows:?}");
        ["first", "other", "again"].map(|tool| {
            let log = format!("{out}/bugs/Min-1/{tool}.nothing.log");
            let log = fs::read_to_string(work.path().join(log)).unwrap();
            log.contains("an earlier task confirmed this patch")
        })
    };
    assert_eq!(recalled_in("cold"), [false, false, true]);
    assert_eq!(recalled_in("warm"), [true, true, true]);
    let stricter = NUMBERS_TEST.replace("{2, 1, 3}", "{2, 1, 3, 4}");
    write(work.path(), "bugs/Min-1/test/NumbersTest.java", stricter);
    assert_eq!(recalled_in("changed"), [false, false, true]);
}

#[test]
fn a_patch_that_its_confirmation_rejects_is_rejected_for_every_task() {
    // Only the whole suite shows the harm: the later test never reaches the patch.
    let harmful = "value < best && System.setProperty(\"left\", \"behind\") != \"\"";
    let later = "public class TidyTest { @org.junit.Test public void tidy() {
        org.junit.Assert.assertNull(System.getProperty(\"left\")); } }";
    let patches = folder(&[("harmful.diff", &FIX.replace("FIXED", harmful))]);
    let copy = format!(
        "[\"cp\", {:?}, \"{{out}}\"]",
        patches.path().join("harmful.diff")
    );
    let settings = format!(
        "techniques = [\"one\", \"two\"]\ntools.one.command = {copy}\ntools.two.command = {copy}"
    );
    let work = dataset(&settings, &[("Min-1", NUMBERS, "value < best")]);
    write(work.path(), "bugs/Min-1/test/TidyTest.java", later);
    Run::of(command(&work, "run test.toml --jobs 1").env("GRAFT_CACHE_DIR", "cache")).exits(0);
    assert_eq!(
        rows(work.path().join("test")),
        ["Min Min-1 one nothing none", "Min Min-1 two nothing none"]
    );
}

#[test]
fn a_task_past_its_limits_is_one_row() {
    let looping = NUMBERS.replace(
        "int best = values[0];",
        "int best = 0; while (best == 0) {}",
    );
    for (limit, row) in [
        ("time_limit = \"1s\"", "timeout"),
        ("memory_limit = \"1MB\"", "crash"),
    ] {
        let work = dataset(
            &format!("techniques = [\"graft\"]\n{limit}"),
            &[("Loop-1", &looping, "")],
        );
        graft(&work, "run test.toml").exits(0).says("overran");
        assert_eq!(
            rows(work.path().join("test")),
            [format!("Loop Loop-1 graft nothing {row}")]
        );
    }
}

#[test]
fn killing_a_worker_and_the_coordinator_loses_and_doubles_no_row() {
    let work = dataset(
        "techniques = [\"sharpfix\", \"graft\"]",
        &[("Min-1", NUMBERS, "value < best")],
    );
    let coordinate = |address: &str| {
        Server::start(
            &work,
            &format!("coordinator test.toml --lease 2s --listen {address}"),
        )
    };
    let coordinator = coordinate("127.0.0.1:0");
    let url = coordinator.url.clone();
    let worker = || {
        command(&work, &format!("worker {url} --jobs 1 --patience 1m"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let status = || graft(&work, &format!("status {url} --json")).json();

    let mut doomed = worker();
    eventually(|| status()["running"].get(0).cloned());
    doomed.kill().and_then(|()| doomed.wait()).unwrap();
    let mut survivor = worker();
    eventually(|| (status()["done"] == 1).then_some(()));
    drop(coordinator);
    let coordinator = coordinate(url.trim_start_matches("http://"));
    assert!(survivor.wait().unwrap().success() && coordinator.succeeds());
    assert_eq!(
        rows(work.path().join("test")),
        ["sharpfix", "graft"].map(|it| format!("Min Min-1 {it} nothing plausible identical"))
    );
    graft(&work, &format!("status {url}")).refuses("cannot work with the coordinator");
    let results = fs::read_to_string(work.path().join("test/results.csv")).unwrap();
    let cells: Vec<Vec<_>> = results.lines().map(|it| it.split(',').collect()).collect();
    let score = cells[0].iter().position(|&it| it == "score").unwrap();
    assert_eq!(cells[1][score], "");
    assert!(cells[2][score].parse::<f64>().unwrap() > 0.0);
}

#[test]
fn a_wrong_experiment_is_refused_before_anything_is_written() {
    let work = dataset("techniques = [\"graft\"]", &[("Min-1", NUMBERS, "")]);
    let sound = fs::read_to_string(work.path().join("test.toml")).unwrap();
    for (from, to, cause) in [
        ("budget", "budjet", "budjet"),
        ("\"60s\"", "\"60\"", "such as \"30s\""),
        ("\"graft\"", "\"magic\"", "no repair technique `magic`"),
        (
            "[dataset]",
            "given = \"line\"\n[dataset]",
            "nothing, statement or method",
        ),
        (
            "[dataset]",
            "index = [\"gone\"]\n[dataset]",
            "gone is no index",
        ),
        ("\"60s\"", "5", "`budget` is \"5\"; write a time"),
        (
            "[dataset]",
            "time_limit = 1.5\n[dataset]",
            "such as \"30s\"",
        ),
        (
            "[dataset]",
            "memory_limit = 8\n[dataset]",
            "such as \"8GB\"",
        ),
        ("\"bugs\"", "\"gone\"", "gone is no folder"),
        ("folders", "quixbugs", "holds no quixbugs bugs"),
        (
            "path",
            "bugs = [\"Max-*\"]\npath",
            "`Max-*` matches none of the 1 bugs",
        ),
    ] {
        write(work.path(), "wrong.toml", sound.replace(from, to));
        graft(&work, "run wrong.toml").refuses(cause);
    }
    assert!(!work.path().join("wrong").exists());
}

/// A repository in the layout of Bugs.jar, around one of our examples.
#[test]
fn bugs_jar_sets_unrelated_failures_aside_and_hides_the_fix() {
    let work = folder(&[(
        "test.toml",
        "name = \"t\"\ntechniques = [\"graft\"]\nbudget = \"1m\"\n[dataset]\nkind = \"bugsjar\"\npath = \"clone\"",
    )]);
    let (clone, examples) = (
        work.path().join("clone"),
        graft_testkit::checkout().join("examples"),
    );
    Run::of(
        Command::new("cp")
            .arg("-R")
            .arg(examples.join("delivery"))
            .arg(&clone),
    )
    .exits(0);
    let others = "package delivery; public class OtherTest extends junit.framework.TestCase {
        public void testAlwaysFails() { fail(); }
        public void testNoAnswer() { assertFalse(new java.io.File(\".bugs-dot-jar\").exists()); } }";
    write(&clone, "src/test/java/delivery/OtherTest.java", others);
    write(
        &clone,
        ".bugs-dot-jar/developer-patch.diff",
        fs::read(examples.join("delivery.diff")).unwrap(),
    );
    let tests = fs::read_to_string(clone.join("src/test/java/delivery/VanTest.java")).unwrap();
    let names = tests
        .split("void ")
        .skip(1)
        .map(|rest| format!("  {}(delivery.VanTest)\n", rest.split('(').next().unwrap()));
    write(
        &clone,
        ".bugs-dot-jar/test-results.txt",
        format!(
            "\nResults :\n\nFailed tests: \n{}",
            names.collect::<String>()
        ),
    );
    for words in [
        "init -q -b bugs-dot-jar_VAN-7_0123abcd",
        "add .",
        "-c user.name=t -c user.email=t@example.com commit -qm bug",
    ] {
        Run::of(
            Command::new("git")
                .args(words.split(' '))
                .current_dir(&clone),
        )
        .exits(0);
    }
    assert_eq!(
        graft(&work, "run test.toml --json").exits(0).json()["outcomes"],
        json!({"plausible": 1})
    );
    assert_eq!(
        rows(work.path().join("test")),
        ["VAN VAN-7_0123abcd graft nothing plausible identical"]
    );
    let log = fs::read_to_string(
        work.path()
            .join("test/bugs/VAN-7_0123abcd/graft.nothing.log"),
    )
    .unwrap();
    assert!(
        log.contains("testAlwaysFails fails but does not expose") && !log.contains("testNoAnswer"),
        "{log}"
    );
}

#[test]
fn only_as_many_bugs_stay_prepared_as_the_disk_limit_allows() {
    let work = dataset(
        "techniques = [\"ssfix\"]\nmax_patches = 1",
        &[("A-1", NUMBERS, ""), ("B-1", NUMBERS, "")],
    );
    Run::of(
        command(&work, "run test.toml --jobs 1 --disk-limit 0.001MB")
            .env("GRAFT_CACHE_DIR", "cache"),
    )
    .exits(0);
    let kept = fs::read_dir(work.path().join("cache/bugs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        kept.filter(|name| name != ".locks")
            .map(|name| name[..3].to_owned())
            .collect::<Vec<_>>(),
        ["B-1"]
    );
}

#[test]
fn a_bug_that_does_not_build_is_tried_once_for_all_techniques() {
    let work = dataset("techniques = [\"jkali\", \"sharpfix\"]", &[]);
    let (project, calls) = (work.path().join("bugs/A-1"), work.path().join("calls"));
    write(&project, "pom.xml", "<project>");
    write(&project, ".mvn/wrapper/maven-wrapper.properties", "");
    let wrapper = format!("#!/bin/sh\necho called >> '{}'\nexit 1\n", calls.display());
    write(&project, "mvnw", wrapper);
    fs::set_permissions(project.join("mvnw"), fs::Permissions::from_mode(0o755)).unwrap();
    graft(&work, "run test.toml --jobs 1").exits(0);
    let results = fs::read_to_string(work.path().join("test/results.csv")).unwrap();
    let refused = results
        .lines()
        .filter(|it| it.contains("setup-error") && it.contains("pom.xml"));
    assert_eq!(refused.count(), 2, "{results}");
    assert_eq!(fs::read_to_string(calls).unwrap(), "called\n");
}

#[test]
fn a_field_that_the_fix_changes_is_given() {
    let source = NUMBERS
        .replacen("{\n", "{\nstatic boolean rises = true;\n", 1)
        .replacen("value > best", "rises == (value > best)", 1);
    let work = dataset(
        "techniques = \"graft\"\ngiven = [\"statement\", \"method\"]",
        &[("A-1", &source, "")],
    );
    let fix = "--- a/src/Numbers.java\n+++ b/src/Numbers.java\n@@ -2 +2 @@\n-static boolean rises = true;\n+static boolean rises = false;\n";
    write(work.path(), "bugs/A-1.diff", fix);
    graft(&work, "run test.toml").exits(0);
    let rows = rows(work.path().join("test"));
    assert!(
        rows.len() == 2 && rows.iter().all(|it| it.ends_with("plausible identical")),
        "{rows:?}"
    );
}

#[test]
fn reach_names_the_stage_that_lost_each_fix() {
    let bugs = [
        ("A-1", NUMBERS, "value < best"),
        ("B-1", NUMBERS, "values[0] > values[0]"),
        ("C-1", NUMBERS, "value > best && fresh.cold(value, \"x\")"),
        ("D-1", NUMBERS, "value > best"),
        ("E-1", NUMBERS, "value < best"),
        ("F-1", NUMBERS, "value >>> best"),
    ];
    let work = dataset(
        "techniques = \"graft\"\ngiven = [\"statement\", \"nothing\"]",
        &bugs,
    );
    // No failing test runs `earliest`.
    let elsewhere = FIX
        .replace("-5 +5", "-15 +15")
        .replace('>', "<")
        .replace("FIXED", "value <= best");
    write(work.path(), "bugs/E-1.diff", elsewhere);
    let report = graft(&work, "study reach test.toml --json").exits(0).json();
    let rows = report["bugs"].as_array().unwrap();
    let stages: Vec<_> = rows
        .chunks(2)
        .map(|pair| format!("{} {}", pair[0]["stage"], pair[1]["stage"]).replace('"', ""))
        .collect();
    assert_eq!(
        stages,
        [
            "reached reached",
            "operator operator",
            "donor donor",
            "not-run not-run",
            "reached location",
            "operator operator"
        ]
    );
    assert!(
        rows[0]["rank"].as_u64() <= Some(10) && rows[0]["place_rank"] == 1,
        "{}",
        rows[0]
    );
    assert!(rows[6]["error"].is_string());
}
