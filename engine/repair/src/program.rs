//! The parsed sources that a repair may change.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use graft_project::{Problem, Workspace};
use graft_syntax::{Kind, Node, SourceFile};
use rayon::prelude::*;

pub struct Program {
    /// Sorted by path.
    files: Vec<SourceFile>,
}

impl Program {
    pub fn new(mut files: Vec<SourceFile>) -> Self {
        files.sort_by(|a, b| a.path().cmp(b.path()));
        Self { files }
    }

    pub fn read(workspace: &Workspace) -> Result<Self> {
        let parsed = workspace
            .source_files()
            .into_par_iter()
            .map(|(path, module)| {
                let bytes = workspace.read(&path);
                let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
                Ok(SourceFile::from_bytes(path, &bytes, &module.encoding))
            });
        Ok(Self::new(parsed.collect::<Result<_>>()?))
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        let index = self.files.binary_search_by(|file| file.path().cmp(path));
        index.ok().map(|index| &self.files[index])
    }

    /// A sentence on what could not be parsed, if anything.
    pub(crate) fn gaps(&self) -> Option<String> {
        let mut partial = self.files.iter().filter(|file| file.gaps() > 0);
        let first = partial.next()?.path().display();
        let files = match partial.count() {
            0 => first.to_string(),
            others => format!("{first} and {others} more"),
        };
        Some(format!(
            "parts of {files} could not be parsed; the rest is searched and repaired"
        ))
    }

    /// The statement that a user pointed at. The end of a path will do if only one file has it.
    pub fn statement_at(&self, place: &Place) -> Result<Node<'_>, Problem> {
        place.statement_in(self.file_ending_in(&place.path)?)
    }

    /// Like [`Self::statement_at`], but a field's declaration will do too.
    pub(crate) fn statement_or_field_at(&self, place: &Place) -> Result<Node<'_>, Problem> {
        let file = self.file_ending_in(&place.path)?;
        place.statement_in(file).or_else(|problem| {
            let mut around = file
                .token_at(place.line)
                .into_iter()
                .flat_map(Node::ancestors);
            around
                .find(|it| it.kind() == Kind::FieldDeclaration)
                .ok_or(problem)
        })
    }

    pub(crate) fn file_ending_in(&self, path: &Path) -> Result<&SourceFile, Problem> {
        let path: PathBuf = path
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let mut matches = self
            .files
            .iter()
            .filter(|file| file.path().ends_with(&path));
        match (self.file(&path), matches.next(), matches.next()) {
            (Some(file), ..) | (None, Some(file), None) => Ok(file),
            (None, Some(first), Some(second)) => Err(Problem::new(
                format!(
                    "{} could be {} or {}",
                    path.display(),
                    first.path().display(),
                    second.path().display()
                ),
                "give the path from the project's folder",
            )),
            _ => Err(Problem::new(
                format!(
                    "{} is none of the project's {} source files",
                    path.display(),
                    self.files.len()
                ),
                "give a path relative to the project's folder; tests and generated code are never repaired",
            )),
        }
    }
}

/// `FILE:LINE`, as a user types it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    pub line: u32,
}

impl Place {
    pub(crate) fn statement_in<'f>(&self, file: &'f SourceFile) -> Result<Node<'f>, Problem> {
        file.statement_at(self.line).ok_or_else(|| {
            let found = file
                .line(self.line)
                .map_or("lies past the end of the file", |_| "holds no statement");
            Problem::new(
                format!("{self} {found}"),
                "name a line of a statement inside a method",
            )
        })
    }

    pub(crate) fn within(self, root: &Path) -> Self {
        Self {
            path: relative_to(root, self.path),
            line: self.line,
        }
    }
}

/// `path` from `root`, if it was absolute or began at the current folder, as shells complete it.
pub(crate) fn relative_to(root: &Path, path: PathBuf) -> PathBuf {
    let relative = || {
        let is_foreign = path.is_absolute() || !root.join(&path).exists();
        let absolute = path.canonicalize().ok().filter(|_| is_foreign)?;
        Some(
            absolute
                .strip_prefix(root.canonicalize().ok()?)
                .ok()?
                .to_owned(),
        )
    };
    relative().unwrap_or(path)
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let place = text.rsplit_once(':').and_then(|(path, line)| {
            let line = line
                .parse()
                .ok()
                .filter(|&line| line > 0 && !path.is_empty())?;
            Some(Self {
                path: path.replace('\\', "/").into(),
                line,
            })
        });
        place.ok_or("write FILE:LINE with the line counted from 1, such as src/Cart.java:42")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}
