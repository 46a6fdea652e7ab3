//! One test alone in its process, since `abandon` is for good.

use std::io::Read;
use std::process::{ChildStdout, Command, Stdio};

use graft_project::Workspace;
use graft_project::process::{self, Guarded};

/// A shell with a child of its own. Its output ends when both are dead.
fn family() -> (Guarded, ChildStdout) {
    let mut command = Command::new("sh");
    command
        .args(["-c", "(echo; sleep 60; echo survived) & wait"])
        .stdout(Stdio::piped());
    let mut shell = process::spawn(&mut command).unwrap();
    let mut output = shell.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    (shell, output)
}

#[test]
fn children_and_folders_end_with_their_guard_or_with_the_run() {
    let (shell, output) = family();
    drop(shell);
    assert_eq!(std::io::read_to_string(output).unwrap(), "");

    let project = graft_testkit::project("junit4", &[]);
    let workspace = Workspace::open(project.path()).unwrap();
    let copy = workspace.clean_copy(&[]).unwrap();
    let (_shell, output) = family();
    graft_project::abandon();
    assert_eq!(std::io::read_to_string(output).unwrap(), "");
    assert!(!workspace.root().exists() && !copy.root().exists());
    assert!(process::spawn(&mut Command::new("true")).is_err());
    assert!(Workspace::open(project.path()).is_err());
}
