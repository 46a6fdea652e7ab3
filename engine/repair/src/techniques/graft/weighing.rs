//! What bears on a proposal's chance whatever made it: its size, its side effects, its repeats.

use std::hash::BuildHasher;

use graft_syntax::{Edit, Kind, Node};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::familiarity::tokens;
use super::site::is_value;
use crate::proposal::Proposal;

const ORPHANS: f64 = 0.05;
/// In tokens.
const SMALL_EDIT: f64 = 12.0;

/// A fix seldom leaves a variable without a use.
pub(super) fn discount_orphaning(proposals: &mut [Proposal<'_>], member: Node<'_>) {
    let sole_uses = sole_uses(member);
    for proposal in proposals {
        let Edit { span, text } = &proposal.edit;
        let is_lost = |(declared, used): &(Node<'_>, Node<'_>)| {
            span.contains(&used.span().start)
                && !span.contains(&declared.span().start)
                && tokens(text).all(|it| it != used.text())
        };
        proposal.likelihood *= if sole_uses.iter().any(is_lost) {
            ORPHANS
        } else {
            1.0
        };
    }
}

/// A factor for a donor's edit, which may be of any size: fixes mostly change a few tokens.
pub(super) fn smallness(proposal: &Proposal<'_>) -> f64 {
    let old = &proposal.target.file().text()[proposal.edit.span.clone()];
    let mut balance = FxHashMap::<&str, i32>::default();
    tokens(old).for_each(|it| *balance.entry(it).or_default() -= 1);
    tokens(&proposal.edit.text).for_each(|it| *balance.entry(it).or_default() += 1);
    let changed: i32 = balance.values().map(|it| it.abs()).sum();
    let is_whole_method = proposal
        .target
        .enclosing_method()
        .and_then(Node::body)
        .is_some_and(|it| it.span() == proposal.edit.span);
    (SMALL_EDIT / f64::from(changed)).min(1.0) * if is_whole_method { 0.3 } else { 1.0 }
}

/// Each local that is used once, as declared and as used.
fn sole_uses(member: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let mut uses = FxHashMap::<_, Vec<_>>::default();
    for name in member
        .tokens()
        .filter(|&it| it.kind() == Kind::Identifier && is_value(it))
    {
        if let Some(local) = name.variable().filter(|it| !it.is_field) {
            uses.entry(local.name).or_default().push(name);
        }
    }
    uses.into_iter()
        .filter(|it| it.1.len() == 1)
        .map(|(declared, uses)| (declared, uses[0]))
        .collect()
}

/// An edit that several sources agree on has all their chances, and a donor if any has one.
pub(super) fn merged(proposals: Vec<Proposal<'_>>) -> Vec<Proposal<'_>> {
    let (mut distinct, mut places) = (Vec::<Proposal<'_>>::new(), FxHashMap::default());
    for mut proposal in proposals {
        let Some(identity) = identity(&proposal) else {
            continue;
        };
        let index = *places.entry(identity).or_insert(distinct.len());
        let Some(known) = distinct.get_mut(index) else {
            distinct.push(proposal);
            continue;
        };
        if proposal.likelihood > known.likelihood {
            std::mem::swap(known, &mut proposal);
        }
        if proposal.operator == "negate-condition" {
            known.operator = proposal.operator;
        }
        known.likelihood += proposal.likelihood;
        known.donor = known.donor.take().or(proposal.donor);
    }
    distinct
}

/// The same for edits that differ only in layout, or in how much they keep; `None` if it changes nothing.
pub(super) fn identity(proposal: &Proposal<'_>) -> Option<u64> {
    let of_edit = |(place, edit): (Node<'_>, &Edit)| {
        let text = place.file().text();
        // From the start of the line, so that an edit's own bounds do not matter.
        let start = text[..edit.span.start]
            .rfind(['\n', '\r'])
            .map_or(0, |it| it + 1);
        let end = text[edit.span.end..]
            .find(['\n', '\r'])
            .map_or(text.len(), |it| edit.span.end + it);
        let changed = [
            &text[start..edit.span.start],
            &edit.text,
            &text[edit.span.end..end],
        ]
        .concat();
        let (old, new): (Vec<&str>, Vec<&str>) = (
            tokens(&text[start..end]).collect(),
            tokens(&changed).collect(),
        );
        let head = std::iter::zip(&old, &new)
            .take_while(|(a, b)| a == b)
            .count();
        let tail = std::iter::zip(old[head..].iter().rev(), new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let at = old
            .get(head)
            .map_or(end, |it| it.as_ptr().addr() - text.as_ptr().addr());
        let is_change =
            old != new || edit.text.contains(['"', '\'']) && text[edit.span.clone()] != edit.text;
        is_change.then(|| {
            FxBuildHasher.hash_one((
                place.file().path(),
                at,
                old.len() - head - tail,
                &new[head..new.len() - tail],
            ))
        })
    };
    proposal
        .edits()
        .map(of_edit)
        .try_fold(0u64, |sum, it| Some(sum.wrapping_add(it?)))
}
