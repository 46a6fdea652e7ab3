//! The private copies, and writing back to the user's folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;

use graft_project::{FileChange, Workspace};
use graft_testkit::{TempDir, folder, write};

fn project() -> TempDir {
    folder(&[
        ("graft.toml", "sources = ['src']\ntests = ['src/test']"),
        ("src/B.java", "b"),
        ("src/A.java", "a"),
        ("src/notes.txt", ""),
        ("src/test/ATest.java", ""),
        (".git/HEAD", ""),
    ])
}

fn change(path: &str, content: Option<&str>) -> FileChange {
    FileChange {
        path: path.into(),
        content: content.map(Vec::from),
    }
}

fn text(root: &Path, path: &str) -> String {
    fs::read_to_string(root.join(path)).unwrap()
}

#[test]
fn only_java_sources_are_repairable() {
    let workspace = Workspace::open(project().path()).unwrap();
    let files: Vec<_> = workspace
        .source_files()
        .into_iter()
        .map(|it| it.0)
        .collect();
    assert_eq!(files, ["src/A.java", "src/B.java"].map(Path::new));
}

#[test]
fn a_clean_copy_ignores_what_happened_since_open() {
    let project = project();
    let workspace = Workspace::open(project.path()).unwrap();
    fs::remove_dir_all(workspace.root()).unwrap();
    write(project.path(), "src/A.java", "edited");
    let copy = workspace
        .clean_copy(&[change("src/B.java", None), change("new/C.java", Some("c"))])
        .unwrap();
    assert_eq!(
        text(copy.root(), "src/A.java") + &text(copy.root(), "new/C.java"),
        "ac"
    );
    assert!(!copy.root().join("src/B.java").exists() && !copy.root().join(".git").exists());
    assert_eq!(workspace.read("src/B.java").unwrap(), b"b");
    assert!(
        workspace
            .clean_copy(&[change("../C.java", Some("c"))])
            .is_err()
    );

    let folders = [copy.root().to_owned(), workspace.scratch().to_owned()];
    drop((copy, workspace));
    assert!(!folders.iter().any(|it| it.exists()));
}

#[test]
fn no_link_leads_back_and_odd_files_do_no_harm() {
    let (project, outside) = (project(), folder(&[("data", "theirs")]));
    let (root, outside) = (project.path(), outside.path());
    symlink(root.join("src/A.java"), root.join("src/absolute")).unwrap();
    symlink(outside, root.join("outside")).unwrap();
    symlink(root, outside.join("back")).unwrap();
    symlink(outside, outside.join("again")).unwrap();
    symlink(outside.join("absent"), root.join("dangling")).unwrap();
    for (target, link) in [("..", "src/up"), ("self", "self"), ("..", "parent")] {
        symlink(target, root.join(link)).unwrap();
    }
    let _socket = UnixListener::bind(root.join("socket")).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(root.join("fifo"))
            .status()
            .unwrap()
            .success()
    );

    let workspace = Workspace::open(root).unwrap();
    assert_eq!(workspace.source_files().len(), 2);
    assert_eq!(text(workspace.root(), "outside/data"), "theirs");
    for path in [
        "src/absolute",
        "outside/data",
        "outside/back/src/B.java",
        "dangling",
    ] {
        write(workspace.root(), path, "overwritten");
    }
    assert_eq!(text(workspace.root(), "src/A.java"), "overwritten");
    assert_eq!(
        text(root, "src/A.java") + &text(root, "src/B.java") + &text(outside, "data"),
        "abtheirs"
    );
    assert!(!outside.join("absent").exists());
}

#[test]
fn the_fingerprint_follows_files_and_libraries() {
    let (project, libraries) = (project(), folder(&[("a.jar", "1")]));
    let settings = format!(
        "sources = ['src']\ntests = ['src/test']\nclasspath = ['{}/*']",
        libraries.path().display()
    );
    write(project.path(), "graft.toml", settings);
    let fingerprint = || {
        Workspace::open(project.path())
            .unwrap()
            .fingerprint()
            .unwrap()
    };
    let first = fingerprint();
    assert_eq!(fingerprint(), first);
    write(libraries.path(), "a.jar", "2");
    let second = fingerprint();
    assert_ne!(second, first);
    write(project.path(), "src/notes.txt", "new");
    assert_ne!(fingerprint(), second);
}

#[test]
fn modes_survive_copying_and_applying() {
    let project = project();
    let mode = |root: &Path| {
        fs::metadata(root.join("src/A.java"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    fs::set_permissions(
        project.path().join("src/A.java"),
        Permissions::from_mode(0o750),
    )
    .unwrap();
    let workspace = Workspace::open(project.path()).unwrap();
    let changes = [
        change("src/A.java", Some("fixed")),
        change("src/B.java", None),
    ];
    assert_eq!(mode(workspace.clean_copy(&changes).unwrap().root()), 0o750);
    workspace.apply(&changes).unwrap();
    assert_eq!(
        (text(project.path(), "src/A.java"), mode(project.path())),
        ("fixed".into(), 0o750)
    );
    assert!(!project.path().join("src/B.java").exists());
}

#[test]
fn nothing_is_applied_if_a_file_has_changed() {
    for edited in ["src/B.java", "src/C.java"] {
        let project = project();
        let workspace = Workspace::open(project.path()).unwrap();
        write(project.path(), edited, "edited");
        let error = workspace
            .apply(&[change("src/A.java", Some("x")), change(edited, Some("y"))])
            .unwrap_err();
        assert!(error.to_string().contains(&format!("{edited} changed")));
        assert_eq!(
            text(project.path(), "src/A.java") + &text(project.path(), edited),
            "aedited"
        );
    }
}

#[test]
fn the_folder_of_a_killed_run_is_swept_and_a_live_one_is_not() {
    let live = Workspace::open(project().path()).unwrap();
    let dead = TempDir::with_prefix("graft-run-").unwrap();
    write(dead.path(), "owner.lock", "");
    // Another test's sweep may hold the lock for a moment.
    let swept =
        (0..100).any(|_| Workspace::open(project().path()).is_ok() && !dead.path().exists());
    assert!(swept && live.root().exists());
}
