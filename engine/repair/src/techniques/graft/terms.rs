//! The values that an edit can use at a site, weighted by how near at hand they are.

use graft_syntax::{Field, Kind, Member, Node, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, leading_name};
use super::site::{Site, is_read, is_value, is_written};

const LARGEST_EXPRESSION: usize = 22;
/// A parameter or a local that nothing reads is very likely missing somewhere.
const UNUSED: f64 = 6.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Local,
    Field,
    Constant,
    /// It is written elsewhere in the method.
    Expression,
    /// A call or a selection that the method does not make yet.
    Composed,
}

#[derive(Debug, Clone)]
pub(super) struct Term<'a> {
    pub(super) code: Code,
    pub(super) of: Type,
    pub(super) name: String,
    pub(super) origin: Origin,
    pub(super) weight: f64,
    /// The site itself uses it.
    pub(super) is_mentioned: bool,
    pub(super) is_assignable: bool,
    pub(super) donor: Option<Node<'a>>,
}

impl Term<'_> {
    fn new(code: Code, name: &str, of: Type, origin: Origin, weight: f64) -> Self {
        Self {
            code,
            of,
            name: name.to_owned(),
            origin,
            weight,
            is_mentioned: false,
            is_assignable: false,
            donor: None,
        }
    }

    pub(super) fn is_variable(&self) -> bool {
        matches!(
            self.origin,
            Origin::Local | Origin::Field | Origin::Constant
        )
    }

    /// A local, or a field that the method uses.
    pub(super) fn is_near(&self) -> bool {
        self.origin == Origin::Local || (self.origin == Origin::Field && self.weight > 0.5)
    }

    /// How likely a new condition or statement is about it.
    pub(super) fn relevance(&self) -> f64 {
        match (self.is_mentioned, self.origin) {
            (true, Origin::Expression) => 0.6,
            (true, Origin::Constant) => 0.2,
            (true, _) => 1.0,
            (false, _) => 0.5 * self.weight.min(1.5),
        }
    }
}

pub(super) fn gather<'a>(site: &Site<'_, 'a>) -> Vec<Term<'a>> {
    let mut uses = FxHashMap::<&str, usize>::default();
    for name in site
        .member
        .tokens()
        .filter(|it| it.kind() == Kind::Identifier)
    {
        *uses.entry(name.text()).or_default() += 1;
    }
    let mut terms = locals(site, &uses);
    terms.extend(
        site.visible
            .fields
            .iter()
            .map(|it| field(site, it, uses.contains_key(&*it.name))),
    );
    if site.types.has_this(site.node) && site.takes_neighbours() {
        terms.push(Term::new(
            Code::primary("this"),
            "this",
            site.types.this_at(site.node),
            Origin::Composed,
            0.15,
        ));
    }
    terms.extend(expressions(site));
    let mentioned: FxHashSet<&str> = site.expressions.iter().map(|it| it.text()).collect();
    for term in &mut terms {
        term.is_mentioned = mentioned.contains(term.code.text.as_str())
            || (term.is_variable() && mentioned.contains(term.name.as_str()));
    }
    let own = site
        .visible
        .methods
        .iter()
        .filter(|it| is_query(it) && Some(&*it.name) != site.member.name_text());
    let mut composed: Vec<_> = own
        .map(|it| {
            Term::new(
                Code::primary(format!("{}()", it.name)),
                &it.name,
                it.result.clone(),
                Origin::Composed,
                0.12,
            )
        })
        .collect();
    for holder in terms
        .iter()
        .filter(|it| it.is_variable() && it.relevance() >= 0.3)
    {
        composed.extend(selections(site, holder));
    }
    terms.append(&mut composed);
    let mut seen = FxHashSet::default();
    terms.retain(|it| it.of.is_value() && seen.insert(it.code.text.clone()));
    terms
}

fn locals<'a>(site: &Site<'_, 'a>, uses: &FxHashMap<&str, usize>) -> Vec<Term<'a>> {
    // A loop's own variables are known in most of its header.
    let place = site.node.child(Field::Condition).unwrap_or(site.node);
    let locals = place
        .locals()
        .into_iter()
        .filter(|it| it.has_value_at(place));
    let term = |(age, local): (usize, Variable<'a>)| {
        let (name, declaration) = (
            local.name.text(),
            local
                .name
                .ancestors()
                .find(|it| it.kind() != Kind::Declarator),
        );
        let nearness = (1.0 / (1.0 + 0.1 * age as f64)).max(0.5);
        let weight = if uses.get(name) == Some(&1) {
            UNUSED
        } else {
            nearness
        };
        Term {
            is_assignable: !declaration.is_some_and(|it| it.has_modifier("final")),
            ..Term::new(
                Code::primary(name),
                name,
                site.types.of_variable(local),
                Origin::Local,
                weight,
            )
        }
    };
    locals.enumerate().map(term).collect()
}

