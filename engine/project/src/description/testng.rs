//! TestNG's suite files, as far as they choose classes and groups and set parameters.

use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::{Document, ParsingOptions};

use crate::{Module, Problem, charset};

/// Suites may list each other.
const DEEPEST: usize = 8;

pub(super) fn apply(files: &[PathBuf], module: &mut Module) -> Result<(), Problem> {
    if !files.is_empty() {
        (module.test_includes, module.test_excludes) = Default::default();
    }
    files
        .iter()
        .try_for_each(|file| read(file, module, DEEPEST))
}

fn read(file: &Path, module: &mut Module, depth: usize) -> Result<(), Problem> {
    let unreadable = |error: &dyn std::fmt::Display| {
        let name = file.file_name().unwrap_or_default().display();
        Problem::new(
            format!("could not read TestNG's suite {name}: {error}"),
            "correct it, until the build's own tests start",
        )
    };
    let text = charset::decode(&fs::read(file).map_err(|it| unreadable(&it))?);
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let suite = Document::parse_with_options(&text, options).map_err(|it| unreadable(&it))?;
    let add = |groups: &mut String, name: &str| {
        groups.extend([if groups.is_empty() { "" } else { " | " }, name]);
    };
    for node in suite.descendants() {
        let name = node.attribute("name").unwrap_or_default();
        let is_in_run = node.parent().is_some_and(|it| it.has_tag_name("run"));
        match (
            node.tag_name().name(),
            node.attribute("value"),
            node.attribute("path"),
        ) {
            ("class", ..) => module.test_includes.push(name.replace('.', "/")),
            ("package", ..) => module.test_includes.push(match name.strip_suffix('*') {
                Some(start) => format!("{}/**", start.trim_end_matches('.').replace('.', "/"))
                    .trim_start_matches('/')
                    .to_owned(),
                None => format!("{}/*", name.replace('.', "/")),
            }),
            ("include", ..) if is_in_run => add(&mut module.test_filter.groups, name),
            ("exclude", ..) if is_in_run => add(&mut module.test_filter.excluded_groups, name),
            // TestNG takes a system property for a parameter of its name.
            ("parameter", Some(value), _) => module.jvm_args.insert(0, format!("-D{name}={value}")),
            ("suite-file", _, Some(path)) if depth > 0 => {
                read(&file.parent().unwrap_or(file).join(path), module, depth - 1)?;
            }
            _ => {}
        }
    }
    Ok(())
}
