//! A marked line in its context, and what it became.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) const BUG_START: &str = "<START_BUG>";
pub(crate) const BUG_END: &str = "<END_BUG>";
/// In tokens, as are these: the most that a sample's source has, and that its line has.
pub const MAX_CONTEXT: usize = 1000;
pub(crate) const MAX_LINE: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub source: Vec<String>,
    pub target: Vec<String>,
}

/// The tokens between the markers.
pub(crate) fn marked<T: AsRef<str>>(source: &[T]) -> Range<usize> {
    let find = |marker| source.iter().position(|it| it.as_ref() == marker);
    match (find(BUG_START), find(BUG_END)) {
        (Some(start), Some(end)) if start < end => start + 1..end,
        _ => 0..0,
    }
}

/// The part of `source` that fits `limit`. Whole chunks go, which end at `;` or `}`, so that about
/// twice as many stay before the line as after it. The line and its markers always stay.
pub(crate) fn truncated<T: AsRef<str>>(source: &[T], limit: usize) -> &[T] {
    let line = marked(source);
    let line = line.start.saturating_sub(1)..(line.end + 1).min(source.len());
    let ends = |places: Range<usize>| {
        places
            .filter(|&it| matches!(source[it].as_ref(), ";" | "}"))
            .map(|it| it + 1)
            .collect::<Vec<_>>()
    };
    let (before, after) = (ends(0..line.start), ends(line.end..source.len()));
    let (mut before, mut after, mut kept) = (&before[..], &after[..], 0..source.len());
    while kept.len() > limit {
        match (before, after) {
            (_, [rest @ .., _]) if 2 * after.len() > before.len() => {
                (after, kept.end) = (rest, rest.last().copied().unwrap_or(line.end));
            }
            ([first, rest @ ..], _) => (before, kept.start) = (rest, *first),
            _ => {
                kept.end = line.end.max(kept.start + limit);
                kept.start = line.start.min(kept.end - limit);
                break;
            }
        }
    }
    &source[kept]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twice_as_much_stays_before_the_line_as_after_it() {
        let source: Vec<_> = "a ; b ; c ; d ; e ; <START_BUG> x <END_BUG> f ; g ; h ; i ;"
            .split(' ')
            .collect();
        assert_eq!(
            truncated(&source, 15).join(" "),
            "b ; c ; d ; e ; <START_BUG> x <END_BUG> f ; g ;"
        );
        assert_eq!(truncated(&source, 0).join(" "), "<START_BUG> x <END_BUG>");
    }

    #[test]
    fn the_line_always_stays_and_the_rest_fits() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let mut any = || {
                (0..random.usize(..25))
                    .map(|_| ["a", "b", "c", ";", "}"][random.usize(..5)])
                    .collect::<Vec<_>>()
            };
            let line = [vec![BUG_START, "x"], any(), vec![BUG_END]].concat();
            let source = [any(), line.clone(), any()].concat();
            let limit = random.usize(..70);
            let kept = truncated(&source, limit);
            assert_eq!(kept[marked(kept)], line[1..line.len() - 1]);
            assert!(kept.len() <= limit.max(line.len()), "{source:?} {limit}");
            assert!(source.len() > limit || kept == source);
        }
    }
}
