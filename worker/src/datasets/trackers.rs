//! Projects with their bug reports: a clone `KEY`, and beside it the tracker's export.

use std::path::{Path, PathBuf};

use super::tools::names_in;

const EXPORTS: [&str; 5] = ["zip", "xml", "json", "csv", "reports"];

pub(super) fn projects(dataset: &Path) -> Vec<String> {
    let mut names = names_in(dataset);
    names.retain(|it| dataset.join(it).is_dir() && export(dataset, it).is_some());
    names
}

pub(super) fn export(dataset: &Path, project: &str) -> Option<PathBuf> {
    EXPORTS
        .iter()
        .map(|it| dataset.join(format!("{project}.{it}")))
        .find(|it| it.exists())
}
