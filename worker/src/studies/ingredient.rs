//! The simple fixes, their types M0 to M5, and the code that each needs.

use graft_repair::Program;
use graft_syntax::{Difference, Field, Kind, Node, Role, SourceFile, differences, form};

use crate::judge::Answer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Modification {
    /// A condition is joined with another.
    M0,
    /// Another expression than an `if`'s condition changes.
    M1,
    /// An `if`'s condition changes.
    M2,
    /// Statements get a guard.
    M3,
    /// A statement is replaced.
    M4,
    /// A statement is inserted.
    M5,
}

pub(super) struct Ingredient<'a> {
    pub(super) modification: Modification,
    /// In the fixed file.
    pub(super) code: Node<'a>,
    /// The faulty statement, or the neighbours of an inserted one.
    pub(super) targets: Vec<Node<'a>>,
    exact: Vec<&'a str>,
    parameterized: Vec<&'a str>,
}

/// Whether the ingredient is there as it is, and with any names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Presence {
    pub(super) exact: bool,
    pub(super) parameterized: bool,
}

impl<'a> Ingredient<'a> {
    /// `None` unless the fix is simple.
    pub(super) fn of_fix(answer: &'a Answer, program: &'a Program) -> Option<Self> {
        let (buggy, fixed) = answer.only_pair(program)?;
        Self::between(buggy, fixed)
    }

    fn between(buggy: &'a SourceFile, fixed: &'a SourceFile) -> Option<Self> {
        let mut all = differences(buggy.root(), fixed.root());
        // A helper that the changed code calls does not make the fix less simple.
        all.retain(|it| !(it.old.is_empty() && it.new.iter().all(|it| it.kind() == Kind::Method)));
        let (modification, code, targets) = match &all[..] {
            [only] if only.old.iter().chain(&only.new).any(|it| it.is_statement()) => {
                of_statements(only)?
            }
            _ => of_expressions(&all)?,
        };
        // Several clauses that are added together make one ingredient.
        let added = all[0].added();
        let last = added
            .last()
            .filter(|it| modification == Modification::M0 && it.parent() == code.parent());
        let pieces: Vec<Node<'a>> = match last {
            Some(last) if *last != code => code
                .parent()?
                .children()
                .filter(|it| (code.id()..=last.id()).contains(&it.id()))
                .collect(),
            _ => vec![code.without_parentheses()],
        };
        let all_spelled = |spell| pieces.iter().flat_map(|&it| spelled(it, spell)).collect();
        Some(Self {
            modification,
            code: pieces[0],
            targets,
            exact: all_spelled(Node::text),
            parameterized: all_spelled(parameterized),
        })
    }

    /// Its tokens must follow one another within one of the `pieces`.
    pub(super) fn presence_in(&self, pieces: &[Node<'_>]) -> Presence {
        let holds = |wanted: &[&str], spell| {
            pieces.iter().any(|&it| {
                spelled(it, spell)
                    .windows(wanted.len())
                    .any(|it| it == wanted)
            })
        };
        let parameterized = holds(&self.parameterized, parameterized);
        Presence {
            exact: holds(&self.exact, Node::text),
            parameterized,
        }
    }
}

impl std::ops::BitOrAssign for Presence {
    fn bitor_assign(&mut self, other: Self) {
        self.exact |= other.exact;
        self.parameterized |= other.exact || other.parameterized;
    }
}

fn spelled<'n>(code: Node<'n>, spell: fn(Node<'n>) -> &'n str) -> Vec<&'n str> {
    let is_noise = |it: Node<'_>| matches!(it.kind(), Kind::Modifiers | Kind::TypeArguments);
    code.descendants_except(is_noise)
        .filter(|it| it.is_leaf() && !matches!(it.text(), "{" | "}"))
        .map(spell)
        .collect()
}

fn parameterized(token: Node<'_>) -> &str {
    match token.name().filter(|it| !it.jdk).map(|it| it.role) {
        Some(Role::Variable) => "$v$",
        Some(Role::Type) => "$t$",
        Some(Role::Method) => "$m$",
        _ => token.text(),
    }
}

type Parts<'a> = (Modification, Node<'a>, Vec<Node<'a>>);

fn of_statements<'a>(change: &Difference<'a, 'a>) -> Option<Parts<'a>> {
    let &[new] = &change.new[..] else { return None };
    let condition = new
        .child(Field::Condition)
        .filter(|_| new.kind() == Kind::If && new.child(Field::Else).is_none());
    let guarded = new
        .child(Field::Then)
        .map(Node::body_statements)
        .unwrap_or_default();
    let old: Vec<Node<'a>> = change
        .old
        .iter()
        .flat_map(|it| it.body_statements())
        .collect();
    let is_plain = |it: Node<'_>| it.statements().count() <= 1;
    match (&old[..], condition) {
        ([first, ..], Some(condition))
            if old
                .iter()
                .copied()
                .map(form)
                .eq(guarded.iter().copied().map(form)) =>
        {
            Some((Modification::M3, condition, vec![*first]))
        }
        // As for the authors, an `if` or a loop around one plain statement counts as one.
        ([], _) if new.statements().count() <= 2 => {
            let at = new.siblings().iter().position(|&it| it == new)?;
            let neighbours = change
                .within
                .0
                .body_statements()
                .into_iter()
                .enumerate()
                .filter(|it| it.0 + 1 == at || it.0 == at);
            Some((Modification::M5, new, neighbours.map(|it| it.1).collect()))
        }
        (&[old], _) if is_plain(old) && is_plain(new) => Some((Modification::M4, new, vec![old])),
        _ => None,
    }
}

