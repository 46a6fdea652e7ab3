//! How alike two pieces of text are.

use rapidfuzz::distance::levenshtein;

use crate::bag::{Bag, Term};

/// One minus the Levenshtein distance over the longer length, white space aside.
pub fn edit_similarity(a: &str, b: &str) -> f64 {
    let compact =
        |text: &str| -> Vec<char> { text.chars().filter(|c| !c.is_whitespace()).collect() };
    levenshtein::normalized_similarity(compact(a), compact(b))
}

/// The pairs of neighbouring characters, white space aside.
pub fn bigrams(text: &str) -> Bag {
    let letters = || text.chars().filter(|c| !c.is_whitespace()).map(u64::from);
    letters()
        .zip(letters().skip(1))
        .map(|(a, b)| Term(a << 32 | b))
        .collect()
}
