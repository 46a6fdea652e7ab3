//! Our Java, compiled on first use by the project's own JDK.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use graft_project::{Jdk, Problem, process};

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$((concat!($name, ".java"), include_str!(concat!("../java/graftworker/", $name, ".java")))),*]
    };
}

const SOURCES: &[(&str, &str)] = sources![
    "Agent",
    "Batch",
    "CandidateLoader",
    "Channel",
    "Compilation",
    "CompilerMain",
    "Filter",
    "Frameworks",
    "GlobalState",
    "Groups",
    "JUnit3",
    "JUnit4",
    "Javac",
    "Jupiter",
    "JupiterEngine",
    "Libraries",
    "MemoryFiles",
    "Oracle",
    "Outline",
    "Probes",
    "Recorder",
    "Reflect",
    "Reply",
    "Request",
    "Roster",
    "RunnerMain",
    "Selection",
    "Subclass",
    "Supervisor",
    "TestNg",
];

/// Beside the classes. It holds only a manifest, since the agent's class is on the classpath.
pub(crate) const AGENT: &str = "agent.jar";

/// Changes with our Java, and so with what a stored baseline means.
pub(crate) fn version() -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for (_, text) in SOURCES {
        hasher.update(text.as_bytes());
    }
    hasher.finalize()
}

/// Up to JDK 8, javac is not among the platform's classes.
pub(crate) fn tools_jar(jdk: &Jdk) -> Option<PathBuf> {
    Some(jdk.home.join("lib/tools.jar")).filter(|jar| jdk.major <= 8 && jar.is_file())
}

/// The folder of the compiled classes.
pub(crate) fn install(jdk: &Jdk, scratch: &Path) -> Result<PathBuf> {
    let key = blake3::hash(format!("{} {jdk:?}", version()).as_bytes()).to_hex();
    let parents = graft_project::cache_dir()
        .into_iter()
        .chain([scratch.to_owned()]);
    for parent in parents.map(|it| it.join("workers")) {
        let folder = parent.join(&key[..32]);
        if is_whole(&folder) {
            return Ok(folder);
        }
        let staging = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let Ok(staging) = staging else { continue };
        compile(jdk, staging.path())?;
        if !is_whole(&folder) {
            // Either step fails if another graft gets there first, which is as good.
            let _ = fs::remove_dir_all(&folder);
            let _ = fs::rename(staging.path(), &folder);
        }
        if is_whole(&folder) {
            return Ok(folder);
        }
    }
    let cause = format!("could not write to {}", scratch.display());
    Err(Problem::new(cause, "set TMPDIR to a writable folder with free space").into())
}

fn is_whole(folder: &Path) -> bool {
    let class = |name: &str| {
        folder
            .join("graftworker")
            .join(name)
            .with_extension("class")
    };
    let files = SOURCES.iter().map(|(name, _)| class(name));
    files
        .chain([folder.join(AGENT)])
        .all(|it| fs::metadata(it).is_ok_and(|file| file.len() > 0))
}

fn compile(jdk: &Jdk, folder: &Path) -> Result<()> {
    let mut javac = Command::new(jdk.home.join("bin/javac"));
    javac
        .current_dir(folder)
        .args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", "."]);
    // Concatenation through `invokedynamic` would cost every new JVM tens of milliseconds.
    javac.arg("-XDstringConcat=inline");
    javac
        .arg("-cp")
        .arg(tools_jar(jdk).unwrap_or_else(|| ".".into()));
    for (name, text) in SOURCES {
        fs::write(folder.join(name), text)?;
        javac.arg(name);
    }
    let mut agent = zip::ZipWriter::new(fs::File::create(folder.join(AGENT))?);
    agent.start_file(
        "META-INF/MANIFEST.MF",
        zip::write::SimpleFileOptions::default(),
    )?;
    agent.write_all(b"Premain-Class: graftworker.Agent\nCan-Redefine-Classes: true\n")?;
    agent.finish()?;
    run_tool(&mut javac)
}

/// Runs one of the JDK's programs to its end.
pub(crate) fn run_tool(tool: &mut Command) -> Result<()> {
    tool.stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let name = tool.get_program().display().to_string();
    let advice = "check that this is a whole JDK, version 8 or later";
    let mut child = process::spawn(tool)
        .map_err(|error| Problem::new(format!("could not run {name}: {error}"), advice))?;
    let mut output = Vec::new();
    child
        .stderr
        .take()
        .context("no pipe")?
        .read_to_end(&mut output)?;
    if !child.wait()?.success() {
        let cause = format!(
            "{name} failed:\n{}",
            String::from_utf8_lossy(&output).trim()
        );
        return Err(Problem::new(cause, advice).into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_java_has_no_warnings() {
        let (jdk, folder) = (Jdk::find().unwrap(), tempfile::tempdir().unwrap());
        let mut javac = Command::new(jdk.home.join("bin/javac"));
        javac
            .current_dir(folder.path())
            .args(["-Xlint:all", "-Werror", "-d", ".", "-cp"]);
        javac.arg(tools_jar(&jdk).unwrap_or_else(|| ".".into()));
        for (name, text) in SOURCES {
            fs::write(folder.path().join(name), text).unwrap();
            javac.arg(name);
        }
        run_tool(&mut javac).unwrap();
    }
}
