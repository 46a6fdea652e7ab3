//! Another literal, or a value that is off by one.
//!
//! ```java
//! return true;          →  return false;
//! copy(from, middle)    →  copy(from, middle + 1)
//! ```

use graft_syntax::{Field, Kind, Node, Primitive};

use super::super::code::Code;
use super::super::site::{Site, is_read, share};

pub(super) fn offer(site: &Site<'_, '_>) {
    let part = Site::per_place(
        site.expressions
            .iter()
            .filter(|it| it.kind().is_literal())
            .count(),
    );
    for &node in &site.expressions {
        match node.kind() {
            Kind::Boolean if node.field() != Field::Condition => {
                site.respell(
                    "change-literal",
                    0.05 * part,
                    node,
                    if node.text() == "true" {
                        "false"
                    } else {
                        "true"
                    },
                );
            }
            Kind::Number => number(site, node, part),
            _ => {}
        }
        if matches!(node.kind(), Kind::Number | Kind::Character | Kind::String) {
            borrow(site, node, part);
        }
    }
    let counts: Vec<_> = site
        .expressions
        .iter()
        .copied()
        .filter(|&it| is_count(site, it))
        .collect();
    let part = Site::per_place(counts.len());
    for node in counts {
        let is_whole = !node
            .parent()
            .is_some_and(|it| it.kind() == Kind::Binary && site.of(it).is_numeric());
        let chance = part
            * if is_whole { 0.01 } else { 0.002 }
            * if site.threw("IndexOutOfBounds") {
                2.0
            } else {
                1.0
            };
        for operator in ["+", "-"] {
            site.replace(
                "off-by-one",
                chance,
                node,
                &Code::of(node).with(operator, "1"),
            );
        }
    }
}

fn is_count<'a>(site: &Site<'_, 'a>, node: Node<'a>) -> bool {
    let is_adjusted = |it: Node<'_>| {
        it.kind() == Kind::Binary
            && matches!(it.operator(), Some("+" | "-"))
            && it.parts().any(|it| it.kind() == Kind::Number)
    };
    is_read(node)
        && matches!(
            site.of(node).primitive(),
            Some(Primitive::Int | Primitive::Long)
        )
        && !matches!(node.kind(), Kind::Number | Kind::Parenthesized)
        && node.field() != Field::Object
        && !is_adjusted(node)
        && !node.parent().is_some_and(is_adjusted)
        && !site
            .types
            .field_of(node)
            .is_some_and(|it| it.is_static && it.is_final)
}

fn number<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    let text = node.text();
    // A loop that skips its first element hides a failure more often than it mends one.
    let starts_loop = text == "0" && node.ancestors().any(|it| it.field() == Field::Init);
    let part = part * if starts_loop { 0.1 } else { 1.0 };
    let change = |chance: f64, new: String| {
        site.replace("change-literal", chance * part, node, &Code::primary(new))
    };
    if site.of(node).is_integral() {
        let digits = text.trim_end_matches(['l', 'L']);
        let (suffix, plain) = (&text[digits.len()..], digits.replace('_', ""));
        let (value, is_hex) = match plain.get(..2) {
            Some("0x" | "0X") => (i64::from_str_radix(&plain[2..], 16), true),
            _ => (plain.parse::<i64>(), false),
        };
        let Ok(value) = value else { return };
        let spell = |it: i64| {
            if is_hex && it >= 0 {
                format!("{}{it:x}{suffix}", &plain[..2])
            } else {
                format!("{it}{suffix}")
            }
        };
        let others = [
            (0.016, value.checked_add(1)),
            (0.016, value.checked_sub(1)),
            (0.003, Some(0)),
            (0.003, Some(1)),
            (0.002, value.checked_mul(2)),
            (0.001, Some(value / 2)),
        ];
        let decades = [(0.004, value.checked_mul(10)), (0.004, Some(value / 10))]
            .into_iter()
            .filter(|_| value % 10 == 0);
        for (chance, other) in others.into_iter().chain(decades) {
            other
                .into_iter()
                .for_each(|it| change(chance * if it < 0 { 0.3 } else { 1.0 }, spell(it)));
        }
        return;
    }
    let digits = text.trim_end_matches(['f', 'F', 'd', 'D']);
    let Ok(value) = digits.parse::<f64>() else {
        return;
    };
    let is_tolerance = value > 0.0 && value < 1e-3;
    let others: &[(f64, f64)] = match is_tolerance {
        true => &[
            (0.012, 1e-14),
            (0.008, value / 1e3),
            (0.006, value / 10.0),
            (0.004, value * 10.0),
            (0.003, value * 1e3),
        ],
        false => &[
            (0.004, 0.0),
            (0.004, 1.0),
            (0.003, value + 1.0),
            (0.003, value * 2.0),
            (0.003, value / 2.0),
            (0.002, value * 10.0),
            (0.002, value / 10.0),
        ],
    };
    for (chance, other) in others.iter().filter(|it| it.1 != value) {
        // Through text, so that a tenth of 1e-9 is not 1.0000000000000002e-10.
        let rounded: f64 = format!("{other:.12e}").parse().unwrap_or(*other);
        change(*chance, format!("{rounded:?}{}", &text[digits.len()..]));
    }
}

/// A literal of the same kind from the same file, the nearer the likelier.
fn borrow<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    let is_like = |it: &Node<'a>| {
        it.kind() == node.kind()
            && it.text() != node.text()
            && it.text().len() < 24
            && site.of(*it) == site.of(node)
    };
    let mut others: Vec<_> = node.file().root().descendants().filter(is_like).collect();
    others.sort_by_key(|it| it.id().abs_diff(node.id()));
    let weighed = others
        .into_iter()
        .take(12)
        .map(|it| (if site.member.contains(it) { 0.5 } else { 0.1 }, it));
    for (chance, other) in share(0.008 * part, weighed) {
        site.offer_from(Some(other), "change-literal", chance, || {
            Code::of(other).in_place_of(node)
        });
    }
}
