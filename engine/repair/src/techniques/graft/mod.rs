//! The default technique: typed edits and adapted donors at every suspicious place, the likeliest
//! first. `docs/default-technique.md` has the overview.
//!
//! Every edit has a *chance*: how likely it is the fix, given that its statement is the place. A
//! kind of edit has a fixed chance to share among its instances. These numbers were set by
//! judgement and by `graft study reach` on the tuning sets; none was learned from data.

mod code;
mod conditions;
mod edits;
mod familiarity;
mod frontier;
mod idioms;
mod siblings;
mod site;
mod template;
mod terms;
mod weighing;

use super::{Proposals, Scene};

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    Box::new(frontier::Frontier::new(scene))
}
