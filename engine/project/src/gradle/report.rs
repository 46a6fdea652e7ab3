//! From what the script writes for each project to the report of a whole build.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::description::{Built, Report, Testing, glob_regex};
use crate::graft_toml::class_pattern;
use crate::{Framework, Jdk, TestFilter, tree};

#[derive(Deserialize)]
struct Described {
    java_home: PathBuf,
    jar: PathBuf,
    /// The folders of classes and resources that the jar is made of.
    jar_content: Vec<PathBuf>,
    module: Built<TestTask>,
}

#[derive(Deserialize)]
struct TestTask {
    /// The name of the class of its options.
    framework: String,
    includes: Vec<String>,
    excludes: Vec<String>,
    included_names: Vec<String>,
    excluded_names: Vec<String>,
    groups: Vec<String>,
    excluded_groups: Vec<String>,
    suite_files: Vec<PathBuf>,
    jvm_args: Vec<String>,
    environment: BTreeMap<String, String>,
    working_directory: PathBuf,
    classpath: Vec<PathBuf>,
    java: Option<PathBuf>,
}

pub(super) fn read(folder: &Path, jdk: &Jdk) -> Result<Report> {
    let parse = |file: PathBuf| Ok(serde_json::from_slice::<Described>(&fs::read(file)?)?);
    let projects: Vec<_> = (tree::files(folder).map(parse))
        .collect::<Result<_>>()
        .context("could not read Gradle's report")?;
    let java_home = projects
        .first()
        .map_or(&jdk.home, |it| &it.java_home)
        .clone();
    let (mut jars, mut modules) = (BTreeMap::new(), Vec::new());
    for project in projects {
        jars.insert(project.jar, project.jar_content);
        modules.push(project.module.with_testing(Testing::from));
    }
    // A project's jar would hide a patch of its classes.
    for classpath in modules.iter_mut().flat_map(Built::classpaths) {
        let unpacked = |entry: PathBuf| jars.get(&entry).cloned().unwrap_or(vec![entry]);
        *classpath = classpath.drain(..).flat_map(unpacked).collect();
    }
    for jar in jars.keys() {
        // Only the jars that some project uses were made.
        let _ = fs::remove_file(jar);
    }
    Ok(Report {
        failure: None,
        java_home,
        modules: in_build_order(modules),
    })
}

fn in_build_order(mut left: Vec<Built>) -> Vec<Built> {
    let needs = |one: &Built, other: &Built| {
        let both = one.main.as_ref().zip(other.main.as_ref());
        both.is_some_and(|(one, other)| one.classpath.contains(&other.output))
    };
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let is_ready = |one: &Built| !left.iter().any(|other| needs(one, other));
        ordered.push(left.remove(left.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

impl From<TestTask> for Testing {
    fn from(task: TestTask) -> Self {
        let has_vintage =
            (task.classpath.iter()).any(|it| it.to_string_lossy().contains("junit-vintage-engine"));
        let frameworks = match task.framework.split('_').next() {
            Some("JUnitPlatformOptions") if has_vintage => {
                vec![Framework::JUnit, Framework::Jupiter]
            }
            Some("JUnitPlatformOptions") => vec![Framework::Jupiter],
            Some("TestNGOptions") => vec![Framework::TestNg],
            _ => vec![Framework::JUnit],
        };
        let classes = |patterns: &[String]| patterns.iter().map(|it| class_pattern(it)).collect();
        let names = |patterns: &[String]| patterns.iter().map(|it| name_regex(it)).collect();
        Testing {
            includes: classes(&task.includes),
            excludes: classes(&task.excludes),
            filter: TestFilter {
                frameworks,
                groups: task.groups.join(" | "),
                excluded_groups: task.excluded_groups.join(" | "),
                names: names(&task.included_names),
                excluded_names: names(&task.excluded_names),
            },
            suite_files: task.suite_files,
            jvm_args: task.jvm_args,
            environment: task.environment,
            working_directory: task.working_directory,
            classpath: task.classpath,
            java: task.java,
        }
    }
}

/// A pattern that starts with a capital needs no package, and one for a class takes all in it.
fn name_regex(pattern: &str) -> String {
    let package = if pattern.starts_with(char::is_uppercase) {
        r"(.*\.)?"
    } else {
        ""
    };
    format!("{package}{}([.$].*)?", glob_regex(pattern, ".*"))
}
