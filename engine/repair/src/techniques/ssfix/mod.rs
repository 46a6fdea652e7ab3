//! ssFix: finds chunks like the few lines around the suspicious statement, and takes over their
//! differences one at a time.
//!
//! ```java
//! if (size > limit) { trim(); }               // the target
//! if (count >= max) { log(); shrink(); }      // a donor
//! if (size >= limit) { trim(); }              // one of the patches
//! ```

mod candidates;
mod matching;
mod operators;

use graft_search::{Chunk, Variant};
use graft_syntax::{Classes, Node};

use self::candidates::{Candidate, Finder};
use super::{Proposals, Scene, or_error};
use crate::proposal::Proposal;
use crate::reuse::PATCHES_PER_CANDIDATE;
use crate::reuse::modification;
use crate::reuse::replacement::replacements;
use crate::reuse::sieve::{Sieve, Sifted};

/// The authors' tool means to try 30, and is off by one.
const MAX_SUSPECTS: usize = 29;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    let finder = Finder::new(scene, Variant::SsFix);
    let classes = Classes::of(scene.program.files());
    let suspects = scene.suspects.iter().take(MAX_SUSPECTS);
    let suspects =
        suspects.filter_map(|&statement| Some((statement, statement.enclosing_member()?)));
    Box::new(suspects.flat_map(move |(statement, member)| {
        let chunk = Chunk::ssfix_target(statement);
        let candidates = finder.candidates(&chunk, member);
        let mut target = Target {
            statement,
            chunk,
            sieve: Sieve::new(member, &classes),
        };
        or_error(candidates.map(|found| {
            scene
                .clues
                .to_reuse(found)
                .flat_map(move |candidate| target.reuse(&candidate))
        }))
    }))
}

/// Shows `look` each candidate's chunk, translated, until it returns false.
pub(crate) fn each_candidate<'a>(
    scene: Scene<'a>,
    variant: Variant,
    statement: Node<'a>,
    member: Node<'a>,
    mut look: impl FnMut(&[Node<'_>]) -> bool,
) -> anyhow::Result<()> {
    Finder::new(scene, variant)
        .candidates(&variant.target(statement), member)?
        .all(|it| look(&it.nodes()));
    Ok(())
}

struct Target<'a> {
    statement: Node<'a>,
    chunk: Chunk<'a>,
    sieve: Sieve<'a>,
}

impl<'a> Target<'a> {
    fn reuse(&mut self, candidate: &Candidate) -> Vec<Proposal<'a>> {
        let (old, new) = (self.chunk.nodes(), candidate.nodes());
        let pairs = matching::pairs(old, &new);
        let mut found: Vec<_> = pairs
            .iter()
            .flat_map(|&(old, new)| replacements(old, new))
            .collect();
        found.extend(operators::insertions(&new, &pairs));
        found.extend(operators::deletions(old, &pairs));
        modification::sort(&mut found);
        // ssFix resolves no names, so a patch that cannot compile still counts toward the limit.
        found
            .into_iter()
            .map(|modification| (self.sieve.sift(&modification.edit), modification))
            .filter(|(sifted, _)| !matches!(sifted, Sifted::Repeat))
            .take(PATCHES_PER_CANDIDATE)
            .filter(|(sifted, _)| matches!(sifted, Sifted::New(_)))
            .map(|(_, modification)| modification.propose(self.statement, &candidate.donor))
            .collect()
    }
}
