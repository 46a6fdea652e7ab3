//! sharpFix: finds statements like the suspicious one, renames them, and grafts their differences.
//!
//! ```java
//! Collection c = r.getAnnotations();                  // the suspicious statement
//! if (r != null) { result = r.getUpperBound(); }      // a donor elsewhere
//! if (r != null) { Collection c = r.getAnnotations(); … }  // one of the patches
//! ```

mod candidates;
mod matching;
mod operators;
mod simplification;
mod translation;

use std::cell::RefCell;

use graft_syntax::{Classes, Node};

use self::candidates::{Candidate, Finder};
use self::matching::Matcher;
pub(crate) use self::translation::Translator;
use super::{Proposals, Scene, or_error};
use crate::clues::Clues;
use crate::proposal::Proposal;
use crate::reuse::PATCHES_PER_CANDIDATE;
use crate::reuse::modification::{self, Modification};
use crate::reuse::replacement::replacements;
use crate::reuse::sieve::{Sieve, Sifted};

const MAX_SUSPECTS: usize = 30;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let reuser = Reuser::new(scene, false);
    let suspects = scene.suspects.iter().take(MAX_SUSPECTS);
    Box::new(suspects.flat_map(move |&suspect| reuser.proposals(suspect)))
}

/// Shows `look` each candidate's statement, translated, until it returns false.
pub(crate) fn each_candidate<'a>(
    scene: Scene<'a>,
    statement: Node<'a>,
    member: Node<'a>,
    mut look: impl FnMut(Node<'_>) -> bool,
) -> anyhow::Result<()> {
    Finder::new(scene, false)
        .candidates(statement, member)?
        .all(|it| look(it.statement()));
    Ok(())
}

/// Makes the patches of one statement after another.
pub(super) struct Reuser<'a> {
    finder: RefCell<Finder<'a>>,
    classes: Classes<'a>,
    clues: &'a Clues<'a>,
}

impl<'a> Reuser<'a> {
    /// With `both_spellings` it also tries the program's own donors as they are written. Renaming
    /// can erase the very difference that mends the bug: beside `item.net()`, the donor
    /// `item.gross()` becomes `item.net()`.
    pub(super) fn new(scene: Scene<'a>, both_spellings: bool) -> Self {
        Self {
            finder: Finder::new(scene, both_spellings).into(),
            classes: Classes::of(scene.program.files()),
            clues: scene.clues,
        }
    }

    pub(super) fn proposals(&self, statement: Node<'a>) -> Proposals<'a> {
        let Some(mut target) = Target::new(statement, &self.classes) else {
            return Box::new(std::iter::empty());
        };
        let candidates = self
            .finder
            .borrow_mut()
            .candidates(target.statement, target.member);
        or_error(candidates.map(|found| {
            self.clues
                .to_reuse(found)
                .flat_map(move |candidate| target.reuse(&candidate))
        }))
    }
}

/// One suspicious statement, with what is worked out once for all its candidates.
struct Target<'a> {
    statement: Node<'a>,
    member: Node<'a>,
    matcher: Matcher<'a>,
    sieve: Sieve<'a>,
}

impl<'a> Target<'a> {
    fn new(statement: Node<'a>, classes: &Classes<'a>) -> Option<Self> {
        let member = statement.enclosing_member()?;
        Some(Self {
            statement,
            member,
            matcher: Matcher::new(statement),
            sieve: Sieve::new(member, classes),
        })
    }

    fn reuse(&mut self, candidate: &Candidate<'_>) -> Vec<Proposal<'a>> {
        let mut found = Vec::new();
        let pairs = candidate
            .spellings()
            .flat_map(|statement| self.matcher.pairs(statement));
        for (old, new) in pairs {
            found.extend(replacements(old, new));
            found.extend(operators::insertions(old, new));
            found.extend(operators::guards(old, new));
        }
        found.extend(operators::method_replacement(
            self.member,
            candidate.method(),
        ));
        modification::sort(&mut found);
        let target = self.statement;
        found
            .into_iter()
            .filter(|modification| self.is_worth_testing(modification))
            .take(PATCHES_PER_CANDIDATE)
            .map(|modification| modification.propose(target, &candidate.donor))
            .collect()
    }

    fn is_worth_testing(&mut self, modification: &Modification) -> bool {
        match self.sieve.sift(&modification.edit) {
            Sifted::New(edited) => {
                !simplification::is_trivial(self.sieve.original.root(), edited.root())
            }
            Sifted::Repeat | Sifted::Unsound => false,
        }
    }
}
