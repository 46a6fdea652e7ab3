//! Local search: the statements of the faulty program that are most like a given one.

use graft_syntax::{Node, SourceFile};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bag::{Term, dice};
use crate::tokens::LocalTokens;

#[derive(Debug, Clone, Copy)]
pub struct LocalHit<'a> {
    pub statement: Node<'a>,
    pub score: f64,
}

/// Every statement inside a method, with postings so that a query visits only those it shares a
/// term with.
pub struct LocalSearch<'a> {
    tokens: LocalTokens,
    /// Each with the size of its bag.
    statements: Vec<(Node<'a>, usize)>,
    /// For each term, the statements that hold it and how often.
    postings: FxHashMap<Term, Vec<(u32, u32)>>,
}

impl<'a> LocalSearch<'a> {
    pub fn new(files: &'a [SourceFile], tokens: LocalTokens) -> Self {
        let bags = |file: &'a SourceFile| {
            let statements = file.root().statements();
            statements
                .filter(|statement| statement.enclosing_method().is_some())
                .map(|statement| (statement, tokens.bag(statement)))
        };
        let mut search = Self {
            tokens,
            statements: Vec::new(),
            postings: FxHashMap::default(),
        };
        for (statement, bag) in files.par_iter().flat_map_iter(bags).collect::<Vec<_>>() {
            let index = search.statements.len() as u32;
            search.statements.push((statement, bag.len()));
            for (term, count) in bag.counts() {
                search
                    .postings
                    .entry(term)
                    .or_default()
                    .push((index, count));
            }
        }
        search
    }

    /// The best `top` by Dice, `target` itself among them. Among equals the nearest comes first:
    /// the target's own file by distance, then the other files in order.
    pub fn similar_to(&self, target: Node<'_>, top: usize) -> Vec<LocalHit<'a>> {
        let query = self.tokens.bag(target);
        let mut shared = vec![0; self.statements.len()];
        for (term, wanted) in query.counts() {
            for &(index, count) in self.postings.get(&term).into_iter().flatten() {
                shared[index as usize] += count.min(wanted) as usize;
            }
        }
        let mut hits: Vec<LocalHit<'a>> = std::iter::zip(&self.statements, shared)
            .filter(|&(_, shared)| shared > 0)
            .map(|(&(statement, size), shared)| LocalHit {
                statement,
                score: dice(shared, size + query.len()),
            })
            .collect();
        let distance = |hit: &LocalHit<'_>| {
            if std::ptr::eq(hit.statement.file(), target.file()) {
                hit.statement.id().abs_diff(target.id())
            } else {
                u32::MAX
            }
        };
        hits.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| distance(a).cmp(&distance(b)))
        });
        hits.truncate(top);
        hits
    }
}
