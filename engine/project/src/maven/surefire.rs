//! Surefire's settings as JVM options and test patterns.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::{EXTENSION_PROPERTY, OUR_PROPERTIES, REPORT_PROPERTY};
use crate::description::{Testing, glob_regex};
use crate::graft_toml::class_pattern;
use crate::{Framework, TestFilter};

#[derive(Deserialize)]
pub(super) struct Surefire {
    version: Option<String>,
    includes: Vec<String>,
    excludes: Vec<String>,
    groups: Option<String>,
    excluded_groups: Option<String>,
    suite_files: Vec<PathBuf>,
    /// The JUnit Platform runs the tests, and has no engine for JUnit 3 and 4.
    lacks_vintage: bool,
    arg_line: String,
    assertions: bool,
    properties: BTreeMap<String, String>,
    environment: BTreeMap<String, String>,
    working_directory: PathBuf,
    classpath: Vec<PathBuf>,
    java: Option<PathBuf>,
}

impl From<Surefire> for Testing {
    fn from(surefire: Surefire) -> Self {
        let (includes, excludes) = surefire.patterns();
        Testing {
            includes,
            excludes,
            filter: surefire.filter(),
            jvm_args: surefire.jvm_args(),
            suite_files: surefire.suite_files,
            environment: surefire.environment,
            working_directory: surefire.working_directory,
            classpath: surefire.classpath,
            java: surefire.java,
        }
    }
}

impl Surefire {
    fn filter(&self) -> TestFilter {
        let wanted = self.includes.iter().filter(|it| !it.starts_with('!'));
        let names_methods = wanted.clone().any(|it| it.contains('#'));
        let skips_junit = self.lacks_vintage && self.is_at_least([2, 22]);
        TestFilter {
            frameworks: if skips_junit {
                vec![Framework::Jupiter, Framework::TestNg]
            } else {
                Vec::new()
            },
            groups: self.groups.clone().unwrap_or_default(),
            excluded_groups: self.excluded_groups.clone().unwrap_or_default(),
            names: wanted
                .filter(|_| names_methods)
                .map(|it| name_regex(it))
                .collect(),
            excluded_names: self
                .unwanted()
                .filter(|it| it.contains('#'))
                .map(name_regex)
                .collect(),
        }
    }

    fn unwanted(&self) -> impl Iterator<Item = &str> {
        let negated = self.includes.iter().filter_map(|it| it.strip_prefix('!'));
        self.excludes.iter().map(String::as_str).chain(negated)
    }

    fn jvm_args(&self) -> Vec<String> {
        let is_ours = |name: &str| {
            [EXTENSION_PROPERTY, REPORT_PROPERTY].contains(&name)
                || OUR_PROPERTIES.iter().any(|it| it.0 == name)
        };
        let properties = self.properties.iter().filter(|(name, _)| !is_ours(name));
        // Surefire sets its properties in the running JVM, so they win over the argLine's.
        (self.assertions.then(|| "-ea".to_owned()).into_iter())
            .chain(split_arguments(&self.arg_line))
            .chain(properties.map(|(name, value)| format!("-D{name}={value}")))
            .collect()
    }

    /// The classes to include and to exclude. `Class#method` includes its class and excludes none.
    fn patterns(&self) -> (Vec<String>, Vec<String>) {
        let mut includes: Vec<_> = self
            .includes
            .iter()
            .filter(|it| !it.starts_with('!'))
            .map(|it| class_of(it))
            .collect();
        if self.includes.is_empty() {
            includes = ["**/Test*", "**/*Test", "**/*TestCase"]
                .map(String::from)
                .into();
            includes.extend(self.is_at_least([2, 20]).then(|| "**/*Tests".to_owned()));
        }
        let mut excludes: Vec<_> = self
            .unwanted()
            .filter(|it| !it.contains('#'))
            .map(class_pattern)
            .collect();
        if self.excludes.is_empty() {
            excludes.push("**/*$*".to_owned());
        }
        (includes, excludes)
    }

    fn is_at_least(&self, wanted: [u32; 2]) -> bool {
        let numbers = |version: &str| {
            version
                .split(['.', '-'])
                .map_while(|it| it.parse().ok())
                .collect::<Vec<u32>>()
        };
        self.version
            .as_deref()
            .is_none_or(|version| numbers(version)[..] >= wanted[..])
    }
}

fn class_of(pattern: &str) -> String {
    class_pattern(
        pattern
            .split('#')
            .next()
            .filter(|it| !it.is_empty())
            .unwrap_or("*"),
    )
}

/// For `Class`, `Class#method` or `Class#one+other`.
fn name_regex(pattern: &str) -> String {
    let class = class_of(pattern);
    let parts = class.split('/').map(|part| match part {
        "**" => r"(.*\.)?".to_owned(),
        _ => glob_regex(part, "[^.]*") + r"(\$[^.]*)?\.",
    });
    let methods = pattern.split_once('#').map_or("*", |it| it.1).split('+');
    let methods: Vec<_> = methods.map(|it| glob_regex(it, ".*")).collect();
    format!("{}({})", parts.collect::<String>(), methods.join("|"))
}

/// Splits at white space outside quotes.
fn split_arguments(line: &str) -> Vec<String> {
    let mut arguments = vec![String::new()];
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) if c.is_whitespace() => arguments.push(String::new()),
            _ => arguments
                .last_mut()
                .into_iter()
                .for_each(|last| last.push(c)),
        }
    }
    arguments.retain(|argument| !argument.is_empty());
    arguments
}
