//! Bubblewrap, which keeps tests from writing outside their copy and from reaching the network.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use graft_project::Problem;

/// Shared sockets live here, and a read-only mount would not stop a test from using them.
const TEMP: &str = "/tmp";
const RUNTIME: &str = "/run";
/// NixOS keeps its programs there.
const SYSTEM: &str = "/run/current-system";

/// What tests may reach.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Isolation {
    /// They write only to their copy, and have only their own loopback.
    #[default]
    Closed,
    Networked,
    /// They only run in a private copy.
    Off,
}

/// What one sandbox holds, beside a read-only view of the machine.
pub(crate) struct View<'a> {
    /// Stands in for `/tmp`.
    pub(crate) temp: &'a Path,
    pub(crate) writable: &'a [&'a Path],
    /// These stay in sight even if they lie in a hidden folder.
    pub(crate) readable: &'a [PathBuf],
    pub(crate) directory: &'a Path,
}

impl Isolation {
    /// Why tests cannot be confined on this machine, if they cannot.
    pub fn obstacle() -> Option<&'static Problem> {
        static OBSTACLE: OnceLock<Option<Problem>> = OnceLock::new();
        OBSTACLE.get_or_init(try_bubblewrap).as_ref()
    }

    pub fn or_what_works(self) -> Self {
        if self == Self::Off || Self::obstacle().is_some() {
            Self::Off
        } else {
            self
        }
    }

    /// Runs `program` as the only child of a shell, which reaps orphans. All in the sandbox end with it.
    pub(crate) fn confine(self, program: &Path, view: &View<'_>) -> Command {
        let mut bwrap = Command::new("bwrap");
        bwrap
            .args([
                "--unshare-pid",
                "--unshare-ipc",
                "--as-pid-1",
                "--cap-drop",
                "ALL",
            ])
            .args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"])
            .arg("--bind")
            .args([view.temp, Path::new(TEMP)]);
        let mut hidden = vec![TEMP];
        // With the network open, it is needed to find the name servers.
        if self == Self::Closed {
            bwrap.arg("--unshare-net");
            hidden.extend(Path::new(RUNTIME).is_dir().then_some(RUNTIME));
        }
        bwrap.args(hidden[1..].iter().flat_map(|it| ["--tmpfs", it]));
        let needed = view
            .readable
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new(SYSTEM)]);
        let tops: BTreeSet<PathBuf> = needed
            .filter(|path| {
                hidden
                    .iter()
                    .any(|it| path.parent().is_some_and(|up| up.starts_with(it)))
            })
            .map(|path| path.components().take(3).collect())
            .collect();
        for top in tops.iter().filter(|it| it.file_name().is_some()) {
            bwrap.arg("--ro-bind-try").args([top, top]);
        }
        for folder in view.writable {
            bwrap.arg("--bind").args([folder, folder]);
        }
        bwrap
            .args(["--setenv", "TMPDIR", TEMP, "--chdir"])
            .arg(view.directory)
            .args(["/bin/sh", "-c", r#""$@"; exit $?"#, "sh"])
            .arg(program);
        bwrap
    }
}

fn try_bubblewrap() -> Option<Problem> {
    let unconfined = |why: &str, advice: &str| {
        let cause = format!("tests run in a private copy but in no sandbox, since {why}");
        Some(Problem::new(cause, advice))
    };
    if !cfg!(target_os = "linux") {
        return unconfined(
            "that needs Linux",
            "run graft in a container if you do not trust the code",
        );
    }
    let view = View {
        temp: &std::env::temp_dir(),
        writable: &[],
        readable: &[],
        directory: Path::new("/"),
    };
    let mut trial = Isolation::Closed.confine(Path::new(":"), &view);
    match trial.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => None,
        Ok(output) => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            unconfined(
                &format!(
                    "bubblewrap fails here ({})",
                    complaint.lines().next().unwrap_or("without a word")
                ),
                "allow user namespaces for `bwrap`, or pass --no-sandbox to do without",
            )
        }
        Err(_) => unconfined(
            "bubblewrap is not installed",
            "install it (Debian and Ubuntu: `sudo apt-get install bubblewrap`), or pass --no-sandbox to do without",
        ),
    }
}
