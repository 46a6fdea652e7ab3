//! The candidates of each way to search, translated, for the studies that measure search alone.

use std::fmt;

use anyhow::Result;
use graft_search::{Corpus, LeakGuard, LocalSearch, LocalTokens, Variant};
use graft_syntax::{Field, Kind, NoLibraries, Node};

use crate::clues::Clues;
use crate::program::Program;
use crate::reuse::HITS_PER_QUERY;
use crate::techniques::sharpfix::Translator;
use crate::techniques::{Scene, sharpfix, ssfix};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retrieval {
    /// Statements of the program and the corpus.
    SharpFix,
    /// Chunks of the program and the corpus, or the corpus's whole methods.
    Indexed(Variant),
    /// Statements of the program.
    Local(LocalTokens),
}

impl Retrieval {
    pub fn all() -> impl Iterator<Item = Self> {
        let local = [LocalTokens::Lcs0, LocalTokens::Lcs1, LocalTokens::Lcs2].map(Self::Local);
        let variants = Variant::all()
            .filter(|&it| it != Variant::SsFix)
            .map(Self::Indexed);
        [Self::SharpFix, Self::Indexed(Variant::SsFix)]
            .into_iter()
            .chain(variants)
            .chain(local)
    }
}

impl fmt::Display for Retrieval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SharpFix => f.write_str("sharpfix"),
            Self::Indexed(variant) => variant.fmt(f),
            Self::Local(tokens) => f.write_str(&format!("{tokens:?}").to_lowercase()),
        }
    }
}

pub struct Retriever<'a> {
    pub program: &'a Program,
    pub corpus: &'a dyn Corpus,
    pub guard: &'a LeakGuard,
}

impl Retriever<'_> {
    /// Shows `look` the code that each of the first 500 candidates offers, until it returns false.
    pub fn each_candidate(
        &self,
        way: Retrieval,
        statement: Node<'_>,
        mut look: impl FnMut(&[Node<'_>]) -> bool,
    ) -> Result<()> {
        let Some(member) = statement.enclosing_member() else {
            return Ok(());
        };
        let clues = Clues {
            candidate: Some(HITS_PER_QUERY),
            ..Clues::at(&[], &NoLibraries)
        };
        let scene = Scene {
            program: self.program,
            suspects: &[],
            clues: &clues,
            corpus: self.corpus,
            guard: self.guard,
            note: &|_| {},
        };
        let (translator, mut seen) = (Translator::new(statement, member), 0);
        let mut look = |code: &[Node<'_>]| {
            seen += 1;
            look(code) && seen < HITS_PER_QUERY
        };
        match way {
            Retrieval::SharpFix => sharpfix::each_candidate(scene, statement, member, |it| {
                look(&with_surroundings(it))
            })?,
            Retrieval::Indexed(variant) if variant.is_whole_methods() => {
                self.each_hit(variant, statement, |method, _| {
                    look(&[translator.translate(method).root()])
                })?
            }
            Retrieval::Indexed(variant) => {
                ssfix::each_candidate(scene, variant, statement, member, look)?
            }
            Retrieval::Local(tokens) => {
                let hits = LocalSearch::new(self.program.files(), tokens)
                    .similar_to(statement, HITS_PER_QUERY);
                hits.iter()
                    .filter_map(|it| Some((it.statement.enclosing_method()?, it.statement)))
                    .all(|(method, found)| {
                        look(&with_surroundings(
                            translator.translate(method).counterpart(method, found),
                        ))
                    });
            }
        }
        Ok(())
    }

    /// Shows `look` the method and the chunk of each of the corpus's first 500 hits that the guard
    /// admits, as they are written, until it returns false.
    pub fn each_hit(
        &self,
        variant: Variant,
        statement: Node<'_>,
        mut look: impl FnMut(Node<'_>, &[Node<'_>]) -> bool,
    ) -> Result<()> {
        let guard = self
            .guard
            .for_method(statement.enclosing_member().unwrap_or(statement));
        for hit in self.corpus.search(
            variant,
            &variant.terms(&variant.target(statement)),
            HITS_PER_QUERY,
        )? {
            let file = hit.parse();
            let admitted = file
                .methods()
                .next()
                .filter(|&it| guard.admit(&hit, it).is_some());
            if admitted.and_then(|it| Some(look(it, hit.chunk(it)?.nodes()))) == Some(false) {
                break;
            }
        }
        Ok(())
    }
}

/// sharpFix also takes over a statement's neighbours, and the condition that guards it.
fn with_surroundings(statement: Node<'_>) -> Vec<Node<'_>> {
    let guard = statement
        .owner()
        .filter(|it| it.kind() == Kind::If)
        .and_then(|it| it.child(Field::Condition));
    [
        Some(statement),
        statement.previous_statement(),
        statement.next_statement(),
        guard,
    ]
    .into_iter()
    .flatten()
    .collect()
}
