//! Temporary folders that go away however the run ends.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, io, thread};

const PREFIX: &str = "graft-run-";
/// Locked for as long as the folder's owner lives.
const LOCK: &str = "owner.lock";

/// The live folders; `None` once the run is abandoned.
static FOLDERS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn folders() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removed when dropped, on Ctrl-C, or else by the next run.
#[derive(Debug)]
pub struct TempFolder {
    path: PathBuf,
    _lock: File,
}

impl TempFolder {
    pub fn new() -> io::Result<Self> {
        Self::create().map_err(|error| {
            let parent = env::temp_dir();
            io::Error::new(
                error.kind(),
                format!(
                    "cannot create a folder in {} (set TMPDIR to another): {error}",
                    parent.display()
                ),
            )
        })
    }

    fn create() -> io::Result<Self> {
        let parent = env::temp_dir().canonicalize()?;
        sweep(&parent);
        let mut folders = folders();
        let live = folders
            .as_mut()
            .ok_or_else(|| io::Error::other("graft is stopping"))?;
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        // Locked before it gets its name, or another run could sweep the new folder.
        let unnamed = folder.path().join("new.lock");
        let lock = File::create(&unnamed)?;
        if lock.lock().is_ok() {
            fs::rename(unnamed, folder.path().join(LOCK))?;
        }
        let path = folder.keep();
        live.push(path.clone());
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.path);
        if let Some(live) = folders().as_mut() {
            live.retain(|other| *other != self.path);
        }
    }
}

pub(crate) fn remove_all() {
    let mut folders = folders();
    for path in folders.take().into_iter().flatten() {
        remove(&path);
    }
}

/// Whether `path` is the temporary folder of some run of graft.
pub(crate) fn is_ours(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
        && path.join(LOCK).is_file()
}

/// Removes the folders of this user's runs that were killed.
fn sweep(parent: &Path) {
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_ours(&path)
            && entry
                .metadata()
                .is_ok_and(|it| it.is_dir() && it.uid() == user)
            && File::open(path.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            remove(&path);
        }
    }
}

/// Removes a tree, though tests made parts of it read-only or a dying child still writes to it.
fn remove(path: &Path) {
    for _ in 0..20 {
        if fs::remove_dir_all(path).is_ok() || !path.exists() {
            return;
        }
        make_writable(path);
        thread::sleep(Duration::from_millis(10));
    }
}

fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_writable(&entry.path());
        }
    }
}
