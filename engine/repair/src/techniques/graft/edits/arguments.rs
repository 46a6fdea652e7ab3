//! Arguments swapped, or added or dropped to reach another overload.
//!
//! ```java
//! range(high, low)      →  range(low, high)
//! format(date)          →  format(date, locale)
//! ```

use graft_syntax::{Edit, Field, Kind, Member, Node, Type};

use super::super::code::{leading_name, resemblance, without};
use super::super::site::{Site, share};
use super::operators::swap;

const MOST_ARGUMENTS: usize = 10;

pub(super) fn offer(site: &Site<'_, '_>) {
    let calls = site.of_kind(Kind::Call).chain(site.of_kind(Kind::New));
    let calls: Vec<_> = calls
        .chain(Some(site.node).filter(|it| it.kind() == Kind::ConstructorCall))
        .collect();
    let part = Site::per_place(calls.len());
    for call in calls {
        let (nodes, Some(list)): (Vec<_>, _) =
            (call.arguments().collect(), call.child(Field::Arguments))
        else {
            continue;
        };
        if nodes.len() <= MOST_ARGUMENTS {
            let types = nodes.iter().map(|&it| site.of(it)).collect();
            let call = Call {
                site,
                list,
                nodes,
                types,
                overloads: site.types.overloads(call),
                callee: site.types.callee(call),
                part,
            };
            call.swap();
            call.drop_one();
            call.add_one();
            call.rotate();
            call.name_by_parameters();
        }
    }
}

struct Call<'c, 's, 'a> {
    site: &'c Site<'s, 'a>,
    list: Node<'a>,
    nodes: Vec<Node<'a>>,
    types: Vec<Type>,
    overloads: Vec<Member>,
    callee: Option<Member>,
    part: f64,
}

impl Call<'_, '_, '_> {
    fn accepts(&self, types: &[Type]) -> bool {
        self.overloads
            .iter()
            .any(|it| self.site.types.apply(it, types).is_some())
    }

    fn parameter_name(&self, index: usize) -> &str {
        self.callee
            .as_ref()
            .and_then(|it| it.parameter_names.get(index))
            .map_or("", |it| it)
    }

    fn swap(&self) {
        let is_symmetric = self
            .callee
            .as_ref()
            .is_some_and(|it| matches!(&*it.name, "max" | "min" | "equals"));
        let pairs = (0..self.nodes.len())
            .flat_map(|one| (one + 1..self.nodes.len()).map(move |other| (one, other)));
        let weighed = pairs.filter(|_| !is_symmetric).filter_map(|(one, other)| {
            let mut types = self.types.clone();
            types.swap(one, other);
            let fit = |argument: usize, parameter| {
                resemblance(
                    leading_name(self.nodes[argument]),
                    self.parameter_name(parameter),
                )
            };
            let gain =
                (fit(one, other) * fit(other, one) / (fit(one, one) * fit(other, other))).sqrt();
            (self.types[one] == self.types[other] || self.accepts(&types))
                .then_some((gain, (one, other)))
        });
        for (chance, (one, other)) in share(0.045 * self.part, weighed) {
            swap(
                self.site,
                "swap-arguments",
                chance,
                self.nodes[one],
                self.nodes[other],
            );
        }
    }

    fn drop_one(&self) {
        for (index, node) in self.nodes.iter().enumerate() {
            let mut types = self.types.clone();
            types.remove(index);
            if self.accepts(&types) {
                self.site
                    .offer("drop-argument", 0.02 * self.part, || without(*node));
            }
        }
    }

    fn add_one(&self) {
        let (site, count) = (self.site, self.nodes.len());
        let mut choices = Vec::new();
        for overload in self
            .overloads
            .iter()
            .filter(|it| it.parameters.len() == count + 1)
        {
            for (index, wanted) in overload.parameters.iter().enumerate() {
                let mut types = self.types.clone();
                types.insert(index, wanted.clone());
                if site.types.apply(overload, &types).is_none() {
                    continue;
                }
                let name = overload.parameter_names.get(index).map_or("", |it| it);
                let position = if index == count { 1.0 } else { 0.5 };
                let terms = site
                    .fitting(wanted)
                    .filter(|it| self.nodes.iter().all(|own| own.text() != it.code.text));
                choices.extend(terms.map(|it| {
                    (
                        position * it.weight * resemblance(name, &it.name),
                        (index, it.code.text.as_str()),
                    )
                }));
                let literals: &[&str] = if wanted.is_boolean() {
                    &["true", "false"]
                } else if wanted.is_numeric() {
                    &["0", "1"]
                } else {
                    &["null"]
                };
                choices.extend(literals.iter().map(|it| {
                    (
                        position * if wanted.is_reference() { 0.05 } else { 0.4 },
                        (index, *it),
                    )
                }));
            }
        }
        for (chance, (index, text)) in share(0.06 * self.part, choices) {
            site.offer("add-argument", chance, || {
                match (self.nodes.get(index), self.nodes.last()) {
                    (Some(next), _) => {
                        Edit::new(next.span().start..next.span().start, format!("{text}, "))
                    }
                    (None, Some(last)) => {
                        Edit::new(last.span().end..last.span().end, format!(", {text}"))
                    }
                    (None, None) => Edit::new(self.list.span(), format!("({text})")),
                }
            });
        }
    }

    fn rewrite(&self, operator: &'static str, chance: f64, texts: &[&str]) {
        self.site.offer(operator, chance, || {
            Edit::new(self.list.span(), format!("({})", texts.join(", ")))
        });
    }

    /// Overloads often take the same things with one of them at the other end.
    fn rotate(&self) {
        for steps in [1, self.nodes.len().saturating_sub(1)]
            .into_iter()
            .filter(|_| self.nodes.len() > 2)
        {
            let (mut types, mut texts): (_, Vec<_>) = (
                self.types.clone(),
                self.nodes.iter().map(|it| it.text()).collect(),
            );
            types.rotate_left(steps);
            texts.rotate_left(steps);
            if self.accepts(&types) {
                self.rewrite(
                    "swap-arguments",
                    self.part * if types == self.types { 0.002 } else { 0.03 },
                    &texts,
                );
            }
        }
    }

    /// Gives each parameter the local variable of its own name, where there is one.
    fn name_by_parameters(&self) {
        let namesake = |(index, node): (usize, &Node<'_>)| {
            let is_it = |it: &&super::super::terms::Term<'_>| {
                it.code.text == self.parameter_name(index) && it.of == self.types[index]
            };
            self.site
                .terms
                .iter()
                .find(is_it)
                .filter(|_| node.is_leaf())
                .map_or(node.text(), |it| &it.code.text)
                .to_owned()
        };
        let texts: Vec<String> = self.nodes.iter().enumerate().map(namesake).collect();
        if std::iter::zip(&texts, &self.nodes)
            .filter(|(new, old)| *new != old.text())
            .count()
            > 1
        {
            self.rewrite(
                "replace-value",
                0.05 * self.part,
                &texts.iter().map(String::as_str).collect::<Vec<_>>(),
            );
        }
    }
}
