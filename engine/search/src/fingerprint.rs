//! Marks by which a file can be recognized in another release, package or class.

use graft_syntax::{Node, Role, SourceFile};
use xxhash_rust::xxh3::xxh3_64;

use crate::bag::Term;
use crate::structure::lexical_stream;

/// Shorter bodies are alike in unrelated programs.
const MIN_BODY_TOKENS: usize = 30;

/// Two for each method, sorted and distinct. Its class and signature outlast changes to its
/// body; its body, without the names of variables and types, outlasts renaming.
pub fn fingerprints(file: &SourceFile) -> Vec<Term> {
    let mut marks = Vec::new();
    for method in file.methods() {
        let class = method
            .enclosing_class()
            .and_then(Node::name_text)
            .unwrap_or_default();
        marks.push(Term::of(&format!("{class}.{}", method.signature())));
        marks.extend(method.body().and_then(body_mark));
    }
    marks.sort_unstable();
    marks.dedup();
    marks
}

fn body_mark(body: Node<'_>) -> Option<Term> {
    let tokens = lexical_stream(body);
    if tokens.len() < MIN_BODY_TOKENS {
        return None;
    }
    let mut shape = Vec::with_capacity(body.span().len());
    for token in tokens {
        let renamable = token
            .name()
            .is_some_and(|name| !name.jdk && name.role != Role::Method);
        shape.extend_from_slice(if renamable {
            b"$"
        } else {
            token.text().as_bytes()
        });
        shape.push(b' ');
    }
    Some(Term(xxh3_64(&shape)))
}
