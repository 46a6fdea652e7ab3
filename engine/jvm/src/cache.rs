//! Baselines and their classes, kept between runs.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use crate::baseline::Baseline;
use crate::bits::Bits;
use crate::subject::Subject;
use crate::wire::{Message, Reader};
use crate::{build, toolkit};

const VERSION: usize = 1;
const MOST_BYTES: u64 = 1 << 30;

/// One file: a checksum, the version, the baseline as JSON, each test's coverage, the classes.
pub(crate) struct Entry(PathBuf);

impl Entry {
    pub(crate) fn of(subject: &Subject, coverage: bool) -> Option<Entry> {
        let inherited = ["TZ", "LANG", "LC_ALL", "JAVA_TOOL_OPTIONS"].map(std::env::var_os);
        let project = subject.workspace.fingerprint().ok()?;
        let key = (
            project,
            toolkit::version(),
            coverage,
            subject.test_limit,
            inherited,
        );
        let name = blake3::hash(format!("{key:?}").as_bytes()).to_hex();
        Some(Entry(
            graft_project::cache_dir()?
                .join("baselines")
                .join(&name[..32]),
        ))
    }

    /// Puts the classes into `classes`. Fails if the entry is absent, damaged or of another version.
    pub(crate) fn load(&self, classes: &Path) -> Result<Baseline> {
        let content = fs::read(&self.0)?;
        let mut reader = Reader(&content);
        let checksum = reader.take(blake3::OUT_LEN)?;
        ensure!(blake3::hash(reader.0).as_bytes() == checksum, "damaged");
        ensure!(reader.number()? as usize == VERSION, "of another version");
        let mut baseline: Baseline = serde_json::from_slice(reader.bytes()?)?;
        for test in &mut baseline.tests {
            test.coverage = Bits::from_bytes(reader.bytes()?);
        }
        while !reader.0.is_empty() {
            let path = PathBuf::from(reader.text()?);
            ensure!(
                path.components()
                    .all(|it| matches!(it, Component::Normal(_))),
                "damaged"
            );
            build::write(&classes.join(path), reader.bytes()?)?;
        }
        // The time of last use decides what is dropped; a read-only cache serves all the same.
        let _ = File::open(&self.0).and_then(|file| file.set_modified(SystemTime::now()));
        baseline.cached = true;
        Ok(baseline)
    }

    pub(crate) fn store(&self, baseline: &Baseline, classes: &Path) -> Result<()> {
        let mut content = Message::new(VERSION);
        content.bytes(&serde_json::to_vec(baseline)?);
        for test in &baseline.tests {
            content.bytes(&test.coverage.to_bytes());
        }
        for path in build::files_under(classes) {
            content.text(&path).bytes(&fs::read(classes.join(&path))?);
        }
        let folder = self.0.parent().context("no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(blake3::hash(&content.0).as_bytes())?;
        file.write_all(&content.0)?;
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
    use crate::{Outcome, TestRun};

    #[test]
    fn an_entry_comes_back_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path| folder.path().join(path);
        build::write(&at("built/0/A.class"), b"code").unwrap();
        let tests = vec![TestRun::new("A#a", Outcome::Passed, [3, 70])];
        let entry = Entry(at("cache/entry"));
        entry
            .store(&Baseline::new(Vec::new(), Vec::new(), tests), &at("built"))
            .unwrap();

        let loaded = entry.load(&at("loaded")).unwrap();
        assert!(loaded.cached && loaded.tests[0].covered().eq([3, 70]));
        assert_eq!(fs::read(at("loaded/0/A.class")).unwrap(), b"code");

        let mut content = fs::read(&entry.0).unwrap();
        *content.last_mut().unwrap() ^= 1;
        fs::write(&entry.0, &content).unwrap();
        assert!(entry.load(&at("damaged")).is_err());
        fs::write(&entry.0, &content[..10]).unwrap();
        assert!(entry.load(&at("damaged")).is_err());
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
            build::files_under(folder.path()),
            ["a", "c"].map(PathBuf::from)
        );
    }
}
