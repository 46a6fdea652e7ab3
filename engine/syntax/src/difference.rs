//! Where two trees differ, apart from parentheses and the order of commutative operands.

use crate::kind::{Field, Kind};
use crate::node::Node;

const COMMUTATIVE: [&str; 9] = ["+", "*", "&&", "||", "==", "!=", "&", "|", "^"];

/// `old` gave way to `new`. Either may be empty; each holds siblings.
#[derive(Debug)]
pub struct Difference<'o, 'n> {
    pub old: Vec<Node<'o>>,
    pub new: Vec<Node<'n>>,
    /// What holds them, in each tree.
    pub within: (Node<'o>, Node<'n>),
}

fn bare(node: Node<'_>) -> Node<'_> {
    node.without_parentheses().without_braces()
}

impl Node<'_> {
    /// The one statement of a branch or a loop's body; any other node as it is.
    pub fn without_braces(self) -> Self {
        let is_body = matches!(self.field(), Field::Then | Field::Else)
            || self.parent_kind().is_some_and(Kind::is_loop);
        let mut statements = self.parts();
        match (self.kind(), statements.next(), statements.next()) {
            (Kind::Block, Some(only), None) if is_body => only,
            _ => self,
        }
    }
}

/// Equal for trees that differ in nothing that counts.
pub fn form(node: Node<'_>) -> String {
    let node = bare(node);
    if let (Kind::Call, Some(name @ ("max" | "min")), Some(owner)) =
        (node.kind(), node.name_text(), node.child(Field::Object))
        && owner.text().ends_with("Math")
    {
        let mut arguments: Vec<String> = node.arguments().map(form).collect();
        arguments.sort();
        return format!("({}.{name} {})", owner.compact_text(), arguments.join(" "));
    }
    let Some(operator) = node.operator().filter(|_| node.kind() == Kind::Binary) else {
        let inner = || {
            node.children()
                .filter(|it| it.kind() != Kind::Import)
                .map(form)
                .collect::<Vec<_>>()
                .join(" ")
        };
        return if node.is_leaf() {
            node.text().to_owned()
        } else {
            format!("({})", inner())
        };
    };
    let mut operands: Vec<String> = operands(node, operator).into_iter().map(form).collect();
    if COMMUTATIVE.contains(&operator) {
        operands.sort();
    } else if matches!(operator, ">" | ">=") {
        operands.reverse();
        return format!("({} {})", operator.replace('>', "<"), operands.join(" "));
    }
    format!("({operator} {})", operands.join(" "))
}

/// `a && (b && c)` has three.
fn operands<'a>(node: Node<'a>, operator: &str) -> Vec<Node<'a>> {
    let joins = |it: Node<'_>| {
        it.kind() == Kind::Binary
            && it.operator() == Some(operator)
            && matches!(operator, "+" | "*" | "&&" | "||")
    };
    node.parts()
        .map(bare)
        .flat_map(|it| {
            if joins(it) {
                operands(it, operator)
            } else {
                vec![it]
            }
        })
        .collect()
}

/// What tells two nodes of one kind apart, besides their parts.
fn marks(node: Node<'_>) -> Option<&str> {
    if node.is_leaf() {
        Some(node.text())
    } else {
        node.operator()
    }
}

fn is_same(old: Node<'_>, new: Node<'_>) -> bool {
    old.same_tokens(new) || form(old) == form(new)
}

pub fn differences<'o, 'n>(old: Node<'o>, new: Node<'n>) -> Vec<Difference<'o, 'n>> {
    let (mut old, mut new) = (old.without_parentheses(), new.without_parentheses());
    // A body that grows from one statement to two is still a block.
    if [old, new].iter().any(|it| it.kind() != Kind::Block) {
        (old, new) = (bare(old), bare(new));
    }
    if is_same(old, new) {
        return Vec::new();
    }
    let whole = || {
        vec![Difference {
            old: vec![old],
            new: vec![new],
            within: (old.parent().unwrap_or(old), new.parent().unwrap_or(new)),
        }]
    };
    let wraps = !new.is_statement() && new.parts().any(|it| is_same(old, it))
        || !old.is_statement() && old.parts().any(|it| is_same(it, new));
    if old.kind() != new.kind() || marks(old) != marks(new) || wraps {
        return whole();
    }
    let (mut olds, mut news): (Vec<_>, Vec<_>) = (parts(old), parts(new));
    while olds
        .last()
        .zip(news.last())
        .is_some_and(|(&a, &b)| is_same(a, b))
    {
        olds.pop();
        news.pop();
    }
    let same = std::iter::zip(&olds, &news)
        .take_while(|(a, b)| is_same(**a, **b))
        .count();
    let (olds, news) = (olds.split_off(same), news.split_off(same));
    match (olds.len(), news.len()) {
        (0, 0) => whole(),
        (one, other) if one != other && old.kind() == Kind::ClassBody => {
            let is_twin = |a: Node<'_>, b: Node<'_>| {
                a.kind() == b.kind()
                    && (a.kind().is_method() && a.signature() == b.signature() || is_same(a, b))
            };
            let twins = olds
                .iter()
                .filter_map(|&a| Some((a, *news.iter().find(|&&b| is_twin(a, b))?)));
            let rest = Difference {
                old: olds
                    .iter()
                    .copied()
                    .filter(|&a| news.iter().all(|&b| !is_twin(a, b)))
                    .collect(),
                new: news
                    .iter()
                    .copied()
                    .filter(|&b| olds.iter().all(|&a| !is_twin(a, b)))
                    .collect(),
                within: (old, new),
            };
            twins
                .flat_map(|(a, b)| differences(a, b))
                .chain([rest])
                .collect()
        }
        (one, other) if one == other => std::iter::zip(olds, news)
            .flat_map(|(a, b)| differences(a, b))
            .collect(),
        _ => vec![Difference {
            old: olds,
            new: news,
            within: (old, new),
        }],
    }
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.parts()
        .filter(|it| it.kind() != Kind::Import && it.field() != Field::Operator)
        .collect()
}

