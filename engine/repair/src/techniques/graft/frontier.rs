//! One best-first queue over place × edit × donor, which learns from the verdicts.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use graft_jvm::Effect;
use graft_localize::Suspect;
use graft_syntax::{Edit, Kind, Node, Types};
use rustc_hash::FxHashSet;

use super::familiarity::Familiarity;
use super::idioms::Idioms;
use super::site::{Offer, Site};
use super::weighing::{discount_orphaning, identity, merged, smallness};
use super::{edits, siblings};
use crate::proposal::{Donor, Proposal};
use crate::techniques::sharpfix::Reuser;
use crate::techniques::{Proposals, Scene};

/// An edit less likely than this passes the tests by accident far more often than by right.
const FLOOR: f64 = 4e-5;
/// About the best chance that a place has, before its edits are known.
const BEST_CHANCE: f64 = 0.06;
/// Edits of one file compile together, so it keeps its turn until another is this much better.
const STICKINESS: f64 = 2.5;
/// The first places weigh their first donors together with their other edits.
const PLACES_WITH_EAGER_DONORS: usize = 8;
const EAGER_DONORS: usize = 40;
/// What a verdict says of its place.
const PASSES_FAILING_TESTS: f64 = 6.0;
const GETS_FURTHER: f64 = 2.5;
/// Against a verdict that comes at once.
const STALL_COST: f64 = 40.0;
const HAS_NO_SAY: f64 = 0.3;
/// An edit must be this likely to be tried at its siblings too.
const SHARED_EDIT: f64 = 5e-4;
const PARTS_PER_TEST_SET: usize = 4;

pub(super) struct Frontier<'a> {
    scene: Scene<'a>,
    types: Types<'a>,
    idioms: Idioms<'a>,
    familiarity: Familiarity,
    reuser: OnceCell<Reuser<'a>>,
    /// The first suspects, as many as have been opened.
    places: Vec<Place<'a>>,
    /// Those that verdicts suggested, which go first.
    urgent: VecDeque<(usize, Proposal<'a>)>,
    /// What has no verdict yet, each with its place.
    awaiting: VecDeque<(usize, Proposal<'a>)>,
    /// Edits that mend some of the failing tests, by those tests.
    parts: BTreeMap<Vec<usize>, Vec<Proposal<'a>>>,
    seen: FxHashSet<u64>,
    last_file: Option<&'a std::path::Path>,
}

struct Place<'a> {
    suspect: &'a Suspect<'a>,
    /// The best last. Each with its chance for what it costs to test.
    ready: Vec<(f64, Proposal<'a>)>,
    /// Begun when first needed.
    donors: Option<Proposals<'a>>,
    /// How many of them have been taken; `None` when there are no more.
    donated: Option<usize>,
    belief: f64,
    /// Of its edits, how many have a verdict and how many stalled.
    judged: u32,
    stalled: u32,
}

impl Place<'_> {
    fn donor_chance(&self) -> f64 {
        self.donated
            .map_or(0.0, |taken| 0.008 / (1.0 + taken as f64 / 3.0).powf(1.15))
    }

    fn priority(&self) -> f64 {
        let cost = 1.0 + STALL_COST * f64::from(self.stalled) / f64::from(self.judged + 20);
        self.suspect.weight * self.belief / cost
            * self
                .donor_chance()
                .max(self.ready.last().map_or(0.0, |it| it.0))
    }
}

impl<'a> Frontier<'a> {
    pub(super) fn new(scene: Scene<'a>) -> Self {
        let files = scene.program.files();
        Self {
            scene,
            types: Types::new(files, scene.clues.libraries),
            idioms: Idioms::new(files),
            familiarity: Familiarity::of(files),
            reuser: OnceCell::new(),
            places: Vec::new(),
            urgent: VecDeque::new(),
            awaiting: VecDeque::new(),
            parts: BTreeMap::new(),
            seen: FxHashSet::default(),
            last_file: None,
        }
    }

