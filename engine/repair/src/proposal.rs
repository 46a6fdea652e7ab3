//! What a technique hands to the validator.

use std::fmt;
use std::path::PathBuf;

use graft_project::FileChange;
use graft_search::{Hit, Origin};
use graft_syntax::{Edit, Node, SourceFile, apply_edits, unified_diff};
use serde::Serialize;

/// How much less often two edits are needed than one.
const TWO_FAULTS: f64 = 0.15;

/// One edit, and how it came about.
#[derive(Debug, Clone)]
pub struct Proposal<'a> {
    /// The suspicious statement that it is meant to mend.
    pub target: Node<'a>,
    /// An edit of the target's file.
    pub edit: Edit,
    pub operator: &'static str,
    pub donor: Option<Donor>,
    /// Edits of other files, each with a node of its file.
    pub also: Vec<(Node<'a>, Edit)>,
    /// How likely it is the fix if the target is the place, where the technique says.
    pub likelihood: f64,
    /// How likely the target is the place, against the likeliest.
    pub suspicion: f64,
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

impl<'a> Proposal<'a> {
    pub(crate) fn new(
        target: Node<'a>,
        edit: Edit,
        operator: &'static str,
        donor: Option<Donor>,
    ) -> Self {
        Self {
            target,
            edit,
            operator,
            donor,
            also: Vec::new(),
            likelihood: 1.0,
            suspicion: 1.0,
        }
    }

    pub(crate) fn merit(&self) -> f64 {
        self.likelihood * self.suspicion
    }

    /// One for each file, the target's first.
    pub fn edits(&self) -> impl Iterator<Item = (Node<'a>, &Edit)> {
        let others = self.also.iter().map(|(place, edit)| (*place, edit));
        std::iter::once((self.target, &self.edit)).chain(others)
    }

    /// Both together, unless they touch the same code.
    pub(crate) fn with(&self, other: &Self) -> Option<Self> {
        let mut edits: Vec<(Node<'a>, Edit)> = Vec::new();
        for (place, edit) in self.edits().chain(other.edits()) {
            match edits
                .iter_mut()
                .find(|it| std::ptr::eq(it.0.file(), place.file()))
            {
                Some((_, known)) => *known = known.merged(edit, place.file())?,
                None => edits.push((place, edit.clone())),
            }
        }
        Some(Self {
            edit: edits.remove(0).1,
            also: edits,
            likelihood: TWO_FAULTS * (self.likelihood * other.likelihood).sqrt(),
            suspicion: (self.suspicion * other.suspicion).sqrt(),
            donor: self.donor.clone().or_else(|| other.donor.clone()),
            ..*self
        })
    }

    /// Cut down to the tokens that it changes.
    pub(crate) fn minimized(self) -> Self {
        let also = self
            .also
            .into_iter()
            .map(|(place, edit)| (place, edit.minimized(place.file())));
        Self {
            edit: self.edit.minimized(self.target.file()),
            also: also.collect(),
            ..self
        }
    }

    /// The target's file once edited.
    pub fn text(&self) -> String {
        apply_edits(self.target.file().text(), std::slice::from_ref(&self.edit))
    }

    /// Each file that it edits, with its new text.
    pub fn texts(&self) -> Vec<(&'a SourceFile, String)> {
        let edited = |(place, edit): (Node<'a>, &Edit)| {
            (
                place.file(),
                apply_edits(place.file().text(), std::slice::from_ref(edit)),
            )
        };
        self.edits().map(edited).collect()
    }

    pub fn changes(&self) -> Vec<FileChange> {
        let change = |(file, text): (&SourceFile, String)| FileChange {
            path: file.path().to_owned(),
            content: Some(file.encoding().encode(&text)),
        };
        self.texts().into_iter().map(change).collect()
    }

    pub fn diff(&self) -> Vec<u8> {
        let diff = |(file, text): (&SourceFile, String)| {
            let [old, new] = [file.text(), &text].map(|it| file.encoding().encode(it));
            unified_diff(file.path(), &old, &new)
        };
        self.texts().into_iter().flat_map(diff).collect()
    }

    /// [`Self::diff`], decoded.
    pub fn diff_text(&self) -> String {
        let diff = |(file, text): (&SourceFile, String)| {
            unified_diff(file.path(), file.text().as_bytes(), text.as_bytes())
        };
        String::from_utf8_lossy(&self.texts().into_iter().flat_map(diff).collect::<Vec<_>>())
            .into_owned()
    }
}
