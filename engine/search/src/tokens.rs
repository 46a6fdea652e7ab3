//! The three ways to turn a statement into a bag, for comparing statements one by one.

use graft_syntax::{Field, Kind, Node};

use crate::bag::{Bag, Term};
use crate::structure::lexical_stream;
use crate::words::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LocalTokens {
    /// The text of every part.
    Lcs0,
    /// Words.
    Lcs1,
    /// Words and symbols.
    Lcs2,
}

impl LocalTokens {
    pub fn bag(self, node: Node<'_>) -> Bag {
        let mut terms = Vec::new();
        match self {
            Self::Lcs0 => {
                let parts = node.descendants().filter(|&part| is_lcs0_part(part));
                terms.extend(parts.map(|part| Term::of(&part.compact_text())));
            }
            Self::Lcs1 => {
                for token in node.tokens() {
                    Words::All.push_terms(token.text(), &mut terms);
                }
            }
            Self::Lcs2 => {
                for token in lexical_stream(node) {
                    push_token(token, &mut terms);
                }
            }
        }
        terms.into()
    }
}

fn push_token(token: Node<'_>, terms: &mut Vec<Term>) {
    let before = terms.len();
    Words::All.push_terms(token.text(), terms);
    if terms.len() == before {
        terms.push(Term::of(token.text()));
    }
}

fn is_lcs0_part(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Block | Kind::Parenthesized | Kind::ExpressionStatement => false,
        Kind::Declarator => node.child(Field::Value).is_some(),
        kind => node.is_statement() || kind.is_expression() || kind.is_name() || kind.is_type(),
    }
}
