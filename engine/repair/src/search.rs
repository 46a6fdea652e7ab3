//! The repair loop: a technique's proposals in, confirmed patches out.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_jvm::Verdict;
use graft_search::{Corpus, LeakFilter, LeakGuard};

use crate::progress::{Event, Progress};
use crate::report::{Outcome, Patch, Report, Tally};
use crate::subject::Subject;
use crate::techniques::{Scene, Technique};

/// How far the technique runs ahead of the verdicts, so that no JVM waits and neighbours can be
/// compiled together. Verdicts are taken in order, so it has no bearing on the result.
const LOOKAHEAD: usize = 192;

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
}

/// An empty [`graft_search::Federation`] stands for no corpus.
pub fn repair(
    subject: &Subject,
    corpus: &dyn Corpus,
    settings: &Settings,
    progress: Progress<'_>,
) -> Result<Report> {
    let mut clock = Clock::start(settings.budget);
    let suspects = subject.suspects();
    let guard = LeakGuard::new(settings.leak_filter, subject.program.files(), corpus)?;
    if let versions @ [_, ..] = guard.versions().as_slice() {
        progress(Event::Note(format!(
            "left out as other versions of this project: {}",
            versions.join(", ")
        )));
    }
    let scene = Scene {
        corpus,
        guard: &guard,
        note: &|note| progress(Event::Note(note.to_owned())),
        program: &subject.program,
        suspects: &suspects,
    };
    let limit = settings.max_patches.unwrap_or(usize::MAX);
    let mut proposals = (settings.technique.propose)(scene).take(limit).fuse();
    let mut queue = subject.validator.queue();
    let mut waiting = VecDeque::new();
    let (mut tested, mut rejected) = (0, Tally::default());
    let (mut patches, mut targets) = (Vec::new(), Vec::new());

    let stopped = loop {
        while waiting.len() < LOOKAHEAD
            && !clock.is_over()
            && let Some(proposal) = proposals.next().transpose()?
        {
            queue.submit(proposal.changes());
            waiting.push_back(proposal);
        }
        if clock.is_over() {
            break Outcome::Timeout;
        }
        let Some(mut proposal) = waiting.pop_front() else {
            break Outcome::None;
        };
        let Some(mut verdict) = queue.next(clock.deadline())? else {
            break Outcome::Timeout;
        };
        tested += 1;
        if !targets.contains(&proposal.target) {
            targets.push(proposal.target);
        }
        progress(Event::Searching {
            statement: proposal.target,
            tested,
            elapsed: clock.searched(),
            budget: settings.budget,
        });
        if matches!(verdict, Verdict::Plausible) {
            progress(Event::Confirming);
            proposal.edit = proposal.edit.minimized(proposal.target.file());
            let began = Instant::now();
            verdict = subject.validator.confirm(&proposal.changes())?;
            if matches!(verdict, Verdict::Plausible) {
                clock.excused += began.elapsed();
                patches.push(Patch::new(proposal, settings.technique.name));
            }
        }
        rejected.count(&verdict);
        if patches.len() >= settings.top {
            break Outcome::Plausible;
        }
    };
    Ok(Report {
        outcome: if patches.is_empty() {
            stopped
        } else {
            Outcome::Plausible
        },
        seconds: subject.seconds + clock.start.elapsed().as_secs_f64(),
        search_seconds: clock.searched().as_secs_f64(),
        tested,
        statements: targets.len(),
        rejected,
        patches,
    })
}

struct Clock {
    start: Instant,
    budget: Duration,
    /// Time that does not count as searching.
    excused: Duration,
}

impl Clock {
    fn start(budget: Duration) -> Self {
        Self {
            start: Instant::now(),
            budget,
            excused: Duration::ZERO,
        }
    }

    fn searched(&self) -> Duration {
        self.start.elapsed().saturating_sub(self.excused)
    }

    fn is_over(&self) -> bool {
        self.searched() >= self.budget
    }

    /// `None` for a budget beyond the calendar.
    fn deadline(&self) -> Option<Instant> {
        self.start
            .checked_add(self.budget.checked_add(self.excused)?)
    }
}
