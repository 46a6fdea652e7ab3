//! Datasets. Each turns a bug's name into a plain project that holds no trace of the fix.

mod bugsjar;
mod defects4j;
mod folders;
mod quixbugs;
mod tools;
mod trackers;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_project::{Jdk, Problem};
use graft_syntax::SourceFile;
use serde::{Deserialize, Serialize};

use crate::record::short_hash;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Defects4j,
    Bugsjar,
    Quixbugs,
    Folders,
    /// Only for the study of localization. Each of its "bugs" is a project.
    Reports,
}

impl Kind {
    /// A user's own folders are read where they lie, so that a change to them is seen.
    pub(crate) fn is_checked_out(self) -> bool {
        self != Self::Folders
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["defects4j", "bugsjar", "quixbugs", "folders", "reports"][*self as usize])
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dataset {
    pub(crate) kind: Kind,
    path: PathBuf,
    jdk: Option<PathBuf>,
    /// Its release or commit, where it has one.
    pub(crate) version: String,
}

/// A bug that is ready to be repaired.
#[derive(Serialize, Deserialize)]
pub(crate) struct Bug {
    pub(crate) project: PathBuf,
    /// The tests that expose it, as `Class#method`; empty for all that fail.
    pub(crate) exposing: Vec<String>,
    /// The developer's, as a diff from the buggy project.
    pub(crate) fix: Option<Vec<u8>>,
}

impl Dataset {
    pub(crate) fn open(kind: Kind, path: PathBuf, jdk: Option<PathBuf>) -> Result<Self> {
        if !path.is_dir() {
            let advice = "mend `path` under [dataset]; it starts at the experiment file's folder";
            return Err(Problem::new(
                format!("the dataset {} is no folder", path.display()),
                advice,
            )
            .into());
        }
        jdk.as_deref().map(Jdk::at).transpose()?;
        let version = match kind {
            Kind::Defects4j => defects4j::version(&path),
            Kind::Quixbugs => tools::commit(&path),
            Kind::Bugsjar | Kind::Folders | Kind::Reports => None,
        };
        Ok(Self {
            kind,
            version: version.unwrap_or_default(),
            path,
            jdk,
        })
    }

    /// A user's own folders have no release or commit, so their content stands for one.
    pub(crate) fn versioned_by(mut self, bugs: &[String]) -> Self {
        if self.kind == Kind::Folders {
            self.version = folders::version(&self.path, bugs);
        }
        self
    }

    /// Tells prepared bugs of one name apart.
    pub(crate) fn identity(&self) -> String {
        short_hash(
            'd',
            format!("{self:?} {}", env!("CARGO_PKG_VERSION")).as_bytes(),
        )
    }

    /// For a job's process.
    pub(crate) fn environment(&self) -> Vec<(&'static str, OsString)> {
        let mut variables = Vec::new();
        if let Some(jdk) = &self.jdk {
            let mut path = jdk.join("bin:").into_os_string();
            path.push(std::env::var_os("PATH").unwrap_or_default());
            variables.extend([("JAVA_HOME", jdk.into()), ("PATH", path)]);
        }
        if self.kind == Kind::Defects4j {
            variables.push(("TZ", defects4j::TIME_ZONE.into()));
        }
        variables
    }

    /// The bugs of the named set, or else all; of those, the ones that match any of `patterns`.
    pub(crate) fn select(
        &self,
        set: Option<&str>,
        patterns: Option<&[String]>,
    ) -> Result<Vec<String>> {
        let present = match self.kind {
            Kind::Defects4j => defects4j::bugs(&self.path),
            Kind::Bugsjar => bugsjar::bugs(&self.path),
            Kind::Quixbugs => quixbugs::bugs(&self.path),
            Kind::Folders => folders::bugs(&self.path),
            Kind::Reports => trackers::projects(&self.path),
        };
        if present.is_empty() {
            let cause = format!("{} holds no {} bugs", self.path.display(), self.kind);
            return Err(Problem::new(
                cause,
                "check `kind` and `path` under [dataset] against docs/experiments.md",
            )
            .into());
        }
        let mut bugs = match (set, self.kind) {
            (None, _) => present,
            (Some("paper"), Kind::Defects4j) => defects4j::paper_set(),
            (Some("paper"), Kind::Bugsjar) => bugsjar::paper_set(),
            (Some(name), kind) => {
                return Err(Problem::new(
                    format!("{kind} has no set `{name}`"),
                    "defects4j and bugsjar have the set `paper`",
                )
                .into());
            }
        };
        bugs.sort_by_cached_key(|bug| natural_key(bug));
        bugs.dedup();
        patterns.map_or(Ok(bugs.clone()), |patterns| Ok(matching(bugs, patterns)?))
    }

    pub(crate) fn project_of(&self, bug: &str) -> String {
        match (self.kind, split_number(bug)) {
            (Kind::Quixbugs, _) => "QuixBugs",
            (_, Some((project, _))) => project,
            (_, None) => bug,
        }
        .to_owned()
    }

    /// A project's clone and the export of its reports.
    pub(crate) fn tracker(&self, project: &str) -> Option<(PathBuf, PathBuf)> {
        Some((
            self.path.join(project),
            trackers::export(&self.path, project).filter(|_| self.kind == Kind::Reports)?,
        ))
    }

    /// The buggy sources, and the fixed versions of those that change.
    pub(crate) fn quick_sources(&self, bug: &str) -> Option<(Vec<SourceFile>, Vec<SourceFile>)> {
        (self.kind == Kind::Defects4j).then(|| defects4j::sources(&self.path, bug))?
    }

    /// `project` is a path that does not exist yet.
    pub(crate) fn check_out(&self, bug: &str, project: &Path) -> Result<Bug> {
        match self.kind {
            Kind::Defects4j => defects4j::check_out(&self.path, bug, project),
            Kind::Bugsjar => bugsjar::check_out(&self.path, bug, project),
            Kind::Quixbugs => quixbugs::check_out(&self.path, bug, project),
            Kind::Folders => folders::find(&self.path, bug),
            Kind::Reports => anyhow::bail!("a dataset of reports has no tests to run"),
        }
    }
}

fn matching(bugs: Vec<String>, patterns: &[String]) -> Result<Vec<String>, Problem> {
    let matches = |pattern: &String, bug: &String| {
        pattern == bug || glob::Pattern::new(pattern).is_ok_and(|it| it.matches(bug))
    };
    let idle = patterns
        .iter()
        .find(|pattern| !bugs.iter().any(|bug| matches(pattern, bug)));
    if idle.is_some() || patterns.is_empty() {
        let (first, last) = (&bugs[0], &bugs[bugs.len() - 1]);
        return Err(Problem::new(
            format!(
                "`{}` matches none of the {} bugs, which run from {first} to {last}",
                idle.map_or("[]", String::as_str),
                bugs.len()
            ),
            "mend `bugs` under [dataset]; `*` stands for any text",
        ));
    }
    Ok(bugs
        .into_iter()
        .filter(|bug| patterns.iter().any(|pattern| matches(pattern, bug)))
        .collect())
}

/// `Math-85` and `MATH-288_38983e82` are a project and a number.
fn split_number(bug: &str) -> Option<(&str, u64)> {
    let (project, rest) = bug.rsplit_once('-')?;
    Some((project, rest.split('_').next()?.parse().ok()?))
}

fn natural_key(bug: &str) -> (String, u64, String) {
    let (project, number) = split_number(bug).unwrap_or((bug, 0));
    (project.to_owned(), number, bug.to_owned())
}
