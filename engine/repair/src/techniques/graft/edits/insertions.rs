//! A missing statement: one that the file has elsewhere, a call, an assignment or an exit.
//!
//! ```java
//! while (…) { … }       →  while (…) { … seen.add(node); }
//! ```

use graft_syntax::{Edit, Field, Kind, Member, Node, Type};

use super::super::code::resemblance;
use super::super::site::{Site, is_written, leaves, share_against};
use super::super::terms::{Origin, Term};
use super::exits;

type Statements<'a> = Vec<(f64, (String, Option<Node<'a>>))>;

pub(super) fn offer(site: &Site<'_, '_>) {
    if !site.node.is_statement() {
        return;
    }
    let node = site.node;
    let families = [
        (0.06, "insert-statement", from_the_file(site)),
        (0.025, "insert-call", calls(site)),
        (0.018, "insert-assignment", assignments(site)),
    ];
    // Between two statements, the later one takes the insertion; so only the last looks behind it.
    let is_last = node
        .next_statement()
        .is_none_or(|it| it.kind() == Kind::SwitchLabel)
        && !leaves(node);
    for (chance, operator, statements) in families {
        for (chance, (text, donor)) in share_against(
            if operator == "insert-statement" {
                4.0
            } else {
                1.0
            },
            chance,
            statements.into_iter().filter(|it| it.1.0 != node.text()),
        ) {
            if site.takes_neighbours() && node.field() != Field::Else {
                site.offer_from(donor, operator, chance, || Edit::before(node, &text));
            }
            if is_last {
                site.offer_from(donor, operator, chance, || Edit::after(node, &text));
            }
        }
    }
    if is_last && node.is_in_list() && node.owner() != Some(site.member) {
        let falls_through = node.parent_kind() == Some(Kind::SwitchBlock)
            || node.parent().and_then(Node::parent_kind) == Some(Kind::SwitchBlock);
        let jump = falls_through.then(|| (0.6, "break;".to_owned()));
        for (weight, exit) in exits::all(site).into_iter().chain(jump) {
            site.offer(
                "insert-exit",
                weight * if falls_through { 0.15 } else { 0.01 },
                || Edit::after(node, &exit),
            );
        }
    }
}

fn from_the_file<'a>(site: &Site<'_, 'a>) -> Statements<'a> {
    let habits = site.idioms.habits(site.node.file(), site.types);
    let (before, returned) = (
        site.node.previous_statement(),
        site.types.returned_at(site.node),
    );
    // What has just been done, or is about to be, is not missing.
    let around = site.node.siblings();
    let mut found = Vec::new();
    for idiom in &habits.statements {
        let donor = idiom.nearest_to(site.node);
        let mut results = donor.statements().filter(|it| it.kind() == Kind::Return);
        if !results.all(|it| {
            it.parts().next().map_or(returned == Type::Void, |value| {
                site.types.may_fit(&site.of(value), &returned)
            })
        }) {
            continue;
        }
        // A statement that keeps the same company elsewhere is likely missing from it here.
        let is_alike = |one: Option<Node<'a>>, other: Option<Node<'a>>| {
            one.zip(other)
                .is_some_and(|(one, other)| one != other && one.same_tokens(other))
        };
        let keeps_company = idiom.uses.iter().any(|it| {
            is_alike(it.next_statement(), Some(site.node))
                || is_alike(it.previous_statement(), before)
                || is_alike(it.previous_statement(), Some(site.node))
        });
        let opens_a_method = |it: Node<'a>| {
            it.owner().is_some_and(|it| it.kind().is_method())
                && it.siblings().iter().take(2).any(|first| *first == it)
        };
        let opens_alike = donor.kind() == Kind::If
            && opens_a_method(site.node)
            && idiom.uses.iter().any(|it| opens_a_method(*it));
        let nearness = if site.member.contains(donor) {
            0.6
        } else {
            0.2
        } * if keeps_company { 6.0 } else { 1.0 }
            * if opens_alike { 5.0 } else { 1.0 };
        let is_present = |text: &str| {
            site.node.siblings().iter().any(|it| {
                it.id() <= site.node.id()
                    && it.kind() == Kind::If
                    && it.compact_text() == text.split_whitespace().collect::<String>()
            })
        };
        let fillings = idiom
            .template
            .fill(site)
            .into_iter()
            .filter(|it| !is_present(&it.1));
        let echo = |text: &str| {
            if around.iter().any(|it| it.text() == text) {
                0.2
            } else {
                1.0
            }
        };
        found.extend(fillings.map(|(weight, text)| {
            let weight = weight * echo(&text);
            (
                weight * nearness * (idiom.uses.len() as f64).sqrt(),
                (text, Some(donor)),
            )
        }));
    }
    found
}

