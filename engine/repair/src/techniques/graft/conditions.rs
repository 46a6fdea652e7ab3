//! The conditions that could be asked at a site.

use graft_syntax::{Field, Kind, Node, Precedence, Type};
use rustc_hash::FxHashMap;

use super::code::{Code, operands, opposite, resemblance};
use super::idioms::Idiom;
use super::site::{Site, share_against};
use super::terms::{Origin, Term};

const MOST_CONDITIONS: usize = 400;

#[derive(Debug, Clone)]
pub(super) struct Condition<'a> {
    pub(super) holds: Code,
    pub(super) fails: Code,
    /// Its share of all conditions of the site.
    pub(super) weight: f64,
    pub(super) donor: Option<Node<'a>>,
}

impl<'a> Condition<'a> {
    fn new(holds: Code, weight: f64, donor: Option<Node<'a>>) -> Self {
        Self {
            fails: holds.prefixed("!"),
            holds,
            weight,
            donor,
        }
    }

    fn comparing(left: &Code, operator: &str, right: &Code, weight: f64) -> Self {
        Self {
            holds: left.binary(operator, right),
            fails: left.binary(opposite(operator).unwrap_or(operator), right),
            weight,
            donor: None,
        }
    }

    pub(super) fn both_ways(&self) -> [&Code; 2] {
        [&self.holds, &self.fails]
    }
}

pub(super) fn gather<'a>(site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    let families = [
        (0.24, flags(site)),
        (0.34, neighbours(site)),
        (0.24, idioms(site)),
        (0.18, comparisons(site)),
    ];
    let (mut conditions, mut places) = (
        Vec::<Condition<'a>>::new(),
        FxHashMap::<String, usize>::default(),
    );
    for (chance, family) in families {
        for (weight, condition) in
            share_against(2.5, chance, family.into_iter().map(|it| (it.weight, it)))
        {
            let key = condition
                .holds
                .text
                .as_str()
                .min(&condition.fails.text)
                .replace(' ', "");
            let index = *places.entry(key).or_insert(conditions.len());
            match conditions.get_mut(index) {
                Some(known) => {
                    (known.weight, known.donor) =
                        (known.weight + weight, known.donor.or(condition.donor))
                }
                None => conditions.push(Condition {
                    weight,
                    ..condition
                }),
            }
        }
    }
    // What the way here has just asked is settled.
    let branches = site
        .node
        .ancestors()
        .take_while(|&it| it != site.member)
        .filter_map(|it| it.child(Field::Condition));
    let settled: Vec<&str> = branches
        .chain(site.node.child(Field::Condition))
        .flat_map(clauses)
        .map(Node::text)
        .collect();
    for condition in &mut conditions {
        if condition
            .both_ways()
            .iter()
            .any(|it| settled.contains(&it.text.as_str()))
        {
            condition.weight *= 0.05;
        }
    }
    conditions.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    conditions.truncate(MOST_CONDITIONS);
    conditions
}

/// The parts that `&&` and `||` join, at any depth.
pub(super) fn clauses(condition: Node<'_>) -> Vec<Node<'_>> {
    let inner = condition.without_parentheses();
    match super::idioms::is_junction(inner) {
        true => inner.parts().flat_map(clauses).collect(),
        false => vec![inner],
    }
}

fn flags<'a>(site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    let flag = |it: &Term<'a>| {
        let plainness = if it.origin == Origin::Composed {
            1.0
        } else {
            1.5
        };
        Condition::new(it.code.clone(), it.weight * plainness, it.donor)
    };
    site.terms
        .iter()
        .filter(|it| it.of.is_boolean() && it.code.precedence == Precedence::PRIMARY)
        .map(flag)
        .collect()
}

/// What the file asks elsewhere.
fn neighbours<'a>(site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    let habits = site.idioms.habits(site.node.file(), site.types);
    let weighed = habits.clauses.iter().flat_map(|idiom| {
        let nearness = if site.member.contains(idiom.nearest_to(site.node)) {
            1.0
        } else {
            0.35
        };
        filled(site, idiom, nearness * (idiom.uses.len() as f64).sqrt())
    });
    weighed.collect()
}

