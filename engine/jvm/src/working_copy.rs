//! A working copy that is put back as it was after tests have changed it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use graft_project::{Copy, Workspace};
use walkdir::WalkDir;

use crate::watch::{Changes, Watch};

pub(crate) struct WorkingCopy {
    copy: Copy,
    /// By absolute path.
    original: BTreeMap<PathBuf, Stamp>,
    /// Without one, every `restore` looks at every file.
    watch: Option<Watch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    mode: u32,
    /// The length and time of change, for all but folders.
    content: Option<(u64, i64, i64)>,
}

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        let content = (!file.is_dir()).then(|| (file.len(), file.ctime(), file.ctime_nsec()));
        Stamp {
            inode: file.ino(),
            mode: file.mode(),
            content,
        }
    }

    fn is_file(self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }
}

impl WorkingCopy {
    pub(crate) fn new(workspace: &Workspace) -> Result<WorkingCopy> {
        let copy = workspace.clean_copy(&[])?;
        let original = survey(copy.root())?;
        let folders = original.iter().filter(|(_, stamp)| stamp.content.is_none());
        let watch = Watch::new(folders.map(|(path, _)| path.as_path()));
        Ok(WorkingCopy {
            copy,
            original,
            watch,
        })
    }

    pub(crate) fn copy(&self) -> &Copy {
        &self.copy
    }

    /// Returns whether it took a new copy, which leaves JVMs in the old one stranded.
    pub(crate) fn restore(&mut self, workspace: &Workspace) -> Result<bool> {
        let changes = self.watch.as_mut().map_or(Changes::Unknown, Watch::take);
        let mended = match changes {
            Changes::At(paths) if paths.is_empty() => return Ok(false),
            // A folder comes before what it holds, so no link in its place is followed.
            Changes::At(paths) => paths.iter().all(|it| self.mend(it, workspace).is_ok()),
            Changes::Unknown => {
                let root = self.copy.root().to_owned();
                self.mend(&root, workspace).is_ok()
            }
            Changes::FolderLost => false,
        };
        // Mending is heard too, and stays queued: a test's stray thread may have written meanwhile.
        if !mended {
            *self = WorkingCopy::new(workspace)?;
        }
        Ok(!mended)
    }

    /// Puts back `top` and whatever lies under it.
    fn mend(&mut self, top: &Path, workspace: &Workspace) -> Result<()> {
        let found = survey(top)?;
        // Backwards, a folder comes after what it holds.
        for (path, stamp) in found
            .iter()
            .rev()
            .filter(|(path, _)| !self.original.contains_key(*path))
        {
            match stamp.content {
                Some(_) => fs::remove_file(path)?,
                None => fs::remove_dir(path)?,
            }
        }
        for (path, stamp) in self
            .original
            .range_mut(top.to_owned()..)
            .take_while(|(path, _)| path.starts_with(top))
            .filter(|(path, stamp)| found.get(*path) != Some(stamp))
        {
            ensure!(stamp.is_file(), "a folder or a link has changed");
            if found.contains_key(path) {
                fs::remove_file(path)?;
            }
            fs::write(path, workspace.read(path.strip_prefix(self.copy.root())?)?)?;
            fs::set_permissions(path, Permissions::from_mode(stamp.mode))?;
            *stamp = Stamp::of(&fs::symlink_metadata(path)?);
        }
        Ok(())
    }
}

/// Of `top` and whatever lies under it; empty if it is gone.
fn survey(top: &Path) -> Result<BTreeMap<PathBuf, Stamp>> {
    if fs::symlink_metadata(top).is_err_and(|it| it.kind() == ErrorKind::NotFound) {
        return Ok(BTreeMap::new());
    }
    let entries = WalkDir::new(top).follow_root_links(false).into_iter();
    entries
        .map(|entry| {
            let entry = entry?;
            let stamp = Stamp::of(&entry.metadata()?);
            Ok((entry.into_path(), stamp))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// The mode and bytes of everything in the copy, by relative path.
    fn contents(working: &WorkingCopy) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let root = working.copy().root();
        let describe = |(path, stamp): (PathBuf, Stamp)| {
            let bytes = fs::read(&path).unwrap_or_default();
            let relative = path.strip_prefix(root).unwrap().to_owned();
            (relative, (stamp.mode, bytes))
        };
        survey(root).unwrap().into_iter().map(describe).collect()
    }

    fn project() -> (tempfile::TempDir, Workspace) {
        let folder = graft_testkit::folder(&[
            ("graft.toml", "sources = [\"a\"]\ntests = [\"b\"]\n"),
            ("a/A.java", "class A {}"),
            ("a/c/data", "1"),
            ("a/c.txt", "2"),
            ("b/data", "3"),
        ]);
        let workspace = Workspace::open(folder.path()).unwrap();
        (folder, workspace)
    }

    #[test]
    fn whatever_tests_do_to_files_is_undone() {
        const PATHS: [&str; 9] = [
            "a/A.java", "a/c", "a/c/data", "a/c.txt", "b/data", "b/new", "new", "new/x", "new/x/y",
        ];
        let (_folder, workspace) = project();
        let mut working = WorkingCopy::new(&workspace).unwrap();
        let original = contents(&working);
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..400 {
            for _ in 0..random.usize(1..5) {
                let root = working.copy().root();
                let [path, other] = [(); 2].map(|()| root.join(random.choice(PATHS).unwrap()));
                let _ = match random.usize(..7) {
                    0 => fs::write(path, round.to_string()),
                    1 => fs::create_dir_all(path),
                    2 => fs::remove_file(path),
                    3 => fs::remove_dir_all(path),
                    4 => fs::rename(path, other),
                    5 => symlink(other, path),
                    _ => fs::set_permissions(path, Permissions::from_mode(0o700)),
                };
            }
            working.restore(&workspace).unwrap();
            assert_eq!(contents(&working), original, "round {round}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn only_what_was_touched_is_looked_at() {
        let (_folder, workspace) = project();
        let mut working = WorkingCopy::new(&workspace).unwrap();
        let root = working.copy().root().to_owned();
        fs::write(root.join("a/unheard"), "").unwrap();
        working.watch.as_mut().unwrap().take();
        fs::create_dir_all(root.join("a/logs/today")).unwrap();
        assert!(!working.restore(&workspace).unwrap());
        assert!(!root.join("a/logs").exists());
        assert!(root.join("a/unheard").exists());
    }
}
