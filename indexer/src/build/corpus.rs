//! From what a user calls the corpus to its projects.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Result;
use graft_project::{Coordinate, Problem, fetch_sources};

use super::BuildEvent;
use crate::share::Share;

/// One project of a corpus.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub name: String,
    /// A folder, a jar or a zip.
    pub path: PathBuf,
}

/// The projects of `corpus`: a folder of projects (other than `index`), one archive, or a list of
/// Maven coordinates. Without `corpus`, the well-known libraries. Only `share`'s jars are fetched.
pub fn sources(
    corpus: Option<&Path>,
    index: &Path,
    share: Share,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Vec<Source>> {
    let libraries = match corpus {
        None => well_known_libraries(),
        Some(folder) if folder.is_dir() || !folder.exists() => {
            return Ok(in_folder(folder, index, progress)?);
        }
        Some(file) => match archive_stem(&file_name(file)) {
            Some(name) => {
                return Ok(vec![Source {
                    name: name.to_owned(),
                    path: file.to_owned(),
                }]);
            }
            None => Coordinate::read_list(file)?,
        },
    };
    fetch(
        libraries
            .into_iter()
            .filter(|library| share.holds(&library.to_string()))
            .collect(),
        progress,
    )
}

pub fn well_known_libraries() -> Vec<Coordinate> {
    Coordinate::parse_list(include_str!("../../libraries.txt"))
        .expect("the built-in list is well formed")
}

fn fetch(libraries: Vec<Coordinate>, progress: &dyn Fn(BuildEvent<'_>)) -> Result<Vec<Source>> {
    let total = libraries.len();
    let jars = fetch_sources(&libraries, &|done| {
        progress(BuildEvent::Fetching { done, total })
    })?;
    let source = |(library, jar): (Coordinate, Option<PathBuf>)| {
        if jar.is_none() {
            progress(BuildEvent::Note(format!(
                "Maven could not fetch the sources of {library}, which is left out"
            )));
        }
        Some(Source {
            name: library.to_string(),
            path: jar?,
        })
    };
    Ok(libraries.into_iter().zip(jars).filter_map(source).collect())
}

fn in_folder(
    corpus: &Path,
    index: &Path,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Vec<Source>, Problem> {
    let advice = "put each project in the corpus folder, as a folder, a -sources.jar or a zip";
    let entries = fs::read_dir(corpus).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| {
        Problem::new(format!("cannot read {}: {error}", corpus.display()), advice)
    })?;
    let index = index.canonicalize().ok();
    let mut paths: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| {
        !file_name(path).starts_with('.') && (index.is_none() || path.canonicalize().ok() != index)
    });
    paths.sort_by_cached_key(|path| (!path.is_dir(), path.clone()));

    let (mut sources, mut names, mut strays) = (Vec::new(), HashSet::new(), Vec::new());
    for path in paths {
        let whole = file_name(&path);
        match if path.is_dir() {
            Some(whole.as_str())
        } else {
            archive_stem(&whole)
        } {
            Some(name) if names.insert(name.to_owned()) => sources.push(Source {
                name: name.to_owned(),
                path,
            }),
            Some(_) => sources.push(Source { name: whole, path }),
            None if [".java", ".tar", ".tgz", ".gz", ".xz", ".bz2", ".7z"]
                .iter()
                .any(|it| whole.ends_with(it)) =>
            {
                strays.push(whole)
            }
            None => {}
        }
    }
    if sources.is_empty() {
        return Err(Problem::new(
            format!("{} holds no project", corpus.display()),
            advice,
        ));
    }
    if let Some(example) = strays.first() {
        let count = strays.len();
        progress(BuildEvent::Note(format!(
            "files that are no folder, jar or zip are left out: {count}, such as {example}"
        )));
    }
    Ok(sources)
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn archive_stem(file_name: &str) -> Option<&str> {
    let (stem, extension) = file_name.rsplit_once('.')?;
    let is_archive = ["jar", "zip"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    is_archive.then(|| stem.strip_suffix("-sources").unwrap_or(stem))
}
