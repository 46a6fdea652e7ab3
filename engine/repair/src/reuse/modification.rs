//! A single change to the target, and the order in which changes are tried.

use graft_search::edit_similarity;
use graft_syntax::{Edit, Node};

use crate::proposal::{Donor, Proposal};

const DELETE: &str = "delete";

#[derive(Debug, Clone)]
pub(crate) struct Modification {
    pub(crate) operator: &'static str,
    pub(crate) edit: Edit,
    /// Of the taller of the old and the new fragment.
    height: usize,
    /// Between the old and the new fragment.
    similarity: f64,
}

impl Modification {
    /// `edit` changes the file of `place`.
    pub(crate) fn replacing(
        operator: &'static str,
        place: Node<'_>,
        edit: Edit,
        height: usize,
    ) -> Self {
        let similarity = edit_similarity(&place.file().text()[edit.span.clone()], &edit.text);
        Self {
            similarity,
            ..Self::adding(operator, edit, height)
        }
    }

    pub(crate) fn adding(operator: &'static str, edit: Edit, height: usize) -> Self {
        Self {
            operator,
            edit,
            height,
            similarity: 0.0,
        }
    }

    pub(crate) fn delete(statement: Node<'_>) -> Self {
        Self::adding(DELETE, Edit::delete(statement), statement.height())
    }

    pub(crate) fn insert_before(statement: Node<'_>, new: Node<'_>) -> Self {
        Self::adding(
            "insert-before",
            Edit::insert_before(statement, new),
            new.height(),
        )
    }

    pub(crate) fn insert_after(statement: Node<'_>, new: Node<'_>) -> Self {
        Self::adding(
            "insert-after",
            Edit::insert_after(statement, new),
            new.height(),
        )
    }

    pub(crate) fn propose<'a>(self, target: Node<'a>, donor: &Donor) -> Proposal<'a> {
        Proposal::new(target, self.edit, self.operator, Some(donor.clone()))
    }

    pub(crate) fn replace(operator: &'static str, old: Node<'_>, new: Node<'_>) -> Self {
        Self::replacing(
            operator,
            old,
            Edit::replace(old, new),
            old.height().max(new.height()),
        )
    }
}

/// Small changes first, and among those of one height the ones that keep the most. Deletions last.
pub(crate) fn sort(modifications: &mut [Modification]) {
    let size = |modification: &Modification| (modification.operator == DELETE, modification.height);
    modifications.sort_by(|a, b| {
        size(a)
            .cmp(&size(b))
            .then(b.similarity.total_cmp(&a.similarity))
    });
}
