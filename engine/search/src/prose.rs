//! The terms that bug reports and code are compared by: stems of words.

use std::cell::RefCell;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bag::Term;
use crate::dictionary::is_stop_word;

const LONGEST_WORD: usize = 100;
const MAX_REMEMBERED_WORDS: usize = 200_000;
/// Beyond those of the search for code.
static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "above according actually again against allow allows alone along already although always another anybody anyone \
     anything anyway anywhere appear appreciate appropriate around ask asking assert available away became become becomes \
     before behind being believe below best better between beyond both came cause causes certain certainly changes \
     clearly come comes consider considering contain containing contains corresponding course currently definitely \
     described despite different doing done down during each eg enough entirely especially etc even everything \
     exactly example except far few first followed following follows former further gets getting given gives go goes \
     going gone happens hardly having hello help hence here hi himself hopefully ie ignored immediate indeed indicate \
     indicated indicates inner instead itself keep keeps kept know known knows last later latter less little look \
     looking looks mainly many maybe mean merely more moreover mostly much myself name namely near nearly necessary need \
     needs never nevertheless next nobody non none normally nothing now obviously ok okay old once one ones onto others \
     otherwise ought out outside over overall particular particularly per perhaps please plus possible presumably \
     probably provides quite really reasonably regarding regardless regards relatively respectively right same saw \
     saying second see seeing seem seemed seems seen self several shall somebody somehow someone something sometimes \
     somewhat somewhere soon sorry specified specify specifying still strictfp such sure take taken tell thank thanks \
     themselves thereby therefore think third those though three through throughout thus together took toward towards \
     transient tried tries truly trying twice two under unfortunately unless unlikely until up upon use used useful uses \
     using usually value various very via volatile want way well went whatever whenever whereas whether whole whose \
     within without wonder yes yourself zero"
        .split_whitespace()
        .collect()
});

thread_local! {
    static STEMS: RefCell<FxHashMap<Box<str>, Option<Term>>> = RefCell::default();
}

/// What becomes of a name such as `XMLParser`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Splitting {
    Parts,
    Whole,
    Both,
}

impl Splitting {
    /// Each term of `text` in order, with the word that it came from.
    pub fn terms<'t>(self, text: &'t str, mut emit: impl FnMut(Term, &'t str)) {
        let mut word = |word| stem(word).into_iter().for_each(|it| emit(it, word));
        for run in text.split(|c: char| !c.is_alphanumeric() && c != '\'') {
            // What follows an apostrophe is a clitic, and what comes before "n't" an auxiliary.
            let run = run
                .trim_matches('\'')
                .split('\'')
                .next()
                .filter(|_| !run.ends_with("n't"))
                .unwrap_or_default();
            let parts = parts(run);
            if self == Self::Whole || self == Self::Both && parts.first() != Some(&run) {
                word(run);
            }
            parts
                .into_iter()
                .filter(|_| self != Self::Whole)
                .for_each(&mut word);
        }
    }
}

/// The term of a class's or method's name, unless [`Splitting::Parts`] gives that too.
pub fn whole_name(name: &str) -> Option<Term> {
    stem(name).filter(|_| parts(name).first() != Some(&name))
}

fn parts(run: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for letters in run
        .split(|c: char| !c.is_alphabetic())
        .filter(|it| !it.is_empty())
    {
        let (mut start, mut before, mut rest) = (0, 'A', letters.char_indices().peekable());
        while let Some((at, letter)) = rest.next() {
            let starts_word =
                before.is_lowercase() || rest.peek().is_some_and(|it| it.1.is_lowercase());
            if at > start && letter.is_uppercase() && starts_word {
                parts.push(&letters[start..at]);
                start = at;
            }
            before = letter;
        }
        parts.push(&letters[start..]);
    }
    parts
}

fn stem(word: &str) -> Option<Term> {
    if word.len() > LONGEST_WORD
        || word.chars().nth(1).is_none()
        || !word.contains(char::is_alphabetic)
    {
        return None;
    }
    STEMS.with_borrow_mut(|stems| {
        if let Some(&known) = stems.get(word) {
            return known;
        }
        let lower = word.to_lowercase();
        let is_empty = is_stop_word(&lower) || STOP_WORDS.contains(lower.as_str());
        let term = (!is_empty).then(|| Term::of(&Stemmer::create(Algorithm::English).stem(&lower)));
        if stems.len() >= MAX_REMEMBERED_WORDS {
            stems.clear();
        }
        stems.insert(word.into(), term);
        term
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_and_words_stemmed() {
        let words = |splitting: Splitting| {
            let mut words = Vec::new();
            splitting.terms(
                "The XMLParser doesn't parse a user's utf8_files, if final",
                |_, word| words.push(word),
            );
            words.join(" ")
        };
        assert_eq!(words(Splitting::Parts), "XML Parser parse user utf files");
        assert_eq!(words(Splitting::Whole), "XMLParser parse user utf8 files");
        assert_eq!(
            words(Splitting::Both),
            "XMLParser XML Parser parse user utf8 utf files"
        );
        assert_eq!(stem("Parsing"), stem("parsed"));
    }
}
