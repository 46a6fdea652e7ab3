//! Where one-line fixes come from: a dataset of CodRep, or a git history.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_history::{Commit, History};
use graft_project::Problem;
use graft_syntax::{Encoding, MAX_SOURCE_BYTES};

use super::fix::Fix;

/// The one-line changes of a commit that touches more files mostly follow from the others.
const MOST_FILES: usize = 3;
/// A line that grows or shrinks by more bytes has too many tokens anyway.
const MOST_GROWTH: usize = 400;

pub(super) enum Source {
    /// The folder with `Tasks` and `Solutions`.
    CodRep(PathBuf),
    Git(Box<History>),
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, Problem> {
        if ["Tasks", "Solutions"]
            .iter()
            .all(|it| path.join(it).is_dir())
        {
            return Ok(Self::CodRep(path.to_owned()));
        }
        let neither = |_| {
            let cause = if path.exists() {
                "is neither a git clone nor a dataset of CodRep"
            } else {
                "does not exist"
            };
            Problem::new(
                format!("{} {cause}", path.display()),
                "name the top folder of a clone, or a folder such as CodRep's Datasets/Dataset1",
            )
        };
        History::open(path)
            .map(|it| Self::Git(Box::new(it)))
            .map_err(neither)
    }

    /// `None` stands for a task that cannot be read.
    pub(super) fn fixes(&self) -> Result<Box<dyn Iterator<Item = Option<Fix>> + '_>> {
        Ok(match self {
            Self::CodRep(folder) => {
                let mut names: Vec<_> = fs::read_dir(folder.join("Tasks"))?
                    .flatten()
                    .map(|it| it.file_name())
                    .collect();
                names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
                Box::new(names.into_iter().map(|name| {
                    task(
                        &folder.join("Tasks").join(&name),
                        &folder.join("Solutions").join(&name),
                    )
                }))
            }
            Self::Git(history) => {
                let commits = history.commits(history.head())?.into_iter();
                Box::new(commits.flat_map(|it| fixes_of(history, &it)).map(Some))
            }
        })
    }
}

/// A task has the fixed line, a blank one and then the file; its solution has the line's number.
fn task(task: &Path, solution: &Path) -> Option<Fix> {
    let read = |path: &Path| {
        fs::metadata(path)
            .ok()
            .filter(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES as u64)?;
        Some(decoded(&fs::read(path).ok()?))
    };
    let task = read(task)?;
    let (new, rest) = task.split_once('\n')?;
    Some(Fix {
        text: rest.split_once('\n')?.1.to_owned(),
        line: read(solution)?.trim().parse().ok()?,
        new: new.trim_end().to_owned(),
    })
}

/// A partial clone may lack what a commit changed.
fn fixes_of(history: &History, commit: &Commit) -> Vec<Fix> {
    let changes = history
        .changes(commit)
        .ok()
        .filter(|it| it.len() <= if commit.is_fix() { MOST_FILES } else { 1 });
    let fix = |change: graft_history::Change| {
        let (old, new) = (change.old?, change.new?);
        let (old, new) = (history.content(old)?, history.content(new)?);
        (old.len().abs_diff(new.len()) <= MOST_GROWTH)
            .then(|| Fix::between(decoded(&old), &decoded(&new)))?
    };
    changes.into_iter().flatten().filter_map(fix).collect()
}

fn decoded(bytes: &[u8]) -> String {
    Encoding::decode(bytes, "UTF-8")
        .0
        .trim_start_matches('\u{feff}')
        .to_owned()
}
