//! Searches one segment.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use graft_search::{Relative, Scorer, Statistics, StoredMethod, Sum, Term, Variant};
use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::pack::Pack;
use super::postings::{Postings, PostingsFile};
use super::store::{self, Records, Store};
use super::{FINGERPRINTS, postings_file};
use crate::manifest::{Check, SegmentEntry};

/// Weights for this many frequencies are worked out ahead of a term's postings.
const TABULATED_FREQUENCIES: usize = 32;

thread_local! {
    /// Kept between queries, since fresh pages cost more than the sums do.
    static SUMS: RefCell<Vec<Sum>> = RefCell::default();
}

pub(crate) struct Segment {
    pub(crate) catalog: Catalog,
    pack: Pack,
    fingerprints: PostingsFile,
    variants: FxHashMap<Variant, (PostingsFile, Option<Records>)>,
    methods: Records,
    _store: Store,
}

/// A scored document, before its text is fetched.
#[derive(Clone, Copy)]
pub(crate) struct Ranked {
    pub(crate) score: f64,
    pub(crate) key: u64,
    pub(crate) document: u32,
}

impl Ranked {
    /// As [`graft_search::Hit::order`].
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        other
            .score
            .total_cmp(&self.score)
            .then(self.key.cmp(&other.key))
    }
}

impl Segment {
    /// What would keep it from opening. sled is not made to read damaged files, so the store's
    /// checksums are tested; those of the large files would take too long.
    pub(crate) fn fault(entry: &SegmentEntry, folder: &Path) -> Option<String> {
        let mut store_only = entry.clone();
        store_only
            .files
            .retain(|name, _| name.starts_with(store::FOLDER));
        entry
            .fault(folder, Check::Sizes)
            .or_else(|| store_only.fault(folder, Check::Checksums))
    }

    pub(crate) fn open(folder: &Path, variants: &[Variant]) -> Result<Self> {
        let store = Store::open(folder)?;
        let open_variant = |&variant: &Variant| {
            let statements =
                (!variant.is_whole_methods()).then(|| store.tree(&store::statements(variant)));
            Ok((
                variant,
                (
                    PostingsFile::open(&folder.join(postings_file(variant)))?,
                    statements.transpose()?,
                ),
            ))
        };
        Ok(Self {
            catalog: Catalog::open(folder)?,
            pack: Pack::open(folder)?,
            fingerprints: PostingsFile::open(&folder.join(postings_file(FINGERPRINTS)))?,
            variants: variants.iter().map(open_variant).collect::<Result<_>>()?,
            methods: store.tree(store::METHODS)?,
            _store: store,
        })
    }

    fn postings(&self, variant: Variant) -> Option<Postings<'_>> {
        self.variants.get(&variant)?.0.read()
    }

    pub(crate) fn statistics(&self, variant: Variant, terms: &[Term]) -> Option<Statistics> {
        let postings = self.postings(variant)?;
        Some(Statistics {
            documents: postings.all_documents,
            frequencies: terms.iter().map(|&term| postings.frequency(term)).collect(),
        })
    }

    /// The best `top`, in no order, less any that `floor` shows other segments to have beaten.
    pub(crate) fn best(
        &self,
        variant: Variant,
        scorer: &Scorer,
        top: usize,
        floor: &Floor,
    ) -> Option<Vec<Ranked>> {
        let postings = self.postings(variant)?;
        SUMS.with_borrow_mut(|sums| {
            sums.clear();
            sums.resize(postings.documents().len(), Sum::default());
            accumulate(&postings, scorer, sums)?;
            let (mut best, mut threshold) = (Vec::new(), floor.get());
            for (((key, length), &sum), document) in postings.documents().zip(sums.iter()).zip(0..)
            {
                if let Some(score) = scorer.score(sum, length, threshold) {
                    best.push(Ranked {
                        score,
                        key,
                        document,
                    });
                    if best.len() > 2 * top {
                        threshold = keep_best(&mut best, top);
                    }
                }
            }
            floor.raise(keep_best(&mut best, top));
            Some(best)
        })
    }

    /// A document's method, and its span in the method's text.
    pub(crate) fn fetch(
        &self,
        variant: Variant,
        document: u32,
    ) -> Option<(StoredMethod, Range<u32>)> {
        let method = |number| self.pack.method(self.methods.get(number)?);
        match &self.variants.get(&variant)?.1 {
            Some(statements) => {
                let [number, start, end, _] = statements.get(document)?;
                Some((method(number)?, start..end))
            }
            None => {
                let method = method(document)?;
                let indentation =
                    method.text.len() - method.text.trim_start_matches([' ', '\t']).len();
                let span = indentation as u32..method.text.len() as u32;
                Some((method, span))
            }
        }
    }

    /// Each stored document's key and terms, read back from the postings.
    pub(crate) fn documents(&self, variant: Variant) -> Option<Vec<(u64, Vec<Term>)>> {
        let postings = self.postings(variant)?;
        let mut all: Vec<_> = postings
            .documents()
            .map(|(key, _)| (key, Vec::new()))
            .collect();
        for term in postings.terms() {
            postings.for_blocks(term, |documents, extras| {
                for (&document, &extra) in documents.iter().zip(extras) {
                    if let Some((_, terms)) = all.get_mut(document as usize) {
                        terms.extend(std::iter::repeat_n(term, extra as usize + 1));
                    }
                }
            })?;
        }
        Some(all)
    }

    pub(crate) fn relatives(&self, fingerprints: &[Term]) -> Option<Vec<Relative>> {
        let postings = self.fingerprints.read()?;
        let mut shared = FxHashMap::<u32, u32>::default();
        for &fingerprint in fingerprints {
            postings.for_blocks(fingerprint, |files, _| {
                files
                    .iter()
                    .for_each(|&file| *shared.entry(file).or_default() += 1);
            })?;
        }
        shared
            .into_iter()
            .map(|(file, shared)| self.catalog.relative(file, shared))
            .collect()
    }
}

/// A term at a time: one array of sums is cheaper than merging a hundred lists, and pruning the
/// query would lose hits.
fn accumulate(postings: &Postings<'_>, scorer: &Scorer, sums: &mut [Sum]) -> Option<()> {
    for weight in &scorer.weights {
        let table: [Sum; TABULATED_FREQUENCIES] =
            std::array::from_fn(|extra| weight.of(extra as u32 + 1));
        postings.for_blocks(weight.term, |documents, extras| {
            for (&document, &extra) in documents.iter().zip(extras) {
                if let Some(sum) = sums.get_mut(document as usize) {
                    let tabulated = table.get(extra as usize).copied();
                    sum.add(tabulated.unwrap_or_else(|| weight.of(extra.saturating_add(1))));
                }
            }
        })?;
    }
    Some(())
}

/// A score that a query's hits are known to reach, shared by the segments that search for them.
#[derive(Default)]
pub(crate) struct Floor(AtomicU64);

impl Floor {
    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    /// Scores are not negative, so they order as their bits do.
    fn raise(&self, score: f64) {
        self.0.fetch_max(score.to_bits(), Relaxed);
    }
}

/// Cuts `ranked` to its best `top`, and returns a score that any further entry must reach.
fn keep_best(ranked: &mut Vec<Ranked>, top: usize) -> f64 {
    if ranked.len() <= top {
        return 0.0;
    }
    let threshold = ranked.select_nth_unstable_by(top, Ranked::order).1.score;
    ranked.truncate(top);
    threshold
}
