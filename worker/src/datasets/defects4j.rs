//! Defects4J 1.2 to 3.0, through the user's installation.
//!
//! A checkout's `.git` and its properties give the fix away, so both are removed. Of what
//! `defects4j export` offers, nothing that is derived from the fix is asked for.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use graft_project::TempFolder;
use graft_syntax::SourceFile;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::Bug;
use super::tools::{get, git, lines, names_in, output, put};

pub(super) const TIME_ZONE: &str = "America/Los_Angeles";
/// The projects of release 0.1.0, and how many bugs each had.
const PAPER: [(&str, u32); 5] = [
    ("Chart", 26),
    ("Closure", 133),
    ("Lang", 65),
    ("Math", 106),
    ("Time", 27),
];
/// Takes what the build put beside its classes: resources, and classes of generated sources.
const EXTRAS: &str = "build-extras";
const PROPERTIES: &str = "defects4j.build.properties";

pub(super) fn paper_set() -> Vec<String> {
    PAPER
        .iter()
        .flat_map(|(project, count)| (1..=*count).map(move |id| format!("{project}-{id}")))
        .collect()
}

pub(super) fn version(home: &Path) -> Option<String> {
    let readme = fs::read_to_string(home.join("README.md")).ok()?;
    Some(format!(
        "release {}",
        readme
            .lines()
            .next()?
            .split_once("version ")?
            .1
            .split_whitespace()
            .next()?
    ))
}

/// The active ones.
pub(super) fn bugs(home: &Path) -> Vec<String> {
    let projects = home.join("framework/projects");
    let mut bugs = Vec::new();
    for project in names_in(&projects) {
        let list = ["active-bugs.csv", "commit-db"]
            .iter()
            .find_map(|name| fs::read(projects.join(&project).join(name)).ok());
        let ids = lines(&list.unwrap_or_default())
            .into_iter()
            .filter_map(|line| line.split(',').next()?.parse::<u32>().ok());
        bugs.extend(ids.map(|id| format!("{project}-{id}")));
    }
    bugs
}

pub(super) fn check_out(home: &Path, bug: &str, project: &Path) -> Result<Bug> {
    ensure!(
        bugs(home).iter().any(|active| active == bug),
        "{bug} is deprecated in this release of Defects4J"
    );
    let (name, id) = bug.rsplit_once('-').context("a bug reads like Math-85")?;
    let defects4j = || Command::new(home.join("framework/bin/defects4j"));
    output(
        defects4j()
            .args(["checkout", "-p", name, "-v", &format!("{id}b"), "-w"])
            .arg(project),
    )?;
    // As Defects4J sees it, so that its absolute paths can be made relative.
    let project = &project.canonicalize()?;
    let tag = |version| format!("D4J_{name}_{id}_{version}_VERSION");
    let written = lines(&fs::read(project.join(PROPERTIES)).unwrap_or_default());
    let export = |property: &str| {
        // Each export starts Ant twice.
        if let Some(values) = recorded(&written, property) {
            return Ok(values);
        }
        Ok::<_, anyhow::Error>(lines(&output(
            defects4j()
                .args(["export", "-p", property])
                .current_dir(project),
        )?))
    };
    let one = |property: &str| {
        export(property)?
            .pop()
            .with_context(|| format!("Defects4J exports no {property}"))
    };

    let (sources, tests) = (one("dir.src.classes")?, one("dir.src.tests")?);
    let fix = git(
        project,
        &[
            "diff",
            "--no-color",
            "--no-ext-diff",
            &tag("BUGGY"),
            &tag("FIXED"),
            "--",
            &sources,
        ],
    )?;
    output(defects4j().arg("compile").current_dir(project))?;
    let built = [one("dir.bin.classes")?, one("dir.bin.tests")?].map(|folder| project.join(folder));
    let after_own_jars = |folder: &str, exported: String| {
        let mut entries = own_jars(&project.join(folder));
        entries.push(exported);
        libraries(&entries.join(":"), project, &built)
    };
    let compiling = after_own_jars("lib", one("cp.compile")?);
    // Mockito's tests compile only against the old Hamcrest that it keeps there.
    let libraries = after_own_jars("lib/run", one("cp.test")?);
    let (classes, exposing) = (export("tests.all")?, export("tests.trigger")?);

    let roots = [&sources, &tests].map(|root| project.join(root));
    let level = language_level(&built[0])
        .context("Defects4J built no class")?
        .to_string();
    keep_extras(&built, &roots, &project.join(EXTRAS))?;
    let encoding = if files(&roots, "java").all(|file| fs::read_to_string(file).is_ok()) {
        "UTF-8"
    } else {
        "ISO-8859-1"
    };
    let settings = toml::toml! {
        sources = [sources]
        tests = [tests]
        classpath = libraries
        compile_classpath = compiling
        encoding = encoding
        compiler_args = ["-source", (level.as_str()), "-target", (level.as_str())]
        jvm_args = ["-Djava.awt.headless=true"]
        test_includes = classes
        [environment]
        TZ = TIME_ZONE
    };
    put(&project.join("graft.toml"), settings.to_string())?;
    for telling in [".git", ".svn", ".defects4j.config", PROPERTIES].map(|name| project.join(name))
    {
        ensure!(
            fs::remove_dir_all(&telling)
                .or_else(|_| fs::remove_file(&telling))
                .is_ok()
                || !telling.exists(),
            "cannot remove {}",
            telling.display()
        );
    }
    Ok(Bug {
        project: project.clone(),
        exposing: exposing
            .iter()
            .map(|test| test.replace("::", "#"))
            .collect(),
        fix: Some(fix),
    })
}

