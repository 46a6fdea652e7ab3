//! A single change to the target, and the order in which changes are tried.

use graft_search::edit_similarity;
use graft_syntax::{Edit, Node};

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

    pub(crate) fn replace(operator: &'static str, old: Node<'_>, new: Node<'_>) -> Self {
        Self::replacing(
            operator,
            old,
            Edit::replace(old, new),
            old.height().max(new.height()),
        )
    }
}

/// Small changes first, and among those of one height the ones that keep the most.
pub(crate) fn sort(modifications: &mut [Modification]) {
    modifications.sort_by(|a, b| {
        a.height
            .cmp(&b.height)
            .then(b.similarity.total_cmp(&a.similarity))
    });
}
