//! Another method or class for the same arguments, a setter for an assignment, or no call at all.
//!
//! ```java
//! name.indexOf('.')     →  name.lastIndexOf('.')
//! this.rate = rate;     →  setRate(rate);
//! add(clean(item))      →  add(item)
//! ```

use graft_syntax::{Field, Kind, Member, Node, Type};

use super::super::code::{Code, leading_name, resemblance};
use super::super::site::{Site, is_read, share, share_against};

pub(super) fn offer(site: &Site<'_, '_>) {
    let part = Site::per_place(site.of_kind(Kind::Call).count());
    for call in site.of_kind(Kind::Call) {
        rename(site, call, 0.1 * part);
        if is_read(call) {
            let wanted = site.types.wanted_for(call);
            for inner in call
                .arguments()
                .chain(call.child(Field::Object))
                .filter(|&it| site.types.fits(&site.of(it), &wanted))
            {
                site.replace("drop-call", 0.008 * part, call, &Code::of(inner));
            }
        }
    }
    for assignment in site
        .of_kind(Kind::Assignment)
        .filter(|it| it.operator() == Some("=") && !is_read(*it))
    {
        use_setter(site, assignment);
    }
    site.of_kind(Kind::New)
        .for_each(|it| construct_another(site, it));
}

fn rename<'a>(site: &Site<'_, 'a>, call: Node<'a>, chance: f64) {
    let (types, Some(name)) = (site.types, call.child(Field::Name)) else {
        return;
    };
    let receiver = call.child(Field::Object).map(|it| types.receiver(it));
    let members = receiver.as_ref().map(|it| types.members_of(&it.0));
    let methods = members
        .as_ref()
        .map_or(&site.visible.methods, |it| &it.methods);
    let arguments: Vec<Type> = call.arguments().map(|it| site.of(it)).collect();
    let (own, wanted, old) = (site.of(call), types.wanted_for(call), types.callee(call));
    let is_other = |it: &&Member| {
        *it.name != *name.text()
            && &*it.name != Member::CONSTRUCTOR
            && (it.is_static || !receiver.as_ref().is_some_and(|it| it.1))
            && !matches!(&*it.name, "wait" | "notify" | "notifyAll" | "hashCode")
            && types.is_accessible(it, call)
    };
    let fitting = methods
        .iter()
        .filter(is_other)
        .filter_map(|it| types.apply(it, &arguments));
    let fitting = fitting.filter(|it| !is_read(call) || types.may_fit(&it.result, &wanted));
    let weigh = |it: &Member| {
        let is_recursion = receiver.is_none() && Some(&*it.name) == site.member.name_text();
        let is_twin = it.result == own
            && old
                .as_ref()
                .is_none_or(|old| old.parameters == it.parameters);
        // The method around the call often is the name that was meant.
        let likeness = resemblance(name.text(), &it.name).powf(1.5)
            * resemblance(site.member.name_text().unwrap_or_default(), &it.name).sqrt();
        0.1 * likeness
            * site.idioms.popularity(&it.name).sqrt()
            * if is_twin { 1.0 } else { 0.25 }
            * if is_recursion { 0.5 } else { 1.0 }
    };
    for (chance, method) in share_against(1.5, chance, fitting.map(|it| (weigh(&it), it))) {
        site.respell("replace-name", chance, name, &method.name);
    }
}

fn use_setter<'a>(site: &Site<'_, 'a>, assignment: Node<'a>) {
    let Some((left, right)) = assignment
        .child(Field::Left)
        .zip(assignment.child(Field::Right))
    else {
        return;
    };
    let wanted = format!("set{}", leading_name(left).to_lowercase());
    let is_setter = |it: &&Member| {
        it.name.to_lowercase() == wanted
            && it.parameters.len() == 1
            && Some(&*it.name) != site.member.name_text()
    };
    if let Some(setter) = site
        .visible
        .methods
        .iter()
        .find(is_setter)
        .filter(|_| left.variable().is_none_or(|it| it.is_field))
    {
        site.respell(
            "use-setter",
            0.05,
            assignment,
            &format!("{}({})", setter.name, right.text()),
        );
    }
}

/// Another class that the file constructs somewhere.
fn construct_another<'a>(site: &Site<'_, 'a>, new: Node<'a>) {
    let class_of = |it: Node<'a>| {
        it.child(Field::Type)?
            .tokens()
            .next()
            .filter(|_| it.kind() == Kind::New && it.child_of_kind(Kind::ClassBody).is_none())
    };
    let Some(old) = class_of(new) else { return };
    let wanted = match site.node.kind() {
        Kind::Throw => Type::class("java.lang.Throwable"),
        _ => site.types.wanted_for(new),
    };
    let mut others: Vec<_> = new
        .file()
        .root()
        .descendants()
        .filter_map(class_of)
        .filter(|it| it.text() != old.text())
        .collect();
    others.sort_by_key(|it| it.text());
    others.dedup_by_key(|it| it.text());
    others.retain(|&it| site.types.fits(&site.types.resolve(it), &wanted));
    for (chance, other) in share(
        0.02,
        others
            .into_iter()
            .map(|it| (0.3 * resemblance(old.text(), it.text()), it)),
    ) {
        site.offer_from(Some(other), "replace-class", chance, || {
            Code::of(other).in_place_of(old)
        });
    }
}
