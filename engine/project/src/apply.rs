//! Writing changed files into a folder.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::{FileChange, Problem, tree};

/// Makes `changes` in `root` if their files are still as `original` gives them.
/// Every new content is on disk before the first file is replaced.
pub(crate) fn apply(
    root: &Path,
    changes: &[FileChange],
    original: impl Fn(&Path) -> Option<Vec<u8>>,
) -> Result<()> {
    for change in changes {
        let path = locate(root, change)?;
        let unchanged = match original(&change.path) {
            Some(bytes) => path.is_file() && fs::read(&path).is_ok_and(|now| now == bytes),
            None => path.symlink_metadata().is_err(),
        };
        if !unchanged {
            let cause = format!(
                "{} changed while graft ran, so nothing was applied",
                change.path.display()
            );
            return Err(Problem::new(cause, "run graft again, or apply the patch by hand").into());
        }
    }
    let staged: Vec<_> = changes
        .iter()
        .map(|change| Staged::new(root, change))
        .collect::<Result<_>>()?;
    for file in staged.iter().filter_map(|it| it.content.as_ref()) {
        file.as_file().sync_all()?;
    }
    staged.into_iter().try_for_each(Staged::commit)
}

/// Makes one change in a private copy.
pub(crate) fn write(root: &Path, change: &FileChange) -> Result<()> {
    Staged::new(root, change)?.commit()
}

fn locate(root: &Path, change: &FileChange) -> Result<PathBuf> {
    let path = tree::contained(&change.path).filter(|path| path.file_name().is_some());
    Ok(root.join(
        path.with_context(|| format!("{} is not a file of the project", change.path.display()))?,
    ))
}

/// A change that only a rename or a removal separates from being made.
struct Staged {
    path: PathBuf,
    content: Option<NamedTempFile>,
}

impl Staged {
    fn new(root: &Path, change: &FileChange) -> Result<Self> {
        let path = locate(root, change)?;
        let Some(content) = &change.content else {
            return Ok(Self {
                path,
                content: None,
            });
        };
        // A link stays a link: the file behind it changes.
        let path = path.canonicalize().unwrap_or(path);
        let file = write_beside(&path, content)
            .with_context(|| format!("could not write {}", path.display()))?;
        Ok(Self {
            path,
            content: Some(file),
        })
    }

    fn commit(self) -> Result<()> {
        match self.content {
            Some(file) => file.persist(&self.path).map(drop).map_err(|it| it.error),
            None => fs::remove_file(&self.path),
        }
        .with_context(|| format!("could not change {}", self.path.display()))
    }
}

fn write_beside(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // The umask trims this mode, as it does for any new file.
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    Ok(file)
}
