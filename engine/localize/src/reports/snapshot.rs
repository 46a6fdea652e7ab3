//! The files or the methods of one version, and how like a report's text each is.

use std::sync::{Arc, OnceLock};

use graft_search::Splitting;
use rustc_hash::FxHashMap;

use super::document::{Document, Module, counted, short};
use super::report::Report;
use crate::ranking::Level;

const FIELD_WEIGHTS: [f32; 4] = [1.0, 1.0, 1.0, 0.5];

pub struct Snapshot<'d> {
    /// Each with its file. A file's stand together.
    pub(super) modules: Vec<(&'d Document, &'d Module)>,
    pub(super) level: Level,
    idf: FxHashMap<u32, f32>,
    /// Of each module, and of its four fields.
    norms: Vec<(f32, [f32; 4])>,
    segment_norms: OnceLock<Vec<Vec<f32>>>,
    /// The lengths between which a longer module is preferred.
    usual_lengths: (f32, f32),
}

/// A report's terms that the code has.
pub(super) struct Query {
    terms: FxHashMap<u32, Sought>,
    norm: f32,
}

pub(super) struct Sought {
    word: String,
    idf: f32,
    weight: f32,
    /// The inverse norms of those of the summary and the description that have it, summed.
    in_parts: f32,
}

pub(super) fn frequency(count: u32) -> f32 {
    if count == 1 {
        1.0
    } else {
        1.0 + (count as f32).ln()
    }
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// 0 where there is nothing to divide by.
pub(super) fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Query {
    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The report's words that `module` has, the weightiest first.
    pub(super) fn words_in(&self, module: &Module) -> Vec<String> {
        let shared = module.terms.iter().filter_map(|&(term, count, _)| {
            self.terms
                .get(&term)
                .map(|it| (it.weight * it.idf * frequency(count), &it.word))
        });
        let mut shared: Vec<_> = shared.collect();
        shared.sort_by(|a, b| b.0.total_cmp(&a.0));
        shared.into_iter().map(|it| it.1.clone()).collect()
    }
}

impl<'d> Snapshot<'d> {
    /// Of files, or else of methods.
    pub fn new(documents: &'d [Arc<Document>], level: Level) -> Self {
        let own = |document: &'d Arc<Document>| {
            let modules = if level == Level::File {
                std::slice::from_ref(&document.whole)
            } else {
                &document.methods[..]
            };
            modules.iter().map(move |it| (&**document, it))
        };
        let modules: Vec<_> = documents.iter().flat_map(own).collect();
        let mut idf = FxHashMap::<u32, f32>::default();
        modules
            .iter()
            .flat_map(|it| &it.1.terms)
            .for_each(|it| *idf.entry(it.0).or_default() += 1.0);
        // In a project of one file, every word would otherwise weigh nothing.
        idf.values_mut()
            .for_each(|it| *it = (modules.len() as f32 / *it).ln().max(1e-3));
        let norms = |(_, module): &(_, &Module)| {
            let (mut whole, mut fields) = (0.0, [0.0f32; 4]);
            for (term, count, counts) in &module.terms {
                let square = (frequency(*count) * idf[term]).powi(2);
                whole += square;
                std::iter::zip(&mut fields, counts)
                    .filter(|it| *it.1 > 0)
                    .for_each(|it| *it.0 += square);
            }
            (f32::sqrt(whole), fields.map(f32::sqrt))
        };
        let lengths: Vec<f64> = modules
            .iter()
            .map(|it| f64::from(it.1.length))
            .filter(|&it| it > 0.0)
            .collect();
        let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
        let deviation = (lengths.iter().map(|it| (it - mean).powi(2)).sum::<f64>()
            / lengths.len() as f64)
            .sqrt();
        Self {
            norms: modules.iter().map(norms).collect(),
            usual_lengths: (
                (mean - 3.0 * deviation).max(0.0) as f32,
                (mean + 3.0 * deviation) as f32,
            ),
            segment_norms: OnceLock::new(),
            modules,
            level,
            idf,
        }
    }

    pub fn len(&self) -> usize {
        self.modules.len()
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty()
    }

    /// How many lines a module has to read.
    pub fn lines(&self, module: usize) -> u32 {
        self.modules[module].1.lines
    }

    pub(super) fn query(&self, report: &Report, splitting: Splitting) -> Query {
        let (mut words, mut parts) = (FxHashMap::default(), [Vec::new(), Vec::new()]);
        for (text, part) in std::iter::zip([&report.summary, &report.description], &mut parts) {
            splitting.terms(text, |term, word| {
                if self.idf.contains_key(&short(term)) {
                    words.entry(short(term)).or_insert(word);
                    part.push(short(term));
                }
            });
        }
        let sought = |(term, count)| {
            (
                term,
                Sought {
                    word: words[&term].to_owned(),
                    idf: self.idf[&term],
                    weight: frequency(count) * self.idf[&term],
                    in_parts: 0.0,
                },
            )
        };
        let mut terms: FxHashMap<u32, Sought> =
            counted(parts.concat()).into_iter().map(sought).collect();
        for part in parts.map(counted) {
            let norm = part
                .iter()
                .map(|it| terms[&it.0].weight.powi(2))
                .sum::<f32>()
                .sqrt();
            for (term, _) in part {
                terms
                    .entry(term)
                    .and_modify(|it| it.in_parts += share(1.0, norm));
            }
        }
        Query {
            norm: terms
                .values()
                .map(|it| it.weight.powi(2))
                .sum::<f32>()
                .sqrt(),
            terms,
        }
    }

    /// BugLocator's preference for long modules.
    fn length_factor(&self, module: &Module) -> f32 {
        let ((low, high), length) = (self.usual_lengths, module.length as f32);
        if length >= high {
            1.0
        } else {
            logistic(6.0 * share(length - low, high - low).max(0.0))
        }
    }

    fn cosine(query: &Query, terms: impl Iterator<Item = (u32, u32)>, norm: f32) -> f32 {
        let products = terms.filter_map(|(term, count)| {
            query
                .terms
                .get(&term)
                .map(|it| it.weight * it.idf * frequency(count))
        });
        share(products.sum(), norm * query.norm)
    }

    fn whole_cosine(&self, query: &Query, at: usize) -> f32 {
        Self::cosine(
            query,
            self.modules[at].1.terms.iter().map(|it| (it.0, it.1)),
            self.norms[at].0,
        )
    }

    /// rVSM.
    pub(super) fn revised_cosines(&self, query: &Query) -> Vec<f32> {
        (0..self.len())
            .map(|at| self.length_factor(self.modules[at].1) * self.whole_cosine(query, at))
            .collect()
    }

    /// BRTracer's: that of each module's best piece.
    pub(super) fn segmented(&self, query: &Query) -> Vec<f32> {
        let norm = |piece: &Vec<(u32, u32)>| {
            piece
                .iter()
                .map(|it| (frequency(it.1) * self.idf[&it.0]).powi(2))
                .sum::<f32>()
                .sqrt()
        };
        let norms = self.segment_norms.get_or_init(|| {
            self.modules
                .iter()
                .map(|it| it.1.segments.iter().map(norm).collect())
                .collect()
        });
        let mut lengths: Vec<u32> = self.modules.iter().map(|it| it.1.length).collect();
        lengths.sort_unstable();
        let score = |(at, (_, module)): (usize, &(_, &Module))| {
            let pieces = std::iter::zip(&module.segments, &norms[at])
                .map(|(piece, &norm)| Self::cosine(query, piece.iter().copied(), norm));
            let (median, range) = (
                lengths[lengths.len() / 2] as f32,
                (lengths[lengths.len() - 1] - lengths[0]) as f32,
            );
            pieces
                .reduce(f32::max)
                .unwrap_or_else(|| self.whole_cosine(query, at))
                * logistic(50.0 * share(module.length as f32 - median, range))
        };
        self.modules.iter().enumerate().map(score).collect()
    }

    /// BLUiR's: the summary and the description against each of four fields.
    pub(super) fn structured(&self, query: &Query) -> Vec<f32> {
        let score = |((_, module), (_, norms)): (&(_, &Module), &(f32, [f32; 4]))| {
            let mut sums = [0.0; 4];
            for (sought, counts) in module
                .terms
                .iter()
                .filter_map(|it| Some((query.terms.get(&it.0)?, it.2)))
            {
                let weight = sought.idf * sought.idf * sought.weight * sought.in_parts;
                std::iter::zip(&mut sums, counts)
                    .for_each(|(sum, count)| *sum += weight * f32::from(count));
            }
            self.length_factor(module)
                * (0..4)
                    .map(|it| FIELD_WEIGHTS[it] * share(sums[it], norms[it]))
                    .sum::<f32>()
        };
        std::iter::zip(&self.modules, &self.norms)
            .map(score)
            .collect()
    }
}
