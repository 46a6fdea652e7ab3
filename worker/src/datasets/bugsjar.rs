//! Bugs.jar, from a clone of one of `bugs-dot-jar/*` or from a folder of such clones. Each bug is a
//! branch.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, iter};

use anyhow::{Context, Result};

use super::Bug;
use super::tools::{get, git, lines, names_in, output, put};

const BRANCH_PREFIX: &str = "bugs-dot-jar_";
/// The branch's own folder, which holds the answer.
const METADATA: &str = ".bugs-dot-jar";
/// Where a test class overrides these, Surefire lists them before the test, or in its place.
const JUNIT3_RUNNERS: [&str; 3] = ["run", "runBare", "runTest"];
const JUNIT3_FIXTURES: [&str; 2] = ["setUp", "tearDown"];

/// A change without which today's tools cannot build a project. It moves no line.
struct Port {
    files: &'static [&'static str],
    old: &'static str,
    new: &'static str,
}

const PORTS: [Port; 7] = [
    // javac 7 inferred this type argument, and javac 8 does not.
    Port {
        files: &[
            "wicket/src/main/java/org/apache/wicket/util/value/ValueMap.java",
            "wicket-util/src/main/java/org/apache/wicket/util/value/ValueMap.java",
        ],
        old: "return getEnumImpl(key, eClass, null)",
        new: "return this.<T>getEnumImpl(key, eClass, null)",
    },
    // This method of the JDK's own returned a raw type before Java 8.
    Port {
        files: &[
            "wicket/src/main/java/org/apache/wicket/util/io/ClassStreamHandler.java",
            "wicket-core/src/main/java/org/apache/wicket/util/io/ClassStreamHandler.java",
        ],
        old: "cons = reflFactory.newConstructorForSerialization(",
        new: "cons = (Constructor<? super T>)reflFactory.newConstructorForSerialization(",
    },
    // javac 8 reads the interfaces of a library's class, and Camel excludes the jar that has them.
    Port {
        files: &["camel-core/pom.xml"],
        old: "<artifactId>spring-beans</artifactId>\n        </exclusion>",
        new: "<artifactId>nothing</artifactId>\n        </exclusion>",
    },
    // Accumulo's open range for Jetty takes in releases whose repository is gone.
    Port {
        files: &["pom.xml"],
        old: "<version>[5.1,)</version>",
        new: "<version>6.1.26</version>",
    },
    // Oak was built on snapshots of Jackrabbit, which are gone; these are their releases.
    Port {
        files: &["oak-parent/pom.xml"],
        old: "<jackrabbit.version>2.6-SNAPSHOT<",
        new: "<jackrabbit.version>2.6.0<",
    },
    Port {
        files: &["oak-parent/pom.xml"],
        old: "<jackrabbit.version>2.7-SNAPSHOT<",
        new: "<jackrabbit.version>2.7.0<",
    },
    Port {
        files: &["oak-jcr/pom.xml"],
        old: "<version>2.13.0-SNAPSHOT<",
        new: "<version>2.13.0<",
    },
];

/// Bugs.jar-ELIXIR.
pub(super) fn paper_set() -> Vec<String> {
    include_str!("bugsjar-elixir.txt")
        .split_whitespace()
        .map(str::to_owned)
        .collect()
}

/// Each bug with its clone and its ref, which may be a remote's.
fn branches(dataset: &Path) -> Vec<(String, PathBuf, String)> {
    let folders = names_in(dataset)
        .into_iter()
        .map(|name| dataset.join(name))
        .chain([dataset.to_owned()]);
    let mut branches = Vec::new();
    for clone in
        folders.filter(|folder| folder.join(".git").exists() || folder.join("refs").is_dir())
    {
        for name in
            lines(&git(&clone, &["for-each-ref", "--format=%(refname)"]).unwrap_or_default())
        {
            let bug = name
                .rsplit('/')
                .next()
                .and_then(|branch| branch.strip_prefix(BRANCH_PREFIX));
            branches.extend(bug.map(|bug| (bug.to_owned(), clone.clone(), name.clone())));
        }
    }
    branches
}

pub(super) fn bugs(dataset: &Path) -> Vec<String> {
    branches(dataset).into_iter().map(|(bug, ..)| bug).collect()
}

pub(super) fn check_out(dataset: &Path, bug: &str, project: &Path) -> Result<Bug> {
    let found = branches(dataset).into_iter().find(|(name, ..)| name == bug);
    let (_, clone, branch) = found
        .with_context(|| format!("no clone of the dataset has the branch {BRANCH_PREFIX}{bug}"))?;
    fs::create_dir_all(project)?;
    // An index of its own, so that the user's clone is not touched.
    let index = project.with_file_name("index");
    for args in [["read-tree", branch.as_str()], ["checkout-index", "--all"]] {
        output(
            Command::new("git")
                .args(args)
                .current_dir(&clone)
                .env("GIT_INDEX_FILE", &index)
                .env("GIT_WORK_TREE", project),
        )?;
    }
    fs::remove_file(index)?;

    let metadata = project.join(METADATA);
    let log = String::from_utf8_lossy(&get(&metadata.join("test-results.txt"))?).into_owned();
    let fix = get(&metadata.join("developer-patch.diff"))?;
    fs::remove_dir_all(metadata)?;
    port(project)?;
    if let Some(module) = tested_module(&log, project) {
        put(
            &project.join(".mvn/maven.config"),
            format!("--projects={module}\n--also-make\n"),
        )?;
    }
    Ok(Bug {
        project: project.to_owned(),
        exposing: failed_tests(&log),
        fix: Some(fix),
    })
}

