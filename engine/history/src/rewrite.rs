//! Copies a history into a new repository, with other files in the place of each Java file.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gix::objs::tree::{Entry, EntryKind};
use graft_project::Problem;

use crate::{History, Id, MAX_DEPTH};

/// From a Java file's name and content, the names and contents of what replaces it.
type Split<'s> = &'s dyn Fn(&str, &[u8]) -> Vec<(String, Vec<u8>)>;

struct Rewriter<'r> {
    from: &'r History,
    to: gix::Repository,
    split: Split<'r>,
    /// `None` for one that is left empty.
    trees: HashMap<Id, Option<Id>>,
    files: HashMap<(Id, Vec<u8>), Vec<Entry>>,
}

impl History {
    /// Makes the bare repository `out`, with every branch and tag. Messages, authors, dates and
    /// parents stay. `progress` hears how many commits of how many are done. Returns their number.
    pub fn rewrite(
        &self,
        out: &Path,
        split: Split<'_>,
        progress: &dyn Fn(usize, usize),
    ) -> Result<usize> {
        let out = std::path::absolute(out)?;
        let existing = out
            .ancestors()
            .find_map(|it| it.canonicalize().ok())
            .unwrap_or_default();
        let own = self
            .work_tree()
            .map_or_else(|| self.repository.git_dir().canonicalize(), Ok)?;
        let is_taken =
            out.exists() && fs::read_dir(&out).map_or(true, |mut it| it.next().is_some());
        let faults = [
            (
                existing.starts_with(own),
                "lies in the repository that is read",
            ),
            (is_taken, "is not empty"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|it| it.0) {
            return Err(Problem::new(
                format!("{} {fault}", out.display()),
                "name a new folder elsewhere with --out",
            )
            .into());
        }
        let mut references = self.references()?;
        references.retain(|it| {
            ["refs/heads/", "refs/tags/", "refs/remotes/"]
                .iter()
                .any(|kind| it.0.starts_with(kind))
        });
        let commits = self.commits(references.iter().map(|it| it.1).chain(self.head()))?;
        if commits.is_empty() {
            return Err(Problem::new(
                "the repository has no commit",
                "name a clone with a history",
            )
            .into());
        }
        fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
        let to = gix::init_bare(&out)?;
        let mut rewriter = Rewriter {
            from: self,
            to,
            split,
            trees: HashMap::new(),
            files: HashMap::new(),
        };
        let mut new = HashMap::<Id, Id>::new();
        for commit in &commits {
            progress(new.len(), commits.len());
            let mut copy = self
                .repository
                .find_commit(commit.id)?
                .decode()?
                .into_owned()?;
            copy.tree = match rewriter.tree(commit.tree, 0)? {
                Some(tree) => tree,
                None => rewriter.to.write_object(gix::objs::Tree::empty())?.detach(),
            };
            copy.parents = commit.parents.iter().map(|it| new[it]).collect();
            // A signature would no longer hold.
            copy.extra_headers.clear();
            new.insert(commit.id, rewriter.to.write_object(&copy)?.detach());
        }
        references.sort();
        fs::write(
            out.join("packed-refs"),
            String::from_iter(
                references
                    .iter()
                    .map(|(name, id)| format!("{} {name}\n", new[id])),
            ),
        )?;
        let branch = self
            .repository
            .head_name()?
            .map(|it| format!("ref: {}", it.as_bstr()));
        if let Some(head) = branch.or_else(|| Some(new[&self.head()?].to_string())) {
            fs::write(out.join("HEAD"), head + "\n")?;
        }
        Ok(commits.len())
    }
}

impl Rewriter<'_> {
    fn tree(&mut self, old: Id, depth: usize) -> Result<Option<Id>> {
        if let Some(&known) = self.trees.get(&old) {
            return Ok(known);
        }
        anyhow::ensure!(
            depth <= MAX_DEPTH,
            "folders are nested more than {MAX_DEPTH} deep"
        );
        let mut entries = Vec::new();
        for entry in self.from.repository.find_tree(old)?.decode()?.entries {
            let entry = Entry::from(entry);
            if entry.mode.is_tree() {
                entries.extend(
                    self.tree(entry.oid, depth + 1)?
                        .map(|oid| Entry { oid, ..entry }),
                );
            } else if entry.mode.is_commit() {
                entries.push(entry);
            } else {
                entries.extend(self.file(entry)?);
            }
        }
        entries.sort();
        entries.dedup_by(|a, b| a.filename == b.filename);
        let new = (!entries.is_empty())
            .then(|| self.to.write_object(gix::objs::Tree { entries }))
            .transpose()?
            .map(|it| it.detach());
        self.trees.insert(old, new);
        Ok(new)
    }

    /// A file that the clone lacks is left out.
    fn file(&mut self, entry: Entry) -> Result<Vec<Entry>> {
        let is_java = entry.mode.is_blob() && entry.filename.ends_with(b".java");
        if !is_java {
            let is_there = self.to.has_object(entry.oid)
                || self
                    .from
                    .content(entry.oid)
                    .map(|it| self.to.write_blob(it))
                    .transpose()?
                    .is_some();
            return Ok(Vec::from_iter(is_there.then_some(entry)));
        }
        let key = (entry.oid, entry.filename.to_vec());
        if !self.files.contains_key(&key) {
            let pieces = (self.split)(
                &entry.filename.to_string(),
                &self.from.content(entry.oid).unwrap_or_default(),
            );
            let write = |(name, content): (String, Vec<u8>)| {
                Ok(Entry {
                    mode: EntryKind::Blob.into(),
                    filename: name.into(),
                    oid: self.to.write_blob(content)?.detach(),
                })
            };
            let written = pieces.into_iter().map(write).collect::<Result<_>>()?;
            self.files.insert(key.clone(), written);
        }
        Ok(self.files[&key].clone())
    }
}
