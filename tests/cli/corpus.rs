use std::fs;
use std::process::Stdio;
use std::time::Duration;

use graft_testkit::{TempDir, folder, write};
use serde_json::{Value, json};

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, changed_lines, command, graft, project};

/// [`NUMBERS`] without the method that shows the way.
fn faulty() -> String {
    NUMBERS[..NUMBERS.find("\n    public static long earliest").unwrap()].to_owned() + "}\n"
}

/// A project that has no donor of its own, with a corpus and its index inside.
fn with_corpus(corpus: &[(&str, &str)], options: &str) -> TempDir {
    let test: String = NUMBERS_TEST
        .lines()
        .filter(|line| !line.contains("earliest"))
        .collect();
    let project = project(&faulty(), &test);
    corpus
        .iter()
        .for_each(|(path, text)| write(project.path(), &format!(".corpus/{path}"), text));
    graft(
        &project,
        &format!("index build .corpus --out index {options}"),
    )
    .exits(0);
    project
}

const DONOR: &str = "/* Licensed under the Apache License, Version 2.0 */
class Shop {
    long cheapest(long[] prices) {
        long lowest = prices[0];
        for (long price : prices) {
            if (price < lowest) {
                lowest = price;
            }
        }
        return lowest;
    }
}
";

#[test]
fn both_techniques_repair_from_a_corpus_and_name_the_donor() {
    let project = with_corpus(&[("shop/Shop.java", DONOR)], "--postings k3wmd,ssfix");
    graft(&project, "repair --technique sharpfix").exits(1);
    for technique in ["sharpfix", "ssfix"] {
        let report = graft(
            &project,
            &format!("repair --technique {technique} --index index --json"),
        )
        .exits(0)
        .json();
        let patch = &report["patches"][0];
        assert_eq!(
            changed_lines(patch["diff"].as_str().unwrap()),
            ["-if (value > best) {", "+if (value < best) {"]
        );
        let donor = ["project", "path", "licence"].map(|field| &patch["donor"][field]);
        assert_eq!(json!(donor), json!(["shop", "Shop.java", "Apache-2.0"]));
        assert!((4..=6).contains(&patch["donor"]["line"].as_u64().unwrap()));
    }
}

#[test]
fn ssfix_makes_do_with_a_default_index_and_says_so() {
    let project = with_corpus(&[("shop/Shop.java", DONOR)], "");
    let run = graft(&project, "repair --technique ssfix --index index").exits(0);
    run.says("no ssfix postings")
        .says("of shop, under Apache-2.0");
}

#[test]
fn leak_filters_decide_which_copies_of_the_answer_are_found() {
    let fixed = faulty().replace("value > best", "value < best");
    let project = with_corpus(&[("later/Numbers.java", &fixed)], "");
    let donor = |filter: &str| {
        let report = graft(
            &project,
            &format!("repair --technique sharpfix --index index --leak-filter {filter} --json"),
        )
        .json();
        report["patches"][0]["donor"]["project"].clone()
    };
    assert_eq!(
        [donor("none"), donor("paper")],
        [json!("later"), Value::Null]
    );
    write(
        project.path(),
        ".corpus/shaded/Numbers.java",
        format!("package shaded;\n{fixed}"),
    );
    graft(&project, "index build .corpus --out index").exits(0);
    assert_eq!(
        [donor("paper"), donor("strict")],
        [json!("shaded"), Value::Null]
    );
}

#[test]
fn search_shows_similar_code_with_its_origin() {
    let project = with_corpus(
        &[("shop/Shop.java", DONOR), ("fork/src/Shop.java", DONOR)],
        "",
    );
    let hits = graft(
        &project,
        "search --index index --at src/Numbers.java:5 --json",
    )
    .exits(0)
    .json();
    let hit = ["project", "path", "line", "copies"].map(|field| &hits["hits"][0][field]);
    assert_eq!(
        json!(hit),
        json!(["fork", "src/Shop.java", 3, [{"project": "shop", "path": "Shop.java", "line": 3}]])
    );
    let text = graft(&project, "search --index index --at src/Numbers.java:5").text();
    assert!(
        text.contains("fork  src/Shop.java:3  Apache-2.0  (and 1 copy)\n    long cheapest("),
        "{text}"
    );
    let local = graft(&project, "search --at src/Numbers.java:6 --top 1 --json")
        .exits(0)
        .json();
    assert_eq!(
        json!([local["hits"][0]["project"], local["hits"][0]["line"]]),
        json!([null, 5])
    );
}

