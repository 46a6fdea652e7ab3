//! How alike two pieces of text are.

use rapidfuzz::distance::levenshtein;

/// One minus the Levenshtein distance over the longer length, white space aside.
pub fn edit_similarity(a: &str, b: &str) -> f64 {
    let compact =
        |text: &str| -> Vec<char> { text.chars().filter(|c| !c.is_whitespace()).collect() };
    levenshtein::normalized_similarity(compact(a), compact(b))
}
