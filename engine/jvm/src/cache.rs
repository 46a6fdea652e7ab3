//! Baselines and their classes, kept between runs.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::baseline::Baseline;
use crate::bits::Bits;
use crate::subject::Subject;
use crate::wire::{Message, Reader};
use crate::{build, toolkit};

const VERSION: usize = 2;

/// All that a baseline depends on.
pub(crate) fn key(subject: &Subject, coverage: bool) -> Option<String> {
    let inherited = ["TZ", "LANG", "LC_ALL", "JAVA_TOOL_OPTIONS"].map(std::env::var_os);
    let key = (
        subject.workspace.fingerprint().ok()?,
        toolkit::version(),
        coverage,
        subject.test_limit,
        subject.launcher.isolation,
        inherited,
    );
    Some(format!("{key:?}"))
}

/// Puts the classes into `classes`. Fails if the content is of another version.
pub(crate) fn unpack(content: &[u8], classes: &Path) -> Result<Baseline> {
    let mut reader = Reader(content);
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
    baseline.cached = true;
    Ok(baseline)
}

/// The version, the baseline as JSON, each test's coverage, and the classes.
pub(crate) fn pack(baseline: &Baseline, classes: &Path) -> Result<Vec<u8>> {
    let mut content = Message::new(VERSION);
    content.bytes(&serde_json::to_vec(baseline)?);
    for test in &baseline.tests {
        content.bytes(&test.coverage.to_bytes());
    }
    for path in build::files_under(classes) {
        content.text(&path).bytes(&fs::read(classes.join(&path))?);
    }
    Ok(content.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Outcome, TestRun};

    #[test]
    fn coverage_and_classes_come_back() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path| folder.path().join(path);
        build::write(&at("built/0/A.class"), b"code").unwrap();
        let tests = vec![TestRun::new("A#a", Outcome::Passed, [3, 70])];
        let content = pack(&Baseline::new(Vec::new(), Vec::new(), tests), &at("built")).unwrap();

        let loaded = unpack(&content, &at("loaded")).unwrap();
        assert!(loaded.cached && loaded.tests[0].covered().eq([3, 70]));
        assert_eq!(fs::read(at("loaded/0/A.class")).unwrap(), b"code");
        assert!(unpack(&content[..10], &at("damaged")).is_err());
    }
}
