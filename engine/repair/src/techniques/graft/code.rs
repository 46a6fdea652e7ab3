//! Expressions as text, put together with the parentheses that they need.

use graft_search::{Words, edit_similarity};
use graft_syntax::{Edit, Field, Kind, Node, Precedence};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Code {
    pub(super) text: String,
    pub(super) precedence: Precedence,
}

impl Code {
    pub(super) fn primary(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            precedence: Precedence::PRIMARY,
        }
    }

    /// As written, but without the parentheses around it.
    pub(super) fn of(node: Node<'_>) -> Self {
        let node = node.without_parentheses();
        Self {
            text: node.text().to_owned(),
            precedence: node.precedence(),
        }
    }

    pub(super) fn within(&self, required: Precedence) -> String {
        match self.precedence < required {
            true => format!("({})", self.text),
            false => self.text.clone(),
        }
    }

    pub(super) fn binary(&self, operator: &str, right: &Self) -> Self {
        let precedence = Precedence::of_operator(operator);
        let is_associative = matches!(operator, "&&" | "||");
        let right = right.within(if is_associative {
            precedence
        } else {
            precedence.tighter()
        });
        Self {
            text: format!("{} {operator} {right}", self.within(precedence)),
            precedence,
        }
    }

    /// With a literal or a name on the right.
    pub(super) fn with(&self, operator: &str, right: &str) -> Self {
        self.binary(operator, &Self::primary(right))
    }

    /// Behind an operator such as `!`, or a cast.
    pub(super) fn prefixed(&self, prefix: &str) -> Self {
        Self {
            text: format!("{prefix}{}", self.within(Precedence::UNARY)),
            precedence: Precedence::UNARY,
        }
    }

    /// `member` is a field's name or a whole call.
    pub(super) fn select(&self, member: &str) -> Self {
        Self::primary(format!("{}.{member}", self.within(Precedence::PRIMARY)))
    }

    pub(super) fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        let (condition, precedence) = (
            self.within(Precedence::TERNARY.tighter()),
            Precedence::TERNARY,
        );
        Self {
            text: format!(
                "{condition} ? {} : {}",
                then.within(precedence),
                otherwise.within(precedence)
            ),
            precedence,
        }
    }

    pub(super) fn in_place_of(&self, old: Node<'_>) -> Edit {
        let text = self.within(old.required_precedence());
        let fuses = old.fuses_with(&text);
        Edit::new(old.span(), if fuses { format!(" {text}") } else { text })
    }

    /// The opposite of a condition, as a person would write it.
    pub(super) fn opposite_of(node: Node<'_>) -> Self {
        let node = node.without_parentheses();
        match (
            node.kind(),
            node.operator().and_then(opposite),
            operands(node),
        ) {
            (Kind::Prefix, ..) if node.operator() == Some("!") => {
                Self::of(node.child(Field::Operand).unwrap_or(node))
            }
            (Kind::Binary, Some(operator), Some((left, right))) => {
                Self::of(left).binary(operator, &Self::of(right))
            }
            _ => Self::of(node).prefixed("!"),
        }
    }
}

pub(super) fn opposite(comparison: &str) -> Option<&'static str> {
    let pairs = [["==", "!="], ["<", ">="], [">", "<="]];
    pairs
        .iter()
        .find_map(|pair| Some(pair[1 - pair.iter().position(|it| *it == comparison)?]))
}

/// Of a binary expression that is no chain.
pub(super) fn operands(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut parts = node.parts();
    let pair = parts.next().zip(parts.next());
    pair.filter(|_| node.kind() == Kind::Binary && parts.next().is_none())
}

/// Takes one item out of a list or a chain, with the mark beside it.
pub(super) fn without(item: Node<'_>) -> Edit {
    let neighbours = || item.parent().into_iter().flat_map(Node::parts);
    let (before, after) = (
        neighbours().take_while(|&it| it != item).last(),
        neighbours().find(|it| it.id() > item.id()),
    );
    match (before, after) {
        (Some(before), _) => Edit::new(before.span().end..item.span().end, ""),
        (None, Some(after)) => Edit::new(item.span().start..after.span().start, ""),
        (None, None) => Edit::new(item.span(), ""),
    }
}

/// The name that says most about an expression: the member that it ends in.
pub(super) fn leading_name(node: Node<'_>) -> &str {
    let node = node.without_parentheses();
    match node.kind() {
        Kind::FieldAccess => node.child(Field::Member).map_or("", Node::text),
        Kind::Call => node.name_text().unwrap_or_default(),
        Kind::ArrayAccess => node.child(Field::Array).map_or("", leading_name),
        _ => node.text(),
    }
}

/// How much likelier one name is mistaken for another because they read alike: from 1 to 9.
pub(super) fn resemblance(one: &str, other: &str) -> f64 {
    if one.len().max(other.len()) > 60 {
        return 1.0;
    }
    let words = Words::All.bag(one).dice(&Words::All.bag(other));
    let letters = edit_similarity(one, other);
    1.0 + 8.0 * (words * 1.3).max(letters).min(1.0).powi(2)
}
