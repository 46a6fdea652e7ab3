//! What the genetic techniques share: generations of patches, each bred from the verdicts on the last.

use std::collections::VecDeque;

use fastrand::Rng;
use graft_jvm::Effect;
use graft_syntax::{Classes, Edit, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Proposals, Scene};
use crate::proposal::Proposal;
use crate::reuse::sieve::{Sieve, Sifted};

pub(super) const POPULATION: usize = 40;
const MOST_GENES: usize = 4;
/// So many draws in a row without a new patch end the search.
const MOST_DRAWS: usize = 2000;

/// One edit of one statement.
#[derive(Clone)]
pub(super) struct Gene<'a> {
    pub(super) proposal: Proposal<'a>,
    /// What the technique thinks of it before any test.
    pub(super) prior: f64,
}

/// No genes stand for the unchanged program.
pub(super) type Genome<'a> = Vec<Gene<'a>>;

pub(super) trait Breeder<'a> {
    /// A new patch, from the last generation's survivors and their fitness.
    fn breed(&mut self, parents: &[(Genome<'a>, f64)], lots: &mut Lots<'a>) -> Option<Genome<'a>>;

    /// `None` lets it die.
    fn fitness(&self, genome: &Genome<'a>, effect: &Effect) -> Option<f64>;
}

/// The seeded choices of a search.
pub(super) struct Lots<'a> {
    pub(super) random: Rng,
    /// Each with the sum of the weights up to its own.
    places: Vec<(Node<'a>, f64)>,
    classes: Classes<'a>,
    sieves: FxHashMap<Node<'a>, Sieve<'a>>,
    /// What each sound edit so far was sifted to.
    priors: FxHashMap<(Node<'a>, Edit), Option<f64>>,
}

impl<'a> Lots<'a> {
    /// By its suspiciousness.
    pub(super) fn place(&mut self) -> Option<Node<'a>> {
        let lot = self.random.f64() * self.places.last()?.1;
        Some(
            self.places
                .get(self.places.partition_point(|it| it.1 < lot))?
                .0,
        )
    }

    /// `None` if it names what is out of scope. `prior` sees the member before and after.
    pub(super) fn gene(
        &mut self,
        proposal: Proposal<'a>,
        prior: impl FnOnce(Node<'_>, Node<'_>) -> f64,
    ) -> Option<Gene<'a>> {
        let member = proposal.target.enclosing_member()?;
        let sieve = self
            .sieves
            .entry(member)
            .or_insert_with(|| Sieve::new(member, &self.classes));
        let known = self.priors.entry((member, proposal.edit.clone()));
        let prior = *known.or_insert_with(|| match sieve.sift(&proposal.edit) {
            Sifted::New(edited) => Some(prior(sieve.original.root(), edited.root())),
            Sifted::Repeat | Sifted::Unsound => None,
        });
        Some(Gene {
            proposal,
            prior: prior?,
        })
    }
}

pub(super) fn evolve<'a>(scene: Scene<'a>, breeder: impl Breeder<'a> + 'a) -> Proposals<'a> {
    let weighed = scene
        .clues
        .suspects
        .iter()
        .filter(|it| it.node.is_proper_statement());
    let summed = weighed.scan(0.0, |sum, it| {
        *sum += it.weight;
        Some((it.node, *sum))
    });
    Box::new(Evolution {
        scene,
        breeder,
        lots: Lots {
            random: Rng::with_seed(scene.clues.seed),
            places: summed.collect(),
            classes: Classes::of(scene.program.files()),
            sieves: FxHashMap::default(),
            priors: FxHashMap::default(),
        },
        parents: Vec::new(),
        unjudged: VecDeque::new(),
        children: Vec::new(),
        born: 0,
        tried: FxHashSet::default(),
    })
}

struct Evolution<'a, B> {
    scene: Scene<'a>,
    breeder: B,
    lots: Lots<'a>,
    parents: Vec<(Genome<'a>, f64)>,
    unjudged: VecDeque<Genome<'a>>,
    /// The judged of this generation that live.
    children: Vec<(Genome<'a>, f64)>,
    born: usize,
    tried: FxHashSet<Vec<(Node<'a>, Edit)>>,
}

impl<'a, B: Breeder<'a>> Evolution<'a, B> {
    fn draw(&mut self) -> Option<(Genome<'a>, Proposal<'a>)> {
        let genome = self
            .breeder
            .breed(&self.parents, &mut self.lots)
            .filter(|it| it.len() <= MOST_GENES)?;
        let (first, others) = genome.split_first()?;
        let proposal = others
            .iter()
            .try_fold(first.proposal.clone(), |all, it| all.with(&it.proposal))?;
        let key = proposal
            .edits()
            .map(|(place, edit)| (place.file().root(), edit.clone()))
            .collect();
        self.tried.insert(key).then_some((genome, proposal))
    }
}

impl<'a, B: Breeder<'a>> Iterator for Evolution<'a, B> {
    type Item = anyhow::Result<Proposal<'a>>;

    /// `None` too while a generation waits for its verdicts, so that their timing has no bearing.
    fn next(&mut self) -> Option<Self::Item> {
        for effect in self.scene.clues.effects.take() {
            let genome = self.unjudged.pop_front()?;
            self.children.extend(
                self.breeder
                    .fitness(&genome, &effect)
                    .map(|it| (genome, it)),
            );
        }
        if self.born == POPULATION && self.unjudged.is_empty() {
            self.parents.append(&mut self.children);
            self.lots.random.shuffle(&mut self.parents);
            self.parents.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.parents.truncate(POPULATION);
            self.born = 0;
        }
        if self.born == POPULATION {
            return None;
        }
        let Some((genome, proposal)) = (0..MOST_DRAWS).find_map(|_| self.draw()) else {
            // The verdicts on a short generation may still give new parents.
            if self.born > 0 {
                self.born = POPULATION;
            }
            return if self.born > 0 && self.unjudged.is_empty() {
                self.next()
            } else {
                None
            };
        };
        self.born += 1;
        self.unjudged.push_back(genome);
        Some(Ok(proposal))
    }
}

/// Deletes `target`, replaces it by `donor`, or inserts `donor` beside it.
pub(super) fn statement_mutation<'a>(
    target: Node<'a>,
    donor: Node<'a>,
    random: &mut Rng,
) -> Proposal<'a> {
    let (operator, edit) = match random.u8(..6) {
        0 | 1 => return Proposal::new(target, Edit::delete(target), "delete", None),
        2 | 3 => ("replace", Edit::replace(target, donor)),
        4 => ("insert-before", Edit::insert_before(target, donor)),
        _ => ("insert-after", Edit::insert_after(target, donor)),
    };
    Proposal::new(
        target,
        edit,
        operator,
        Some(crate::proposal::Donor::local(donor, 1.0)),
    )
}
