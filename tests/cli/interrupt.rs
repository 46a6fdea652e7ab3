use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use crate::harness::{NUMBERS, command, eventually, project, snapshot};

/// An orphan may stay a zombie where nothing reaps it, as in a container.
fn is_running(pid: &str) -> bool {
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    // SAFETY: signal 0 is not sent; it only asks whether the process exists.
    !is_zombie && unsafe { libc::kill(pid.parse().unwrap(), 0) } == 0
}

/// Signals graft while a test hangs, and waits for that test's JVM to end.
fn interrupt(signal: i32, temp: &Path) {
    let outside = graft_testkit::folder(&[]);
    let marker = outside.path().join("jvm");
    let test = format!(
        "public class NumbersTest extends junit.framework.TestCase {{
            public void testHangs() throws Exception {{
                String name = java.lang.management.ManagementFactory.getRuntimeMXBean().getName();
                java.nio.file.Files.write(java.nio.file.Paths.get({marker:?}), name.getBytes());
                while (true) {{}}
            }}
        }}"
    );
    let project = project(NUMBERS, &test);
    let mut graft = command(&project, "repair")
        .env("TMPDIR", temp)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let jvm = eventually(|| {
        Some(
            fs::read_to_string(&marker)
                .ok()?
                .split_once('@')?
                .0
                .to_owned(),
        )
    });
    assert!(is_running(&jvm) && !snapshot(temp).is_empty());
    // SAFETY: the pid is our own child's, and it has not been waited for.
    unsafe { libc::kill(graft.id() as i32, signal) };
    assert_eq!(graft.wait().unwrap().signal(), Some(signal));
    eventually(|| (!is_running(&jvm)).then_some(()));
}

#[test]
fn ctrl_c_leaves_no_jvm_and_no_litter() {
    let temp = graft_testkit::folder(&[]);
    interrupt(libc::SIGINT, temp.path());
    assert_eq!(snapshot(&temp), Default::default());
}

#[test]
fn the_jvms_end_even_when_graft_is_killed() {
    interrupt(libc::SIGKILL, graft_testkit::folder(&[]).path());
}
