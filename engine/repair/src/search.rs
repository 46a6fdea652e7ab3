//! The repair loop: a technique's proposals in, confirmed patches out.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_hints::{Evidence, Hint, Scoring};
use graft_jvm::Verdict;
use graft_search::{Corpus, LeakFilter, LeakGuard};
use graft_sequencer::Model;
use graft_syntax::Node;
use rustc_hash::FxHashSet;

use crate::appraisal::{RIVAL, appraise};
use crate::clock::Clock;
use crate::clues::Clues;
use crate::nonsense;
use crate::progress::{Event, Progress};
use crate::proposal::Proposal;
use crate::report::{Outcome, Patch, Report, Tally};
use crate::subject::Subject;
use crate::techniques::{Proposals, Scene, Technique};

/// How far the technique runs ahead of the verdicts, so that no JVM waits and neighbours can be
/// compiled together. Verdicts are taken in order, so timing has no bearing on the result.
const LOOKAHEAD: usize = 320;
/// It starts smaller, while each verdict still teaches much.
const FIRST_LOOKAHEAD: usize = 48;
/// How long a technique that ranks its patches goes on after the first that passes.
const GRACE_VERDICTS: usize = 400;
const GRACE_PATCHES: usize = 4;
const GRACE_TIME: Duration = Duration::from_secs(6);
/// Hints and what they synthesize get a quarter of the budget, within these bounds.
const SHORTEST_SYNTHESIS: Duration = Duration::from_secs(5);
const LONGEST_SYNTHESIS: Duration = Duration::from_secs(30);
/// How long Nopol may probe one statement, so that a slow one leaves time for the rest.
const TIME_PER_CONDITION: Duration = Duration::from_secs(20);
/// Stands for no limit, and can still be added to an instant.
const UNHURRIED: Duration = Duration::from_secs(365 * 24 * 3600);
const HINTS_KEPT: usize = 3;
const SYNTHESIS_CHANCE: f64 = 3e-4;

#[derive(Debug, Clone)]
pub struct Settings {
    pub technique: Technique,
    /// Bounds the search, but neither the baseline run nor a confirmation that succeeds.
    pub budget: Duration,
    /// Stop after this many verdicts.
    pub max_patches: Option<usize>,
    /// Stop after this many plausible patches.
    pub top: usize,
    pub leak_filter: LeakFilter,
    /// Whether a search without a patch ends with hints, for which it may overrun the budget.
    pub hints: bool,
    /// For a technique that draws lots.
    pub seed: u64,
    /// In place of the shipped one.
    pub model: Option<Arc<Model>>,
}

/// An empty [`graft_search::Federation`] stands for no corpus.
pub fn repair(
    subject: &Subject,
    corpus: &dyn Corpus,
    settings: &Settings,
    progress: Progress<'_>,
) -> Result<Report> {
    search(subject, corpus, settings, progress, None)
}

