//! Surefire's settings as JVM options and test patterns.

use super::report::Surefire;
use super::{EXTENSION_PROPERTY, OUR_PROPERTIES, REPORT_PROPERTY};
use crate::graft_toml::class_pattern;

impl Surefire {
    pub(super) fn jvm_args(&self) -> Vec<String> {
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

    /// The includes and the excludes. The model chooses whole classes, so `Class#method` includes
    /// its class and excludes nothing.
    pub(super) fn patterns(&self) -> (Vec<String>, Vec<String>) {
        let class = |pattern: &str| {
            class_pattern(
                pattern
                    .split('#')
                    .next()
                    .filter(|it| !it.is_empty())
                    .unwrap_or("*"),
            )
        };
        let mut includes: Vec<_> = self
            .includes
            .iter()
            .filter(|it| !it.starts_with('!'))
            .map(|it| class(it))
            .collect();
        if self.includes.is_empty() {
            includes = ["**/Test*", "**/*Test", "**/*TestCase"]
                .map(String::from)
                .into();
            includes.extend(self.is_at_least([2, 20]).then(|| "**/*Tests".to_owned()));
        }
        let negated = self.includes.iter().filter_map(|it| it.strip_prefix('!'));
        let unwanted = self.excludes.iter().map(String::as_str).chain(negated);
        let mut excludes: Vec<_> = unwanted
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
