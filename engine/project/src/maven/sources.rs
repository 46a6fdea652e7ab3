//! Fetches libraries' source jars through the user's own Maven, with its mirrors and credentials.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Coordinate, Maven, failure, installed};
use crate::{Jdk, Problem, TempFolder, cache_dir};

/// One run of Maven fetches this many, which is also what an interruption can cost.
const BATCH: usize = 100;
const THREADS: &str = "8";

/// Each library's jar in graft's cache, or `None` where Maven found none. Those that are there
/// already are not fetched again. `progress` hears how many are settled.
pub fn fetch_sources(
    libraries: &[Coordinate],
    progress: &dyn Fn(usize),
) -> Result<Vec<Option<PathBuf>>> {
    let cache = cache_dir().ok_or_else(|| {
        Problem::new(
            "there is no folder to keep source jars in",
            "set GRAFT_CACHE_DIR",
        )
    })?;
    let kept = |library: &Coordinate| {
        let Coordinate {
            group,
            artifact,
            version,
        } = library;
        cache
            .join("sources")
            .join(group)
            .join(artifact)
            .join(format!("{version}.jar"))
    };
    let wanted: Vec<&Coordinate> = libraries
        .iter()
        .filter(|library| !kept(library).is_file())
        .collect();
    let mut last_failure = None;
    for (index, batch) in wanted.chunks(BATCH).enumerate() {
        progress(libraries.len() - wanted.len() + index * BATCH);
        let scratch = TempFolder::new()?;
        last_failure = Some(failure::of_sources(
            &download(batch, scratch.path())?,
            scratch.path(),
        ));
        for (number, library) in batch.iter().enumerate() {
            let (jar, place) = (
                scratch.path().join(format!("jars/{number}.jar")),
                kept(library),
            );
            if jar.is_file() {
                keep(&jar, &place).with_context(|| format!("cannot write {}", place.display()))?;
            }
        }
    }
    let jars: Vec<_> = libraries
        .iter()
        .map(|library| Some(kept(library)).filter(|jar| jar.is_file()))
        .collect();
    match last_failure {
        Some(failure) if jars.iter().all(Option::is_none) => Err(failure.into()),
        _ => Ok(jars),
    }
}

/// A module for each library, so that a missing jar fails only its own. Returns what Maven said.
fn download(batch: &[&Coordinate], scratch: &Path) -> Result<String> {
    let program = installed().ok_or_else(|| {
        Problem::new(
            "fetching libraries needs `mvn`, which is not on the PATH",
            failure::INSTALL,
        )
    })?;
    let mut modules = String::new();
    for (number, library) in batch.iter().enumerate() {
        fs::write(
            scratch.join(format!("{number}.xml")),
            pom(&format!("m{number}"), &copy_step(library, number)),
        )?;
        modules += &format!("<module>{number}.xml</module>");
    }
    fs::write(
        scratch.join(super::FILE),
        pom("all", &format!("<modules>{modules}</modules>")),
    )?;
    let maven = Maven {
        program,
        root: scratch,
        jdk: &Jdk::find()?,
    };
    Ok(maven
        .run(&["--quiet", "--fail-at-end", "--threads", THREADS, "validate"].map(String::from))
        .1)
}

fn pom(name: &str, content: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>graft</groupId><artifactId>{name}</artifactId>\
         <version>1</version><packaging>pom</packaging>{content}</project>"
    )
}

/// With no version of the plugin, Maven takes its own default, which a mirror is likeliest to have.
fn copy_step(library: &Coordinate, number: usize) -> String {
    let Coordinate {
        group,
        artifact,
        version,
    } = library;
    format!(
        "<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><executions><execution>\
         <phase>validate</phase><goals><goal>copy</goal></goals></execution></executions><configuration>\
         <outputDirectory>jars</outputDirectory><artifactItems><artifactItem><groupId>{group}</groupId>\
         <artifactId>{artifact}</artifactId><version>{version}</version><classifier>sources</classifier>\
         <destFileName>{number}.jar</destFileName></artifactItem></artifactItems></configuration>\
         </plugin></plugins></build>"
    )
}

/// Whole or not at all.
fn keep(jar: &Path, place: &Path) -> Result<()> {
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::copy(jar, draft.path())?;
    draft.persist(place)?;
    Ok(())
}
