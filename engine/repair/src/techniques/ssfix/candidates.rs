//! Searches the program and the corpus as one index, and translates the corpus's chunks.

use anyhow::Result;
use graft_search::{Chunk, ChunkSearch, Hit, MethodGuard, Query, StoredMethod, Variant};
use graft_syntax::{Node, SourceFile};
use rayon::prelude::*;

use crate::proposal::Donor;
use crate::reuse::HITS_PER_QUERY;
use crate::reuse::contexts::{Context, Renaming, contexts, rename, vote};
use crate::techniques::Scene;

/// A chunk of this many times the target's lines is skipped.
const SIZE_RATIO: u32 = 5;

pub(super) struct Candidate {
    /// The chunk's method, renamed.
    translated: SourceFile,
    nodes: Vec<u32>,
    pub(super) donor: Donor,
}

impl Candidate {
    pub(super) fn nodes(&self) -> Vec<Node<'_>> {
        self.nodes
            .iter()
            .map(|&id| self.translated.node(id))
            .collect()
    }
}

pub(super) struct Finder<'a> {
    scene: Scene<'a>,
    variant: Variant,
    local: ChunkSearch<'a>,
}

enum Found<'a> {
    Local(Chunk<'a>),
    Global(Hit),
}

impl<'a> Finder<'a> {
    pub(super) fn new(scene: Scene<'a>, variant: Variant) -> Self {
        if !scene.corpus.has(variant) {
            (scene.note)(
                "the index has no ssfix postings, so ssFix sees only the chunks of similar methods; \
                 for its own search, build one with --postings k3wmd,ssfix",
            );
        }
        let methods: Vec<_> = scene
            .program
            .files()
            .iter()
            .flat_map(SourceFile::methods)
            .collect();
        Self {
            scene,
            variant,
            local: ChunkSearch::new(&methods, variant),
        }
    }

    pub(super) fn candidates(
        &self,
        target: &Chunk<'a>,
        member: Node<'a>,
    ) -> Result<impl Iterator<Item = Candidate> + use<'a>> {
        let (query, global) = if self.scene.corpus.has(self.variant) {
            self.search_chunks(target)?
        } else {
            self.search_methods(target, member)?
        };
        let local = self.local.best(&query, HITS_PER_QUERY).into_iter();
        let local = local.map(|(chunk, score)| (score, Found::Local(chunk)));
        let mut merged: Vec<_> = local
            .chain(
                global
                    .into_iter()
                    .map(|hit| (hit.score, Found::Global(hit))),
            )
            .collect();
        merged.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut adapter = Adapter {
            contexts: contexts(target.nodes(), |_| None),
            max_lines: SIZE_RATIO * target.lines(),
            guard: self.scene.guard.for_method(member),
            previous: String::new(),
        };
        let candidates = merged
            .into_iter()
            .filter_map(move |(score, found)| match found {
                Found::Local(chunk) => adapter.local(&chunk, score),
                Found::Global(hit) => adapter.global(&hit),
            });
        Ok(candidates.zip(1..).map(|(mut candidate, rank)| {
            candidate.donor.rank = rank;
            candidate
        }))
    }

    fn search_chunks(&self, target: &Chunk<'a>) -> Result<(Query, Vec<Hit>)> {
        let terms = self.variant.terms(target);
        let mut statistics = self.local.statistics(&terms.distinct());
        statistics.add(
            &self
                .scene
                .corpus
                .statistics(self.variant, &terms.distinct())?,
        );
        let query = Query::new(self.variant, &terms, &statistics);
        let hits = self.scene.corpus.best(&query, HITS_PER_QUERY)?;
        Ok((query, hits))
    }

    /// For an index without ssFix's postings: the chunks of the methods most like the target's.
    fn search_methods(&self, target: &Chunk<'a>, member: Node<'a>) -> Result<(Query, Vec<Hit>)> {
        let whole = Variant::K3WMD.terms(&Chunk::single(member));
        let hits = self
            .scene
            .corpus
            .search(Variant::K3WMD, &whole, HITS_PER_QUERY)?;
        let files: Vec<SourceFile> = hits.par_iter().map(Hit::parse).collect();
        let (hits, methods): (Vec<&Hit>, Vec<Node<'_>>) = std::iter::zip(&hits, &files)
            .filter_map(|(hit, file)| Some((hit, file.methods().next()?)))
            .unzip();
        let foreign = ChunkSearch::new(&methods, self.variant);

        let terms = self.variant.terms(target);
        let mut statistics = self.local.statistics(&terms.distinct());
        statistics.add(&foreign.statistics(&terms.distinct()));
        let query = Query::new(self.variant, &terms, &statistics);
        let narrowed = |(chunk, score): (Chunk<'_>, f64)| {
            let index = methods
                .iter()
                .position(|method| method.contains(chunk.first()))?;
            Some(Hit {
                score,
                span: StoredMethod::span_of(methods[index], &chunk),
                ..hits[index].clone()
            })
        };
        let best = foreign
            .best(&query, HITS_PER_QUERY)
            .into_iter()
            .filter_map(narrowed)
            .collect();
        Ok((query, best))
    }
}

/// Turns what a search found into candidates for one target.
struct Adapter<'a> {
    contexts: Vec<Context<'a>>,
    max_lines: u32,
    guard: MethodGuard<'a>,
    /// The text of the last chunk that was kept.
    previous: String,
}

impl Adapter<'_> {
    /// The program's own code keeps its names.
    fn local(&mut self, chunk: &Chunk<'_>, score: f64) -> Option<Candidate> {
        let method = chunk
            .first()
            .enclosing_method()
            .filter(|_| self.keeps(chunk))?;
        Some(candidate(
            method,
            chunk,
            &Renaming::new(),
            Donor::local(chunk.first(), score),
        ))
    }

    fn global(&mut self, hit: &Hit) -> Option<Candidate> {
        let file = hit.parse();
        let method = file.methods().next()?;
        let origin = self.guard.admit(hit, method)?;
        let chunk = hit.chunk(method).filter(|chunk| self.keeps(chunk))?;
        let renaming = vote(&self.contexts, &contexts(chunk.nodes(), |_| None));
        Some(candidate(
            method,
            &chunk,
            &renaming,
            Donor::foreign(origin, chunk.first(), hit.score),
        ))
    }

    fn keeps(&mut self, chunk: &Chunk<'_>) -> bool {
        if chunk.lines() >= self.max_lines {
            return false;
        }
        let text = chunk.compact_text();
        std::mem::replace(&mut self.previous, text) != self.previous
    }
}

fn candidate<'d>(
    method: Node<'d>,
    chunk: &Chunk<'d>,
    renaming: &Renaming<'d>,
    donor: Donor,
) -> Candidate {
    let translated = rename(method, renaming);
    Candidate {
        nodes: chunk
            .nodes()
            .iter()
            .map(|&node| translated.counterpart(method, node).id())
            .collect(),
        translated,
        donor,
    }
}
