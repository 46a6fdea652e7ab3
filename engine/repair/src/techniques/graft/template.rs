//! Translation with types: a donor's code with holes for its variables, filled in several ways.
//!
//! ```java
//! if (order.isPaid() && total > 0)      // a donor
//! $0.isPaid() && $1 > 0                 // its template; $0 is an Order, $1 a long
//! refund.isPaid() && amount > 0         // one filling, at a site that has those
//! ```

use graft_syntax::{Field, Kind, Member, Node, Role, Type, Types};

use super::code::resemblance;
use super::site::{Site, is_value, is_written};
use super::terms::Term;

const MOST_HOLES: usize = 5;
const FILLINGS: usize = 4;
/// A class that must be spelled with its package reads badly, and is seldom what is missing.
const UNIMPORTED: f64 = 0.3;

pub(super) struct Template<'a> {
    pub(super) donor: Node<'a>,
    parts: Vec<Part>,
    pub(super) holes: Vec<Hole<'a>>,
    /// What it selects from its values, which the site must be allowed to see.
    selected: Vec<Member>,
}

pub(super) struct Hole<'a> {
    name: &'a str,
    pub(super) of: Type,
    is_written: bool,
}

enum Part {
    Text(String),
    Hole(usize),
    Class(Type),
    /// A method or a static field, named without a qualifier.
    Member(Member),
    This(Type),
}

impl<'a> Template<'a> {
    /// `None` if the donor cannot leave its place.
    pub(super) fn of(donor: Node<'a>, types: &Types<'a>) -> Option<Self> {
        let mut template = Self {
            donor,
            parts: Vec::new(),
            holes: Vec::new(),
            selected: Vec::new(),
        };
        let (mut depth, mut previous) = (0usize, None::<Node<'a>>);
        for node in donor.descendants() {
            if matches!(
                node.kind(),
                Kind::Lambda | Kind::ClassBody | Kind::Gap | Kind::Super | Kind::Labeled
            ) {
                return None;
            } else if !node.is_leaf() {
                continue;
            }
            depth = depth.saturating_sub((node.text() == "}").into());
            if let Some(previous) = previous.replace(node) {
                let gap = &donor.file().text()[previous.span().end..node.span().start];
                if gap.contains(['\n', '\r']) && matches!(previous.text(), ";" | "{" | "}") {
                    template.write(&format!("\n{}", "\t".repeat(depth)));
                } else if !gap.is_empty() && node.text() != "." && previous.text() != "(" {
                    template.write(" ");
                }
            }
            depth += usize::from(node.text() == "{");
            template.add(node, types)?;
        }
        (template.holes.len() <= MOST_HOLES).then_some(template)
    }

    fn write(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => *last += text,
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }

    fn add(&mut self, token: Node<'a>, types: &Types<'a>) -> Option<()> {
        let (parent, role) = (token.parent()?, token.name().map(|it| it.role));
        let is_first = parent.span().start == token.span().start
            || !matches!(
                parent.kind(),
                Kind::FieldAccess | Kind::QualifiedType | Kind::Call
            );
        let is_own = token
            .variable()
            .is_some_and(|it| self.donor.contains(it.name));
        let part = match role {
            None if token.kind() == Kind::This => Part::This(types.this_at(token)),
            Some(Role::Method)
                if parent.kind() == Kind::Call && parent.child(Field::Object).is_none() =>
            {
                Part::Member(types.callee(parent)?)
            }
            Some(Role::Variable) if is_value(token) && !is_own => {
                match (types.field_of(token), types.of(token)) {
                    (Some(field), _) if field.is_static => Part::Member(field),
                    (_, Type::Unknown) => {
                        Part::Class(Some(types.resolve(token)).filter(Type::is_value)?)
                    }
                    (_, of) => self.hole(token, of),
                }
            }
            Some(Role::Type) if is_first => {
                Part::Class(Some(types.resolve(token)).filter(Type::is_value)?)
            }
            _ => {
                match role {
                    Some(Role::Method) => self.selected.extend(types.callee(parent)),
                    Some(_) if token.field() == Field::Member => {
                        self.selected.extend(types.field_of(parent))
                    }
                    _ => {}
                }
                self.write(token.text());
                return Some(());
            }
        };
        self.parts.push(part);
        Some(())
    }

    fn hole(&mut self, token: Node<'a>, of: Type) -> Part {
        let name = token.text();
        let index = self
            .holes
            .iter()
            .position(|it| it.name == name)
            .unwrap_or_else(|| {
                self.holes.push(Hole {
                    name,
                    of,
                    is_written: false,
                });
                self.holes.len() - 1
            });
        self.holes[index].is_written |= is_written(token);
        Part::Hole(index)
    }

    /// The same for donors that differ only in the names of their variables.
    pub(super) fn shape(&self) -> (String, Vec<Type>) {
        let part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Hole(index) => format!("${index}"),
            Part::Class(of) | Part::This(of) => {
                of.class_name().map(|it| it.to_string()).unwrap_or_default()
            }
            Part::Member(member) => format!("{}#{}", member.owner, member.name),
        };
        (
            self.parts.iter().map(part).collect(),
            self.holes.iter().map(|it| it.of.clone()).collect(),
        )
    }

