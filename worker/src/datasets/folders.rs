//! Anyone's own bugs: each subfolder is a project, and `NAME.diff` beside it is its fix.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::Bug;
use super::tools::{get, names_in};
use crate::record::short_hash;

/// A run's own folder may lie among them.
pub(super) fn bugs(dataset: &Path) -> Vec<String> {
    let is_bug = |folder: &Path| folder.is_dir() && !folder.join(crate::run::PLAN).exists();
    names_in(dataset)
        .into_iter()
        .filter(|name| is_bug(&dataset.join(name)))
        .collect()
}

/// A hash of the bugs' files and fixes, apart from hidden folders and what builds write.
pub(super) fn version(dataset: &Path, bugs: &[String]) -> String {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target")
    };
    let mut hasher = blake3::Hasher::new();
    for name in bugs
        .iter()
        .flat_map(|bug| ["", ".diff", ".patch"].map(|ending| format!("{bug}{ending}")))
    {
        let entries = WalkDir::new(dataset.join(name))
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_source);
        for file in entries
            .flatten()
            .map(DirEntry::into_path)
            .filter(|path| path.is_file())
        {
            hasher.update(
                file.strip_prefix(dataset)
                    .unwrap_or(&file)
                    .as_os_str()
                    .as_encoded_bytes(),
            );
            // An unreadable file is the task's to report.
            let _ = File::open(&file).and_then(|content| hasher.update_reader(content).map(drop));
        }
    }
    short_hash('f', hasher.finalize().as_bytes())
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