/// Hears each verdict of the warm JVMs, which are then not confirmed.
type Observer<'o> = &'o dyn Fn(&Proposal<'_>, &Verdict);

pub(crate) fn search(
    subject: &Subject,
    corpus: &dyn Corpus,
    settings: &Settings,
    progress: Progress<'_>,
    observer: Option<Observer<'_>>,
) -> Result<Report> {
    // A search that is bounded by a count must not depend on the clock, as synthesis does.
    let synthesizes = settings.technique.synthesizes && settings.max_patches.is_none();
    let last_part = (settings.budget / 4).min(LONGEST_SYNTHESIS);
    let reserve = if synthesizes && last_part >= SHORTEST_SYNTHESIS {
        last_part
    } else {
        Duration::ZERO
    };
    let clock = Clock::start(settings.budget - reserve);
    let suspects = subject.suspects();
    let guard = LeakGuard::new(settings.leak_filter, subject.program.files(), corpus)?;
    if let versions @ [_, ..] = guard.versions().as_slice() {
        progress(Event::Note(format!(
            "left out as other versions of this project: {}",
            versions.join(", ")
        )));
    }
    // Reading the libraries takes time, and only a ranking technique and probes use them.
    let libraries = LazyCell::new(|| subject.libraries());
    let deadline = clock.deadline();
    let conditions = |statement: Node<'_>| {
        let until = condition_deadline(Instant::now(), deadline, settings.max_patches);
        subject.conditions(&*libraries, statement, until)
    };
    let clues = if settings.technique.ranks {
        subject.clues(&*libraries)
    } else {
        subject.plain_clues()
    };
    let clues = Clues {
        seed: settings.seed,
        model: settings.model.as_deref(),
        conditions: Some(&conditions),
        ..clues
    };
    let scene = Scene {
        corpus,
        guard: &guard,
        note: &|note| progress(Event::Note(note.to_owned())),
        program: &subject.program,
        suspects: &suspects,
        clues: &clues,
    };
    let mut search = Search {
        subject,
        settings,
        progress,
        clues: &clues,
        clock,
        observer,
        first_candidate: None,
        first_verdict: None,
        proposals: (settings.technique.propose)(scene),
        waiting: VecDeque::new(),
        targets: FxHashSet::default(),
        tested: 0,
        rejected: Tally::default(),
        patches: Vec::new(),
    };
    let mut outcome = Outcome::Plausible;
    while outcome == Outcome::Plausible && search.patches.len() < settings.top {
        let passing;
        (passing, outcome) = search.screen()?;
        search.confirm(passing)?;
    }
    let mut hints = Vec::new();
    if search.patches.is_empty() && (settings.hints || !reserve.is_zero()) {
        let began = Instant::now();
        hints = subject
            .advise(
                &*libraries,
                Scoring::Corrected,
                last_part.max(SHORTEST_SYNTHESIS),
                progress,
            )?
            .hints;
        if reserve.is_zero() {
            search.clock.excused += began.elapsed();
        } else {
            search.confirm(
                hints
                    .iter()
                    .filter_map(|it| synthesized(it, subject))
                    .collect(),
            )?;
        }
        hints.truncate(if search.patches.is_empty() {
            HINTS_KEPT
        } else {
            0
        });
    }
    let baseline = subject.validator.baseline();
    let since_start = |time: Duration| subject.seconds + time.as_secs_f64();
    Ok(Report {
        outcome: if search.patches.is_empty() {
            outcome
        } else {
            Outcome::Plausible
        },
        seconds: since_start(search.clock.start.elapsed()),
        first_candidate_seconds: search.first_candidate.map(since_start),
        first_verdict_seconds: search.first_verdict.map(since_start),
        failing: baseline.failing().map(|it| it.name.clone()).collect(),
        set_aside: baseline.set_aside().map(|it| it.name.clone()).collect(),
        time_zone: baseline.time_zone.clone(),
        locale: baseline.locale.clone(),
        search_seconds: search.clock.searched().as_secs_f64(),
        tested: search.tested,
        statements: search.targets.len(),
        rejected: search.rejected,
        patches: search.patches,
        hints,
    })
}

/// A search that is bounded by a count must not pass over a statement because the machine is slow.
fn condition_deadline(
    now: Instant,
    search_deadline: Option<Instant>,
    max_patches: Option<usize>,
) -> Instant {
    let own = now + max_patches.map_or(TIME_PER_CONDITION, |_| UNHURRIED);
    search_deadline.map_or(own, |it| it.min(own))
}

/// An expression that is fitted to a few values passes the tests by accident too often.
fn synthesized<'a>(hint: &Hint, subject: &'a Subject) -> Option<Proposal<'a>> {
    let statement = subject.program.file(&hint.path)?.node(hint.statement);
    let proposal = Proposal::new(statement, hint.edit.clone()?, "synthesize", None);
    let proposal = Proposal {
        likelihood: SYNTHESIS_CHANCE * hint.score,
        ..proposal
    };
    (hint.passes() && hint.evidence > Evidence::Weak && !nonsense::is_added_by(&proposal))
        .then_some(proposal)
}

struct Search<'a> {
    subject: &'a Subject,
    settings: &'a Settings,
    progress: Progress<'a>,
    clues: &'a Clues<'a>,
    clock: Clock,
    observer: Option<Observer<'a>>,
    first_candidate: Option<Duration>,
    first_verdict: Option<Duration>,
    proposals: Proposals<'a>,
    /// Proposed, and without a verdict yet.
    waiting: VecDeque<Proposal<'a>>,
    targets: FxHashSet<Node<'a>>,
    tested: usize,
    rejected: Tally,
    patches: Vec<Patch>,
}

