//! Small Java projects for the tests of the other crates. Any failure here panics.

mod fuzz;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use fuzz::fuzz;
pub use tempfile::TempDir;

/// The jars of a framework that `scripts/test-jars.sh` knows, fetched on first use. Those of
/// `"jupiter"` have no launcher.
pub fn jars(framework: &str) -> Vec<PathBuf> {
    let folder = checkout().join("target/test-jars").join(framework);
    if !folder.is_dir() {
        script("test-jars.sh", &[framework]);
    }
    let mut jars: Vec<_> = fs::read_dir(folder)
        .expect("the script made the folder")
        .map(|entry| entry.expect("the folder is readable").path())
        .collect();
    jars.sort();
    jars
}

/// The `gradle` program, fetched on first use.
pub fn gradle() -> PathBuf {
    script("test-gradle.sh", &[]).trim().into()
}

fn script(name: &str, arguments: &[&str]) -> String {
    let output = Command::new(checkout().join("scripts").join(name))
        .args(arguments)
        .output()
        .expect("the script starts");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{name} failed:\n{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    printed
}

/// A temporary project with sources in `src`, tests in `test` and `framework` on its classpath.
/// A `graft.toml` among `files` replaces the one written here.
pub fn project(framework: &str, files: &[(&str, &str)]) -> TempDir {
    let settings = format!(
        "sources = [\"src\"]\ntests = [\"test\"]\nclasspath = {:?}\n",
        jars(framework)
    );
    let project = folder(&[&[("graft.toml", settings.as_str())], files].concat());
    for root in ["src", "test"] {
        fs::create_dir_all(project.path().join(root)).expect("the folder is writable");
    }
    project
}

/// A temporary folder that holds exactly `files`, given as paths and texts.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::with_prefix("graft-test-").expect("the temp folder is writable");
    for (path, text) in files {
        write(folder.path(), path, text);
    }
    folder
}

/// Writes one file under `root`, with the folders that lead to it.
pub fn write(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().expect("a file has a folder")).expect("the folder is made");
    fs::write(path, content).expect("the file is written");
}

/// The root of graft's own repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("the crate lies in engine/")
}