impl<'o, 'n> Difference<'o, 'n> {
    /// Its kind without any name or value, such as `Binary < to Binary <=`.
    pub fn kind(&self) -> String {
        let sort = |nodes: &[Node<'_>]| match nodes {
            [] => "nothing".to_owned(),
            [only] => format!("{:?} {}", only.kind(), only.operator().unwrap_or_default())
                .trim_end()
                .to_owned(),
            _ => "several".to_owned(),
        };
        let is_callee = self.within.0.kind() == Kind::Call
            && self.old.iter().all(|it| it.field() == Field::Name);
        format!(
            "{}{} to {}",
            if is_callee { "called " } else { "" },
            sort(&self.old),
            sort(&self.new)
        )
    }

    /// The largest subtrees that are new: `b` where `a` became `a && b`, and all of `!a`.
    pub fn added(&self) -> Vec<Node<'n>> {
        match (&self.old[..], &self.new[..]) {
            (&[old], &[new]) if beside(old, new).is_some_and(|it| !it.is_empty()) => Vec::new(),
            (&[old], &[new]) => beside(new, old)
                .filter(|it| !it.is_empty())
                .unwrap_or(vec![new]),
            _ => self.new.clone(),
        }
    }

    /// The largest subtrees that are gone. A changed operator deletes none.
    pub fn deleted(&self) -> Vec<Node<'o>> {
        let (&[old], &[new]) = (&self.old[..], &self.new[..]) else {
            return self.old.clone();
        };
        let keeps_parts = !old.is_leaf()
            && parts(old)
                .into_iter()
                .map(form)
                .eq(parts(new).into_iter().map(form));
        if keeps_parts || beside(new, old).is_some() {
            Vec::new()
        } else {
            beside(old, new).unwrap_or(vec![old])
        }
    }
}

/// What `outer` holds besides a copy of `inner`, if it holds one. The name of a call does not count.
fn beside<'a>(outer: Node<'a>, inner: Node<'_>) -> Option<Vec<Node<'a>>> {
    if is_same(outer, inner) {
        return Some(Vec::new());
    }
    let all = parts(bare(outer));
    let (at, mut others) = all
        .iter()
        .enumerate()
        .find_map(|(at, &it)| Some((at, beside(it, inner)?)))?;
    let is_other = |&(index, it): &(usize, &Node<'a>)| {
        index != at
            && !(bare(outer).kind() == Kind::Call
                && matches!(it.field(), Field::Name | Field::Object))
    };
    others.extend(all.iter().enumerate().filter(is_other).map(|it| *it.1));
    Some(others)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file::SourceFile;

    fn change(old: &str, new: &str) -> String {
        let [old, new] =
            [old, new].map(|it| SourceFile::parse_member(&format!("void f() {{ {it} }}")));
        let texts = |nodes: Vec<Node<'_>>| {
            nodes
                .iter()
                .map(|it| it.text())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let said = |it: &Difference<'_, '_>| {
            format!("+[{}] -[{}]", texts(it.added()), texts(it.deleted()))
        };
        differences(old.root(), new.root())
            .iter()
            .map(said)
            .collect()
    }

    #[test]
    fn the_largest_added_and_deleted_subtrees_are_found() {
        for (old, new, expected) in [
            ("x = (a + b) * c > d;", "x = d < c * (b + a);", ""),
            ("x = Math.min(a, 0);", "x = Math.min(0, a);", ""),
            ("x = a - b;", "x = b - a;", "+[b] -[a]+[a] -[b]"),
            ("if (i < n) g();", "if (i <= n) { g(); }", "+[i <= n] -[]"),
            ("x = a;", "x = a && b != null;", "+[b != null] -[]"),
            ("x = a && b;", "x = c && a && b;", "+[c] -[]"),
            ("x = a || b(c);", "x = a;", "+[] -[b(c)]"),
            ("x = s + y;", "x = Math.max(0, s + y);", "+[0] -[]"),
            ("x = a;", "x = !a;", "+[!a] -[]"),
            ("g(low, 1);", "g(mid, 1);", "+[mid] -[low]"),
            ("if (a) { g(); }", "if (a) { k(); g(); }", "+[k();] -[]"),
            (
                "g(a);",
                "g(b); } void k() {",
                "+[b] -[a]+[void k() { }] -[]",
            ),
            ("g(); h();", "g(); k(); h();", "+[k();] -[]"),
        ] {
            assert_eq!(change(old, new), expected, "{old} to {new}");
        }
    }
}
