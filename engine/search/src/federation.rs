//! Several parts searched as one corpus, with the hits and scores that one part would give.

use anyhow::Result;
use rayon::prelude::*;

use crate::bag::Term;
use crate::corpus::{Corpus, Description, Hit, Relative};
use crate::scoring::{Query, Statistics};
use crate::variant::Variant;

/// A part that fails fails the search: a result never silently lacks one.
pub struct Federation(pub Vec<Box<dyn Corpus>>);

impl Federation {
    /// A thread each, since a part may only be waiting for the network.
    fn ask<T: Send>(&self, question: impl Fn(&dyn Corpus) -> Result<T> + Sync) -> Result<Vec<T>> {
        if let [only] = self.0.as_slice() {
            return Ok(vec![question(only.as_ref())?]);
        }
        std::thread::scope(|scope| {
            let asked: Vec<_> = self
                .0
                .iter()
                .map(|part| scope.spawn(|| question(part.as_ref())))
                .collect();
            let answer = |thread: std::thread::ScopedJoinHandle<'_, _>| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            asked.into_iter().map(answer).collect()
        })
    }
}

impl Corpus for Federation {
    fn describe(&self) -> Vec<Description> {
        self.0.iter().flat_map(|part| part.describe()).collect()
    }

    fn statistics(&self, variant: Variant, terms: &[Term]) -> Result<Statistics> {
        let mut sum = Statistics::none(terms);
        self.ask(|part| part.statistics(variant, terms))?
            .iter()
            .for_each(|part| sum.add(part));
        Ok(sum)
    }

    /// A method among the best of all is among the best of each part that holds it, so no origin
    /// is lost.
    fn best(&self, query: &Query, top: usize) -> Result<Vec<Hit>> {
        let mut hits: Vec<Hit> = self
            .ask(|part| part.best(query, top))?
            .into_iter()
            .flatten()
            .collect();
        hits.sort_by(Hit::order);
        hits.dedup_by(|copy, kept| {
            let same = copy.key == kept.key;
            if same {
                kept.origins.append(&mut copy.origins);
                kept.origins.sort();
                kept.origins.dedup();
            }
            same
        });
        hits.truncate(top);
        Ok(hits)
    }

    fn relatives(&self, fingerprints: &[Term]) -> Result<Vec<Relative>> {
        let mut relatives = self.ask(|part| part.relatives(fingerprints))?.concat();
        relatives.par_sort();
        Ok(relatives)
    }
}