fn field<'a>(site: &Site<'_, 'a>, field: &Member, is_used: bool) -> Term<'a> {
    let name = &*field.name;
    let (origin, weight) = match (field.is_static && field.is_final, is_used) {
        (true, true) => (Origin::Constant, 0.5),
        (true, false) => (Origin::Constant, 0.12),
        (false, true) => (Origin::Field, 0.8),
        (false, false) => (Origin::Field, 0.35),
    };
    let is_hidden = site.node.lookup(name).is_some_and(|it| !it.is_field);
    let is_qualified = !field.is_static && (is_hidden || site.idioms.writes_this(site.node.file()));
    let text = if is_qualified {
        format!("this.{name}")
    } else {
        name.to_owned()
    };
    Term {
        is_assignable: !field.is_final,
        ..Term::new(
            Code::primary(text),
            name,
            field.result.clone(),
            origin,
            weight,
        )
    }
}

/// The method's own calls, selections and sums that mean the same at the site.
fn expressions<'a>(site: &Site<'_, 'a>) -> Vec<Term<'a>> {
    let place = site.node.child(Field::Condition).unwrap_or(site.node);
    let is_portable = |node: Node<'a>| {
        node.descendants().all(|it| match it.kind() {
            Kind::Assignment | Kind::Lambda | Kind::ClassBody | Kind::Postfix | Kind::Gap => false,
            Kind::Identifier if is_value(it) => {
                it.variable() == place.lookup(it.text())
                    && it.variable().is_none_or(|local| local.has_value_at(place))
            }
            _ => !is_written(it),
        })
    };
    let is_wanted = |it: &Node<'a>| {
        matches!(
            it.kind(),
            Kind::Call
                | Kind::FieldAccess
                | Kind::ArrayAccess
                | Kind::Binary
                | Kind::Cast
                | Kind::New
        ) && it.size() <= LARGEST_EXPRESSION
            && it.lines() == 1
            && is_read(*it)
    };
    let mut found: Vec<_> = site.member.descendants().filter(is_wanted).collect();
    found.sort_by_key(|it| it.line().abs_diff(site.node.line()));
    let term = |node: Node<'a>| {
        let distance = f64::from(node.line().abs_diff(site.node.line()));
        let plainness = if matches!(node.kind(), Kind::Binary | Kind::New) {
            0.25
        } else {
            0.5
        };
        Term {
            donor: Some(node).filter(|it| !site.node.contains(*it)),
            ..Term::new(
                Code::of(node),
                if node.kind() == Kind::Binary {
                    ""
                } else {
                    leading_name(node)
                },
                site.of(node),
                Origin::Expression,
                plainness / (1.0 + distance / 15.0),
            )
        }
    };
    found
        .into_iter()
        .filter(|&it| is_portable(it))
        .take(150)
        .map(term)
        .collect()
}

fn selections<'a>(site: &Site<'_, 'a>, holder: &Term<'a>) -> Vec<Term<'a>> {
    let members = site.types.members_of(&holder.of);
    let usable = |it: &&Member| !it.is_static && site.types.is_accessible(it, site.node);
    let fields = members
        .fields
        .iter()
        .filter(usable)
        .map(|it| (it, it.name.to_string()));
    let calls = members
        .methods
        .iter()
        .filter(usable)
        .filter(|it| is_query(it))
        .map(|it| (it, format!("{}()", it.name)));
    let selection = |(member, text): (&Member, String)| {
        let weight = holder.relevance()
            * if matches!(&*member.name, "length" | "size") {
                0.3
            } else {
                0.04 * site.idioms.popularity(&member.name)
            };
        Term::new(
            holder.code.select(&text),
            &member.name,
            member.result.clone(),
            Origin::Composed,
            weight,
        )
    };
    fields.chain(calls).map(selection).collect()
}

/// A method that takes nothing, and by its name changes nothing.
pub(super) fn is_query(method: &Member) -> bool {
    const OTHERS: [&str; 14] = [
        "next",
        "pop",
        "poll",
        "remove",
        "read",
        "clone",
        "hashCode",
        "getClass",
        "toString",
        "take",
        "detach",
        "clear",
        "<",
        "increment",
    ];
    method.parameters.is_empty()
        && method.result.is_value()
        && !OTHERS.iter().any(|it| method.name.starts_with(it))
}
