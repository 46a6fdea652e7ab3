//! Code that no programmer would write on purpose. A patch that adds some passes by accident.

use graft_syntax::{Field, Kind, Node, SourceFile};

use crate::proposal::Proposal;

/// Smaller operands, such as `a.x` and `b.x`, are alike by chance.
const SMALLEST_MIRROR: usize = 6;

pub(crate) fn is_added_by(proposal: &Proposal<'_>) -> bool {
    let worsens = |(old, text): (&SourceFile, String)| worsens(old, &SourceFile::parse(text));
    proposal.texts().into_iter().any(worsens)
}

fn worsens(old: &SourceFile, new: &SourceFile) -> bool {
    let change = |holds: fn(Node<'_>) -> bool| {
        let [old, new] = [old, new].map(|it| it.root().descendants().filter(|&it| holds(it)));
        new.count().cmp(&old.count())
    };
    change(is_nonsense).is_gt()
        || change(is_mirror).is_lt() && change(|it| compared(it).is_some()).is_eq()
}

fn is_nonsense(node: Node<'_>) -> bool {
    repeats_an_operand(node)
        || compares_constants(node)
        || asks_for_negative_size(node)
        || null_tested(node).is_some_and(|it| is_never_null(it) || holds_a_new_object(it))
}

/// `a - a`, `a || b || a`, `a = a`, `a.equals(a)`, `max(a, a)`.
fn repeats_an_operand(node: Node<'_>) -> bool {
    let operands: Vec<Node<'_>> = match (node.kind(), node.operator(), node.name_text()) {
        // These double and square.
        (Kind::Binary, Some("+" | "*"), _) => return false,
        (Kind::Binary, ..) | (Kind::Assignment, Some("=" | "-="), _) => node.parts().collect(),
        (Kind::Ternary, ..) => node.parts().skip(1).collect(),
        (Kind::Call, _, Some("equals" | "compareTo" | "compare" | "max" | "min")) => {
            let receiver = node.child(Field::Object);
            receiver.into_iter().chain(node.arguments()).collect()
        }
        _ => return false,
    };
    let is_twin = |one: Node<'_>, other: &Node<'_>| {
        (one.without_parentheses()).same_tokens(other.without_parentheses())
    };
    (1..operands.len()).any(|at| {
        !may_vary(operands[at]) && operands[..at].iter().any(|it| is_twin(operands[at], it))
    })
}

/// Whether it may give another value each time, as `stack.pop()` does.
fn may_vary(expression: Node<'_>) -> bool {
    const STEPS: [&str; 6] = ["next", "pop", "poll", "read", "remove", "random"];
    expression.descendants().any(|it| {
        let name = it.name_text().filter(|_| it.kind() == Kind::Call);
        matches!(it.operator(), Some("++" | "--"))
            || name.is_some_and(|name| STEPS.iter().any(|step| name.starts_with(step)))
    })
}

fn compared(node: Node<'_>) -> Option<[Node<'_>; 2]> {
    let is_comparison = matches!(node.operator(), Some("==" | "!=" | "<" | "<=" | ">" | ">="));
    let mut operands = node.parts();
    (node.kind() == Kind::Binary && is_comparison)
        .then(|| Some([operands.next()?, operands.next()?]))?
}

/// `a.get(HOUR) == b.get(HOUR)`: the same thing asked of two objects.
fn is_mirror(node: Node<'_>) -> bool {
    compared(node).is_some_and(|sides| {
        let [left, right] = sides.map(|it| it.tokens().map(Node::text).collect::<Vec<_>>());
        left.len() >= SMALLEST_MIRROR && left[1..] == right[1.min(right.len())..]
    })
}

/// `Side.LEFT == Side.RIGHT`.
fn compares_constants(node: Node<'_>) -> bool {
    let is_constant = |side: &Node<'_>| {
        let name = side.text().rsplit('.').next().unwrap_or_default();
        side.kind().is_literal()
            || side.is_dotted_name() && name.len() > 2 && !name.contains(char::is_lowercase)
    };
    compared(node).is_some_and(|sides| sides.iter().all(is_constant))
}

/// `size() < 0` never holds, and `size() >= 0` always does.
fn asks_for_negative_size(node: Node<'_>) -> bool {
    compared(node).is_some_and(|[left, right]| {
        let text = left.compact_text();
        [".length", ".length()", ".size()"]
            .iter()
            .any(|it| text.ends_with(it))
            && matches!(left.kind(), Kind::Call | Kind::FieldAccess)
            && right.text() == "0"
            && matches!(node.operator(), Some("<" | ">="))
    })
}

