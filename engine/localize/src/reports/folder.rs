//! The documents of a folder, each parsed again only if its file has changed.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graft_project::{CacheEntry, Problem};
use graft_syntax::MAX_SOURCE_BYTES;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

use super::document::Document;

/// Raise it when documents come out otherwise.
const VERSION: u32 = 1;
const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.xml"];

/// A file's size, and when its inode last changed, which no tool can set back.
type Stamp = (u64, i64, i64);

/// Every Java file under `dir`, outside hidden folders and what builds write.
pub fn read_folder(dir: &Path, uses_cache: bool) -> Result<Vec<Arc<Document>>, Problem> {
    let root = dir.canonicalize().ok().filter(|it| it.is_dir());
    let root = root.ok_or_else(|| {
        Problem::new(
            format!("{} is no folder", dir.display()),
            "name the project's folder",
        )
    })?;
    let stamp = |entry: DirEntry| {
        let file = entry.path().metadata().ok().filter(|it| it.is_file())?;
        Some((
            entry.path().strip_prefix(&root).ok()?.to_owned(),
            (file.len(), file.ctime(), file.ctime_nsec()),
        ))
    };
    let entries = WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_searched)
        .flatten();
    let files: Vec<(PathBuf, Stamp)> = entries
        .filter(|it| it.path().extension() == Some("java".as_ref()))
        .filter_map(stamp)
        .collect();
    if files.is_empty() {
        return Err(Problem::new(
            format!("{} holds no Java file", dir.display()),
            "name the project's folder",
        ));
    }

    let entry = CacheEntry::new("documents", &format!("{VERSION} {root:?}")).filter(|_| uses_cache);
    let known: Option<Vec<(Stamp, Document)>> = entry
        .as_ref()
        .and_then(|it| postcard::from_bytes(&it.read()?).ok());
    let known: FxHashMap<_, _> = known
        .into_iter()
        .flatten()
        .map(|(stamp, it)| ((it.path.clone(), stamp), Arc::new(it)))
        .collect();
    let read = |file: &(PathBuf, Stamp)| {
        let parse = || {
            let mut bytes = Vec::new();
            std::fs::File::open(root.join(&file.0))
                .ok()?
                .take(MAX_SOURCE_BYTES as u64)
                .read_to_end(&mut bytes)
                .ok()?;
            Some(Arc::new(Document::of(&file.0, &bytes)))
        };
        Some((file.1, known.get(file).cloned().or_else(parse)?))
    };
    let documents: Vec<_> = files.par_iter().filter_map(read).collect();
    if let Some(entry) = entry.filter(|_| {
        documents
            .iter()
            .any(|(stamp, it)| !known.contains_key(&(it.path.clone(), *stamp)))
    }) {
        let stored: Vec<(Stamp, &Document)> = documents
            .iter()
            .map(|(stamp, it)| (*stamp, &**it))
            .collect();
        // A cache that cannot be written only costs the next run its head start.
        let _ = postcard::to_allocvec(&stored).map(|it| entry.write(&it));
    }
    Ok(documents.into_iter().map(|it| it.1).collect())
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_output = || {
        matches!(&*name, "target" | "build")
            && BUILD_FILES
                .iter()
                .any(|it| entry.path().with_file_name(it).is_file())
    };
    entry.depth() == 0 || !name.starts_with('.') && !is_output()
}