    fn floor(&self) -> f64 {
        if self.scene.clues.is_exhaustive {
            0.0
        } else {
            FLOOR
        }
    }

    fn open(&mut self, suspect: &'a Suspect<'a>) -> Result<()> {
        let (node, clues) = (suspect.node, self.scene.clues);
        let site = Site::new(
            suspect,
            &self.types,
            &self.idioms,
            clues.missing_exception.as_deref(),
            self.floor(),
        );
        edits::ALL.iter().for_each(|offer| offer(&site));
        let member = site.member;
        let mut offers = site.into_offers();
        let scopes = [
            (node, 0.7),
            (node.parent().unwrap_or(node), 0.35),
            (member, 0.2),
        ];
        let twins = offers
            .iter()
            .filter(|it| it.chance > SHARED_EDIT)
            .flat_map(|it| {
                let mut counts = 0;
                scopes.into_iter().filter_map(move |(scope, part)| {
                    let copies = siblings::copies(node, &it.edit, scope);
                    let is_wider = copies.len() > std::mem::replace(&mut counts, copies.len());
                    let edit = Edit::joined(node.file(), copies).filter(|_| is_wider)?;
                    Some(Offer {
                        edit,
                        chance: it.chance * part,
                        ..*it
                    })
                })
            });
        offers.extend(twins.collect::<Vec<_>>());
        let propose = |Offer {
                           edit,
                           operator,
                           chance,
                           donor,
                       }| Proposal {
            likelihood: chance * self.familiarity.factor(node.file(), &edit),
            ..Proposal::new(
                node,
                edit,
                operator,
                donor.map(|it| Donor::local(it, chance)),
            )
        };
        let mut proposals: Vec<_> = offers.into_iter().map(propose).collect();
        let index = self.places.len();
        self.places.push(Place {
            suspect,
            ready: Vec::new(),
            donors: None,
            donated: node.is_statement().then_some(0),
            belief: 1.0,
            judged: 0,
            stalled: 0,
        });
        for _ in 0..if index < PLACES_WITH_EAGER_DONORS {
            EAGER_DONORS
        } else {
            0
        } {
            proposals.extend(self.donate(index)?);
        }
        discount_orphaning(&mut proposals, member);
        let cost = self.cost_of(node);
        let mut ready: Vec<_> = merged(proposals)
            .into_iter()
            .map(|it| (it.likelihood / cost, it))
            .collect();
        ready.reverse();
        ready.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.places[index].ready = ready;
        Ok(())
    }

    /// Against that of an edit inside a method, which is compiled in a batch.
    fn cost_of(&self, node: Node<'a>) -> f64 {
        let is_inlined = node.has_modifier("final") && !node.has_modifier("private");
        match node.kind() {
            Kind::FieldDeclaration if is_inlined => 5.0 + self.scene.program.files().len() as f64,
            _ if node.enclosing_method().is_none() => 5.0,
            _ => 1.0,
        }
    }

