//! Turning Gradle's output into a cause and a next step.

use std::path::Path;

use crate::Problem;
use crate::description::{BY_HAND, DOES_NOT_COMPILE, quoted, without_colours};

pub(super) const INSTALL: &str = "install Gradle, 7 or later (macOS: `brew install gradle`; \
    others: `sdk install gradle`), or describe the project in a graft.toml";

pub(super) fn of_build(output: &str, origin: &Path, root: &Path) -> Problem {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    let has_settings =
        |folder: &&Path| super::FILES[..2].iter().any(|it| folder.join(it).is_file());
    let outer = origin
        .ancestors()
        .find(has_settings)
        .filter(|it| *it != origin);
    let (cause, advice) = if let Some(outer) = outer {
        let advice = format!(
            "if this is one project of a larger build, run graft on {}",
            outer.display()
        );
        ("Gradle could not build the project", advice)
    } else if says(&[
        "Cannot find a Java installation",
        "No matching toolchains",
        "Unsupported class file major version",
        "invalid source release",
        "invalid target release",
        "release version",
    ]) {
        let advice = "install the JDK that the build asks for, and set JAVA_HOME to its folder";
        ("this JDK does not suit the project", advice.to_owned())
    } else if says(&[
        "Could not resolve",
        "Could not find",
        "was not found in any",
    ]) {
        let advice =
            "check the versions in the build scripts, the network and your Gradle settings";
        (
            "Gradle could not resolve what the project needs",
            advice.to_owned(),
        )
    } else if says(&["Compilation failed"]) {
        ("the project does not compile", DOES_NOT_COMPILE.to_owned())
    } else {
        let advice = format!("make `gradle testClasses` pass, or {BY_HAND}");
        ("Gradle could not build the project", advice)
    };
    Problem::new(format!("{cause}:{}", quote(output, root)), advice)
}

pub(super) fn of_start(output: &str, root: &Path) -> Problem {
    Problem::new(
        format!("Gradle did not start:{}", quote(output, root)),
        format!(
            "make `gradle help` work in the project, with a JAVA_HOME that suits it; if it is missing, {INSTALL}"
        ),
    )
}

/// javac's errors if there are any, or else Gradle's own account.
fn quote(output: &str, root: &Path) -> String {
    let output = without_colours(output);
    let lines: Vec<&str> = output.lines().collect();
    let starts = |it: &&str| it.contains(": error: ") || it.starts_with("* Wh");
    let account = lines[lines.iter().position(starts).unwrap_or(0)..].iter();
    let account = account
        .take_while(|it| !it.starts_with("* Try:") && !it.starts_with("FAILURE: "))
        .filter(|it| !it.starts_with("* Wh") && !it.trim_start().starts_with("at "));
    quoted(account.copied(), root)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "/p/src/A.java:1: error: ';' expected\nclass A { int é }\n1 error\n\n\
        FAILURE: Build failed with an exception.\n\n* What went wrong:\n> Compilation failed\n* Try:\n";

    #[test]
    fn any_output_gives_a_short_message() {
        let problem = |output: &str| of_build(output, Path::new("/"), Path::new("/p"));
        assert!(
            problem(OUTPUT)
                .cause
                .ends_with("src/A.java:1: error: ';' expected\n    class A { int é }\n    1 error")
        );
        graft_testkit::fuzz(&[OUTPUT.as_bytes()], 2000, |bytes| {
            assert!(problem(&String::from_utf8_lossy(bytes)).cause.len() < 60_000);
        });
    }
}