/// The buggy sources and the fixed versions of those that change, straight from the project's
/// repository. `None` where only a checkout can make them, as from Subversion.
pub(super) fn sources(home: &Path, bug: &str) -> Option<(Vec<SourceFile>, Vec<SourceFile>)> {
    let (name, id) = bug.rsplit_once('-')?;
    let folder = home.join("framework/projects").join(name);
    let cell = |file: &str, key: &str, column: usize| {
        let rows = lines(&fs::read(folder.join(file)).ok()?);
        Some(
            rows.iter()
                .find(|it| it.split(',').next() == Some(key))?
                .split(',')
                .nth(column)?
                .to_owned(),
        )
    };
    // A bug is deprecated for its tests, which are not needed here.
    let revision = cell("active-bugs.csv", id, 2).or_else(|| cell("deprecated-bugs.csv", id, 2))?;
    let module = fs::read_to_string(home.join(format!("framework/core/Project/{name}.pm"))).ok()?;
    let repository = home.join(format!(
        "project_repos/{}.git",
        module.split_once("my $name = \"")?.1.split('"').next()?
    ));
    let (scratch, root) = (
        TempFolder::new().ok()?,
        cell("dir-layout.csv", &revision, 1)?,
    );
    let work = scratch.path().join("work");
    fs::create_dir(&work).ok()?;
    let git = |args: &[&str]| {
        let mut command = Command::new("git");
        command
            .args(args)
            .current_dir(&work)
            .env("GIT_DIR", &repository)
            .env("GIT_WORK_TREE", &work);
        output(command.env("GIT_INDEX_FILE", scratch.path().join("index"))).ok()
    };
    git(&["restore", "--source", &revision, "--", &root])?;
    let read = || -> BTreeMap<PathBuf, Vec<u8>> {
        let roots = [work.join(&root)];
        files(&roots, "java")
            .filter_map(|it| Some((it.strip_prefix(&work).ok()?.to_owned(), fs::read(&it).ok()?)))
            .collect()
    };
    let mut fixed = read();
    // The patch runs from fixed to buggy.
    git(&[
        "apply",
        "--ignore-whitespace",
        folder.join(format!("patches/{id}.src.patch")).to_str()?,
    ])?;
    let buggy = read();
    fixed.retain(|path, bytes| buggy.get(path) != Some(bytes));
    let parse = |files: BTreeMap<PathBuf, Vec<u8>>| {
        Vec::from_iter(
            files
                .into_iter()
                .map(|(path, bytes)| SourceFile::from_bytes(path, &bytes, "UTF-8")),
        )
    };
    Some((parse(buggy), parse(fixed))).filter(|it| !it.1.is_empty())
}

