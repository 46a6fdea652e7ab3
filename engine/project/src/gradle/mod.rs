//! Gradle projects. Gradle builds the private copy once, with a script of ours that describes it.

mod failure;
mod report;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::description::{Report, Request};
use crate::{Problem, jdk, process};

pub(crate) const FILES: [&str; 4] = [
    "settings.gradle",
    "settings.gradle.kts",
    "build.gradle",
    "build.gradle.kts",
];
const SCRIPT: &str = include_str!("../../gradle/describe.gradle");
/// A daemon would outlive graft, and our script reads the model while tasks run.
const OPTIONS: [&str; 8] = [
    "--no-daemon",
    "--quiet",
    "--console=plain",
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.warning.mode=none",
    "-Dorg.gradle.vfs.watch=false",
];

/// Whether `path` holds the output of an earlier build, which a copy is better without.
pub(crate) fn is_build_output(path: &Path) -> bool {
    let holds = |names: &[&str]| names.iter().any(|it| path.join(it).is_dir());
    path.ends_with(".gradle") && FILES.iter().any(|it| path.with_file_name(it).is_file())
        || path.ends_with("build") && holds(&["classes/java", "tmp/compileJava", "tmp/jar"])
}

/// The files in `home` that can change what a build does.
pub(crate) fn settings_files(home: &Path) -> Vec<PathBuf> {
    let home = std::env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
    [
        "gradle.properties",
        "init.gradle",
        "init.gradle.kts",
        "init.d",
    ]
    .map(|it| home.join(it))
    .into()
}

/// Runs the project's wrapper, or else the installed Gradle if the wrapper cannot start one.
pub(crate) fn build(request: &Request<'_>) -> Result<Report> {
    let Request { root, scratch, .. } = request;
    let (script, reports) = (
        scratch.join("describe.gradle"),
        scratch.join("gradle-report"),
    );
    fs::write(&script, SCRIPT)?;
    let wrapper = request.wrapper("gradlew", "gradle/wrapper/gradle-wrapper.properties");
    let mut last_output = None;
    for program in wrapper
        .into_iter()
        .chain(jdk::installed("gradle", &["GRADLE_HOME"]))
    {
        let mut gradle = Command::new(&program);
        gradle
            .current_dir(root)
            .env("JAVA_HOME", &request.jdk.home)
            .args(OPTIONS)
            .arg("--init-script")
            .arg(&script)
            .arg("--project-cache-dir")
            .arg(scratch.join("gradle-cache"))
            .arg(format!("-Pgraft.report={}", reports.display()))
            .args(request.arguments)
            .arg("graftDescribe");
        let (succeeded, output) = process::run(&mut gradle)
            .unwrap_or_else(|error| (false, format!("{}: {error}", program.display())));
        if succeeded && reports.is_dir() {
            return report::read(&reports, &request.jdk);
        } else if reports.is_dir() {
            return Err(failure::of_build(&output, request.origin, root).into());
        }
        last_output = Some(output);
    }
    Err(match last_output {
        Some(output) => failure::of_start(&output, root),
        None => Problem::new(
            "this is a Gradle project without a wrapper, and `gradle` is not on the PATH",
            failure::INSTALL,
        ),
    }
    .into())
}
