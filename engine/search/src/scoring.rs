//! Lucene's classic TF-IDF, which the paper's searches used.
//!
//! ```text
//! idf(t) = 1 + ln(N / (df(t) + 1))
//! score  = (matched clauses / n) · Σ sqrt(tf)·idf² / sqrt(document length) / sqrt(Σ all idf²)
//! ```
//!
//! Sums are kept in fixed point, so that a score depends neither on the order of the terms nor on
//! the shard that holds the document.

use crate::bag::{Bag, Term};
use crate::variant::Variant;

/// A query is cut to this many occurrences of terms.
pub const MAX_CLAUSES: u32 = (1 << MATCH_BITS) - 1;
const MATCH_BITS: u32 = 20;
/// Weights sum to 1 and `sqrt(tf)` stays below 2^8, so a sum fits the other 44 bits.
const SCALE: f64 = (1_u64 << 35) as f64;
const MAX_FREQUENCY: u32 = 65_535;

/// Counts over a corpus, in which every copy of a method counts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Statistics {
    pub documents: u64,
    /// For each term asked about, the documents that hold it.
    pub frequencies: Vec<u64>,
}

impl Statistics {
    /// Those of an empty corpus.
    pub fn none(terms: &[Term]) -> Self {
        Self {
            documents: 0,
            frequencies: vec![0; terms.len()],
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.documents = self.documents.saturating_add(other.documents);
        for (sum, count) in self.frequencies.iter_mut().zip(&other.frequencies) {
            *sum = sum.saturating_add(*count);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clause {
    pub term: Term,
    /// How often the query holds the term. Each occurrence counts.
    pub occurrences: u32,
    /// How many documents of the whole corpus hold it.
    pub frequency: u64,
}

/// A search, with the corpus-wide counts that let any part of the corpus score it alike.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    pub variant: Variant,
    pub documents: u64,
    /// At most [`MAX_CLAUSES`] occurrences in all.
    pub clauses: Vec<Clause>,
}

impl Query {
    /// `statistics` are those of `terms.distinct()`.
    pub fn new(variant: Variant, terms: &Bag, statistics: &Statistics) -> Self {
        let mut room = MAX_CLAUSES;
        let clause = |((term, count), &frequency): ((Term, u32), &u64)| {
            let occurrences = count.min(room);
            room -= occurrences;
            (occurrences > 0).then_some(Clause {
                term,
                occurrences,
                frequency,
            })
        };
        Self {
            variant,
            documents: statistics.documents,
            clauses: terms
                .counts()
                .zip(&statistics.frequencies)
                .filter_map(clause)
                .collect(),
        }
    }

    pub fn scorer(&self) -> Scorer {
        let mass = |clause: &Clause| {
            let idf = 1.0 + (self.documents.max(1) as f64 / (clause.frequency as f64 + 1.0)).ln();
            f64::from(clause.occurrences) * idf * idf
        };
        let total = self
            .clauses
            .iter()
            .map(mass)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let clauses: u64 = self
            .clauses
            .iter()
            .map(|clause| u64::from(clause.occurrences))
            .sum();
        let weight = |clause: &Clause| Weight {
            term: clause.term,
            share: (mass(clause) / total * SCALE).round(),
            occurrences: clause.occurrences.into(),
        };
        Scorer {
            weights: self.clauses.iter().map(weight).collect(),
            required_matches: (clauses / 8).max(1),
            // Rounded, since `ln` may differ in its last bit between machines.
            factor: f64::from((total.sqrt() / SCALE / clauses.max(1) as f64) as f32),
        }
    }
}

pub struct Scorer {
    pub weights: Vec<Weight>,
    required_matches: u64,
    factor: f64,
}

/// What one of the query's terms is worth.
#[derive(Debug, Clone, Copy)]
pub struct Weight {
    pub term: Term,
    share: f64,
    occurrences: u64,
}

/// A document's weighted matches and their number, in one word so that one addition serves both.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sum(u64);

impl Sum {
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl Weight {
    /// For a document that holds the term `frequency` times.
    #[inline]
    pub fn of(&self, frequency: u32) -> Sum {
        let weighted = self.share * f64::from(frequency.min(MAX_FREQUENCY)).sqrt();
        Sum((weighted as u64) << MATCH_BITS | self.occurrences)
    }
}

impl Scorer {
    /// `None` for a document that scores below `floor`, or matches under an eighth of the query.
    #[inline]
    pub fn score(&self, sum: Sum, length: Length, floor: f64) -> Option<f64> {
        let (weighted, matches) = (sum.0 >> MATCH_BITS, sum.0 & u64::from(MAX_CLAUSES));
        let score = weighted as f64 * matches as f64 * length.factor() * self.factor;
        // The floor first: nearly every document fails it, so the branch is predictable.
        (score >= floor && matches >= self.required_matches).then_some(score)
    }
}

/// A document's length, rounded to one byte exactly as Lucene 5 does, since ranks depend on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Length(pub u8);

impl Length {
    /// The byte holds the top bits of an `f32`: two of its mantissa, and its shifted exponent.
    const DROPPED_BITS: u32 = 21;
    const BIAS: u32 = 48 << 3;

    pub fn of(terms: usize) -> Self {
        let factor = (1.0 / (terms.max(1) as f64).sqrt()) as f32;
        Self((factor.to_bits() >> Self::DROPPED_BITS).saturating_sub(Self::BIAS) as u8)
    }

    #[inline]
    fn factor(self) -> f64 {
        f32::from_bits((u32::from(self.0) + Self::BIAS) << Self::DROPPED_BITS).into()
    }
}
