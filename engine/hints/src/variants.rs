//! Atoms that the program does not have: its calls with one change, and what could be asked of its objects.

use std::ops::Range;

use graft_syntax::{Edit, Field, Kind, Member, Node, Precedence, Type, apply_edits};

use crate::atoms::{Gatherer, Source, is_query, is_value};

const MOST_VARIANTS: usize = 20;
const MOST_PREDICATES: usize = 16;

/// A name, its type and its cost.
type Variable = (String, Type, f64);
/// What to put where, and its cost.
type Variation = (Range<usize>, String, f64);

impl<'a> Gatherer<'_, 'a> {
    /// The site's calls and array accesses, each with one name or argument changed.
    pub(crate) fn add_variants(&mut self, variables: &[Variable]) {
        let mut variants = Vec::new();
        for whole in self.site.descendants().filter(|it| {
            matches!(
                it.kind(),
                Kind::Call | Kind::ArrayAccess | Kind::FieldAccess
            )
        }) {
            let Some(own) = self
                .atoms
                .iter()
                .position(|it| it.cost == 0.0 && it.text == whole.text())
            else {
                continue;
            };
            let (is_pure, start) = (
                self.atoms[own].source == Source::Beforehand,
                whole.span().start,
            );
            for (span, new, cost) in whole
                .descendants()
                .flat_map(|it| self.variations(it, variables, is_pure))
            {
                let text = apply_edits(
                    whole.text(),
                    &[Edit::new(span.start - start..span.end - start, new)],
                );
                variants.push((
                    cost,
                    text,
                    self.types.of(whole),
                    if is_pure {
                        Source::Beforehand
                    } else {
                        Source::Instead(own)
                    },
                ));
            }
        }
        variants.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (cost, text, of, source) in variants.into_iter().take(MOST_VARIANTS) {
            self.add(&text, &of, Precedence::PRIMARY, source, cost);
        }
    }

    fn variations(&self, part: Node<'a>, variables: &[Variable], is_pure: bool) -> Vec<Variation> {
        let types = self.types;
        if part.kind() == Kind::Identifier && is_value(part) {
            let others = variables
                .iter()
                .filter(|it| it.1 == types.of(part) && it.0 != part.text());
            return others
                .map(|(name, _, cost)| (part.span(), name.clone(), 0.3 + cost))
                .collect();
        }
        let (Kind::Call, Some(name), Some(list), Some(old)) = (
            part.kind(),
            part.child(Field::Name),
            part.child(Field::Arguments),
            types.callee(part),
        ) else {
            return Vec::new();
        };
        let owner = part
            .child(Field::Object)
            .map_or_else(|| types.this_at(part), |it| types.receiver(it).0);
        let (arguments, mut found): (Vec<&str>, _) =
            (part.arguments().map(Node::text).collect(), Vec::new());
        let mut call_with = |arguments: Vec<&str>, cost| {
            found.push((list.span(), format!("({})", arguments.join(", ")), cost))
        };
        for at in (1..arguments.len().min(old.parameters.len())).filter(|&at| {
            old.parameters[at - 1] == old.parameters[at] && arguments[at - 1] != arguments[at]
        }) {
            let mut swapped = arguments.clone();
            swapped.swap(at - 1, at);
            call_with(swapped, 0.5);
        }
        let members = types.members_of(&owner);
        let is_alike = |it: &&Member| {
            it.result == old.result
                && it.is_static == old.is_static
                && !it.is_variadic
                && !old.is_variadic
                && types.is_accessible(it, part)
        };
        for overload in members
            .methods
            .iter()
            .filter(is_alike)
            .filter(|it| it.name == old.name)
        {
            if let Some(at) = extra_parameter(&old.parameters, &overload.parameters) {
                call_with([&arguments[..at], &arguments[at + 1..]].concat(), 0.6);
            } else if let Some(at) = extra_parameter(&overload.parameters, &old.parameters) {
                let fitting = variables
                    .iter()
                    .filter(|it| it.1 == overload.parameters[at]);
                fitting.for_each(|it| {
                    call_with(
                        [&arguments[..at], &[it.0.as_str()], &arguments[at..]].concat(),
                        0.3 + it.2,
                    )
                });
            }
        }
        let is_sibling = |it: &&Member| {
            it.parameters == old.parameters
                && it.name != old.name
                && (!is_pure || is_query(&it.name))
        };
        found.extend(
            members
                .methods
                .iter()
                .filter(is_alike)
                .filter(is_sibling)
                .map(|it| {
                    (
                        name.span(),
                        it.name.to_string(),
                        0.3 + 2.0 / (1.0 + shared_letters(&it.name, &old.name) as f64),
                    )
                }),
        );
        found
    }

    /// For a condition: the `is…` and `has…` of the variables that it names, and those of its class
    /// that take one of them or nothing.
    pub(crate) fn add_predicates(&mut self, variables: &[Variable]) {
        let (site, types) = (self.site, self.types);
        let own_name = site.enclosing_method().and_then(Node::name_text);
        let is_predicate = |it: &&Member| {
            it.result.is_boolean()
                && is_query(&it.name)
                && it.name.starts_with(['i', 'h'])
                && Some(&*it.name) != own_name
                && types.is_accessible(it, site)
        };
        let named = || {
            variables
                .iter()
                .filter(|it| site.tokens().any(|token| token.text() == it.0))
        };
        let mut found = Vec::new();
        for (name, of, _) in named() {
            let members = types.members_of(of);
            found.extend(
                members
                    .methods
                    .iter()
                    .filter(is_predicate)
                    .filter(|it| it.parameters.is_empty())
                    .map(|it| (it.name.clone(), format!("{name}.{}()", it.name))),
            );
        }
        for method in types.members_at(site).methods.iter().filter(is_predicate) {
            let arguments = match &method.parameters[..] {
                [] => vec![""],
                [only] => named()
                    .filter(|it| it.1 == *only)
                    .map(|it| it.0.as_str())
                    .collect(),
                _ => Vec::new(),
            };
            found.extend(
                arguments
                    .iter()
                    .map(|it| (method.name.clone(), format!("{}({it})", method.name))),
            );
        }
        // What the file already asks is likelier to be missing here.
        found
            .sort_by_cached_key(|it| std::cmp::Reverse(site.file().text().matches(&*it.0).count()));
        let is_condition = site.is_statement() || types.of(site).is_boolean();
        found
            .iter()
            .filter(|_| is_condition)
            .take(MOST_PREDICATES)
            .for_each(|it| self.add_value(&it.1, &Type::BOOLEAN, 0.5));
    }
}

/// Where `longer` has the one parameter that `shorter` lacks.
fn extra_parameter(longer: &[Type], shorter: &[Type]) -> Option<usize> {
    let at = std::iter::zip(longer, shorter)
        .take_while(|(a, b)| a == b)
        .count();
    (longer.len() == shorter.len() + 1 && longer[at + 1..] == shorter[at..]).then_some(at)
}

/// At their starts and their ends.
fn shared_letters(one: &str, other: &str) -> usize {
    let start = std::iter::zip(one.chars(), other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    start
        + std::iter::zip(one.chars().rev(), other.chars().rev())
            .take_while(|(a, b)| a == b)
            .count()
}