    /// The likeliest texts of it at a site, each with a weight of up to 1.
    pub(super) fn fill(&self, site: &Site<'_, 'a>) -> Vec<(f64, String)> {
        self.fill_around(site, None)
    }

    /// With one hole already taken by some text.
    pub(super) fn fill_around(
        &self,
        site: &Site<'_, 'a>,
        given: Option<(usize, &str)>,
    ) -> Vec<(f64, String)> {
        let mut fillings: Vec<(f64, Vec<&str>)> = vec![(1.0, Vec::new())];
        for (index, hole) in self.holes.iter().enumerate() {
            let choices: Vec<(f64, &str)> = match given {
                Some((taken, text)) if taken == index => vec![(1.0, text)],
                _ => site
                    .terms
                    .iter()
                    .filter_map(|term| Some((hole.suits(term, site)?, term.code.text.as_str())))
                    .collect(),
            };
            let extended = fillings.iter().flat_map(|(weight, taken)| {
                let free = choices.iter().filter(|(_, text)| !taken.contains(text));
                free.map(move |(own, text)| (weight * own, [taken.as_slice(), &[text]].concat()))
            });
            fillings = extended.collect();
            fillings.sort_by(|a, b| b.0.total_cmp(&a.0));
            fillings.truncate(FILLINGS);
        }
        let is_allowed = !fillings.is_empty()
            && self
                .selected
                .iter()
                .all(|it| site.types.is_accessible(it, site.node));
        let spelled = is_allowed.then(|| {
            self.parts
                .iter()
                .map(|part| part.spell(site))
                .collect::<Option<Vec<_>>>()
        });
        let Some(spelled) = spelled.flatten() else {
            return Vec::new();
        };
        let is_foreign = |(part, text): (&Part, &String)| {
            !matches!(part, Part::Text(_))
                && text.contains('.')
                && text.starts_with(char::is_lowercase)
        };
        let penalty = if std::iter::zip(&self.parts, &spelled).any(is_foreign) {
            UNIMPORTED
        } else {
            1.0
        };
        let text = |values: &[&str]| -> String {
            let pieces = std::iter::zip(&self.parts, &spelled).map(|(part, text)| match part {
                Part::Hole(index) => values[*index],
                _ => text,
            });
            pieces.collect()
        };
        fillings
            .iter()
            .map(|(weight, values)| (weight * penalty, text(values)))
            .collect()
    }
}

impl Hole<'_> {
    fn suits<'a>(&self, term: &Term<'a>, site: &Site<'_, 'a>) -> Option<f64> {
        let is_same = term.name == self.name && term.is_variable();
        let is_near = is_same || term.is_mentioned || term.is_near();
        if !is_near
            || (self.is_written && !term.is_assignable)
            || term.code.precedence < graft_syntax::Precedence::PRIMARY
        {
            return None;
        }
        let is_exact = term.of == self.of;
        (is_exact
            || (self.of.is_reference()
                && !self.of.is_object()
                && term.of.is_reference()
                && site.types.fits(&term.of, &self.of)))
        .then(|| {
            // Any number fits a number's hole, so its type says little.
            let telling = if self.of.is_reference() { 0.6 } else { 0.15 };
            let by_name = resemblance(self.name, &term.name).sqrt();
            if is_same {
                1.0
            } else {
                (telling * term.relevance() * by_name * if is_exact { 1.0 } else { 0.6 }).min(0.9)
            }
        })
    }
}

impl Part {
    fn spell<'a>(&self, site: &Site<'_, 'a>) -> Option<String> {
        let types = site.types;
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Hole(_) => Some(String::new()),
            Self::Class(of) => types.spell(of, site.node),
            Self::This(of) => (types.has_this(site.node)
                && types.fits(&types.this_at(site.node), of))
            .then(|| "this".to_owned()),
            Self::Member(member) => {
                let mut visible = site.visible.methods.iter().chain(&site.visible.fields);
                if visible.any(|it| {
                    it.name == member.name
                        && it.parameters.len() == member.parameters.len()
                        && (it.owner == member.owner || !member.is_static)
                }) {
                    return Some(member.name.to_string());
                }
                (member.is_static && types.is_accessible(member, site.node)).then_some(())?;
                Some(format!(
                    "{}.{}",
                    types.spell(&Type::class(&member.owner), site.node)?,
                    member.name
                ))
            }
        }
    }
}
