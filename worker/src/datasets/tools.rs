//! The outside programs and files that the adapters need.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use graft_project::process::spawn;

/// What the command prints. If it fails, the error quotes the end of both its streams.
pub(super) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = Path::new(command.get_program())
        .file_name()
        .unwrap_or_default()
        .display();
    let name = format!(
        "{program} {}",
        command.get_args().next().unwrap_or_default().display()
    );
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = spawn(command).with_context(|| format!("cannot run `{name}`"))?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let complaints = std::thread::spawn(move || drain(stderr));
    let (printed, complaints) = (drain(stdout), complaints.join().unwrap_or_default());
    let tail = |bytes: &[u8]| {
        String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(8000)..]).into_owned()
    };
    ensure!(
        child.wait()?.success(),
        "`{name}` failed:\n{}{}",
        tail(&printed),
        tail(&complaints)
    );
    Ok(printed)
}

fn drain(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    bytes
}

pub(super) fn git(repository: &Path, args: &[&str]) -> Result<Vec<u8>> {
    output(Command::new("git").args(args).current_dir(repository))
}

pub(super) fn lines(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes)
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Only of a folder that is the top of its repository.
pub(super) fn commit(repository: &Path) -> Option<String> {
    let hash = lines(&git(repository, &["rev-parse", "--short=10", "HEAD"]).ok()?).pop()?;
    repository
        .join(".git")
        .exists()
        .then(|| format!("commit {hash}"))
}

/// The names in a folder, other than hidden ones.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .collect()
}

pub(super) fn put(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let write =
        || fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes));
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn get(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
