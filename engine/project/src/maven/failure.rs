//! Turning Maven's output into a cause and a next step.

use std::path::Path;

use crate::Problem;
use crate::description::{BY_HAND, DOES_NOT_COMPILE, quoted, without_colours};

pub(super) const INSTALL: &str = "install Maven, 3.6 or later (Debian and Ubuntu: `sudo apt-get \
    install maven`; macOS: `brew install maven`), or describe the project in a graft.toml";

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
        ("the project does not compile", DOES_NOT_COMPILE.to_owned())
    } else if says(&["while processing the POMs", "could not read 1 project"]) {
        (
            "Maven could not read the pom.xml",
            "correct it, until `mvn validate` passes".to_owned(),
        )
    } else {
        (
            "Maven could not build the project",
            format!("make `mvn test-compile` pass, or {BY_HAND}"),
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
        format!("make `mvn test` start the tests, or {BY_HAND}"),
    )
}

/// The lines that tell what went wrong.
fn quote(output: &str, root: &Path) -> String {
    let output = without_colours(output);
    let first_error = output
        .find("[ERROR]")
        .or_else(|| output.find("[FATAL]"))
        .unwrap_or(0);
    let lines = output[first_error..]
        .lines()
        .enumerate()
        .take_while(|&(index, line)| {
            let repeats_compiler = line.contains("Compilation failure") && index > 1;
            !repeats_compiler && !line.contains("To see the full stack trace")
        });
    let lines = lines.map(|(_, line)| {
        let line = line
            .trim_start_matches("[ERROR]")
            .trim()
            .trim_start_matches("[ERROR]")
            .trim();
        line.split("-> [Help").next().unwrap_or(line)
    });
    quoted(
        lines.filter(|it| !it.starts_with("COMPILATION ERROR")),
        root,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "\x1b[0m[INFO] é\n[ERROR] COMPILATION ERROR :\n[ERROR] /p/A.java:[1,9] ';' expected\n\
        [ERROR] Failed to execute goal: Compilation failure -> [Help 1]\n[ERROR] To see the full stack trace";

    #[test]
    fn any_output_gives_a_short_message() {
        let problem = |output: &str| of_build(output, Path::new("/"), Path::new("/p"));
        assert_eq!(
            problem(OUTPUT).cause,
            "the project does not compile:\n    A.java:[1,9] ';' expected"
        );
        graft_testkit::fuzz(&[OUTPUT.as_bytes()], 2000, |bytes| {
            assert!(problem(&String::from_utf8_lossy(bytes)).cause.len() < 60_000);
        });
    }
}
