//! Terms, and multisets of them.

use std::cmp::Ordering;

/// A token, reduced to a hash that is the same on every machine and in every release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u64);

impl Term {
    pub fn of(token: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(token.as_bytes()))
    }
}

/// A multiset of terms.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bag(Vec<Term>);

impl Bag {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn distinct(&self) -> Vec<Term> {
        self.counts().map(|(term, _)| term).collect()
    }

    /// Each distinct term in order, with how often it occurs.
    pub fn counts(&self) -> impl Iterator<Item = (Term, u32)> {
        self.0
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len() as u32))
    }

    /// Twice what the two share over their summed sizes; 0 for two empty bags.
    pub fn dice(&self, other: &Self) -> f64 {
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(mine), other.0.get(theirs)) {
            let order = a.cmp(b);
            mine += usize::from(order != Ordering::Greater);
            theirs += usize::from(order != Ordering::Less);
            shared += usize::from(order == Ordering::Equal);
        }
        dice(shared, self.len() + other.len())
    }
}

pub(crate) fn dice(shared: usize, summed_sizes: usize) -> f64 {
    2.0 * shared as f64 / summed_sizes.max(1) as f64
}

impl From<Vec<Term>> for Bag {
    fn from(mut terms: Vec<Term>) -> Self {
        terms.sort_unstable();
        Self(terms)
    }
}

impl FromIterator<Term> for Bag {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        Vec::from_iter(terms).into()
    }
}
