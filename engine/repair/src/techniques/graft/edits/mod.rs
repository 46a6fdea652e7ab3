//! The kinds of edit, one file each. Adding one is a file and a line in [`ALL`].

mod arguments;
mod cases;
mod clauses;
mod deletions;
mod exits;
mod guards;
mod insertions;
mod literals;
mod methods;
mod moves;
mod null_guards;
mod numeric_types;
mod operators;
mod range_guards;
mod values;
mod wrappers;

use super::site::Site;

pub(super) const ALL: [fn(&Site<'_, '_>); 15] = [
    operators::offer,
    literals::offer,
    values::offer,
    methods::offer,
    arguments::offer,
    wrappers::offer,
    numeric_types::offer,
    clauses::offer,
    null_guards::offer,
    range_guards::offer,
    guards::offer,
    insertions::offer,
    cases::offer,
    moves::offer,
    deletions::offer,
];

/// Whether the edit undoes all that its statement does, so that a failure which stays the same
/// does not depend on that statement.
pub(super) fn is_disruptive(operator: &str) -> bool {
    matches!(operator, "negate-condition" | "delete-statement")
}
