//! jKali: takes behaviour away. Its patches mostly show that the tests are weak.
//!
//! ```java
//! if (isStale) { flush(); }     // the suspicious statement
//! if (false) { flush(); }       // one of the patches
//! ```

use graft_syntax::{Edit, Field, Kind, Node};

use super::{Proposals, Scene};
use crate::proposal::Proposal;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let proposals = |&statement| {
        edits(statement)
            .into_iter()
            .map(move |(operator, edit)| Ok(Proposal::new(statement, edit, operator, None)))
    };
    Box::new(scene.suspects.iter().flat_map(proposals))
}

fn edits(statement: Node<'_>) -> Vec<(&'static str, Edit)> {
    let mut edits = Vec::new();
    if statement.kind() != Kind::LocalVariable {
        edits.push(("delete", Edit::delete(statement)));
    }
    if let (Kind::If, Some(condition)) = (statement.kind(), statement.child(Field::Condition)) {
        edits.extend(
            ["true", "false"].map(|it| ("force-condition", Edit::new(condition.span(), it))),
        );
    }
    if statement.kind() != Kind::ConstructorCall {
        // A bare `return` would make what follows unreachable, which javac refuses.
        let early = |value| {
            (
                "return-early",
                Edit::before(statement, &format!("if (true) return{value};")),
            )
        };
        edits.extend(returned_values(statement).iter().map(early));
    }
    edits
}

fn returned_values(statement: Node<'_>) -> &'static [&'static str] {
    let Some(method) = statement.enclosing_method() else {
        return &[];
    };
    match method.child(Field::Type).map(|it| (it.kind(), it.text())) {
        None | Some((_, "void")) => &[""],
        Some((_, "boolean")) => &[" false", " true"],
        Some((_, "char")) => &[" 0"],
        Some((Kind::PrimitiveType, _)) => &[" 0", " -1"],
        Some(_) => &[" null"],
    }
}
