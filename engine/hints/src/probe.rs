//! Rewrites a site so that it reports to the worker's `Oracle`. No line moves.

use std::fmt::Write;

use graft_syntax::{Edit, Field, Kind, Precedence, Primitive, apply_edits};

use crate::atoms::Source;
use crate::expression::Sort;
use crate::site::Site;

const ROW: &str = "graft$row";

/// The text of the site's file. A plan can choose one of the `generators` in place of the site.
pub(crate) fn probed(site: &Site<'_>, generators: &[String]) -> String {
    let (statement, span) = (site.statement, site.node.span());
    let (prelude, hook) = (prelude(site), hook(site, generators));
    let insert = |at: usize, text: &str| Edit::new(at..at, text);
    if site.is_guard() {
        let guard = format!("{{{prelude} if ({hook}) {{");
        return apply_edits(
            statement.file().text(),
            &[insert(span.start, &guard), insert(span.end, "}}")],
        );
    }
    let is_in_loop_test = statement.kind().is_loop()
        && statement
            .child(Field::Condition)
            .is_some_and(|it| it.contains(site.node));
    let mut edits = match statement
        .child(Field::Condition)
        .zip(statement.body())
        .filter(|_| is_in_loop_test)
    {
        // The cells are wanted each time round, so the test moves into the body.
        Some((condition, body)) => {
            let offset = condition.span().start;
            let test = apply_edits(
                condition.text(),
                &[Edit::new(span.start - offset..span.end - offset, hook)],
            );
            let test = format!("{prelude} if (!({test})) break;");
            let (before, after) = match statement.kind() {
                Kind::Do => ("{".to_owned(), format!(" {test} }}")),
                _ => (format!("{{ {test} "), "}".to_owned()),
            };
            vec![
                Edit::new(condition.span(), "true"),
                insert(body.span().start, &before),
                insert(body.span().end, &after),
            ]
        }
        None => {
            let outer = statement
                .ancestors()
                .take_while(|it| it.kind() == Kind::Labeled)
                .last()
                .unwrap_or(statement);
            let [open, close] = if statement.kind() == Kind::LocalVariable {
                ["", ""]
            } else {
                ["{", "}"]
            };
            vec![
                insert(outer.span().start, &format!("{open}{prelude}")),
                Edit::new(span, hook),
                insert(outer.span().end, close),
            ]
        }
    };
    edits.sort_by_key(|it| it.span.start);
    apply_edits(statement.file().text(), &edits)
}

fn suffix(sort: Sort) -> &'static str {
    if matches!(sort, Sort::Object(_)) {
        "Object"
    } else {
        ""
    }
}

/// On one line, unless a comment would swallow the rest of it.
fn flat(code: &str) -> String {
    if code.contains("//") || code.contains("\"\"\"") {
        code.to_owned()
    } else {
        code.replace(['\r', '\n'], " ")
    }
}

fn prelude(site: &Site<'_>) -> String {
    let mut code = format!(
        "final graftworker.Oracle.Row {ROW} = graftworker.Oracle.open({}); if ({ROW}.records) {{",
        site.atoms.len()
    );
    for (index, atom) in site
        .atoms
        .iter()
        .enumerate()
        .filter(|it| it.1.source == Source::Beforehand)
    {
        let _ = write!(
            code,
            " try {{ {ROW}.put{}({index}, {}); }} catch (Throwable graft$thrown) {{}}",
            suffix(atom.sort),
            flat(&atom.text)
        );
    }
    code + &format!(" {ROW}.close(); }}")
}

fn hook(site: &Site<'_>, generators: &[String]) -> String {
    let offset = site.node.span().start;
    let kept = site.atoms.iter().enumerate().filter_map(|(index, atom)| {
        let Source::InPlace(span) = &atom.source else {
            return None;
        };
        // Unboxed again, or `==` would compare the boxes.
        let cast = match atom.sort {
            Sort::Primitive(primitive) => format!("({}) ", primitive.keyword()),
            Sort::Object(_) => String::new(),
        };
        Some(Edit::new(
            span.start - offset..span.end - offset,
            format!(
                "({cast}{ROW}.keep{}({index}, {cast}({})))",
                suffix(atom.sort),
                atom.text
            ),
        ))
    });
    let original = apply_edits(
        if site.is_guard() {
            "true"
        } else {
            site.node.text()
        },
        &kept.collect::<Vec<_>>(),
    );
    let mut chosen = format!("{ROW}.enter() ? ({original}) : ");
    for (generator, number) in generators.iter().zip(1..) {
        let _ = write!(chosen, "{ROW}.takes({number}) ? ({}) : ", flat(generator));
    }
    match site.sort {
        Sort::Object(_) => format!("{ROW}.giveObject({chosen}null)"),
        Sort::BOOLEAN => format!("{ROW}.give({chosen}false)"),
        Sort::Primitive(own) => {
            let carrier = if own >= Primitive::Float {
                "double"
            } else {
                "long"
            };
            let given = format!("({}) {ROW}.give(({carrier}) ({chosen}0))", own.keyword());
            if site.node.required_precedence() > Precedence::UNARY {
                format!("({given})")
            } else {
                given
            }
        }
    }
}
