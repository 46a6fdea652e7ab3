//! Finds a target's candidates in the program and in the corpus, merges the two lists, and
//! translates each candidate's method.

use std::rc::Rc;

use anyhow::Result;
use graft_search::{Bag, Chunk, Hit, LocalHit, LocalSearch, LocalTokens, MethodGuard, Variant};
use graft_syntax::{Node, SourceFile};
use rustc_hash::FxHashMap;

use super::translation::Translator;
use crate::proposal::Donor;
use crate::reuse::HITS_PER_QUERY;
use crate::techniques::Scene;

const STATEMENTS_PER_METHOD: usize = 2;
/// A longer method is not searched for in the corpus.
const MAX_QUERY_LINES: u32 = 200;

/// A statement of a method that now speaks the target's vocabulary.
pub(super) struct Candidate<'a> {
    /// The statement before translation, where that is to be tried too.
    as_written: Option<Node<'a>>,
    translated: Rc<SourceFile>,
    statement: u32,
    pub(super) donor: Donor,
}

impl Candidate<'_> {
    pub(super) fn method(&self) -> Node<'_> {
        self.translated.root()
    }

    pub(super) fn statement(&self) -> Node<'_> {
        self.translated.node(self.statement)
    }

    pub(super) fn spellings(&self) -> impl Iterator<Item = Node<'_>> {
        std::iter::once(self.statement()).chain(self.as_written)
    }
}

pub(super) struct Finder<'a> {
    scene: Scene<'a>,
    local: LocalSearch<'a>,
    both_spellings: bool,
    /// Suspects cluster in a few methods, and the query is the method.
    searched: Vec<(Node<'a>, Vec<Rc<Hit>>)>,
}

enum Found<'a> {
    Local(LocalHit<'a>),
    Global(Rc<Hit>),
}

impl<'a> Finder<'a> {
    pub(super) fn new(scene: Scene<'a>, both_spellings: bool) -> Self {
        Self {
            both_spellings,
            scene,
            local: LocalSearch::new(scene.program.files(), LocalTokens::Lcs1),
            searched: Vec::new(),
        }
    }

    pub(super) fn candidates(
        &mut self,
        statement: Node<'a>,
        member: Node<'a>,
    ) -> Result<impl Iterator<Item = Candidate<'a>> + use<'a>> {
        let local = self.local.similar_to(statement, self.scene.clues.depth());
        let global = self.global(member)?;
        // Each list is scaled by its best score, taken before any filter. Ties favour local code.
        let best_local = local.first().map_or(1.0, |hit| hit.score);
        let best_global = global.first().map_or(1.0, |hit| hit.score);
        let local = local
            .into_iter()
            .map(|hit| (hit.score / best_local, Found::Local(hit)));
        let global = global
            .into_iter()
            .map(|hit| (hit.score / best_global, Found::Global(hit)));
        let mut merged: Vec<_> = local.chain(global).collect();
        merged.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut adapter = Adapter {
            both_spellings: self.both_spellings,
            words: LocalTokens::Lcs1.bag(statement),
            translator: Translator::new(statement, member),
            guard: self.scene.guard.for_method(member),
            local_methods: FxHashMap::default(),
        };
        let candidates = merged
            .into_iter()
            .flat_map(move |(score, found)| match found {
                Found::Local(hit) => adapter.local(hit.statement, score).into_iter().collect(),
                Found::Global(hit) => adapter.global(&hit, score).unwrap_or_default(),
            });
        Ok(candidates.zip(1..).map(|(mut candidate, rank)| {
            candidate.donor.rank = rank;
            candidate
        }))
    }

    fn global(&mut self, member: Node<'a>) -> Result<Vec<Rc<Hit>>> {
        if member.lines() > MAX_QUERY_LINES {
            return Ok(Vec::new());
        }
        if let Some((_, hits)) = self.searched.iter().find(|(known, _)| *known == member) {
            return Ok(hits.clone());
        }
        let terms = Variant::K3WMD.terms(&Chunk::single(member));
        let hits = self
            .scene
            .corpus
            .search(Variant::K3WMD, &terms, HITS_PER_QUERY)?;
        let hits: Vec<Rc<Hit>> = hits.into_iter().map(Rc::new).collect();
        self.searched.push((member, hits.clone()));
        Ok(hits)
    }
}

/// Turns what a search found into candidates for one target.
struct Adapter<'a> {
    both_spellings: bool,
    words: Bag,
    translator: Translator<'a>,
    guard: MethodGuard<'a>,
    /// Translated once each, by where their text lies.
    local_methods: FxHashMap<*const u8, Rc<SourceFile>>,
}

impl<'a> Adapter<'a> {
    fn local(&mut self, statement: Node<'a>, score: f64) -> Option<Candidate<'a>> {
        let method = statement.enclosing_method()?;
        let known = self.local_methods.entry(method.text().as_ptr());
        let translated =
            Rc::clone(known.or_insert_with(|| self.translator.translate(method).into()));
        Some(Candidate {
            as_written: self.both_spellings.then_some(statement),
            statement: translated.counterpart(method, statement).id(),
            translated,
            donor: Donor::local(statement, score),
        })
    }

    /// The statements of a method that read most like the target, once translated.
    fn global(&self, hit: &Hit, score: f64) -> Option<Vec<Candidate<'a>>> {
        let file = hit.parse();
        let method = file.methods().next()?;
        let origin = self.guard.admit(hit, method)?;
        let translated = Rc::new(self.translator.translate(method));
        let likeness = |original| {
            self.words
                .dice(&LocalTokens::Lcs1.bag(translated.counterpart(method, original)))
        };
        let mut nearest: Vec<_> = method
            .statements()
            .map(|original| (likeness(original), original))
            .collect();
        nearest.retain(|&(likeness, _)| likeness > 0.0);
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let candidate = |(_, original)| Candidate {
            as_written: None,
            translated: Rc::clone(&translated),
            statement: translated.counterpart(method, original).id(),
            donor: Donor::foreign(origin, original, score),
        };
        Some(
            nearest
                .into_iter()
                .take(STATEMENTS_PER_METHOD)
                .map(candidate)
                .collect(),
        )
    }
}
