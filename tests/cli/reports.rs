//! Locating a bug from its report.

use std::path::Path;
use std::process::Command;

use graft_testkit::{TempDir, folder, write};
use serde_json::{Value, json};

use crate::default_technique::numbers;
use crate::harness::{Run, command, graft, snapshot};
use crate::studies::findings;

const CART: &str = "package shop;
class Cart {
    /** Sums the prices. */
    int total(int[] prices) { return 1; }
    void clear() { }
}";
const TAX: &str = "package shop;
class Tax {
    int roundCents(double amount) { return 2; }
    int rate(String country) { return 3; }
}";

pub(crate) fn git(dir: &Path, day: u32, args: &[&str]) -> String {
    let date = format!("2020-03-{day:02}T12:00:00Z");
    let mut git = Command::new("git");
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.org"])
        .args(args)
        .current_dir(dir);
    Run::of(
        git.env("GIT_AUTHOR_DATE", &date)
            .env("GIT_COMMITTER_DATE", &date),
    )
    .exits(0)
    .text()
}

pub(crate) fn commit(dir: &Path, day: u32, subject: &str, path: &str, text: &str) {
    write(dir, path, text);
    git(dir, day, &["add", "."]);
    git(dir, day, &["commit", "-qm", subject]);
}

fn issue(number: u32, summary: &str, opened: u32, resolved: u32) -> Value {
    let day = |it| format!("2020-03-{it:02}T18:00:00Z");
    json!({ "key": format!("SHOP-{number}"), "fields": { "summary": summary, "created": day(opened), "resolutiondate": day(resolved), "versions": [{ "name": "1.0" }] } })
}

/// A clone `SHOP`, in which `SHOP-1` was fixed on the 4th and `SHOP-2` on the 8th, and their export.
fn shop() -> TempDir {
    let export = json!({ "issues": [issue(1, "Receipt shows odd cents", 2, 4), issue(2, "Receipt has the wrong total", 6, 8)] });
    let work = folder(&[
        ("SHOP/src/shop/Cart.java", CART),
        ("SHOP/README", "A shop."),
        ("SHOP.json", &export.to_string()),
    ]);
    let clone = work.path().join("SHOP");
    git(&clone, 1, &["init", "-q"]);
    commit(&clone, 1, "Begin", "src/shop/Tax.java", TAX);
    git(&clone, 1, &["tag", "v1.0"]);
    commit(
        &clone,
        4,
        "SHOP-1: fix rounding",
        "src/shop/Tax.java",
        &TAX.replace('2', "4"),
    );
    commit(
        &clone,
        8,
        "SHOP-2: fix the sum",
        "src/shop/Cart.java",
        &CART.replace('1', "5"),
    );
    work
}

fn ranked(work: &TempDir, report: &str, options: &str) -> Vec<Value> {
    write(work.path(), "report", report);
    let ranking = graft(
        work,
        &format!("localize SHOP --json --report report {options}"),
    )
    .exits(0)
    .json();
    ranking["locations"].as_array().unwrap().clone()
}

#[test]
fn every_technique_finds_the_words_at_both_levels() {
    let work = shop();
    for technique in [
        "graft",
        "buglocator",
        "brtracer",
        "bluir",
        "amalgam",
        "blia",
    ] {
        let report = "# Cents are lost\r\nAmounts are rounded down.";
        let methods = ranked(&work, report, &format!("--technique {technique}"));
        assert_eq!(
            (&methods[0]["method"], &methods[0]["line"]),
            (&json!("shop.Tax.roundCents(double)"), &json!(3)),
            "{technique}"
        );
        assert_eq!(methods[0]["why"]["words"].as_array().unwrap().len(), 3);
        assert_eq!(
            ranked(
                &work,
                report,
                &format!("--technique {technique} --level file")
            )[0]["path"],
            "src/shop/Tax.java"
        );
    }
}

#[test]
fn frames_fixes_and_earlier_reports_are_reasons_but_nothing_later_is() {
    let work = shop();
    let traced = ranked(
        &work,
        "It throws on totals\n\tat shop.Tax.rate(Tax.java:4)",
        "--technique blia",
    );
    assert_eq!(traced[0]["why"]["frame"], "shop.Tax.rate(Tax.java:4)");

    let why = |opened| {
        let locations = ranked(
            &work,
            &issue(9, "Receipt: prices and amount", opened, 20).to_string(),
            "--earlier SHOP.json",
        );
        let reasons = |method: &str| {
            locations
                .iter()
                .find(|it| it["method"].as_str().unwrap().contains(method))
                .unwrap()["why"]
                .clone()
        };
        [reasons("roundCents"), reasons("total")].map(|it| {
            (
                it["report"].as_str().map(str::to_owned),
                it["commit"].is_string(),
            )
        })
    };
    let known = |key: &str| (Some(key.to_owned()), true);
    assert_eq!(why(9), [known("SHOP-1"), known("SHOP-2")]);
    assert_eq!(why(6), [known("SHOP-1"), (None, false)]);
}