/// What the program asks of values like those at hand.
fn idioms<'a>(site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    let mut classes: Vec<&Type> = Vec::new();
    for term in site
        .terms
        .iter()
        .filter(|it| it.relevance() >= 0.3 && (it.is_variable() || it.is_mentioned))
    {
        if classes
            .iter()
            .all(|it| it.class_name() != term.of.class_name())
        {
            classes.push(&term.of);
        }
    }
    let idioms = classes.into_iter().flat_map(|of| {
        let mut known: Vec<_> = site
            .idioms
            .clauses_about(of, site.types)
            .iter()
            .filter(|it| it.template.holes.len() <= 2)
            .collect();
        known.sort_by_key(|it| std::cmp::Reverse(it.uses.len()));
        known.into_iter().take(150)
    });
    idioms
        .flat_map(|idiom| filled(site, idiom, 0.15 * (idiom.uses.len() as f64).powf(0.7)))
        .collect()
}

fn filled<'a>(site: &Site<'_, 'a>, idiom: &Idiom<'a>, weight: f64) -> Vec<Condition<'a>> {
    let (fillings, donor) = (idiom.template.fill(site), idiom.template.donor);
    let condition = |(own, text): (f64, String)| {
        let holds = Code {
            text,
            precedence: donor.precedence(),
        };
        let mut condition = Condition::new(holds, own * weight, Some(idiom.nearest_to(site.node)));
        let operator = donor
            .operator()
            .filter(|_| donor.kind() == Kind::Binary && operands(donor).is_some());
        if let Some((operator, opposite)) =
            operator.and_then(|it| Some((format!(" {it} "), opposite(it)?)))
            && condition.holds.text.matches(&operator).count() == 1
        {
            condition.fails = Code {
                text: condition
                    .holds
                    .text
                    .replace(&operator, &format!(" {opposite} ")),
                ..condition.holds.clone()
            };
        }
        condition
    };
    fillings.into_iter().map(condition).collect()
}

fn comparisons<'a>(site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    let is_size = |it: &Term<'a>| matches!(it.name.as_str(), "length" | "size");
    let relevance = |it: &Term<'a>| {
        if is_size(it) {
            it.relevance().max(2.0 * it.weight.min(0.3))
        } else {
            it.relevance()
        }
    };
    let mut near: Vec<_> = site
        .terms
        .iter()
        .filter(|it| it.origin != Origin::Constant && relevance(it) >= 0.2)
        .collect();
    near.sort_by(|a, b| relevance(b).total_cmp(&relevance(a)));
    let mut found = Vec::new();
    for term in near.iter().take(24) {
        let mut compare = |operator, literal, weight: f64| {
            found.push(Condition::comparing(
                &term.code,
                operator,
                &Code::primary(literal),
                weight * relevance(term),
            ))
        };
        if term.of.is_reference() {
            compare("==", "null", 0.6);
        } else if term.of.is_numeric() {
            compare("==", "0", 1.0);
            compare("==", "1", 0.2);
            if !is_size(term) {
                compare("<", "0", 0.5);
                compare(">", "0", 0.3);
            }
        }
    }
    let numbers: Vec<_> = near
        .into_iter()
        .filter(|it| it.of.is_numeric())
        .take(10)
        .collect();
    for (index, left) in numbers.iter().enumerate() {
        for right in numbers[index + 1..]
            .iter()
            .filter(|it| it.of.is_integral() == left.of.is_integral())
        {
            let weight =
                0.2 * relevance(left) * relevance(right) * resemblance(&left.name, &right.name);
            found.extend(
                ["<", ">", "=="].map(|operator| {
                    Condition::comparing(&left.code, operator, &right.code, weight)
                }),
            );
        }
    }
    found
}