#[test]
fn wrong_indexes_and_corpora_are_refused() {
    let project = with_corpus(&[("shop/Shop.java", DONOR)], "");
    write(project.path(), "list.txt", "junit:junit");
    for (words, cause) in [
        (
            "search --index src --at src/Numbers.java:5",
            "src is no index",
        ),
        (
            "search --index index --at src/Gone.java:5",
            "src/Gone.java is none of",
        ),
        (
            "search --index index --at src/Numbers.java:1",
            "holds no statement",
        ),
        (
            "search --index index --at src/Numbers.java:5 --variant k5wc2",
            "no k5wc2 postings",
        ),
        ("repair --index nowhere", "nowhere is no index"),
        ("index build nowhere --out other", "cannot read nowhere"),
        ("index build src --out other", "src holds no project"),
        ("index build list.txt --out other", "line 1"),
        (
            "index build .corpus --out other --shard 0/2",
            "I from 1 to N",
        ),
        ("index build .corpus --out graft.toml", "cannot write"),
    ] {
        graft(&project, words).refuses(cause);
    }
}

#[test]
fn verify_names_the_damaged_shard_and_search_the_missing_one() {
    let project = with_corpus(
        &[
            ("shop/Shop.java", DONOR),
            ("a/Shop.java", DONOR),
            ("b/Shop.java", DONOR),
            ("c/Shop.java", DONOR),
        ],
        "--shard 1/2",
    );
    graft(&project, "search --index index --at src/Numbers.java:5").says("lacks shard 2/2");
    graft(&project, "index build .corpus --out index --shard 2/2").exits(0);
    assert_eq!(
        graft(&project, "index stats index --json").exits(0).json()["projects"],
        4
    );
    write(
        project.path(),
        "index/shard-2-of-2/segment-00001/methods.pack",
        "",
    );
    let run = graft(&project, "index verify index")
        .exits(2)
        .says("methods.pack has 0 bytes")
        .says("--shard 2/2");
    assert_eq!(
        run.text(),
        "index/shard-1-of-2: intact\nindex/shard-2-of-2: damaged\n"
    );
}

#[test]
fn libraries_are_fetched_through_maven() {
    let project = folder(&[
        ("list.txt", "junit:junit:4.13.2\r\n"),
        ("Numbers.java", NUMBERS),
    ]);
    graft(&project, "index build list.txt --out index").exits(0);
    let hits = graft(&project, "search --index index --at Numbers.java:5 --json")
        .exits(0)
        .json();
    assert_eq!(hits["hits"][0]["project"], "junit:junit:4.13.2");
}

#[test]
fn a_build_killed_again_and_again_resumes_to_the_same_index() {
    let work = folder(&[]);
    let padding = format!("/*{}*/", " ".repeat(100_000));
    for number in 0..60 {
        let source = DONOR.replace("lowest", &format!("lowest{}", number % 40)) + &padding;
        write(
            work.path(),
            &format!("corpus/p{}/Shop{number}.java", number % 7),
            source,
        );
    }
    let build = |out: &str| {
        command(
            &work,
            &format!("index build corpus --out {out} --segment-size 1 --json"),
        )
    };
    let expected = Run::of(&mut build("whole")).exits(0).json();
    let segments = |out: &str| {
        fs::read_dir(work.path().join(out).join("shard-1-of-1")).map_or(0, Iterator::count)
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut kills = 0;
    // Each run is killed a random moment after the shard's folder has grown.
    for entries in 1..segments("whole") {
        let mut child = build("killed")
            .env("TMPDIR", work.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while segments("killed") < entries && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        child.kill().unwrap();
        kills += usize::from(!child.wait().unwrap().success());
    }
    let resumed = Run::of(&mut build("killed")).exits(0).json();
    assert!(kills > 0);
    assert_eq!(
        json!([resumed["digest"], resumed["methods"]]),
        json!([expected["digest"], 60])
    );
    graft(&work, "index verify killed").exits(0);
}
