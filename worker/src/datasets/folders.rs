//! Anyone's own bugs: each subfolder is a project, and `NAME.diff` beside it is its fix.

use std::path::Path;

use anyhow::Result;

use super::Bug;
use super::tools::{get, names_in};

pub(super) fn bugs(dataset: &Path) -> Vec<String> {
    names_in(dataset)
        .into_iter()
        .filter(|name| dataset.join(name).is_dir())
        .collect()
}

pub(super) fn find(dataset: &Path, bug: &str) -> Result<Bug> {
    let fix = ["diff", "patch"]
        .map(|extension| dataset.join(format!("{bug}.{extension}")))
        .into_iter()
        .find(|file| file.is_file());
    Ok(Bug {
        project: dataset.join(bug),
        exposing: Vec::new(),
        fix: fix.as_deref().map(get).transpose()?,
    })
}
