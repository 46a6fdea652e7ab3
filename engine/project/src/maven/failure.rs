//! Turning Maven's output into a cause and a next step.

use std::path::Path;

use crate::Problem;

pub(super) const INSTALL: &str = "install Maven, 3.6 or later (Debian and Ubuntu: `sudo apt-get \
    install maven`; macOS: `brew install maven`), or describe the project in a graft.toml";
const MAX_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 600;

pub(super) fn of_build(output: &str, origin: &Path, root: &Path) -> Problem {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    let unresolved = says(&[
        "Could not resolve",
        "could not be resolved",
        "Non-resolvable",
    ]);
    let outer = origin
        .ancestors()
        .skip(1)
        .take_while(|it| it.join(super::FILE).is_file())
        .last();
    let (cause, advice) = if let Some(outer) = outer.filter(|_| unresolved) {
        let advice = format!(
            "if this is one module of a larger build, run graft on {}",
            outer.display()
        );
        ("Maven could not resolve what the project needs", advice)
    } else if unresolved {
        let advice = "check the versions in pom.xml, the network and your Maven settings";
        (
            "Maven could not resolve what the project needs",
            advice.to_owned(),
        )
    } else if says(&[
        "no longer supported",
        "invalid target release",
        "invalid source release",
        "release version",
        "invalid flag: --release",
    ]) {
        let advice = "set JAVA_HOME to a JDK that suits the project, or set `maven.compiler.source` \
            and `maven.compiler.target` in pom.xml";
        (
            "this JDK cannot compile the project's version of Java",
            advice.to_owned(),
        )
    } else if says(&["COMPILATION ERROR", "Compilation failure"]) {
        let advice =
            "correct these errors first: graft mends programs that compile and fail their tests";
        ("the project does not compile", advice.to_owned())
    } else if says(&["while processing the POMs", "could not read 1 project"]) {
        (
            "Maven could not read the pom.xml",
            "correct it, until `mvn validate` passes".to_owned(),
        )
    } else {
        (
            "Maven could not build the project",
            "make `mvn test-compile` pass, or describe the project in a graft.toml".to_owned(),
        )
    };
    Problem::new(format!("{cause}:{}", quote(output, root)), advice)
}

pub(super) fn of_start(output: &str, root: &Path) -> Problem {
    let advice = format!("make `mvn --version` work in the project; if it is missing, {INSTALL}");
    Problem::new(
        format!("Maven did not start:{}", quote(output, root)),
        advice,
    )
}

pub(super) fn of_extension(output: &str, home: &Path) -> Problem {
    let cause = format!(
        "graft cannot work with the Maven in {}:{}",
        home.display(),
        quote(output, home)
    );
    Problem::new(cause, INSTALL)
}

pub(super) fn of_sources(output: &str, root: &Path) -> Problem {
    Problem::new(
        format!(
            "Maven fetched none of the source jars:{}",
            quote(output, root)
        ),
        "check the coordinates, the network, and the mirrors in Maven's settings.xml",
    )
}

pub(super) fn undescribed(cause: &str) -> Problem {
    Problem::new(
        format!("Maven built the project but could not describe its tests: {cause}"),
        "make `mvn test` start the tests, or describe the project in a graft.toml",
    )
}

/// The lines that tell what went wrong, once each, with paths relative to `root`.
fn quote(output: &str, root: &Path) -> String {
    let output = without_colours(output).replace(&format!("{}/", root.display()), "");
    let first_error = output
        .find("[ERROR]")
        .or_else(|| output.find("[FATAL]"))
        .unwrap_or(0);
    let mut lines = Vec::new();
    for line in output[first_error..].lines() {
        let line = line
            .trim_start_matches("[ERROR]")
            .trim()
            .trim_start_matches("[ERROR]")
            .trim();
        let repeats_compiler = line.contains("Compilation failure") && lines.len() > 1;
        if line.starts_with("To see the full stack trace")
            || repeats_compiler
            || lines.len() == MAX_LINES
        {
            break;
        }
        let line = line.split("-> [Help").next().unwrap_or(line).trim_end();
        let line: String = line.chars().take(MAX_LINE_CHARS).collect();
        if line.chars().any(char::is_alphanumeric)
            && !line.starts_with("COMPILATION ERROR")
            && !lines.contains(&line)
        {
            lines.push(line);
        }
    }
    lines.iter().flat_map(|line| ["\n    ", line]).collect()
}

/// Some builds of Maven print colour codes even in batch mode.
pub(super) fn without_colours(output: &str) -> String {
    let mut parts = output.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    std::iter::once(first).chain(rest).collect()
}
