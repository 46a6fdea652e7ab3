//! One more `case` for a branch of a `switch`.
//!
//! ```java
//! case SATURDAY:        →  case SUNDAY: case SATURDAY:
//! ```

use graft_syntax::{Edit, Field, Kind, Node};

use super::super::site::{Site, share};

pub(super) fn offer(site: &Site<'_, '_>) {
    let Some(body) = site
        .node
        .body()
        .filter(|_| site.node.kind() == Kind::Switch)
    else {
        return;
    };
    let labels: Vec<_> = body
        .parts()
        .filter(|it| it.kind() == Kind::SwitchLabel)
        .collect();
    let Some(sample) = labels.iter().find_map(|it| it.parts().next()) else {
        return;
    };
    let (holder, prefix) = match (
        sample.child(Field::Object),
        site.node.child(Field::Condition),
    ) {
        (Some(class), _) => (site.types.receiver(class).0, format!("{}.", class.text())),
        (None, Some(subject)) if !site.of(subject).is_numeric() => {
            (site.of(subject), String::new())
        }
        _ => (site.types.this_at(site.node), String::new()),
    };
    let members = site.types.members_of(&holder);
    let name_of = |it: Node<'_>| {
        it.tokens()
            .last()
            .map_or(String::new(), |it| it.text().to_owned())
    };
    let taken: Vec<String> = labels
        .iter()
        .filter_map(|it| it.parts().next())
        .map(name_of)
        .collect();
    let Some(kind) = members.fields.iter().find(|it| *it.name == taken[0]) else {
        return;
    };
    let free = members.fields.iter().filter(|it| {
        it.is_static
            && it.is_final
            && it.result == kind.result
            && taken.iter().all(|name| **name != *it.name)
    });
    let weigh = |name: &str| {
        site.idioms.popularity(name)
            * if site.node.file().text().contains(name) {
                3.0
            } else {
                1.0
            }
    };
    let firsts: Vec<_> = labels
        .iter()
        .filter(|it| {
            it.text() != "default"
                && it
                    .previous_statement()
                    .is_none_or(|it| it.kind() != Kind::SwitchLabel)
        })
        .collect();
    for (chance, constant) in share(
        0.15 / firsts.len().max(1) as f64,
        free.map(|it| (weigh(&it.name), it)),
    ) {
        for &&first in &firsts {
            site.offer("add-case", chance, || {
                Edit::before(first, &format!("case {prefix}{}:", constant.name))
            });
        }
    }
}