/// The `a` of `a != null` or `null == a`.
fn null_tested(node: Node<'_>) -> Option<Node<'_>> {
    match compared(node)?.map(Node::without_parentheses) {
        [tested, null] | [null, tested] if null.kind() == Kind::Null => Some(tested),
        _ => None,
    }
}

fn is_never_null(expression: Node<'_>) -> bool {
    matches!(expression.kind(), Kind::This | Kind::New | Kind::NewArray)
}

/// The second `in` of `in = new Reader(); if (in != null)`.
fn holds_a_new_object(name: Node<'_>) -> bool {
    let statement = name.ancestors().find(|it| it.is_statement());
    // A loop's test runs again after its body.
    let statement = statement.filter(|it| !matches!(it.kind(), Kind::While | Kind::Do | Kind::For));
    let mut earlier = std::iter::successors(statement, |it| it.previous_statement());
    let last_write = earlier.find_map(|statement| {
        let value = statement.descendants().rev().find_map(|it| {
            let (target, value) = match it.kind() {
                Kind::Assignment => (Field::Left, Field::Right),
                Kind::Declarator => (Field::Name, Field::Value),
                _ => return None,
            };
            (it.child(target)?.text() == name.text()).then(|| it.child(value))?
        })?;
        Some((statement, value))
    });
    last_write.is_some_and(|(statement, value)| {
        name.is_leaf()
            && is_never_null(value)
            && matches!(
                statement.kind(),
                Kind::ExpressionStatement | Kind::LocalVariable
            )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adds(old: &str, new: &str) -> bool {
        let [old, new] =
            [old, new].map(|it| SourceFile::parse(format!("class A {{ int f() {{ {it} }} }}")));
        worsens(&old, &new)
    }

    #[test]
    fn code_that_cancels_itself_is_nonsense() {
        let cases = [
            ("return a - b;", "return a - (a);"),
            (
                "if (abs(a) < 2 || c || abs(b) < 2) g();",
                "if (abs(b) < 2 || c || abs(b) < 2) g();",
            ),
            ("a = b;", "a = a;"),
            ("g(side == Side.LEFT);", "g(Side.RIGHT == Side.LEFT);"),
            ("return Math.max(a, b);", "return Math.max(a, a);"),
            ("g(a.equals(b));", "g(a.equals(a));"),
            ("return c ? a : b;", "return c ? a : a;"),
            ("if (a.size() > 0) g();", "if (a.size() >= 0) g();"),
            (
                "g(a.get(HOUR) == b.get(HOUR));",
                "g(a.get(ERA) == b.get(HOUR));",
            ),
            (
                "in = new In(); g();",
                "in = new In(); g(); if (in != null) return 1;",
            ),
            ("in = new In();", "in = new In(); if (null == in) g();"),
            ("g();", "if (this != null) return -1; g();"),
            ("g();", "if (null == (this)) return -1; g();"),
            ("g();", "if (new In() != null) return -1; g();"),
        ];
        for (old, new) in cases {
            assert!(adds(old, new), "{new}");
        }
    }

    #[test]
    fn its_sensible_neighbours_are_not() {
        let cases = [
            ("return a * b;", "return a * a;"),
            ("return s.pop() - b;", "return s.pop() - s.pop();"),
            ("this.a = b;", "this.a = a;"),
            ("g();", "if (this.a != null) return -1; g();"),
            ("g();", "if (this == other) return 0; g();"),
            ("if (a != a) return b;", "if (a != a) return c;"),
            ("if (a.size() > 0) g();", "if (i - a.size() >= 0) g();"),
            (
                "g(a.get(HOUR) == b.get(HOUR));",
                "g(a.get(DAY) == b.get(DAY));",
            ),
            (
                "g(a.get(HOUR) == b.get(HOUR));",
                "g(Objects.equals(a.get(HOUR), b.get(HOUR)));",
            ),
            (
                "if (c) in = new In();",
                "if (c) in = new In(); if (in != null) g();",
            ),
            (
                "in = new In(); while (c) in = in.next;",
                "in = new In(); while (in != null) in = in.next;",
            ),
        ];
        for (old, new) in cases {
            assert!(!adds(old, new), "{new}");
        }
    }
}