impl<'a> Search<'a> {
    /// Goes on until enough proposals pass in warm JVMs, which is [`Outcome::Plausible`].
    fn screen(&mut self) -> Result<(Vec<Proposal<'a>>, Outcome)> {
        let (validator, settings) = (&self.subject.validator, self.settings);
        let mut queue = if settings.technique.learns {
            validator.inquiring_queue()
        } else {
            validator.queue()
        };
        self.waiting
            .iter()
            .for_each(|it| queue.submit(it.changes()));
        let (wanted, limit) = (
            settings.top - self.patches.len(),
            settings.max_patches.unwrap_or(usize::MAX),
        );
        let mut passing: Vec<Proposal<'a>> = Vec::new();
        let mut grace = None;
        let outcome = loop {
            while self.waiting.len()
                < LOOKAHEAD
                    .min(FIRST_LOOKAHEAD + self.tested / 2)
                    .min(limit - self.tested)
                && !self.clock.is_over()
                && let Some(proposal) = self.proposals.next().transpose()?
            {
                queue.submit(proposal.changes());
                self.waiting.push_back(proposal);
                self.first_candidate
                    .get_or_insert(self.clock.start.elapsed());
            }
            if let Some(last) = passing.get(wanted - 1) {
                // A run that is bounded by a count must not depend on the clock.
                let until = settings
                    .max_patches
                    .is_none()
                    .then(|| Instant::now() + GRACE_TIME);
                let (tested, _) = *grace.get_or_insert((self.tested, until));
                let has_rival = self
                    .waiting
                    .iter()
                    .any(|it| it.merit() > RIVAL * last.merit());
                if !settings.technique.ranks
                    || !has_rival
                    || passing.len() >= wanted + GRACE_PATCHES
                    || self.tested >= tested + GRACE_VERDICTS
                {
                    break Outcome::Plausible;
                }
            }
            let deadline = self
                .clock
                .deadline()
                .into_iter()
                .chain(grace.and_then(|it| it.1))
                .min();
            let is_late = deadline.is_some_and(|it| it <= Instant::now());
            let judgement = if is_late {
                None
            } else {
                queue.next_judgement(deadline)?
            };
            let Some((judgement, proposal)) =
                judgement.and_then(|it| Some((it, self.waiting.pop_front()?)))
            else {
                break match () {
                    () if self.clock.is_over() => Outcome::Timeout,
                    () if self.waiting.is_empty() => Outcome::None,
                    () => Outcome::Plausible,
                };
            };
            self.count(&proposal, &judgement.verdict);
            if settings.technique.learns {
                self.clues.effects.borrow_mut().push(judgement.effect);
            }
            if judgement.verdict != Verdict::Plausible || self.observer.is_some() {
                continue;
            }
            if settings.technique.ranks && nonsense::is_added_by(&proposal) {
                self.rejected.nonsense += 1;
            } else {
                passing.insert(
                    passing.partition_point(|it| it.merit() >= proposal.merit()),
                    proposal,
                );
            }
        };
        Ok((passing, outcome))
    }

    fn count(&mut self, proposal: &Proposal<'a>, verdict: &Verdict) {
        self.tested += 1;
        self.first_verdict.get_or_insert(self.clock.start.elapsed());
        self.observer.inspect(|observe| observe(proposal, verdict));
        self.targets.insert(proposal.target);
        self.rejected.count(verdict);
        (self.progress)(Event::Searching {
            statement: proposal.target,
            tested: self.tested,
            elapsed: self.clock.searched(),
            budget: self.settings.budget,
        });
    }

    /// The best first, until there are enough patches.
    fn confirm(&mut self, passing: Vec<Proposal<'a>>) -> Result<()> {
        let (validator, technique) = (&self.subject.validator, self.settings.technique);
        let mut ranked = Vec::new();
        for proposal in passing {
            let proposal = proposal.minimized();
            let appraisal = technique
                .ranks
                .then(|| appraise(&proposal, validator))
                .transpose()?;
            ranked.push((appraisal, proposal));
        }
        ranked.sort_by(|a, b| {
            let [a, b] = [a, b].map(|it| it.0.as_ref().map_or(0.0, |it| it.score));
            b.total_cmp(&a)
        });
        for (appraisal, proposal) in ranked {
            if self.patches.len() >= self.settings.top {
                break;
            }
            (self.progress)(Event::Confirming);
            let began = Instant::now();
            let verdict = validator.confirm(&proposal.changes())?;
            if verdict == Verdict::Plausible {
                self.clock.excused += began.elapsed();
                self.patches
                    .push(Patch::new(proposal, technique.name, appraisal));
            }
            if let Some(fault) = fault(&verdict) {
                (self.progress)(Event::Note(format!(
                    "a patch passed in a warm JVM, but then {fault} in a clean build"
                )));
            }
            self.rejected.count(&verdict);
        }
        Ok(())
    }
}

fn fault(verdict: &Verdict) -> Option<String> {
    Some(match verdict {
        Verdict::Plausible => return None,
        Verdict::Fails { test } => format!("failed {test}"),
        Verdict::DoesNotCompile { .. } => "did not compile".to_owned(),
        Verdict::Timeout => "ran out of time".to_owned(),
        Verdict::Crash => "crashed a test".to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_budget_hurries_a_statement_of_a_counted_search() {
        let now = Instant::now();
        let [soon, late] = [5, 120].map(|it| now + Duration::from_secs(it));
        assert_eq!(condition_deadline(now, Some(late), Some(600)), late);
        assert!(condition_deadline(now, None, Some(600)) > late);
        assert_eq!(condition_deadline(now, Some(soon), None), soon);
        assert_eq!(
            condition_deadline(now, Some(late), None),
            now + Duration::from_secs(20)
        );
    }
}
