//! Copying and walking folders, whatever they hold.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{Problem, temp};

const VERSION_CONTROL: [&str; 7] = [".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "CVS"];
/// Links out of the project are copied as what they lead to, which may be a whole disk.
const MAX_LINKED_BYTES: u64 = 2 << 30;
/// What an entry costs beyond its content, so that the limit also bounds their number.
const ENTRY_BYTES: u64 = 16 << 10;

/// Copies the canonical folder `from` to the new folder `to`, without what `skip` names.
/// No link in the copy leads out of it.
pub(crate) fn copy(from: &Path, to: &Path, skip: &dyn Fn(&Path) -> bool) -> Result<()> {
    let mut copier = Copier {
        from,
        to,
        skip,
        open: Vec::new(),
        linked_bytes: 0,
    };
    copier.folder(from, Path::new(""))
}

struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    skip: &'a dyn Fn(&Path) -> bool,
    /// The folders being copied; a link to one of them or above is a loop.
    open: Vec<PathBuf>,
    linked_bytes: u64,
}

impl Copier<'_> {
    fn folder(&mut self, source: &Path, relative: &Path) -> Result<()> {
        let target = self.to.join(relative);
        let failure = || format!("could not copy {}", source.display());
        fs::create_dir(&target).with_context(failure)?;
        let entries = match fs::read_dir(source) {
            Err(error) if is_out_of_reach(&error) => return Ok(()),
            entries => entries.with_context(failure)?,
        };
        self.open.push(source.to_owned());
        for entry in entries {
            let entry = entry.with_context(failure)?;
            let (path, name) = (entry.path(), entry.file_name());
            let unwanted = VERSION_CONTROL.iter().any(|it| name == *it) || temp::is_ours(&path);
            if !unwanted && !(self.skip)(&path) {
                self.entry(&path, &relative.join(name))?;
            }
        }
        self.open.pop();
        let mode = fs::metadata(source)
            .with_context(failure)?
            .permissions()
            .mode();
        // The build must be able to write here even when the user's folder is read-only.
        fs::set_permissions(target, Permissions::from_mode(mode | 0o700)).with_context(failure)
    }

    fn entry(&mut self, source: &Path, relative: &Path) -> Result<()> {
        let Ok(metadata) = fs::symlink_metadata(source) else {
            return Ok(());
        };
        if !source.starts_with(self.from) {
            self.linked_bytes += metadata.len() + ENTRY_BYTES;
            if self.linked_bytes > MAX_LINKED_BYTES {
                let cause = format!(
                    "links lead to over {} GiB outside the project, such as {}",
                    MAX_LINKED_BYTES >> 30,
                    relative.display()
                );
                return Err(Problem::new(
                    cause,
                    "remove the link, or point it at a smaller folder",
                )
                .into());
            }
        }
        if metadata.is_symlink() {
            self.link(source, relative)
        } else if metadata.is_dir() {
            self.folder(source, relative)
        } else if metadata.is_file() {
            match fs::copy(source, self.to.join(relative)) {
                Err(error) if !is_out_of_reach(&error) || is_java(source) => {
                    Err(error).with_context(|| format!("could not copy {}", source.display()))
                }
                _ => Ok(()),
            }
        } else {
            // Sockets, FIFOs and devices have no content to copy.
            Ok(())
        }
    }

    fn link(&mut self, source: &Path, relative: &Path) -> Result<()> {
        // A dangling link is dropped: writing to it would create its target.
        let Ok(target) = source.canonicalize() else {
            return Ok(());
        };
        if let Ok(inside) = target.strip_prefix(self.from) {
            let mut way: PathBuf = relative.components().skip(1).map(|_| "..").collect();
            way.push(Path::new(".").join(inside));
            symlink(way, self.to.join(relative))
                .with_context(|| format!("could not copy the link {}", source.display()))
        } else if self.open.iter().any(|open| open.starts_with(&target))
            || self.to.starts_with(&target)
        {
            Ok(())
        } else {
            self.entry(&target, relative)
        }
    }
}

/// The user's own build could not read such a file either.
fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound
    )
}

pub(crate) fn is_java(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "java")
}

/// The plain files at or under `root`, in a fixed order. Links below it are not followed.
pub(crate) fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// The hash of each file and link, by its path from some folder.
pub(crate) type Listing = BTreeMap<PathBuf, blake3::Hash>;

/// Of all at or under `root`.
pub(crate) fn listing(root: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in WalkDir::new(root) {
        let entry = entry?;
        let (path, mut hasher) = (entry.path(), blake3::Hasher::new());
        if entry.file_type().is_symlink() && entry.depth() > 0 {
            hasher.update(fs::read_link(path)?.as_os_str().as_encoded_bytes());
        } else if path.is_file() {
            hasher.update_reader(fs::File::open(path)?)?;
        } else {
            continue;
        }
        listing.insert(
            path.strip_prefix(root).unwrap_or(path).to_owned(),
            hasher.finalize(),
        );
    }
    Ok(listing)
}

/// A hash of the names, contents and links at or under `root`, wherever it lies.
pub(crate) fn digest(root: &Path) -> io::Result<blake3::Hash> {
    Ok(digest_of(&listing(root)?))
}

pub(crate) fn digest_of(listing: &Listing) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for (path, hash) in listing {
        hasher
            .update(path.as_os_str().as_encoded_bytes())
            .update(b"\0")
            .update(hash.as_bytes());
    }
    hasher.finalize()
}

/// A text that names the copy at `from`, for the copy at `to`; `None` for any other content.
pub(crate) fn rerooted(content: &[u8], from: &Path, to: &Path) -> Option<Vec<u8>> {
    let (text, from) = (str::from_utf8(content).ok()?, from.to_str()?);
    text.contains(from)
        .then(|| text.replace(from, &to.to_string_lossy()).into_bytes())
}

/// `path` without `.` and `..`, if it is relative and never climbs above its start.
pub(crate) fn contained(path: &Path) -> Option<PathBuf> {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::CurDir => {}
            Component::ParentDir if normal.pop() => {}
            _ => return None,
        }
    }
    Some(normal)
}

/// `path` as the model holds it: relative if it lies in the canonical `root`, else absolute.
pub(crate) fn model_path(root: &Path, path: &Path) -> PathBuf {
    let path = root.join(path);
    let inside = |path: &Path| contained(path.strip_prefix(root).ok()?);
    inside(&path).unwrap_or_else(|| {
        let real = path.canonicalize().unwrap_or(path);
        inside(&real).unwrap_or(real)
    })
}
