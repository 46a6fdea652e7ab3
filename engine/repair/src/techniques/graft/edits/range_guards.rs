//! A test of an index, a divisor or a class before it is relied on.
//!
//! ```java
//! text.substring(0, end)   →  if (end > text.length()) { end = text.length(); } …
//! add((Item) value);       →  if (value instanceof Item) { add((Item) value); }
//! ```

use graft_syntax::{Edit, Field, Kind, Node, Precedence, Type};

use super::super::code::{Code, operands};
use super::super::conditions::clauses;
use super::super::site::{Site, is_written, share};
use super::clauses::join;
use super::exits;
use super::guards::{reach_of, skip};

/// What must hold for an expression to be evaluated.
struct Need<'a> {
    user: Node<'a>,
    holds: Code,
    fails: Code,
    /// An assignment that makes it hold.
    remedy: Option<String>,
}

pub(super) fn offer(site: &Site<'_, '_>) {
    if site.takes_neighbours() {
        clamp(site);
    }
    let steered = |exception, calm| if site.threw(exception) { 0.35 } else { calm };
    let families = [
        (steered("OutOfBounds", 0.003), "range-guard", indexes(site)),
        (
            steered("ClassCastException", 0.003),
            "cast-guard",
            site.of_kind(Kind::Cast)
                .filter_map(|it| class_of(site, it))
                .collect(),
        ),
        (
            steered("ArithmeticException", 0.006),
            "zero-guard",
            site.of_kind(Kind::Binary).filter_map(divisor).collect(),
        ),
    ];
    for (chance, operator, needs) in families {
        share(chance, needs)
            .into_iter()
            .for_each(|(chance, need)| meet(site, operator, chance, &need));
    }
}

/// A parameter that is held to a bound which the method knows.
fn clamp(site: &Site<'_, '_>) {
    let is_parameter = |name: &str| {
        site.node
            .lookup(name)
            .is_some_and(|it| it.name.parent_kind() == Some(Kind::Parameter))
    };
    let mut choices = Vec::new();
    for value in site
        .terms
        .iter()
        .filter(|it| it.is_assignable && it.of.is_numeric() && is_parameter(&it.name))
    {
        let sizes = site.terms.iter().filter(|it| {
            it.of == value.of && matches!(it.name.as_str(), "length" | "size") && it.weight > 0.1
        });
        choices
            .extend(sizes.map(|it| (value.relevance(), (&value.code, ">", it.code.text.as_str()))));
        choices.push((0.5 * value.relevance(), (&value.code, "<", "0")));
    }
    for (chance, (value, beyond, bound)) in share(0.01, choices) {
        let guard = exits::guard(
            &value.with(beyond, bound).text,
            &format!("{} = {bound};", value.text),
        );
        site.offer("range-guard", chance, || Edit::before(site.node, &guard));
    }
}

fn meet<'a>(site: &Site<'_, 'a>, operator: &'static str, chance: f64, need: &Need<'a>) {
    let conditions = site
        .node
        .child(Field::Condition)
        .into_iter()
        .flat_map(clauses);
    for clause in conditions.filter(|it| it.contains(need.user)) {
        for (junction, code) in [("&&", &need.holds), ("||", &need.fails)] {
            site.offer(operator, chance * 0.3, || {
                let edit = join(clause, junction, code);
                let first = code.binary(junction, &Code::of(clause));
                Edit {
                    text: if edit.text.starts_with('(') {
                        first.within(Precedence::PRIMARY)
                    } else {
                        first.within(clause.required_precedence())
                    },
                    ..edit
                }
            });
        }
    }
    if site.takes_neighbours() {
        skip(
            site,
            operator,
            chance * 0.15,
            &need.holds,
            reach_of(site.node, None),
            None,
        );
        let remedy = need.remedy.iter().map(|it| (0.8, it.clone()));
        for (weight, exit) in exits::all(site).into_iter().chain(remedy) {
            site.offer(operator, chance * 0.4 * weight, || {
                Edit::before(site.node, &exits::guard(&need.fails.text, &exit))
            });
        }
    }
}

fn indexes<'a>(site: &Site<'_, 'a>) -> Vec<(f64, Need<'a>)> {
    let mut needs = Vec::new();
    for &user in &site.expressions {
        let Some(holder) = user.child(Field::Array).or(user.child(Field::Object)) else {
            continue;
        };
        let of = site.of(holder);
        let size = site
            .types
            .members_of(&of)
            .methods
            .iter()
            .find(|it| matches!(&*it.name, "size" | "length") && it.parameters.is_empty())
            .map(|it| format!("{}()", it.name));
        let Some(size) = size.or(matches!(of, Type::Array(_)).then(|| "length".to_owned())) else {
            continue;
        };
        let size = Code::of(holder).select(&size);
        // The end of a range may equal the size.
        let (within, beyond) = if user.name_text().is_some_and(|it| it.starts_with("sub")) {
            ("<=", ">")
        } else {
            ("<", ">=")
        };
        for index in user
            .child(Field::Index)
            .into_iter()
            .chain(user.arguments())
            .filter(|&it| site.of(it) == Type::INT && !it.descendants().any(is_written))
        {
            let code = Code::of(index);
            let set_to = |value: &str| {
                site.terms
                    .iter()
                    .any(|it| it.is_assignable && it.code == code)
                    .then(|| format!("{} = {value};", code.text))
            };
            if code.text == "0" {
                needs.push((
                    1.0,
                    Need {
                        user,
                        holds: size.with(">", "0"),
                        fails: size.with("==", "0"),
                        remedy: None,
                    },
                ));
                continue;
            }
            needs.push((
                1.0,
                Need {
                    user,
                    holds: code.binary(within, &size),
                    fails: code.binary(beyond, &size),
                    remedy: set_to(&size.text).filter(|_| within == "<="),
                },
            ));
            if index.kind() != Kind::Number {
                needs.push((
                    0.5,
                    Need {
                        user,
                        holds: code.with(">=", "0"),
                        fails: code.with("<", "0"),
                        remedy: set_to("0"),
                    },
                ));
            }
        }
    }
    needs
}

fn class_of<'a>(site: &Site<'_, 'a>, cast: Node<'a>) -> Option<(f64, Need<'a>)> {
    let class = site.types.spell(
        &Some(site.of(cast)).filter(|it| matches!(it, Type::Class(..)))?,
        site.node,
    )?;
    let holds = Code::of(cast.child(Field::Value)?).with("instanceof", &class);
    Some((
        1.0,
        Need {
            user: cast,
            fails: holds.prefixed("!"),
            holds,
            remedy: None,
        },
    ))
}

fn divisor(user: Node<'_>) -> Option<(f64, Need<'_>)> {
    let (_, divisor) = operands(user)
        .filter(|it| matches!(user.operator(), Some("/" | "%")) && it.1.kind() != Kind::Number)?;
    Some((
        1.0,
        Need {
            user,
            holds: Code::of(divisor).with("!=", "0"),
            fails: Code::of(divisor).with("==", "0"),
            remedy: None,
        },
    ))
}
