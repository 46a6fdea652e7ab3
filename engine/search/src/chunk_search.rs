//! Scores chunks that are held in memory the way that a corpus scores its own.

use graft_syntax::Node;
use rayon::prelude::*;

use crate::bag::Term;
use crate::chunk::Chunk;
use crate::scoring::{Length, Query, Statistics, Sum};
use crate::variant::Variant;

pub struct ChunkSearch<'a> {
    chunks: Vec<(Chunk<'a>, Length)>,
    /// A term, a chunk that holds it, and how often; sorted.
    postings: Vec<(Term, u32, u32)>,
}

impl<'a> ChunkSearch<'a> {
    pub fn new(methods: &[Node<'a>], variant: Variant) -> Self {
        let chunks = methods
            .par_iter()
            .flat_map_iter(|&method| variant.documents(method));
        let bags: Vec<_> = chunks.map(|chunk| (variant.terms(&chunk), chunk)).collect();
        let mut postings = Vec::new();
        for ((bag, _), index) in bags.iter().zip(0..) {
            postings.extend(bag.counts().map(|(term, count)| (term, index, count)));
        }
        postings.par_sort_unstable();
        Self {
            chunks: bags
                .into_iter()
                .map(|(bag, chunk)| (chunk, Length::of(bag.len())))
                .collect(),
            postings,
        }
    }

    fn postings_of(&self, term: Term) -> &[(Term, u32, u32)] {
        let rest = &self.postings[self.postings.partition_point(|posting| posting.0 < term)..];
        &rest[..rest.partition_point(|posting| posting.0 == term)]
    }

    pub fn statistics(&self, terms: &[Term]) -> Statistics {
        Statistics {
            documents: self.chunks.len() as u64,
            frequencies: terms
                .iter()
                .map(|&term| self.postings_of(term).len() as u64)
                .collect(),
        }
    }

    /// The best `top` with their scores; of equals, the earlier.
    pub fn best(&self, query: &Query, top: usize) -> Vec<(Chunk<'a>, f64)> {
        let scorer = query.scorer();
        let mut sums = vec![Sum::default(); self.chunks.len()];
        for weight in &scorer.weights {
            for &(_, chunk, count) in self.postings_of(weight.term) {
                sums[chunk as usize].add(weight.of(count));
            }
        }
        let mut scored: Vec<_> = std::iter::zip(&self.chunks, sums)
            .filter_map(|((chunk, length), sum)| Some((chunk, scorer.score(sum, *length, 0.0)?)))
            .collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored
            .into_iter()
            .take(top)
            .map(|(chunk, score)| (chunk.clone(), score))
            .collect()
    }
}