fn of_expressions<'a>(all: &[Difference<'a, 'a>]) -> Option<Parts<'a>> {
    let extent = |nodes: &[Node<'a>], within| if let [only] = nodes { *only } else { within };
    let old = common(all.iter().map(|it| extent(&it.old, it.within.0)))?;
    let new = common(all.iter().map(|it| extent(&it.new, it.within.1)))?;
    let statement_of = |it: Node<'a>| {
        std::iter::once(it)
            .chain(it.ancestors())
            .find(|it| it.is_statement() || it.kind() == Kind::ClassBody)
    };
    let (target, fixed) = (
        statement_of(old).filter(|it| it.is_proper_statement())?,
        statement_of(new)?,
    );
    if new == fixed && fixed.statements().count() > 1 {
        let is_in_header =
            |it: &Difference<'_, '_>| fixed.body().is_some_and(|body| !body.contains(it.within.1));
        return all.iter().all(is_in_header).then(|| {
            Some((
                Modification::M4,
                fixed.child(Field::Condition)?,
                vec![target],
            ))
        })?;
    }
    let joined = match all {
        [only]
            if only.old.iter().all(|&old| {
                only.new
                    .iter()
                    .flat_map(|it| it.parts())
                    .any(|it| form(it) == form(old))
            }) =>
        {
            only.added()
                .into_iter()
                .find(|it| matches!(it.parent().and_then(Node::operator), Some("&&" | "||")))
        }
        _ => None,
    };
    let condition = fixed
        .child(Field::Condition)
        .filter(|it| fixed.kind() == Kind::If && it.contains(new));
    let is_expression = |it: &Node<'_>| {
        it.kind().is_expression() || it.kind() == Kind::Identifier && it.field() != Field::Name
    };
    let expression = std::iter::once(new)
        .chain(new.ancestors())
        .take_while(|&it| it != fixed)
        .find(is_expression);
    let parent = expression.and_then(|it| {
        it.ancestors()
            .find(|it| !matches!(it.kind(), Kind::Arguments | Kind::Parenthesized))
    });
    let (modification, code) = match (joined, condition, parent) {
        (Some(clause), ..) => (Modification::M0, clause),
        (_, Some(condition), _) => (Modification::M2, condition),
        // The header of a loop stands for the loop.
        (.., Some(parent)) if parent.statements().count() > 1 => (Modification::M1, expression?),
        (.., Some(parent)) if parent.kind() != Kind::ExpressionStatement => {
            (Modification::M1, parent)
        }
        _ => (Modification::M4, fixed),
    };
    Some((modification, code, vec![target]))
}

/// The smallest node that holds all.
fn common<'a>(mut nodes: impl Iterator<Item = Node<'a>>) -> Option<Node<'a>> {
    let first = nodes.next()?;
    nodes.try_fold(first, |all, next| {
        std::iter::once(all)
            .chain(all.ancestors())
            .find(|it| it.contains(next))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn method(body: &str) -> SourceFile {
        SourceFile::parse_member(&format!("void f(int a, int b) {{ {body} }}"))
    }

    #[test]
    fn each_simple_fix_has_its_type_and_ingredient() {
        for (old, new, expected) in [
            (
                "if (a > 0) g();",
                "if (a > 0 && b != 1) g();",
                "M0 b != 1 at if (a > 0) g();",
            ),
            (
                "return g(a, 1);",
                "return g(b, 1);",
                "M1 g(b, 1) at return g(a, 1);",
            ),
            (
                "if (a > 0 || b > 0) g();",
                "if (a >= 0 || b > 0) g();",
                "M2 a >= 0 || b > 0 at if (a > 0 || b > 0) g();",
            ),
            (
                "g(); h(); k();",
                "if (a == 0) { g(); h(); } k();",
                "M3 a == 0 at g();",
            ),
            ("a = b;", "g(b);", "M4 g(b); at a = b;"),
            ("g(); k();", "g(); h(a); k();", "M5 h(a); at g(); k();"),
            ("g(a); h(a);", "g(b); h(b);", "not simple"),
            ("g(); h();", "g();", "not simple"),
        ] {
            let (old, new) = (method(old), method(new));
            let said = |it: Ingredient<'_>| {
                format!(
                    "{:?} {} at {}",
                    it.modification,
                    it.code.text(),
                    Vec::from_iter(it.targets.iter().map(|it| it.text())).join(" ")
                )
            };
            assert_eq!(
                Ingredient::between(&old, &new).map_or("not simple".to_owned(), said),
                expected
            );
        }
    }

    #[test]
    fn clauses_that_are_added_together_must_be_found_together() {
        let (old, new) = (
            method("if (a > 0) g();"),
            method("if (a > 0 && b > 0 && a < b) g();"),
        );
        let found = |code: &str| {
            Ingredient::between(&old, &new)
                .unwrap()
                .presence_in(&[method(code).root()])
                .exact
        };
        assert_eq!(
            ["g(b > 0);", "g(b > 0 && a < b);"].map(found),
            [false, true]
        );
    }

    #[test]
    fn parameters_stand_for_names_but_not_for_literals() {
        let (old, new) = (method("if (a > 0) g();"), method("if (a >= 0) g();"));
        let found = |code: &str| {
            let it = Ingredient::between(&old, &new)
                .unwrap()
                .presence_in(&[method(code).root()]);
            (it.exact, it.parameterized)
        };
        assert_eq!(
            ["g(a >= 0);", "g(b >= 0);", "g(a >= 1);"].map(found),
            [(true, true), (false, true), (false, false)]
        );
    }
}
