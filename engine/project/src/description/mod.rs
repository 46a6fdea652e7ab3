//! Asks a project's build tool what the project is, whichever tool that is.

mod memo;
mod modular;
mod modules;
mod output;
mod report;
mod testng;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::Result;
use serde::Serialize;

use crate::tree::Listing;
use crate::{Jdk, Problem, Project, gradle, graft_toml, maven, process, tree};
use memo::Memo;
pub(crate) use output::{BY_HAND, DOES_NOT_COMPILE, quoted, without_colours};
pub(crate) use report::{Built, Report, Testing};

/// What describes a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    #[serde(rename = "graft.toml")]
    None,
    Maven,
    Gradle,
}

impl BuildTool {
    /// A `graft.toml` wins over a `pom.xml`, and that over Gradle's scripts.
    pub fn of(folder: &Path) -> Result<Self, Problem> {
        Self::declared_in(folder).ok_or_else(|| unknown_build(folder))
    }

    fn declared_in(folder: &Path) -> Option<Self> {
        let tools: [(&[&str], _); 3] = [
            (&[graft_toml::FILE], Self::None),
            (&[maven::FILE], Self::Maven),
            (&gradle::FILES, Self::Gradle),
        ];
        let is_here = |files: &[&str]| files.iter().any(|it| folder.join(it).is_file());
        tools.into_iter().find(|it| is_here(it.0)).map(|it| it.1)
    }

    /// Whether `path` holds the output of an earlier build, which a copy is better without.
    pub(crate) fn wrote(self, path: &Path) -> bool {
        self != Self::None && (maven::is_build_output(path) || gradle::is_build_output(path))
    }
}

impl fmt::Display for BuildTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => graft_toml::FILE,
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        })
    }
}

/// One run of Maven or Gradle.
pub(crate) struct Request<'a> {
    pub(crate) tool: BuildTool,
    /// The user's folder.
    pub(crate) origin: &'a Path,
    /// Its private copy, which gets what the build generates.
    pub(crate) root: &'a Path,
    pub(crate) scratch: &'a Path,
    /// The user's, for the tool.
    pub(crate) arguments: &'a [String],
    pub(crate) jdk: Jdk,
}

impl Request<'_> {
    /// `files` lists the copy as it is now. Unless `may_recall`, the tool runs in any case.
    pub(crate) fn describe(&self, files: &Listing, may_recall: bool) -> Result<Project> {
        let memo = Memo::of(self).filter(|_| may_recall);
        if let Some(memo) = &memo
            && let Some(project) = memo.recall(files)?
        {
            return Ok(project);
        }
        let project = self.build(files)?;
        if let Some(memo) = memo {
            // A cache that cannot be written only costs the next run its head start.
            let _ = memo.keep(files, &project);
        }
        Ok(project)
    }

    fn build(&self, files: &Listing) -> Result<Project> {
        let users_sources: Vec<_> = (files.keys().filter(|path| tree::is_java(path)))
            .map(|path| self.root.join(path))
            .filter(|path| !path.is_symlink())
            .map(|path| Ok((fs::read(&path)?, path)))
            .collect::<Result<_>>()?;

        self.lend_history();
        let report = match self.tool {
            BuildTool::Gradle => gradle::build(self),
            _ => maven::build(self),
        };
        // There is none unless it was lent.
        let _ = fs::remove_dir_all(self.root.join(".git"));
        let report = report?;

        // A formatter may have rewritten sources, and patches must fit the user's own.
        for (bytes, path) in &users_sources {
            let is_output = (report.modules.iter()).any(|it| path.starts_with(&it.build_directory));
            if !is_output && fs::read(path).is_ok_and(|now| now != *bytes) {
                fs::write(path, bytes)?;
            }
        }
        let users_sources: Vec<_> = users_sources.into_iter().map(|(_, path)| path).collect();
        modules::project(&report, self, &users_sources)
    }

    /// Many builds take their version from git. They get a repository of their own, which only
    /// reads the user's objects, so that a plugin which installs hooks does so there.
    fn lend_history(&self) {
        if !self.origin.join(".git").exists() {
            return;
        }
        let git = |folder: &Path, words: &[&str], paths: &[&Path]| {
            let mut git = Command::new("git");
            // Inside a git hook, these name the user's repository.
            for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
                git.env_remove(name);
            }
            process::run(git.current_dir(folder).args(words).args(paths)).is_ok_and(|it| it.0)
        };
        let clone = self.scratch.join("history");
        // A build that needs the history will say so itself.
        let _ = git(
            self.scratch,
            &["clone", "--shared", "--no-checkout"],
            &[self.origin, &clone],
        ) && fs::rename(clone.join(".git"), self.root.join(".git")).is_ok()
            && git(self.root, &["read-tree", "HEAD"], &[]);
    }

    /// The project's own script that starts the tool, if it has that and its `settings`.
    pub(crate) fn wrapper(&self, script: &str, settings: &str) -> Option<PathBuf> {
        let script = self.root.join(script);
        let mode = fs::metadata(&script).ok()?.permissions().mode();
        // Archives and Windows checkouts lose the executable bit.
        fs::set_permissions(&script, fs::Permissions::from_mode(mode | 0o100)).ok()?;
        self.root.join(settings).is_file().then_some(script)
    }
}

/// A Java regular expression for `pattern`, in which `*` stands for `star` and `?` for one character.
pub(crate) fn glob_regex(pattern: &str, star: &str) -> String {
    let piece = |c: char| match c {
        '*' => star.to_owned(),
        '?' => ".".to_owned(),
        _ if c.is_ascii_punctuation() => format!("\\{c}"),
        _ => c.to_string(),
    };
    pattern.chars().map(piece).collect()
}

fn unknown_build(folder: &Path) -> Problem {
    let others = [
        ("build.xml", "Ant"),
        ("build.sbt", "sbt"),
        ("MODULE.bazel", "Bazel"),
        ("WORKSPACE", "Bazel"),
        ("build.mill", "Mill"),
    ];
    let cause = match others.iter().find(|it| folder.join(it.0).is_file()) {
        Some((_, tool)) => format!("is built by {tool}, which graft cannot ask"),
        None => "has no pom.xml, build.gradle or graft.toml".to_owned(),
    };
    let first_step = match folder
        .ancestors()
        .find(|it| BuildTool::declared_in(it).is_some())
    {
        Some(outer) => format!("run graft on {}", outer.display()),
        None => "name the project's folder".to_owned(),
    };
    Problem::new(
        format!("{} {cause}", folder.display()),
        format!(
            "{first_step}, or describe this one in a graft.toml:\n{}",
            graft_toml::EXAMPLE
        ),
    )
}
