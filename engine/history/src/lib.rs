//! The commits of a git repository, and the Java files that each holds and changes.

mod rewrite;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use gix::ObjectId as Id;
use graft_project::Problem;

const CACHE_BYTES: usize = 64 << 20;
/// Folders that lie deeper are not read.
const MAX_DEPTH: usize = 200;

/// Only read, never written.
pub struct History {
    repository: gix::Repository,
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Id,
    /// Those that the clone has.
    pub parents: Vec<Id>,
    /// Its parents are missing from a shallow clone, so what it changed is unknown.
    pub is_cut_off: bool,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    /// The first paragraph of its message, on one line.
    pub subject: String,
    tree: Id,
}

/// A Java file that was added, changed or deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub old: Option<Id>,
    pub new: Option<Id>,
}

impl Commit {
    pub fn is_fix(&self) -> bool {
        let subject = self.subject.to_lowercase();
        subject.contains("fix") || subject.contains("bug")
    }
}

impl History {
    /// The repository that `dir` is, or lies in.
    pub fn around(dir: &Path) -> Option<Self> {
        gix::discover(dir).ok().map(Self::of)
    }

    /// The repository that `dir` itself is.
    pub fn open(dir: &Path) -> Result<Self, Problem> {
        gix::open(dir).map(Self::of).map_err(|error| {
            Problem::new(
                format!("cannot open {} as a git repository: {error}", dir.display()),
                "name the top folder of a clone",
            )
        })
    }

    fn of(mut repository: gix::Repository) -> Self {
        repository.object_cache_size_if_unset(CACHE_BYTES);
        Self { repository }
    }

    /// `None` for a bare repository.
    pub fn work_tree(&self) -> Option<PathBuf> {
        self.repository.workdir()?.canonicalize().ok()
    }

    pub fn is_shallow(&self) -> bool {
        self.repository.common_dir().join("shallow").is_file()
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<Id> {
        Some(self.repository.head_commit().ok()?.id)
    }

    /// Each branch and tag that leads to a commit, by its full name.
    pub fn references(&self) -> Result<Vec<(String, Id)>> {
        let (all, mut found) = (self.repository.references()?, Vec::new());
        for mut reference in all.all()?.flatten() {
            let name = reference.name().as_bstr().to_string();
            found.extend(reference.peel_to_commit().ok().map(|it| (name, it.id)));
        }
        Ok(found)
    }

    pub fn commit(&self, id: Id) -> Result<Commit> {
        let commit = self
            .repository
            .find_commit(id)
            .with_context(|| format!("cannot read commit {id}"))?;
        let named: Vec<Id> = commit.parent_ids().map(|it| it.detach()).collect();
        let parents: Vec<Id> = named
            .iter()
            .copied()
            .filter(|it| self.repository.has_object(it))
            .collect();
        let message = String::from_utf8_lossy(commit.message_raw_sloppy());
        let subject = message
            .trim_start()
            .lines()
            .take_while(|it| !it.trim().is_empty());
        Ok(Commit {
            id,
            is_cut_off: parents.len() < named.len(),
            parents,
            time: commit.time().map_or(0, |it| it.seconds),
            subject: subject.map(str::trim).collect::<Vec<_>>().join(" "),
            tree: commit.tree_id()?.detach(),
        })
    }

    /// All that lead to any of `tips`, each after its parents.
    pub fn commits(&self, tips: impl IntoIterator<Item = Id>) -> Result<Vec<Commit>> {
        self.commits_since(tips, i64::MIN)
    }

    /// Like [`Self::commits`], but it goes no further back than the first that is older than `time`.
    pub fn commits_since(
        &self,
        tips: impl IntoIterator<Item = Id>,
        time: i64,
    ) -> Result<Vec<Commit>> {
        enum Step {
            Enter(Id),
            Leave(Commit),
        }
        let (mut seen, mut ordered) = (HashSet::new(), Vec::new());
        let mut steps: Vec<Step> = tips.into_iter().map(Step::Enter).collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(commit) => ordered.push(commit),
                Step::Enter(id) if seen.insert(id) => {
                    let commit = self.commit(id)?;
                    let parents = if commit.time < time {
                        Vec::new()
                    } else {
                        commit.parents.clone()
                    };
                    steps.push(Step::Leave(commit));
                    steps.extend(parents.into_iter().map(Step::Enter));
                }
                Step::Enter(_) => {}
            }
        }
        Ok(ordered)
    }

    /// None for a merge, which repeats what other commits did.
    pub fn changes(&self, commit: &Commit) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        if commit.parents.len() < 2 && !commit.is_cut_off {
            let before = commit
                .parents
                .first()
                .map(|&it| self.commit(it))
                .transpose()?;
            self.compare(
                [before.map(|it| it.tree), Some(commit.tree)],
                "",
                &mut changes,
            )?;
        }
        Ok(changes)
    }

    /// Its Java files.
    pub fn files(&self, commit: &Commit) -> Result<Vec<(String, Id)>> {
        let mut changes = Vec::new();
        self.compare([None, Some(commit.tree)], "", &mut changes)?;
        Ok(changes
            .into_iter()
            .filter_map(|it| Some((it.path, it.new?)))
            .collect())
    }

    /// `None` if the clone lacks it, as a partial one may.
    pub fn content(&self, file: Id) -> Option<Vec<u8>> {
        Some(self.repository.find_object(file).ok()?.detach().data)
    }

    fn compare(
        &self,
        trees: [Option<Id>; 2],
        folder: &str,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let mut entries = BTreeMap::<(Vec<u8>, bool), [Option<Id>; 2]>::new();
        for (side, tree) in trees.into_iter().enumerate() {
            let Some(tree) = tree else { continue };
            let tree = self
                .repository
                .find_tree(tree)
                .with_context(|| format!("cannot read the tree {tree}"))?;
            for entry in tree.decode()?.entries {
                if entry.mode.is_tree()
                    || entry.mode.is_blob() && entry.filename.ends_with(b".java")
                {
                    entries
                        .entry((entry.filename.to_vec(), entry.mode.is_tree()))
                        .or_default()[side] = Some(entry.oid.to_owned());
                }
            }
        }
        for ((name, is_folder), [old, new]) in entries.into_iter().filter(|it| it.1[0] != it.1[1]) {
            let path = format!("{folder}{}", String::from_utf8_lossy(&name));
            if !is_folder {
                changes.push(Change { path, old, new });
            } else if folder.matches('/').count() < MAX_DEPTH {
                self.compare([old, new], &(path + "/"), changes)?;
            }
        }
        Ok(())
    }
}

/// Whether a folder or the class's name marks it as a test.
pub fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let class = name.trim_end_matches(".java");
    let starts_so = class
        .strip_prefix("Test")
        .is_some_and(|it| it.starts_with(char::is_uppercase));
    folders.split('/').any(|it| matches!(it, "test" | "tests"))
        || ["Test", "Tests", "TestCase"]
            .iter()
            .any(|it| class.ends_with(it))
        || starts_so && !folders.contains("/main/")
}
