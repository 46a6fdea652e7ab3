//! Tokens as numbers.
//!
//! A source's rare tokens get *aliases*, such as the word for "the second name", counted outwards
//! from the marked line. So the network can tell them apart, and sees where one recurs. Those
//! that get none are numbered past the words, embed as unknown and can only be copied.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::sample::{BUG_END, BUG_START, Sample};

pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const PADDING: u32 = 1;
pub(crate) const START: u32 = 2;
pub(crate) const END: u32 = 3;
const SPECIAL: [&str; 4] = ["<unknown>", "<padding>", "<start>", "<end>"];
/// Each kind, and how many of each thousand words are its aliases.
const ALIASES: [(&str, usize); 5] = [
    ("name", 48),
    ("type", 20),
    ("constant", 14),
    ("string", 10),
    ("number", 8),
];

pub(crate) struct Vocabulary {
    pub(crate) words: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

#[derive(Debug, Clone, Hash)]
pub(crate) struct Encoded {
    pub(crate) source: Vec<u32>,
    /// It ends with [`END`].
    pub(crate) target: Vec<u32>,
}

/// The numbers that tokens have for one source.
pub(crate) struct Spelling<'a> {
    vocabulary: &'a Vocabulary,
    rare: FxHashMap<&'a str, u32>,
}

impl Vocabulary {
    /// `size` words beside the special four: any aliases, and the tokens that most samples have.
    pub(crate) fn of(samples: &[Sample], size: usize, has_aliases: bool) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for sample in samples {
            let distinct: FxHashSet<&str> = sample
                .source
                .iter()
                .chain(&sample.target)
                .map(String::as_str)
                .collect();
            distinct
                .into_iter()
                .filter(|it| !is_reserved(it) || [BUG_START, BUG_END].contains(it))
                .for_each(|it| *counts.entry(it).or_default() += 1);
        }
        let mut common = Vec::from_iter(counts);
        common.sort_unstable_by_key(|&(token, count)| (std::cmp::Reverse(count), token));
        let kinds = ALIASES.iter().filter(|_| has_aliases);
        let aliases =
            kinds.flat_map(|(kind, share)| (0..share * size / 1000).map(|it| alias(kind, it)));
        let words = aliases
            .chain(common.iter().map(|it| it.0.to_owned()))
            .take(size);
        Self::new(
            SPECIAL
                .map(str::to_owned)
                .into_iter()
                .chain(words)
                .collect(),
        )
    }

    pub(crate) fn new(words: Vec<String>) -> Self {
        Self {
            numbers: std::iter::zip(words.iter().cloned(), 0..).collect(),
            words,
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.words.starts_with(&SPECIAL.map(str::to_owned))
            && self.numbers.len() == self.words.len()
    }

    pub(crate) fn spelling<'a>(&'a self, source: &'a [String]) -> Spelling<'a> {
        let marked = crate::sample::marked(source);
        let mut places: Vec<usize> = (0..source.len()).collect();
        places
            .sort_by_key(|&it| marked.start.saturating_sub(it) + 2 * it.saturating_sub(marked.end));
        let (mut rare, mut counts, mut unnamed) = (
            FxHashMap::default(),
            [0; ALIASES.len()],
            self.words.len() as u32..,
        );
        for token in places
            .into_iter()
            .map(|it| source[it].as_str())
            .filter(|it| !self.numbers.contains_key(*it))
        {
            rare.entry(token).or_insert_with(|| {
                let named = kind(token).and_then(|kind| {
                    counts[kind] += 1;
                    self.numbers
                        .get(&alias(ALIASES[kind].0, counts[kind] - 1))
                        .copied()
                });
                named.or_else(|| unnamed.next()).unwrap_or(UNKNOWN)
            });
        }
        Spelling {
            vocabulary: self,
            rare,
        }
    }

    pub(crate) fn encode(&self, sample: &Sample, copies: bool) -> Encoded {
        let spelling = self.spelling(&sample.source);
        let sayable = |number: u32| {
            if copies || (number as usize) < self.words.len() {
                number
            } else {
                UNKNOWN
            }
        };
        let target = spelling.numbers(&sample.target).into_iter().map(sayable);
        Encoded {
            source: spelling.numbers(&sample.source),
            target: target.chain([END]).collect(),
        }
    }
}

impl<'a> Spelling<'a> {
    pub(crate) fn numbers(&self, tokens: &[String]) -> Vec<u32> {
        let number = |it: &String| {
            self.vocabulary
                .numbers
                .get(it)
                .or_else(|| self.rare.get(it.as_str()))
                .copied()
        };
        tokens
            .iter()
            .map(|it| number(it).unwrap_or(UNKNOWN))
            .collect()
    }

    /// The token of each number, where that is Java.
    pub(crate) fn tokens(&self) -> Vec<Option<&'a str>> {
        let mut tokens: Vec<_> = self
            .vocabulary
            .words
            .iter()
            .map(|it| Some(it.as_str()))
            .collect();
        tokens.resize(tokens.len() + self.rare.len(), None);
        self.rare
            .iter()
            .for_each(|(token, &number)| tokens[number as usize] = Some(token));
        tokens
            .into_iter()
            .map(|it| it.filter(|it| !is_reserved(it)))
            .collect()
    }
}

fn alias(kind: &str, ordinal: usize) -> String {
    format!("<{kind} {}>", ordinal + 1)
}

/// No token of Java looks like this.
fn is_reserved(word: &str) -> bool {
    word.starts_with('<') && word.ends_with('>')
}

/// Its place in [`ALIASES`].
fn kind(token: &str) -> Option<usize> {
    Some(match token.chars().next()? {
        '"' | '\'' => 3,
        '0'..='9' | '.' => 4,
        first if first.is_uppercase() && token.chars().any(char::is_lowercase) => 1,
        first if first.is_uppercase() => 2,
        first if first.is_alphabetic() || "_$".contains(first) => 0,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(source: &str, target: &str) -> Sample {
        let [source, target] =
            [source, target].map(|it| it.split(' ').map(str::to_owned).collect());
        Sample { source, target }
    }

    #[test]
    fn rare_tokens_are_named_outwards_from_the_line_and_spelled_back() {
        let vocabulary = Vocabulary::of(&[sample("<START_BUG> ( ) <END_BUG>", ";")], 1000, true);
        let seen = sample(
            "far near <START_BUG> own ( Type MAX \"s\" 7 % own ) <END_BUG>",
            "near ( % new ;",
        );
        let Encoded { source, target } = vocabulary.encode(&seen, true);
        let words = |numbers: &[u32]| {
            numbers
                .iter()
                .map(|&it| {
                    vocabulary
                        .words
                        .get(it as usize)
                        .map_or("?", String::as_str)
                })
                .collect::<String>()
        };
        assert_eq!(
            words(&source),
            "<name 3><name 2><START_BUG><name 1>(<type 1><constant 1><string 1><number 1>?<name 1>)<END_BUG>"
        );
        let tokens = vocabulary.spelling(&seen.source).tokens();
        let spelled: Vec<_> = target.iter().map(|&it| tokens[it as usize]).collect();
        assert_eq!(
            spelled,
            [Some("near"), Some("("), Some("%"), None, Some(";"), None]
        );
        assert_eq!(vocabulary.encode(&seen, false).target[2], UNKNOWN);
    }
}
