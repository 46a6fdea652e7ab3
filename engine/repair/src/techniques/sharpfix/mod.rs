//! sharpFix: finds statements like the suspicious one, renames them, and grafts their differences.
//!
//! ```java
//! Collection c = r.getAnnotations();                  // the suspicious statement
//! if (r != null) { result = r.getUpperBound(); }      // a donor elsewhere
//! if (r != null) { Collection c = r.getAnnotations(); … }  // one of the patches
//! ```

mod matching;
mod operators;
mod simplification;
mod translation;

use std::rc::Rc;

use graft_search::{LocalHit, LocalSearch, LocalTokens};
use graft_syntax::{Classes, Node, SourceFile};
use rustc_hash::FxHashMap;

use self::matching::Matcher;
use self::translation::Translator;
use super::{Proposals, Scene};
use crate::proposal::{Donor, Proposal};
use crate::reuse::modification::{self, Modification};
use crate::reuse::replacement::replacements;
use crate::reuse::sieve::Sieve;

const MAX_SUSPECTS: usize = 30;
const CANDIDATES_PER_SUSPECT: usize = 200;
const PATCHES_PER_CANDIDATE: usize = 50;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let search = LocalSearch::new(scene.program.files(), LocalTokens::Lcs1);
    let classes = Classes::of(scene.program.files());
    let suspects = scene.suspects.iter().take(MAX_SUSPECTS);
    let targets = suspects.filter_map(move |&suspect| Target::new(suspect, &classes));
    Box::new(targets.flat_map(move |mut target| {
        let hits = search.similar_to(target.statement, CANDIDATES_PER_SUSPECT);
        hits.into_iter()
            .zip(1..)
            .flat_map(move |(hit, rank)| target.reuse(hit, rank))
    }))
}

/// One suspicious statement, with what is worked out once for all its candidates.
struct Target<'a> {
    statement: Node<'a>,
    member: Node<'a>,
    translator: Translator<'a>,
    matcher: Matcher<'a>,
    sieve: Sieve<'a>,
    /// By where the method's text lies, since many candidates share a method.
    translated_methods: FxHashMap<*const u8, Rc<SourceFile>>,
}

impl<'a> Target<'a> {
    fn new(statement: Node<'a>, classes: &Classes<'a>) -> Option<Self> {
        let member = statement.enclosing_member()?;
        Some(Self {
            statement,
            member,
            translator: Translator::new(statement, member),
            matcher: Matcher::new(statement),
            sieve: Sieve::new(member, classes),
            translated_methods: FxHashMap::default(),
        })
    }

    fn reuse(&mut self, hit: LocalHit<'a>, rank: usize) -> Vec<Proposal<'a>> {
        let Some(method) = hit.statement.enclosing_method() else {
            return Vec::new();
        };
        let known = self.translated_methods.entry(method.text().as_ptr());
        let translated =
            Rc::clone(known.or_insert_with(|| self.translator.translate(method).into()));
        let donor = Donor {
            path: method.file().path().to_owned(),
            line: hit.statement.line(),
            rank,
            score: hit.score,
        };
        let modifications = self.modifications(translated.counterpart(method, hit.statement));
        let target = self.statement;
        modifications
            .into_iter()
            .filter(|modification| self.is_worth_testing(modification))
            .take(PATCHES_PER_CANDIDATE)
            .map(|Modification { edit, operator, .. }| Proposal {
                target,
                edit,
                operator,
                donor: Some(donor.clone()),
            })
            .collect()
    }

    /// `candidate` lies in a translated method, which is the root of its file.
    fn modifications(&self, candidate: Node<'_>) -> Vec<Modification> {
        let mut found = Vec::new();
        for (old, new) in self.matcher.pairs(candidate) {
            found.extend(replacements(old, new));
            found.extend(operators::insertions(old, new));
            found.extend(operators::guards(old, new));
        }
        found.extend(operators::method_replacement(
            self.member,
            candidate.file().root(),
        ));
        modification::sort(&mut found);
        found
    }

    fn is_worth_testing(&mut self, modification: &Modification) -> bool {
        let edited = self.sieve.admit(&modification.edit);
        edited.is_some_and(|edited| {
            !simplification::is_trivial(self.sieve.original.root(), edited.root())
        })
    }
}
