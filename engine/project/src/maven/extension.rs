//! Our Maven extension, compiled on first use against the libraries of the user's Maven.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Maven, failure};
use crate::description::without_colours;
use crate::{cache_dir, process};

macro_rules! java_source {
    ($file:literal) => {
        (
            $file,
            include_str!(concat!("../../java/graft/maven/", $file)),
        )
    };
}

const SOURCES: [(&str, &str); 6] = [
    java_source!("Compilation.java"),
    java_source!("Json.java"),
    java_source!("Libraries.java"),
    java_source!("Parameters.java"),
    java_source!("Spy.java"),
    java_source!("Surefire.java"),
];
const COMPONENTS: &str = include_str!("../../java/components.xml");

/// The folder of the extension's classes, or the output of a Maven that would not start.
/// The classes use only what every Maven from 3.6 has, so one build serves them all.
pub(super) fn classes(maven: &Maven, scratch: &Path) -> Result<Result<PathBuf, String>> {
    let hash = blake3::hash(format!("{SOURCES:?}{COMPONENTS}").as_bytes());
    let name = format!("maven-extension-{}", &hash.to_hex()[..16]);
    // Maven would split a path with a colon in two.
    let cache = cache_dir().filter(|it| !it.to_string_lossy().contains(':'));
    if let Some(cached) = cache
        .as_ref()
        .map(|it| it.join(&name))
        .filter(|it| is_whole(it))
    {
        return Ok(Ok(cached));
    }

    let (_, output) = maven.run(&["--version".to_owned()]);
    let plain = without_colours(&output);
    let Some(home) = plain
        .lines()
        .find_map(|line| line.strip_prefix("Maven home: "))
    else {
        return Ok(Err(output));
    };
    let built = scratch.join(&name);
    compile(maven, Path::new(home.trim()), &built)?;
    if let Some(cache) = cache {
        // A cache that cannot be written only costs the next run a second.
        let _ = publish(&built, &cache, &name);
    }
    Ok(Ok(built))
}

fn is_whole(folder: &Path) -> bool {
    let has_class = |(source, _): &(&str, &str)| {
        folder
            .join("graft/maven")
            .join(source)
            .with_extension("class")
            .is_file()
    };
    SOURCES.iter().all(has_class) && folder.join("META-INF/plexus/components.xml").is_file()
}

fn compile(maven: &Maven, maven_home: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("META-INF/plexus"))?;
    fs::write(folder.join("META-INF/plexus/components.xml"), COMPONENTS)?;
    let mut javac = Command::new(maven.jdk.home.join("bin/javac"));
    javac.current_dir(folder).args([
        "-J-XX:TieredStopAtLevel=1",
        "-proc:none",
        "-nowarn",
        "-d",
        ".",
    ]);
    javac.arg("-cp").arg(maven_home.join("lib/*"));
    if maven.jdk.major > 8 {
        javac.args(["--release", "8"]);
    }
    for (file, source) in SOURCES {
        fs::write(folder.join(file), source)?;
        javac.arg(file);
    }
    match process::run(&mut javac)? {
        (true, _) => Ok(()),
        (false, output) => Err(failure::of_extension(&output, maven_home).into()),
    }
}

/// Other runs see the whole folder or none of it.
fn publish(built: &Path, cache: &Path, name: &str) -> Result<()> {
    let staging = tempfile::tempdir_in(cache)?;
    let (staged, published) = (staging.path().join(name), cache.join(name));
    crate::tree::copy(built, &staged, &crate::tree::is_java)?;
    if published.exists() && !is_whole(&published) {
        fs::rename(&published, staging.path().join("damaged"))?;
    }
    Ok(fs::rename(staged, published)?)
}
