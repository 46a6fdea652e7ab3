//! Maven projects. Maven builds the private copy once, with an extension of ours watching.

mod coordinate;
mod extension;
mod failure;
mod sources;
mod surefire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::description::{Report, Request, Testing};
use crate::{Jdk, Problem, jdk, process};
pub use coordinate::Coordinate;
pub use sources::fetch_sources;
use surefire::Surefire;

pub(crate) const FILE: &str = "pom.xml";

/// Turns off checks that have no bearing on the tests, and the need for `.git`, which a project may lack.
const OUR_PROPERTIES: [(&str, &str); 19] = [
    ("animal.sniffer.skip", "true"),
    ("checkstyle.skip", "true"),
    ("clirr.skip", "true"),
    ("cpd.skip", "true"),
    ("enforcer.skip", "true"),
    ("findbugs.skip", "true"),
    ("forbiddenapis.skip", "true"),
    ("jacoco.skip", "true"),
    ("japicmp.skip", "true"),
    ("license.skip", "true"),
    ("pmd.skip", "true"),
    ("rat.skip", "true"),
    // RAT cannot be skipped before its 0.11.
    ("rat.numUnapprovedLicenses", "1000000"),
    ("revapi.skip", "true"),
    ("spotbugs.skip", "true"),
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

/// The files in `home` that can change what a build does.
pub(crate) fn settings_files(home: &Path) -> Vec<PathBuf> {
    [".m2/settings.xml", ".m2/toolchains.xml", ".mavenrc"]
        .map(|it| home.join(it))
        .into()
}

/// Runs the project's wrapper, or else the installed Maven if the wrapper cannot start one.
pub(crate) fn build(request: &Request<'_>) -> Result<Report> {
    let Request {
        origin,
        root,
        scratch,
        jdk,
        ..
    } = request;
    let report = scratch.join("maven-report.json");
    let wrapper = request.wrapper("mvnw", ".mvn/wrapper/maven-wrapper.properties");
    let mut last_output = None;
    for program in wrapper.into_iter().chain(installed()) {
        let maven = Maven { program, root, jdk };
        let (succeeded, output) = match extension::classes(&maven, scratch)? {
            Ok(extension) => maven.compile_tests(&extension, &report, request.arguments),
            Err(output) => (false, output),
        };
        if !report.exists() {
            last_output = Some(output);
        } else if succeeded {
            let report: Report<Surefire> = serde_json::from_slice(&fs::read(report)?)
                .context("could not read Maven's report")?;
            return match &report.failure {
                Some(cause) => Err(failure::undescribed(cause).into()),
                None => Ok(Report {
                    failure: None,
                    java_home: report.java_home,
                    modules: report
                        .modules
                        .into_iter()
                        .map(|it| it.with_testing(Testing::from))
                        .collect(),
                }),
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

fn installed() -> Option<PathBuf> {
    jdk::installed("mvn", &["MAVEN_HOME", "M2_HOME"])
}

struct Maven<'a> {
    program: PathBuf,
    root: &'a Path,
    jdk: &'a Jdk,
}

impl Maven<'_> {
    fn compile_tests(&self, extension: &Path, report: &Path, users: &[String]) -> (bool, String) {
        let mut arguments = vec!["--quiet".to_owned(), "process-test-classes".to_owned()];
        arguments.extend(OUR_PROPERTIES.map(|(name, value)| format!("-D{name}={value}")));
        arguments.push(format!("-D{EXTENSION_PROPERTY}={}", extension.display()));
        arguments.push(format!("-D{REPORT_PROPERTY}={}", report.display()));
        arguments.extend_from_slice(users);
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