/// Calls that change a variable at hand, or the object itself.
fn calls<'a>(site: &Site<'_, 'a>) -> Statements<'a> {
    let is_near = |it: &&Term<'a>| it.is_near();
    let is_command = |it: &&Member| {
        it.parameters.len() <= 1
            && !matches!(
                &*it.name,
                "wait" | "notify" | "notifyAll" | Member::CONSTRUCTOR
            )
            && Some(&*it.name) != site.member.name_text()
            && (it.result == Type::Void
                || matches!(
                    &*it.name,
                    "add" | "push" | "remove" | "addAll" | "append" | "pop" | "poll" | "next"
                ))
    };
    let mut found = Vec::new();
    let mut call = |prefix: &str, weight: f64, method: &Member| {
        let weight = weight
            * site.idioms.popularity(&method.name)
            * if matches!(&*method.name, "add" | "push") {
                4.0
            } else {
                1.0
            };
        let Some(wanted) = method.parameters.first() else {
            return found.push((weight * 0.5, (format!("{prefix}{}();", method.name), None)));
        };
        for argument in site
            .fitting(wanted)
            .filter(is_near)
            .filter(|it| prefix.trim_end_matches('.') != it.code.text)
        {
            found.push((
                weight * argument.relevance(),
                (
                    format!("{prefix}{}({});", method.name, argument.code.text),
                    None,
                ),
            ));
        }
    };
    for holder in site
        .terms
        .iter()
        .filter(is_near)
        .filter(|it| !it.of.is_string())
    {
        let members = site.types.members_of(&holder.of);
        let methods = members
            .methods
            .iter()
            .filter(is_command)
            .filter(|it| !it.is_static && site.types.is_accessible(it, site.node));
        methods.for_each(|method| {
            call(
                &format!("{}.", holder.code.text),
                0.2 * holder.relevance(),
                method,
            )
        });
    }
    site.visible
        .methods
        .iter()
        .filter(is_command)
        .for_each(|method| call("", 0.1, method));
    found
}

fn assignments<'a>(site: &Site<'_, 'a>) -> Statements<'a> {
    let mut found = Vec::new();
    for target in site.terms.iter().filter(|it| it.is_assignable) {
        // A local that starts empty and is never set is likely missing its assignment.
        let start = site
            .node
            .lookup(&target.name)
            .and_then(|it| it.name.parent()?.child(Field::Value));
        let is_set = || {
            site.member
                .tokens()
                .any(|it| it.text() == target.name && is_written(it))
        };
        let need = if target.origin == Origin::Local
            && start.is_some_and(|it| it.kind().is_literal())
            && !is_set()
        {
            12.0
        } else {
            1.0
        };
        let mut assign = |weight: f64, text: String| {
            found.push((weight * need * target.relevance(), (text, None)))
        };
        let name = &target.code.text;
        let values = site
            .terms
            .iter()
            .filter(|it| it.of == target.of && it.is_variable() && it.code != target.code);
        values.for_each(|it| {
            assign(
                0.5 * it.weight.min(1.0) * resemblance(&target.name, &it.name),
                format!("{name} = {};", it.code.text),
            )
        });
        exits::defaults(site, &target.of)
            .into_iter()
            .take(2)
            .for_each(|(weight, value)| assign(weight * 0.6, format!("{name} = {value};")));
        if target.of == Type::INT {
            assign(0.4, format!("{name}++;"));
            assign(0.2, format!("{name}--;"));
        }
    }
    found
}