fn port(project: &Path) -> Result<()> {
    for Port { files, old, new } in PORTS {
        for file in files.iter().map(|it| project.join(it)) {
            if let Ok(text) = fs::read_to_string(&file) {
                put(&file, text.replace(old, new))?;
            }
        }
    }
    Ok(())
}

/// The longest end of the log's report folder that is a module of the project.
fn tested_module<'l>(log: &'l str, project: &Path) -> Option<&'l str> {
    let line = log
        .lines()
        .rfind(|line| line.contains("Surefire report directory: "))?;
    let folder = line.trim_end().strip_suffix("/target/surefire-reports")?;
    let mut ends = folder.match_indices('/').map(|(at, _)| &folder[at + 1..]);
    ends.find(|module| project.join(module).join("pom.xml").is_file())
}

/// Reads Surefire's summary, which lists `method(p.Class): …` or `Class>Base.method:12->… …`.
fn failed_tests(log: &str) -> Vec<String> {
    let summary = log
        .rsplit_once("\nResults :")
        .map_or("", |(_, summary)| summary);
    let listed = summary
        .lines()
        .take_while(|line| !line.starts_with("Tests run:"));
    let entries = listed.filter_map(|line| {
        line.strip_prefix("Failed tests:")
            .or(line.strip_prefix("  "))
    });
    entries.filter_map(failed_test).collect()
}

/// The whole class, where the entry does not say which of its tests failed.
fn failed_test(entry: &str) -> Option<String> {
    let is_name = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "._$".contains(c))
    };
    let word = entry.split_whitespace().next()?;
    let mut frames = word.split("->").filter_map(|it| it.split(':').next());
    let outermost = frames.next()?;
    let (class, method) = match outermost.split_once('(') {
        Some((method, class)) => (class.strip_suffix(')')?, method),
        None => {
            let (classes, method) = outermost.rsplit_once('.')?;
            (classes.split('>').next()?, method)
        }
    };
    let method = iter::once(method)
        .chain(frames.filter_map(|it| it.rsplit('.').next()))
        .filter_map(|it| it.split('[').next())
        .find(|it| !JUNIT3_RUNNERS.contains(it))
        .filter(|it| !JUNIT3_FIXTURES.contains(it));
    (is_name(class) && method.is_none_or(is_name))
        .then(|| method.map_or(class.to_owned(), |it| format!("{class}#{it}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_of_surefires_summaries_are_read() {
        let log = "Results :\n\nTests run: 1\n\nResults :\n\nFailed tests:   sums(shop.CartTest): expected:<1> but was:<2>\n  \
                   rows[3](shop.RowTest)\n\nTests in error: \n  TaxTest.rounds:59 » Arithmetic\n  \
                   EuroTest>MoneyTest.adds:12->MoneyTest.check:40 null\n\tat a.B.c(B.java:1)\n\nTests run: 9, Failures: 2\n  Not.listed\n";
        assert_eq!(
            failed_tests(log),
            [
                "shop.CartTest#sums",
                "shop.RowTest#rows",
                "TaxTest#rounds",
                "EuroTest#adds"
            ]
        );
    }

    #[test]
    fn junit_3s_own_methods_are_not_taken_for_the_test() {
        for (entry, test) in [
            ("CartTest>Base.runBare:58->testSum:9 no", "CartTest#testSum"),
            (
                "CartTest>Base.runBare:5->Base.runTest:7->Sums.testSum:9->Base.check:3 » Null",
                "CartTest#testSum",
            ),
            (
                "CartTest>Base.runBare:58->Base.setUp:20->open:4",
                "CartTest",
            ),
            ("CartTest.tearDown:31 » IllegalState", "CartTest"),
            ("CartTest>Base.runBare:58 » Timeout", "CartTest"),
        ] {
            assert_eq!(failed_test(entry).as_deref(), Some(test));
        }
    }

    #[test]
    fn a_port_changes_only_its_own_text_in_its_own_files() {
        let value_map = "wicket-util/src/main/java/org/apache/wicket/util/value/ValueMap.java";
        let (call, range) = (
            "return getEnumImpl(key, eClass, null)\r\n",
            "<version>[5.1,)</version>",
        );
        let project =
            graft_testkit::folder(&[(value_map, call), ("A.java", call), ("pom.xml", range)]);
        // Later releases have made the change themselves, and must stay as they are.
        port(project.path()).unwrap();
        port(project.path()).unwrap();
        let read = |file| fs::read_to_string(project.path().join(file)).unwrap();
        assert_eq!(
            read(value_map),
            "return this.<T>getEnumImpl(key, eClass, null)\r\n"
        );
        assert_eq!(read("A.java"), call);
        assert_eq!(read("pom.xml"), "<version>6.1.26</version>");
    }

    #[test]
    fn every_port_keeps_the_lines_and_is_made_once() {
        for Port { old, new, .. } in PORTS {
            assert_eq!(old.lines().count(), new.lines().count(), "{old}");
            assert!(!new.contains(old), "{old}");
        }
    }

    #[test]
    fn the_tested_module_is_found_in_the_report_folder() {
        let project = graft_testkit::folder(&[("pom.xml", ""), ("server/base/pom.xml", "")]);
        let log = |folder: &str| {
            format!(
                "[INFO] Surefire report directory: /old/SHOP-1_ab{folder}/target/surefire-reports\n"
            )
        };
        assert_eq!(
            tested_module(&log("/server/base"), project.path()),
            Some("server/base")
        );
        assert_eq!(tested_module(&log(""), project.path()), None);
        assert_eq!(paper_set().len(), 127);
    }
}
