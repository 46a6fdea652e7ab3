//! What a technique hands to the validator.

use std::fmt;
use std::path::PathBuf;

use graft_project::FileChange;
use graft_search::{Hit, Origin};
use graft_syntax::{Edit, Node, apply_edits, unified_diff};
use serde::Serialize;

/// One edit, and how it came about.
#[derive(Debug, Clone)]
pub struct Proposal<'a> {
    /// The suspicious statement that it is meant to mend.
    pub target: Node<'a>,
    /// An edit of the target's file.
    pub edit: Edit,
    pub operator: &'static str,
    pub donor: Option<Donor>,
}

/// The code that a patch was adapted from.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Donor {
    /// The corpus project; `None` for the faulty program itself.
    pub project: Option<String>,
    pub path: PathBuf,
    pub line: u32,
    /// Where the donor's file or project states one.
    pub licence: Option<String>,
    /// Its place among the candidates for the target, from 1.
    pub rank: usize,
    pub score: f64,
}

impl Donor {
    pub(crate) fn local(node: Node<'_>, score: f64) -> Self {
        Self {
            project: None,
            path: node.file().path().to_owned(),
            line: node.line(),
            licence: None,
            rank: 0,
            score,
        }
    }

    /// `node` lies in the parsed method of a hit with this origin.
    pub(crate) fn foreign(origin: &Origin, node: Node<'_>, score: f64) -> Self {
        Self {
            project: Some(origin.project.clone()),
            path: origin.path.clone().into(),
            line: Hit::line_of(origin, node),
            licence: origin.licence.clone(),
            rank: 0,
            score,
        }
    }
}

impl fmt::Display for Donor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)?;
        match (&self.project, &self.licence) {
            (Some(project), Some(licence)) => write!(f, " of {project}, under {licence}"),
            (Some(project), None) => write!(f, " of {project}, which states no licence"),
            (None, _) => Ok(()),
        }
    }
}

impl Proposal<'_> {
    /// The target's file once edited.
    pub fn text(&self) -> String {
        apply_edits(self.target.file().text(), std::slice::from_ref(&self.edit))
    }

    pub fn changes(&self) -> Vec<FileChange> {
        vec![FileChange {
            path: self.target.file().path().to_owned(),
            content: Some(self.bytes()),
        }]
    }

    pub fn diff(&self) -> Vec<u8> {
        let file = self.target.file();
        unified_diff(
            file.path(),
            &file.encoding().encode(file.text()),
            &self.bytes(),
        )
    }

    /// [`Self::diff`], decoded.
    pub fn diff_text(&self) -> String {
        let file = self.target.file();
        let diff = unified_diff(file.path(), file.text().as_bytes(), self.text().as_bytes());
        String::from_utf8_lossy(&diff).into_owned()
    }

    fn bytes(&self) -> Vec<u8> {
        self.target.file().encoding().encode(&self.text())
    }
}
