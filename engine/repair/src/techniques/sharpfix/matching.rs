//! Gives each component of the target the compatible donor component that reads most like it.

use graft_search::{Bag, LocalTokens};
use graft_syntax::{Kind, Node};

use crate::reuse::components::{as_statement, components};

pub(super) struct Matcher<'a> {
    target: Vec<(Node<'a>, Bag)>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(statement: Node<'a>) -> Self {
        Self {
            target: with_bags(statement),
        }
    }

    /// A donor component may serve several times. The earliest of equals wins.
    pub(super) fn pairs<'d>(&self, candidate: Node<'d>) -> Vec<(Node<'a>, Node<'d>)> {
        let donor = with_bags(candidate);
        let best = |(old, bag): &(Node<'a>, Bag)| {
            let (new, _) = donor
                .iter()
                .filter(|(new, _)| are_compatible(*old, *new))
                .map(|(new, other)| (*new, bag.dice(other)))
                .filter(|&(_, score)| score > 0.0)
                .min_by(|a, b| b.1.total_cmp(&a.1))?;
            Some((*old, new))
        };
        self.target.iter().filter_map(best).collect()
    }
}

fn with_bags(statement: Node<'_>) -> Vec<(Node<'_>, Bag)> {
    let components = components(&[statement]).into_iter();
    components
        .map(|node| (node, LocalTokens::Lcs2.bag(node)))
        .collect()
}

fn are_compatible(a: Node<'_>, b: Node<'_>) -> bool {
    let is_whole_statement =
        |node: Node<'_>| node.kind().is_expression() && as_statement(node).is_some();
    let fits_declaration = |declaration: Node<'_>, other: Node<'_>| {
        declaration.kind() == Kind::LocalVariable
            && (other.kind() == Kind::DeclarationExpression
                || (other.kind() == Kind::Assignment && is_whole_statement(other)))
    };
    a.kind() == b.kind()
        || (a.kind().is_loop() && b.kind().is_loop())
        || (is_whole_statement(a) && is_whole_statement(b))
        || fits_declaration(a, b)
        || fits_declaration(b, a)
}
