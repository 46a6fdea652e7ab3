//! Where results that outlive a run are kept.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

/// For each kind of entry.
const MOST_BYTES: u64 = 1 << 30;

/// `GRAFT_CACHE_DIR`, else `graft` in the XDG cache folder; made if missing.
/// `None` when there is no such place, in which case nothing is cached.
pub fn cache_dir() -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|v| !v.is_empty())
            .map(PathBuf::from)
    };
    let folder = variable("GRAFT_CACHE_DIR").or_else(|| {
        let xdg = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
        Some(
            xdg.or_else(|| Some(variable("HOME")?.join(".cache")))?
                .join("graft"),
        )
    })?;
    fs::create_dir_all(&folder).ok()?;
    path::absolute(folder).ok()
}

/// One file of the cache, which is read whole or not at all.
pub struct CacheEntry(PathBuf);

impl CacheEntry {
    pub fn new(kind: &str, key: &str) -> Option<Self> {
        let name = blake3::hash(key.as_bytes()).to_hex();
        Some(Self(cache_dir()?.join(kind).join(&name[..32])))
    }

    /// `None` if it is absent or damaged.
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut checksum = fs::read(&self.0)
            .ok()
            .filter(|it| it.len() >= blake3::OUT_LEN)?;
        let content = checksum.split_off(blake3::OUT_LEN);
        // The time of last use decides what is dropped; a read-only cache serves all the same.
        let _ = File::open(&self.0).and_then(|file| file.set_modified(SystemTime::now()));
        (blake3::hash(&content) == checksum[..]).then_some(content)
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        let folder = self.0.parent().context("no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(blake3::hash(content).as_bytes())?;
        file.write_all(content)?;
        file.persist(&self.0)?;
        trim(folder, MOST_BYTES)
    }
}

/// Removes the entries longest unused until the rest fit.
fn trim(folder: &Path, most_bytes: u64) -> Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let file = entry.metadata()?;
        entries.push((file.modified()?, file.len(), entry.path()));
    }
    entries.sort();
    let mut total = 0;
    for (_, length, path) in entries.into_iter().rev() {
        total += length;
        if total > most_bytes {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_comes_back_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let entry = CacheEntry(folder.path().join("kind/entry"));
        entry.write(b"content").unwrap();
        assert_eq!(entry.read().unwrap(), b"content");
        let whole = fs::read(&entry.0).unwrap();
        graft_testkit::fuzz(&[&whole], 200, |bytes| {
            fs::write(&entry.0, bytes).unwrap();
            assert_eq!(entry.read().is_some(), bytes == whole);
        });
    }

    #[test]
    fn the_longest_unused_entry_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        for (name, seconds) in [("a", 2), ("b", 1), ("c", 3)] {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(&[0; 10]).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
                .unwrap();
        }
        trim(folder.path(), 25).unwrap();
        assert_eq!(
            ["a", "b", "c"].map(|it| folder.path().join(it).exists()),
            [true, false, true]
        );
    }
}
