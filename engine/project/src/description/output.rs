//! Quoting what a build tool printed.

use std::path::Path;

pub(crate) const DOES_NOT_COMPILE: &str =
    "correct these errors first: graft mends programs that compile and fail their tests";
pub(crate) const BY_HAND: &str = r#"put its libraries in `lib` and describe it in a graft.toml:

    sources = ["src/main/java"]
    tests = ["src/test/java"]
    resources = ["src/*/resources"]
    classpath = ["lib/*.jar"]"#;
const MAX_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 600;

/// The first `lines` that hold a word, once each, indented, and with paths relative to `root`.
pub(crate) fn quoted<'a>(lines: impl Iterator<Item = &'a str>, root: &Path) -> String {
    let (mut kept, prefix) = (Vec::new(), format!("{}/", root.display()));
    for line in lines {
        let line: String = line
            .trim()
            .replace(&prefix, "")
            .chars()
            .take(MAX_LINE_CHARS)
            .collect();
        if line.chars().any(char::is_alphanumeric) && !kept.contains(&line) {
            kept.push(line);
        }
        if kept.len() == MAX_LINES {
            break;
        }
    }
    kept.iter().flat_map(|line| ["\n    ", line]).collect()
}

/// Some builds print colour codes even when told not to.
pub(crate) fn without_colours(output: &str) -> String {
    let mut parts = output.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    std::iter::once(first).chain(rest).collect()
}