    fn donate(&mut self, index: usize) -> Result<Option<Proposal<'a>>> {
        let floor = self.floor().max(FLOOR / 10.0);
        let place = &mut self.places[index];
        let likelihood = place.donor_chance();
        let mut next = None;
        if likelihood >= floor {
            let begin = || {
                self.reuser
                    .get_or_init(|| Reuser::new(self.scene, true))
                    .proposals(place.suspect.node)
            };
            next = place.donors.get_or_insert_with(begin).next().transpose()?;
        }
        place.donated = place
            .donated
            .filter(|_| next.is_some())
            .map(|taken| taken + 1);
        Ok(next.map(|it| Proposal {
            likelihood: likelihood * smallness(&it),
            ..it
        }))
    }

    fn best(&mut self) -> Result<Option<(usize, Proposal<'a>)>> {
        loop {
            let favoured = |place: &Place<'a>| {
                place.priority()
                    * if Some(place.suspect.node.file().path()) == self.last_file {
                        STICKINESS
                    } else {
                        1.0
                    }
            };
            let best = self
                .places
                .iter()
                .map(favoured)
                .enumerate()
                .rev()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|it| it.1 > 0.0);
            let unopened = self.scene.clues.suspects.get(self.places.len());
            if let Some(suspect) =
                unopened.filter(|it| best.is_none_or(|best| it.weight * BEST_CHANCE > best.1))
            {
                self.open(suspect)?;
                continue;
            }
            let Some((index, _)) = best else {
                return Ok(None);
            };
            let place = &mut self.places[index];
            let donor_chance = place.donor_chance();
            let next = match place.ready.pop_if(|it| it.0 >= donor_chance) {
                Some((_, proposal)) => Some(proposal),
                None => self.donate(index)?,
            };
            if let Some(mut proposal) = next {
                proposal.suspicion = self.places[index].suspect.weight;
                return Ok(Some((index, proposal)));
            }
        }
    }

    fn learn(&mut self, effect: Effect) {
        let Some((index, proposal)) = self.awaiting.pop_front() else {
            return;
        };
        let Place {
            belief,
            judged,
            stalled,
            ..
        } = &mut self.places[index];
        *judged += 1;
        match effect {
            Effect::Unchanged if edits::is_disruptive(proposal.operator) && *belief == 1.0 => {
                *belief = HAS_NO_SAY
            }
            Effect::Stalls => *stalled += 1,
            Effect::Overshoots => *belief = belief.max(PASSES_FAILING_TESTS),
            Effect::Further => {
                *belief = belief.max(GETS_FURTHER);
                self.repeat_at_siblings(index, &proposal);
            }
            Effect::Mends(tests) => {
                *belief = belief.max(GETS_FURTHER);
                self.repeat_at_siblings(index, &proposal);
                self.combine(index, tests, proposal);
            }
            _ => {}
        }
    }

    fn repeat_at_siblings(&mut self, index: usize, proposal: &Proposal<'a>) {
        let file = proposal.target.file();
        let copies = siblings::copies(proposal.target, &proposal.edit, file.root());
        if let Some(edit) = Edit::joined(file, copies)
            .filter(|_| proposal.also.is_empty() && proposal.likelihood > SHARED_EDIT)
        {
            self.urgent.push_back((
                index,
                Proposal {
                    edit,
                    ..proposal.clone()
                },
            ));
        }
    }

    /// Tries a partial repair with each that mends other tests. The result may be a part in turn.
    fn combine(&mut self, index: usize, tests: Vec<usize>, part: Proposal<'a>) {
        let rivals = self.parts.get(&tests).map_or(&[][..], Vec::as_slice);
        if rivals
            .iter()
            .filter(|it| it.merit() >= part.merit())
            .count()
            >= PARTS_PER_TEST_SET
        {
            return;
        }
        let others = self
            .parts
            .iter()
            .filter(|(mended, _)| mended.iter().all(|it| !tests.contains(it)));
        let combined = others
            .flat_map(|(_, parts)| parts)
            .filter_map(|other| part.with(other));
        self.urgent.extend(combined.map(|it| (index, it)));
        let mut tests = tests;
        tests.sort_unstable();
        self.parts.entry(tests).or_default().push(part);
    }
}

impl<'a> Iterator for Frontier<'a> {
    type Item = Result<Proposal<'a>>;

    /// After `None`, more verdicts may bring more proposals.
    fn next(&mut self) -> Option<Self::Item> {
        for effect in self.scene.clues.effects.take() {
            self.learn(effect);
        }
        loop {
            let (index, proposal) = match self
                .urgent
                .pop_front()
                .map_or_else(|| self.best(), |it| Ok(Some(it)))
            {
                Ok(next) => next?,
                Err(error) => return Some(Err(error)),
            };
            if identity(&proposal).is_some_and(|it| self.seen.insert(it)) {
                self.last_file = Some(proposal.target.file().path());
                self.awaiting.push_back((index, proposal.clone()));
                return Some(Ok(proposal));
            }
        }
    }
}
