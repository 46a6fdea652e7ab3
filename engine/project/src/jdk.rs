//! Finding the JDK and its version.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::{Jdk, Problem, process};

const INSTALL: &str = "install a JDK, 8 or later (Debian and Ubuntu: `sudo apt-get install \
    default-jdk-headless`; macOS: `brew install openjdk`), and set JAVA_HOME to its folder";

impl Jdk {
    /// The JDK at `JAVA_HOME`, else the one on the `PATH`.
    pub fn find() -> Result<Jdk> {
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Self::at(Path::new(&home)).map_err(|problem| {
                Problem::new(
                    format!("JAVA_HOME is wrong: {}", problem.cause),
                    problem.advice,
                )
                .into()
            });
        }
        let home = on_path("javac")
            .or_else(|| on_path("java"))
            .and_then(|tool| home_of(&tool));
        let missing = || {
            Problem::new(
                "no JDK was found: JAVA_HOME is not set, and the PATH has no working `javac`",
                INSTALL,
            )
        };
        Ok(Self::at(&home.ok_or_else(missing)?)?)
    }

    /// The JDK whose folder is `home`.
    pub fn at(home: &Path) -> Result<Jdk, Problem> {
        let unfit = |why: &str| Problem::new(format!("{} {why}", home.display()), INSTALL);
        let real = home.canonicalize().map_err(|_| unfit("does not exist"))?;
        // JDK 8 keeps a runtime in `jre`, and macOS keeps the JDK in a bundle.
        let outer = real
            .parent()
            .filter(|_| real.ends_with("jre"))
            .map(Path::to_owned);
        let homes = [Some(real.clone()), Some(real.join("Contents/Home")), outer];
        let has = |home: &Path, tool| home.join("bin").join(tool).is_file();
        let Some(home) = homes
            .into_iter()
            .flatten()
            .find(|it| has(it, "javac") && has(it, "java"))
        else {
            return Err(unfit(if has(&real, "java") {
                "is a Java runtime without a compiler, not a JDK"
            } else {
                "is not a JDK: it has no bin/java"
            }));
        };
        let (major, version) = released_version(&home)
            .or_else(|| property(&home.join("bin/java"), "java.version"))
            .and_then(|version| Some((major(&version)?, version)))
            .ok_or_else(|| unfit("is a JDK that does not tell its version"))?;
        if major < 8 {
            return Err(unfit(&format!("is JDK {major}, which is too old")));
        }
        Ok(Jdk {
            home,
            major,
            version,
        })
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    let found = env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| {
            fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
        });
    std::path::absolute(found?).ok()
}

/// A program on the `PATH`, or else in the `bin` of the folder that one of `homes` names.
pub(crate) fn installed(program: &str, homes: &[&str]) -> Option<PathBuf> {
    let in_home = |variable| Some(Path::new(&env::var_os(variable)?).join("bin").join(program));
    on_path(program).or_else(|| homes.iter().filter_map(in_home).find(|it| it.is_file()))
}

fn home_of(tool: &Path) -> Option<PathBuf> {
    let real = tool.canonicalize().ok()?;
    match real.ancestors().nth(2) {
        Some(home) if home.join("release").is_file() => Some(home.to_owned()),
        // A shim, as macOS and version managers install: only the JVM knows where it lives.
        _ => property(&tool.with_file_name("java"), "java.home").map(PathBuf::from),
    }
}

fn released_version(home: &Path) -> Option<String> {
    let release = fs::read_to_string(home.join("release")).ok()?;
    let version = release
        .lines()
        .find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
    Some(version.trim().trim_matches('"').to_owned())
}

fn property(java: &Path, name: &str) -> Option<String> {
    let (_, output) =
        process::run(Command::new(java).args(["-XshowSettings:properties", "-version"])).ok()?;
    let value = output
        .lines()
        .find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "))?;
    Some(value.to_owned())
}

/// 8 for `1.8.0_452`, 21 for `21-ea`.
fn major(version: &str) -> Option<u32> {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
