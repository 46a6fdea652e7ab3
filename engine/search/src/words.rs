//! Conceptual tokens: the words that identifiers and strings are made of.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::bag::{Bag, Term};
use crate::dictionary::{WORD_LENGTHS, expansion, is_stop_word, is_word};

const FILTERED_RUN_LENGTHS: RangeInclusive<usize> = 3..=32;
const MAX_REMEMBERED_RUNS: usize = 200_000;

/// Which words to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    All,
    /// Without stop words, and without very short or very long ones.
    Filtered,
}

type Memo = FxHashMap<Box<str>, Box<[Term]>>;

thread_local! {
    /// Code repeats its names, and stemming them is most of the cost of tokenizing.
    static MEMOS: RefCell<[Memo; 2]> = RefCell::default();
}

impl Words {
    /// The words of `text`, in order.
    pub fn of(self, text: &str) -> Vec<String> {
        runs(text).flat_map(|run| self.of_run(run)).collect()
    }

    pub fn bag(self, text: &str) -> Bag {
        let mut terms = Vec::new();
        self.push_terms(text, &mut terms);
        terms.into()
    }

    /// Appends the terms of [`Self::of`].
    pub fn push_terms(self, text: &str, terms: &mut Vec<Term>) {
        for run in runs(text) {
            MEMOS.with_borrow_mut(|memos| {
                let memo = &mut memos[self as usize];
                if let Some(known) = memo.get(run) {
                    return terms.extend_from_slice(known);
                }
                let found: Box<[Term]> = self.of_run(run).iter().map(|w| Term::of(w)).collect();
                terms.extend_from_slice(&found);
                if memo.len() >= MAX_REMEMBERED_RUNS {
                    memo.clear();
                }
                if run.len() <= 4 * FILTERED_RUN_LENGTHS.end() {
                    memo.insert(run.into(), found);
                }
            });
        }
    }

    fn of_run(self, run: &str) -> Vec<String> {
        let mut words = Vec::new();
        if self == Self::Filtered && !FILTERED_RUN_LENGTHS.contains(&run.chars().count()) {
            return words;
        }
        push_forms(run, &mut words);
        let pieces = pieces(run);
        if pieces.len() > 1 {
            for piece in pieces {
                push_forms(piece, &mut words);
            }
        }
        if self == Self::Filtered {
            words
                .retain(|word| WORD_LENGTHS.contains(&word.chars().count()) && !is_stop_word(word));
        }
        words
    }
}

/// The longest stretches of identifier characters that hold a letter.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|run| run.contains(char::is_alphabetic))
}

/// Splits `parseUtf8_name` into `parse`, `Utf`, `8` and `_name`.
fn pieces(run: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (before, (at, c)) in run.chars().zip(run.char_indices().skip(1)) {
        let camel = before.is_lowercase() && c.is_uppercase();
        if camel || c == '_' || before.is_ascii_digit() != c.is_ascii_digit() {
            pieces.push(&run[start..at]);
            start = at;
        }
    }
    pieces.push(&run[start..]);
    pieces
}

/// A piece, its stem, and the two words that it may be glued from.
fn push_forms(piece: &str, words: &mut Vec<String>) {
    let lower = piece.to_lowercase();
    push_with_expansion(&lower, words);
    // Longer than two words: neither it, its stem nor its halves can be in the dictionary.
    if lower.len() > 2 * WORD_LENGTHS.end() || !lower.is_ascii() {
        return;
    }
    let stem = Stemmer::create(Algorithm::English).stem(&lower);
    if stem != lower && is_word(&stem) {
        push_with_expansion(&stem, words);
    }
    if piece != lower || is_word(&lower) || is_word(&stem) {
        return;
    }
    let known = |half: &str| is_word(half) || expansion(half).is_some();
    for cut in 3..lower.len().saturating_sub(3) {
        let (left, right) = lower.split_at(cut);
        if left != stem && known(left) && known(right) {
            push_with_expansion(left, words);
            push_with_expansion(right, words);
        }
    }
}

fn push_with_expansion(word: &str, words: &mut Vec<String>) {
    words.push(word.to_owned());
    words.extend(expansion(word).map(str::to_owned));
}
