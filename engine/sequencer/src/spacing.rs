//! Writes tokens as people would.

use std::ops::Range;

use graft_syntax::{Edit, Node};

/// Replaces the `marked` ones of `old` by `new`, and leaves the text of their common ends alone.
pub(crate) fn edit(old: &[Node<'_>], marked: Range<usize>, new: &[&str]) -> Edit {
    let own = &old[marked.clone()];
    let is_same = |(old, new): &(&Node<'_>, &&str)| old.text() == **new;
    let head = std::iter::zip(own, new).take_while(is_same).count();
    let tail = std::iter::zip(own[head..].iter().rev(), new[head..].iter().rev())
        .take_while(is_same)
        .count();
    let start = if head > 0 {
        own[head - 1].span().end
    } else {
        own[0].span().start
    };
    let end = if tail > 0 {
        own[own.len() - tail].span().start
    } else {
        own[own.len() - 1].span().end
    };
    let (source, changed) = (own[0].file().text(), head..new.len() - tail);
    let old_gap = |after: usize| {
        own.get(after + 1)
            .map(|next| &source[own[after].span().end..next.span().start])
    };
    // A line break or a comment beside the new tokens stays.
    let gap_before = |place: usize| {
        let kept = match own.len() - tail {
            _ if changed.is_empty() => None,
            end if place == changed.end => end.checked_sub(1).and_then(old_gap),
            end if place == changed.start && head < end => old_gap(head - 1),
            _ => None,
        };
        kept.filter(|it| it.len() > 1)
            .unwrap_or(if is_spaced(&new[..place], new[place]) {
                " "
            } else {
                ""
            })
    };
    let mut text = String::new();
    let up_to_the_next = new.iter().enumerate().take(changed.end + 1);
    for (place, token) in up_to_the_next.skip(changed.start) {
        text += if place > 0 { gap_before(place) } else { "" };
        text += if place < changed.end { token } else { "" };
    }
    Edit::new(start.min(end)..end, text)
}

fn is_spaced(before: &[&str], next: &str) -> bool {
    let [earlier @ .., last] = before else {
        return false;
    };
    let follows_operand = |tokens: &[&str]| tokens.last().is_some_and(|it| ends_operand(it));
    match (*last, next) {
        ("-", "-" | "--") | ("+", "+" | "++") => true,
        ("(" | "[" | "." | "::" | "!" | "~" | "@", _)
        | (_, ")" | "]" | "[" | "," | ";" | "." | "::" | "...") => false,
        ("-" | "+" | "++" | "--", _) if !follows_operand(earlier) => false,
        (_, "<") => !is_type(last),
        ("<", _) | (_, ">") => open_type_arguments(before) == 0,
        (">", "(") => open_type_arguments(earlier) == 0,
        (")", "(") => true,
        (_, "(" | "++" | "--") => !ends_operand(last),
        _ => true,
    }
}

fn ends_operand(token: &str) -> bool {
    const KEYWORDS: [&str; 12] = [
        "assert",
        "case",
        "catch",
        "else",
        "for",
        "if",
        "return",
        "switch",
        "synchronized",
        "throw",
        "try",
        "while",
    ];
    token.ends_with(|it: char| it.is_alphanumeric() || ")]_$\"'".contains(it))
        && !KEYWORDS.contains(&token)
}

fn is_type(token: &str) -> bool {
    token.starts_with(char::is_uppercase) && token.contains(char::is_lowercase)
}

fn open_type_arguments(tokens: &[&str]) -> usize {
    tokens.windows(2).fold(0, |open, pair| match pair[1] {
        "<" if is_type(pair[0]) => open + 1,
        ">" => usize::saturating_sub(open, 1),
        _ => open,
    })
}