#[test]
fn a_zip_in_a_folder_of_earlier_reports_is_named_as_unread() {
    let work = shop();
    write(work.path(), "report", "Amounts are rounded down");
    write(
        work.path(),
        "exports/1.json",
        issue(1, "Cents", 1, 2).to_string(),
    );
    let localize = || graft(&work, "localize SHOP --report report --earlier exports").exits(0);
    assert!(!localize().errors().contains("zip"));
    write(work.path(), "exports/older.ZIP", "PK");
    localize().says("unpack it if it holds exports: exports/older.ZIP");
}

#[test]
fn a_changed_file_is_read_again_and_no_jdk_is_needed() {
    let work = folder(&[("Tax.java", TAX), ("report", "Discount is ignored")]);
    let run = || {
        Run::of(
            command(&work, "localize --report -")
                .env("PATH", "")
                .env_remove("JAVA_HOME")
                .stdin(std::fs::File::open(work.path().join("report")).unwrap()),
        )
    };
    run().exits(1).says("shares no word").says("no git history");
    write(work.path(), "Tax.java", TAX.replace("country", "discount"));
    assert!(
        run()
            .exits(0)
            .text()
            .contains("Tax.java:4  shop.Tax.rate(String)\n       words: Discount")
    );
}

#[test]
fn bad_reports_and_shallow_clones_are_explained() {
    let work = shop();
    write(work.path(), "total.md", "The total is wrong");
    graft(&work, "localize --report total.md --test CartTest")
        .exits(0)
        .says("add --with-tests");
    for (text, cause) in [
        (" \n", "is empty"),
        ("<rss><item></rss>", "no well-formed XML"),
        ("{\"title\": ", "no well-formed JSON"),
        ("{\"a\": 1}", "no title"),
    ] {
        write(work.path(), "report", text);
        graft(&work, "localize SHOP --report report").refuses(cause);
    }
    graft(&work, "localize SHOP --report SHOP.json").refuses("holds 2 reports");
    git(
        work.path(),
        9,
        &[
            "clone",
            "-q",
            "--depth=1",
            &format!("file://{}/SHOP", work.path().display()),
            "shallow",
        ],
    );
    write(work.path(), "report", "Wrong total");
    graft(&work, "localize shallow --report report")
        .exits(0)
        .says("this clone is shallow");
}

#[test]
fn a_history_is_split_into_methods_and_left_as_it_was() {
    let work = shop();
    let (before, copy) = (
        snapshot(work.path().join("SHOP")),
        work.path().join("methods"),
    );
    graft(&work, "split SHOP --out SHOP/methods").refuses("lies in the repository");
    graft(&work, "split SHOP --out methods")
        .exits(0)
        .says("3 commits");
    graft(&work, "split SHOP --out methods").refuses("is not empty");
    assert_eq!(snapshot(work.path().join("SHOP")), before);
    git(&copy, 9, &["fsck", "--strict"]);
    let log = git(
        &copy,
        9,
        &["log", "--format=%s %as", "--name-only", "v1.0.."],
    );
    assert_eq!(
        log,
        "SHOP-2: fix the sum 2020-03-08\n\nsrc/shop/Cart#total(int[]).java\nSHOP-1: fix rounding 2020-03-04\n\nsrc/shop/Tax#roundCents(double).java\n"
    );
    assert_eq!(git(&copy, 9, &["show", "HEAD:README"]), "A shop.");
}

#[test]
fn the_study_links_reports_to_their_fixes() {
    let work = shop();
    write(
        work.path(),
        "study.toml",
        "name = \"shop\"\n[dataset]\nkind = \"reports\"\npath = \".\"\n",
    );
    let tables = graft(&work, "study localization study.toml --out run")
        .exits(0)
        .text();
    let found = findings(
        &work.path().join("run"),
        "bug technique file_ap method_rank methods",
    );
    assert_eq!(
        (found.len(), found[0].as_str(), found[9].as_str()),
        (12, "SHOP-1 graft 1 1 4", "SHOP-2 bluir 1 1 4")
    );
    assert!(
        tables.contains("Top-1000 LOC") && !tables.contains("Wilcoxon"),
        "one project has nothing to test"
    );
    graft(&work, "study hints study.toml").refuses("the study of localization, and no other");
}

#[test]
fn a_report_decides_between_statements_that_the_tests_cannot_tell_apart() {
    let it = numbers(
        "static int postage(int grams) {\nreturn grams + 2;\n}\nstatic int wrapping(int parcels) {\nreturn parcels + 2;\n}",
        &["assertEquals(15, Numbers.postage(4) + Numbers.wrapping(6));"],
    );
    for (report, line) in [
        ("Postage is a cent short", 3),
        ("Wrapping is a cent short", 6),
    ] {
        write(it.path(), "report.md", report);
        assert_eq!(
            graft(&it, "localize --json --report report.md --with-tests")
                .exits(0)
                .json()["locations"][0]["line"],
            line
        );
        assert_eq!(
            graft(&it, "repair --json --report report.md --max-patches 300")
                .exits(0)
                .json()["patches"][0]["line"],
            line
        );
    }
}
