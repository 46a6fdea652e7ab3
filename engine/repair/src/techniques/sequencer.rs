//! SequenceR: the learned model's replacements for each suspicious line.
//!
//! ```java
//! if (name.isEmpty()) {                    // the suspicious line
//! if (name == null || name.isEmpty()) {    // one of the patches
//! ```

use graft_sequencer::{Line, Model};
use graft_syntax::Node;
use rustc_hash::FxHashSet;

use super::{Proposals, Scene};
use crate::proposal::Proposal;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let (model, mut seen) = (Model::or_shipped(scene.clues.model), FxHashSet::default());
    if !scene.suspects.is_empty()
        && scene
            .suspects
            .iter()
            .all(|it| Line::at(it.file(), it.line()).is_none())
    {
        (scene.note)(
            "the model takes only lines of at most 100 tokens in methods and constructors",
        );
    }
    let lines = scene
        .suspects
        .iter()
        .filter(move |it| seen.insert((it.file().path(), it.line())));
    Box::new(lines.flat_map(move |&it| replacements(model, it)).map(Ok))
}

/// For the line on which `statement` starts, the likeliest first.
fn replacements<'a>(model: &Model, statement: Node<'a>) -> Vec<Proposal<'a>> {
    let found = Line::at(statement.file(), statement.line())
        .into_iter()
        .flat_map(|it| model.replacements(&it));
    found
        .map(|it| Proposal {
            likelihood: it.chance,
            ..Proposal::new(statement, it.edit, "learned", None)
        })
        .collect()
}
