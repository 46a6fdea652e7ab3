//! Nopol: finds the truth values that would rescue the failing tests, and a condition that has them.
//!
//! ```java
//! total += price;                    // the suspicious statement
//! if (price > 0) { total += price; } // a patch
//! ```

use graft_syntax::Kind;

use super::{Proposals, Scene};
use crate::proposal::Proposal;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let Some(conditions) = scene.clues.conditions else {
        return Box::new(std::iter::empty());
    };
    let (mut suspects, mut ready, mut unjudged) =
        (scene.suspects.iter(), Vec::new().into_iter(), 0);
    Box::new(std::iter::from_fn(move || {
        unjudged -= scene.clues.effects.take().len();
        // Probing is dear, so the next statement waits for the verdicts on this one.
        while ready.len() == 0 && unjudged == 0 {
            let &statement = suspects.next()?;
            let operator = if statement.kind() == Kind::If {
                "change-condition"
            } else {
                "add-precondition"
            };
            match conditions(statement) {
                Ok(edits) => {
                    ready = Vec::from_iter(
                        edits
                            .into_iter()
                            .map(|it| Proposal::new(statement, it, operator, None)),
                    )
                    .into_iter()
                }
                Err(error) => return Some(Err(error)),
            }
        }
        ready.next().inspect(|_| unjudged += 1).map(Ok)
    }))
}
