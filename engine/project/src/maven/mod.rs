//! Maven projects. Maven builds the private copy once, with an extension of ours watching.

mod coordinate;
mod extension;
mod failure;
mod modules;
mod report;
mod sources;
mod surefire;

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{Jdk, Problem, Project, jdk, process, tree};
pub use coordinate::Coordinate;
use report::Report;
pub use sources::fetch_sources;

pub(crate) const FILE: &str = "pom.xml";

/// Turns off checks that have no bearing on the tests, and the need for `.git`, which no copy has.
const OUR_PROPERTIES: [(&str, &str); 10] = [
    ("animal.sniffer.skip", "true"),
    ("checkstyle.skip", "true"),
    ("enforcer.skip", "true"),
    ("jacoco.skip", "true"),
    ("license.skip", "true"),
    ("rat.skip", "true"),
    ("spotless.check.skip", "true"),
    ("maven.buildNumber.revisionOnScmFailure", "unknown"),
    ("maven.gitcommitid.skip", "true"),
    ("style.color", "never"),
];
const EXTENSION_PROPERTY: &str = "maven.ext.class.path";
const REPORT_PROPERTY: &str = "graft.report";

/// Whether `path` holds the output of an earlier build, which a copy is better without.
pub(crate) fn is_build_output(path: &Path) -> bool {
    path.ends_with("target") && path.with_file_name(FILE).is_file()
}

/// Builds `root`, the private copy of `origin`, and describes it.
pub(crate) fn describe(origin: &Path, root: &Path, scratch: &Path) -> Result<Project> {
    let jdk = Jdk::find()?;
    let users_sources: Vec<_> = (tree::files(root).filter(|path| tree::is_java(path)))
        .map(|path| Ok((fs::read(&path)?, path)))
        .collect::<Result<_>>()?;

    let report = build(origin, root, scratch, &jdk)?;

    // A formatter may have rewritten sources, and patches must fit the user's own.
    for (bytes, path) in &users_sources {
        let is_output = report
            .modules
            .iter()
            .any(|it| path.starts_with(&it.build_directory));
        if !is_output && fs::read(path).is_ok_and(|now| now != *bytes) {
            fs::write(path, bytes)?;
        }
    }
    let users_sources: Vec<_> = users_sources.into_iter().map(|(_, path)| path).collect();
    modules::project(&report, root, &users_sources)
}

/// Runs the project's wrapper, or else the installed Maven if the wrapper cannot start one.
fn build(origin: &Path, root: &Path, scratch: &Path, jdk: &Jdk) -> Result<Report> {
    let report = scratch.join("maven-report.json");
    let mut last_output = None;
    for program in wrapper(root).into_iter().chain(installed()) {
        let maven = Maven { program, root, jdk };
        let (succeeded, output) = match extension::classes(&maven, scratch)? {
            Ok(extension) => maven.compile_tests(&extension, &report),
            Err(output) => (false, output),
        };
        if !report.exists() {
            last_output = Some(output);
        } else if succeeded {
            let report: Report = serde_json::from_slice(&fs::read(report)?)
                .context("could not read Maven's report")?;
            return match &report.failure {
                Some(cause) => Err(failure::undescribed(cause).into()),
                None => Ok(report),
            };
        } else {
            return Err(failure::of_build(&output, origin, root).into());
        }
    }
    Err(match last_output {
        Some(output) => failure::of_start(&output, root),
        None => Problem::new(
            "this is a Maven project, but `mvn` is not on the PATH",
            failure::INSTALL,
        ),
    }
    .into())
}

fn wrapper(root: &Path) -> Option<PathBuf> {
    let script = root.join("mvnw");
    let mode = fs::metadata(&script).ok()?.permissions().mode();
    // Archives and Windows checkouts lose the executable bit.
    fs::set_permissions(&script, fs::Permissions::from_mode(mode | 0o100)).ok()?;
    root.join(".mvn/wrapper/maven-wrapper.properties")
        .is_file()
        .then_some(script)
}

fn installed() -> Option<PathBuf> {
    let in_home = |variable| {
        Some(Path::new(&env::var_os(variable)?).join("bin/mvn")).filter(|it| it.is_file())
    };
    jdk::on_path("mvn")
        .or_else(|| in_home("MAVEN_HOME"))
        .or_else(|| in_home("M2_HOME"))
}

struct Maven<'a> {
    program: PathBuf,
    root: &'a Path,
    jdk: &'a Jdk,
}

impl Maven<'_> {
    fn compile_tests(&self, extension: &Path, report: &Path) -> (bool, String) {
        let mut arguments = vec!["--quiet".to_owned(), "process-test-classes".to_owned()];
        arguments.extend(OUR_PROPERTIES.map(|(name, value)| format!("-D{name}={value}")));
        arguments.push(format!("-D{EXTENSION_PROPERTY}={}", extension.display()));
        arguments.push(format!("-D{REPORT_PROPERTY}={}", report.display()));
        self.run(&arguments)
    }

    /// Whether Maven succeeded, and what it printed.
    fn run(&self, arguments: &[String]) -> (bool, String) {
        // The optimizing compiler costs a short build more than it saves. The user's options win.
        let mut options = OsString::from("-XX:TieredStopAtLevel=1 ");
        options.push(env::var_os("MAVEN_OPTS").unwrap_or_default());
        let mut command = Command::new(&self.program);
        command
            .arg("--batch-mode")
            .args(arguments)
            .current_dir(self.root);
        command
            .env("JAVA_HOME", &self.jdk.home)
            .env("MAVEN_OPTS", options);
        // These would point Maven back at the user's folder.
        command
            .env_remove("MAVEN_BASEDIR")
            .env_remove("MAVEN_PROJECTBASEDIR");
        process::run(&mut command)
            .unwrap_or_else(|error| (false, format!("{}: {error}", self.program.display())))
    }
}
