#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use crate::harness::{NUMBERS, command, eventually, project, snapshot};

const HANGS: &str = r#"public class NumbersTest extends junit.framework.TestCase {
    public void testHangs() throws Exception { Thread.currentThread().setName("graft-hangs"); while (true) {} }
}"#;

/// The names of the threads of each process that was given a path in `temp`.
fn threads(temp: &Path) -> Vec<String> {
    let children = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
    };
    let read = |file: &Path| fs::read_to_string(file).unwrap_or_default();
    children(Path::new("/proc"))
        .filter(|process| read(&process.join("cmdline")).contains(temp.to_str().unwrap()))
        .flat_map(|process| children(&process.join("task")))
        .map(|thread| read(&thread.join("comm")))
        .collect()
}

/// Signals graft while a test hangs, and waits for all its JVMs to end.
fn interrupt(signal: i32, words: &str, temp: &Path) {
    let project = project(NUMBERS, HANGS);
    let mut graft = command(&project, words)
        .env("TMPDIR", temp)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| {
        threads(temp)
            .iter()
            .any(|it| it.trim() == "graft-hangs")
            .then_some(())
    });
    assert!(!snapshot(temp).is_empty());
    // SAFETY: the pid is our own child's, and it has not been waited for.
    unsafe { libc::kill(graft.id() as i32, signal) };
    assert_eq!(graft.wait().unwrap().signal(), Some(signal));
    eventually(|| threads(temp).is_empty().then_some(()));
}

#[test]
fn ctrl_c_leaves_no_jvm_and_no_litter() {
    let temp = graft_testkit::folder(&[]);
    interrupt(libc::SIGINT, "repair", temp.path());
    assert_eq!(snapshot(&temp), Default::default());
}

#[test]
fn the_jvms_end_even_when_graft_is_killed() {
    for words in ["repair", "repair --no-sandbox"] {
        interrupt(libc::SIGKILL, words, graft_testkit::folder(&[]).path());
    }
}
