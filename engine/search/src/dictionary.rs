//! English words, their vowelless abbreviations, and the words not worth searching for.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const WORD_LENGTHS: RangeInclusive<usize> = 3..=24;

const ENGLISH_STOP_WORDS: &str = "a able about across after all almost also am among an and any \
    are as at be because been but by can cannot could dear did do does either else ever every for \
    from get got had has have he her hers him his how however i if in into is it its just least \
    let like likely may me might most must my neither no nor not of off often on only or other our \
    own rather said say says she should since so some than that the their them then there these \
    they this tis to too twas us wants was we were what when where which while who whom why will \
    with would yet you your";

const JAVA_STOP_WORDS: &str = "abstract boolean break byte case catch char class const continue \
    default do double else enum extends final finally float for goto if implements import \
    instanceof int interface long native new package private protected public return short static \
    super switch synchronized this throw throws try void while true false null java com org javax";

static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let lists = [ENGLISH_STOP_WORDS, JAVA_STOP_WORDS];
    lists.into_iter().flat_map(str::split_whitespace).collect()
});

static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let words = random_word::all(random_word::Lang::En).iter().copied();
    words
        .filter(|word| WORD_LENGTHS.contains(&word.len()))
        .collect()
});

/// `None` where several words strip to the same letters.
static ABBREVIATIONS: LazyLock<FxHashMap<String, Option<&str>>> = LazyLock::new(|| {
    let mut abbreviations = FxHashMap::default();
    for &word in WORDS.iter() {
        let letters: String = word.chars().filter(|&c| !is_vowel(c)).collect();
        if letters.len() >= *WORD_LENGTHS.start() && letters.len() < word.len() {
            let entry = abbreviations.entry(letters);
            entry.and_modify(|only| *only = None).or_insert(Some(word));
        }
    }
    abbreviations
});

fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u')
}

pub(crate) fn is_word(text: &str) -> bool {
    WORDS.contains(text)
}

pub(crate) fn is_stop_word(text: &str) -> bool {
    STOP_WORDS.contains(text)
}

/// The one word that `text` abbreviates.
pub(crate) fn expansion(text: &str) -> Option<&'static str> {
    if text.contains(is_vowel) {
        return None;
    }
    *ABBREVIATIONS.get(text)?
}
