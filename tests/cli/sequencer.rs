//! The learned model, from a git history to a patch.

use graft_testkit::{folder, write};

use crate::default_technique::numbers;
use crate::experiments::{dataset, rows};
use crate::harness::{NUMBERS, changed_lines, graft};
use crate::reports::{commit, git};
use crate::studies::{findings, squeezed};

#[test]
fn the_shipped_model_mends_a_line() {
    let project = numbers(
        "static int sum(int[] parts) {\nint all = 0;\nfor (int i = 0; i <= parts.length; i++) {\nall += parts[i];\n}\nreturn all;\n}",
        &[
            "assertEquals(7, Numbers.sum(new int[] {3, 4})); assertEquals(0, Numbers.sum(new int[0]));",
        ],
    );
    let run = graft(
        &project,
        "repair --technique sequencer --at src/Numbers.java:4 --json",
    )
    .exits(0)
    .json();
    assert_eq!(
        changed_lines(run["patches"][0]["diff"].as_str().unwrap())[1],
        "+for (int i = 0; i < parts.length; i++) {"
    );
    assert!(run["tested"].as_u64() <= Some(50));
    graft(
        &project,
        "repair --technique sequencer --at src/Numbers.java:7",
    )
    .exits(1)
    .says("leave out --technique");
}

#[test]
fn a_team_trains_on_its_history_and_repairs_with_that_model() {
    let bugs = [
        ("Min-1", NUMBERS, "best > value"),
        ("Min-2", NUMBERS, "Integer.signum(value - best) < 0"),
    ];
    let work = dataset(
        "techniques = \"sequencer\"\ngiven = \"statement\"\nmodel = \"model\"",
        &bugs,
    );
    let clone = work.path().join("clone");
    write(&clone, "README", "");
    git(&clone, 1, &["init", "-q"]);
    commit(&clone, 1, "Begin", "Numbers.java", NUMBERS);
    commit(
        &clone,
        2,
        "Fix the least",
        "Numbers.java",
        &NUMBERS.replace("value > best", "best > value"),
    );
    commit(
        &clone,
        3,
        "Rename",
        "Numbers.java",
        &NUMBERS.replace("best", "least"),
    );

    let prepared = graft(&work, "sequencer prepare clone --out samples --json")
        .exits(0)
        .json();
    assert_eq!(prepared["sources"][0]["training"], 1);
    let train = "sequencer train samples --out model --width 32 --steps 300 --rate 0.01 --dropout 0 --checkpoint-every 200";
    graft(&work, train)
        .exits(0)
        .says("Step 200")
        .says("Step 300");
    let trained = graft(&work, &format!("{train} --json"))
        .exits(0)
        .says("300 of 300 steps are done")
        .json();
    assert_eq!(trained["recipe"]["rate"], 0.01);
    let scores = graft(
        &work,
        "sequencer evaluate samples/training.jsonl --model model",
    )
    .exits(0)
    .text();
    assert!(scores.starts_with("top 1   1 of 1, 100.0%"), "{scores}");
    graft(&work, "sequencer evaluate samples --model model").refuses("has no samples");

    graft(&work, "repair missing --model model").says("only with --technique sequencer");

    graft(&work, "run test.toml --out run").exits(0);
    assert!(
        rows(work.path().join("run"))[0].ends_with("Min-1 sequencer statement plausible identical")
    );
    let table = graft(&work, "study sequencer test.toml --out study")
        .exits(0)
        .text();
    assert_eq!(
        findings(&work.path().join("study"), "bug exact_rank"),
        ["Min-1 1", "Min-2 -"]
    );
    assert!(squeezed(&table).contains("|All|2|2|1|1|1|1|"), "{table}");
}

#[test]
fn an_exclusion_that_leaves_nothing_out_is_named() {
    let task = "size = 2;\n\npackage shop.core;\nclass A {\n  void f() {\n    size = 1;\n  }\n}\n";
    let work = folder(&[("set/Tasks/1.txt", task), ("set/Solutions/1.txt", "4")]);
    let line = "sequencer prepare set --out samples --exclude shop.* --exclude core --exclude cor";
    let run = graft(&work, line)
        .exits(1)
        .says("--exclude cor left nothing out");
    assert_eq!(run.errors().matches("left nothing out").count(), 1);
}

#[test]
fn what_is_no_source_no_samples_and_no_model_is_refused() {
    let work = folder(&[("notes.txt", "text")]);
    graft(&work, "sequencer prepare . --out samples").refuses("neither a git clone nor");
    git(work.path(), 1, &["init", "-q"]);
    commit(work.path(), 1, "Begin", "Numbers.java", NUMBERS);
    graft(&work, "sequencer prepare . --out samples")
        .exits(1)
        .says("name a longer history");
    graft(&work, "sequencer train . --out model").refuses("training.jsonl");
    graft(&work, "sequencer train . --out model --dropout 1").refuses("--dropout is out of range");
    graft(&work, "repair --technique sequencer --model notes.txt").refuses("notes.txt is damaged");
}