/// What a checkout's properties say, as `defects4j export` would print it.
fn recorded(properties: &[String], name: &str) -> Option<Vec<String>> {
    let key = format!("d4j.{name}=");
    let value = properties.iter().find_map(|it| it.strip_prefix(&key))?;
    Some(value.split([',', ';']).map(str::to_owned).collect())
}

/// The extras, then the entries of `classpath` that exist and are not the project's own classes.
fn libraries(classpath: &str, project: &Path, built: &[PathBuf]) -> Vec<String> {
    let entries = classpath
        .split(':')
        .filter(|entry| !entry.is_empty())
        .filter_map(|entry| project.join(entry).canonicalize().ok());
    let foreign = entries.filter(|entry| !built.contains(entry));
    let written = foreign.map(|entry| {
        entry
            .strip_prefix(project)
            .unwrap_or(&entry)
            .display()
            .to_string()
    });
    std::iter::once(EXTRAS.to_owned())
        .chain(written.filter(|entry| !entry.is_empty()))
        .collect()
}

fn files<'a>(folders: &'a [PathBuf], extension: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    let entries = folders
        .iter()
        .flat_map(WalkDir::new)
        .flatten()
        .map(walkdir::DirEntry::into_path);
    entries.filter(move |path| path.is_file() && path.extension().is_some_and(|it| it == extension))
}

/// The Java release that the build compiled for, by its class files' version.
fn language_level(classes: &PathBuf) -> Option<u8> {
    let version = |class: PathBuf| fs::read(class).ok()?.get(7).copied();
    Some(
        files(std::slice::from_ref(classes), "class")
            .take(50)
            .filter_map(version)
            .max()?
            .saturating_sub(44),
    )
}

/// Empties the build's output of all that graft will compile itself, and gathers the rest.
fn keep_extras(built: &[PathBuf], roots: &[PathBuf], extras: &Path) -> Result<()> {
    fs::create_dir_all(extras)?;
    for folder in built {
        for entry in WalkDir::new(folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let relative = entry.path().strip_prefix(folder)?;
            let name = entry.file_name().to_string_lossy();
            let source = name
                .strip_suffix(".class")
                .and_then(|class| class.split('$').next());
            let source = source.map(|class| relative.with_file_name(format!("{class}.java")));
            let is_ours =
                source.is_some_and(|source| roots.iter().any(|root| root.join(&source).is_file()));
            if !is_ours {
                put(&extras.join(relative), get(entry.path())?)?;
            }
            if name.ends_with(".class") {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}

/// A project's own build may use the jars that it carries, which Defects4J does not export.
/// One that does not open is left out, because javac would stop at it.
fn own_jars(folder: &Path) -> Vec<String> {
    let opens = |jar: &PathBuf| {
        fs::File::open(jar).is_ok_and(|file| ZipArchive::new(BufReader::new(file)).is_ok())
    };
    let mut jars: Vec<String> = files(&[folder.to_owned()], "jar")
        .filter(opens)
        .map(|jar| jar.display().to_string())
        .collect();
    jars.sort();
    jars
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn own_jars_are_those_that_open_in_the_order_of_their_names() {
        let folder = super::TempFolder::new().unwrap();
        let lib = folder.path();
        let mut empty_archive = b"PK\x05\x06".to_vec();
        empty_archive.resize(22, 0);
        fs::write(lib.join("b.jar"), &empty_archive).unwrap();
        fs::write(lib.join("a.jar"), &empty_archive).unwrap();
        fs::write(lib.join("truncated.jar"), b"PK\x03\x04").unwrap();
        let expected = ["a.jar", "b.jar"].map(|name| lib.join(name).display().to_string());
        assert_eq!(super::own_jars(lib), expected);
        assert!(super::own_jars(&lib.join("run")).is_empty());
    }

    #[test]
    fn a_recorded_list_is_split_and_other_properties_are_left_to_export() {
        let properties = ["d4j.tests.trigger=p.ATest::a,p.BTest::b".to_owned()];
        let recorded = |name| super::recorded(&properties, name);
        assert_eq!(
            recorded("tests.trigger").unwrap(),
            ["p.ATest::a", "p.BTest::b"]
        );
        assert_eq!([recorded("tests"), recorded("tests.all")], [None, None]);
    }
}
