//! `graft study reach`: whether a technique proposes the developer's fix at all, and how soon.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use graft_indexer::Share;
use graft_project::Problem;
use graft_repair::{Clues, Program, Proposal, Scene, Technique};
use graft_search::{Chunk, Corpus, LeakGuard, Variant};
use graft_syntax::{Node, SourceFile};
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::job::Given;
use crate::judge::Answer;
use crate::supervise::Host;

/// Unless the experiment has a `max_patches`.
pub(crate) const MOST_CANDIDATES: usize = 20_000;
const CORPUS_DONORS: usize = 200;

/// Where a fix was lost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Reached,
    /// It is proposed once the place is given.
    Location,
    /// It is made, but dropped as too unlikely.
    Filter,
    /// All the code that it adds is at hand, but no edit puts it there.
    Operator,
    /// That code is at hand only under other names.
    Translation,
    /// Nothing at hand has that code.
    Donor,
    NotRun,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::Reached,
        Self::Location,
        Self::Filter,
        Self::Operator,
        Self::Translation,
        Self::Donor,
        Self::NotRun,
    ];
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            [
                "reached",
                "location",
                "filter",
                "operator",
                "translation",
                "donor",
                "not-run",
            ][*self as usize],
        )
    }
}

/// What the study found for one task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub stage: Stage,
    /// Among all candidates if it is reached, else among those for the given place; from 1.
    pub rank: Option<usize>,
    pub operator: Option<String>,
    /// That of the first faulty statement among the suspects.
    pub place_rank: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reach {
    pub bug: String,
    pub technique: String,
    pub given: Given,
    #[serde(flatten)]
    pub finding: Finding,
    pub error: Option<String>,
}

/// In the experiment's order. `on_done` hears of each as it ends.
pub fn study_reach(
    experiment: &Experiment,
    host: &Host,
    jobs: usize,
    on_done: &(dyn Fn(&Reach, usize) + Sync),
) -> Vec<Reach> {
    let all = experiment.jobs(Share::WHOLE);
    let (left, done) = (Mutex::new(all.iter().enumerate()), Mutex::new(Vec::new()));
    let work = || {
        while let Some((index, job)) = left.lock().ok().and_then(|mut it| it.next()) {
            let row = host.run_job(job, true, &AtomicBool::new(false));
            let reach = Reach {
                bug: job.bug.clone(),
                technique: job.technique.clone(),
                given: job.given,
                error: row.finding.is_none().then_some(row.record.error),
                finding: row.finding.unwrap_or(Finding {
                    stage: Stage::NotRun,
                    rank: None,
                    operator: None,
                    place_rank: None,
                }),
            };
            on_done(&reach, all.len());
            done.lock()
                .into_iter()
                .for_each(|mut it| it.push((index, reach.clone())));
        }
    };
    std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
    let mut done = done.into_inner().unwrap_or_default();
    done.sort_by_key(|it| it.0);
    done.into_iter().map(|it| it.1).collect()
}

pub(crate) struct Inquiry<'a> {
    pub(crate) technique: Technique,
    pub(crate) program: &'a Program,
    pub(crate) corpus: &'a dyn Corpus,
    pub(crate) guard: &'a LeakGuard,
    pub(crate) answer: &'a Answer,
    pub(crate) limit: usize,
}

impl<'a> Inquiry<'a> {
    /// `suspects` and `clues` are what a repair would start from.
    pub(crate) fn run(&self, suspects: &[Node<'a>], clues: &Clues<'a>) -> Result<Finding> {
        let faulty = self.answer.faulty_nodes(self.program);
        if !self.answer.changes_code() {
            return Err(Problem::new(
                "the fix changes no Java source of the program",
                "leave this bug out",
            )
            .into());
        }
        let order: Vec<Node<'_>> = if self.technique.ranks {
            clues.suspects.iter().map(|it| it.node).collect()
        } else {
            suspects.to_vec()
        };
        let place_rank = order
            .iter()
            .position(|it| faulty.contains(it))
            .map(|it| it + 1);
        let mut given = Clues {
            missing_exception: clues.missing_exception.clone(),
            model: clues.model,
            ..Clues::at(&faulty, clues.libraries)
        };
        for suspect in &mut given.suspects {
            suspect.thrown = clues
                .suspects
                .iter()
                .find(|it| it.node == suspect.node)
                .and_then(|it| it.thrown.clone());
        }
        let finding = |stage, found: Option<(usize, &str)>| Finding {
            stage,
            rank: found.map(|it| it.0),
            operator: found.map(|it| it.1.to_owned()),
            place_rank,
        };
        if let found @ Some(_) = self.seek(suspects, clues, self.limit)? {
            return Ok(finding(Stage::Reached, found));
        }
        let statements: Vec<_> = faulty
            .iter()
            .copied()
            .filter(|it| it.is_statement())
            .collect();
        if order != faulty
            && let found @ Some(_) = self.seek(&statements, &given, self.limit)?
        {
            return Ok(finding(Stage::Location, found));
        }
        given.is_exhaustive = true;
        Ok(
            match self.seek(&statements, &given, self.limit.saturating_mul(5))? {
                found @ Some(_) => finding(Stage::Filter, found),
                None => finding(self.missing_stage(&faulty)?, None),
            },
        )
    }

    fn seek(
        &self,
        suspects: &[Node<'_>],
        clues: &Clues<'_>,
        limit: usize,
    ) -> Result<Option<(usize, &'static str)>> {
        let scene = Scene {
            program: self.program,
            corpus: self.corpus,
            guard: self.guard,
            note: &|_| {},
            suspects,
            clues,
        };
        let balance = self.answer.balance(self.program);
        let is_fix = |proposal: &Proposal<'_>| {
            let parse = |(file, text): (&SourceFile, String)| {
                SourceFile::from_bytes(file.path(), text.as_bytes(), "UTF-8")
            };
            crate::judge::balance(proposal) == balance
                && self
                    .answer
                    .is_identical(&proposal.texts().into_iter().map(parse).collect::<Vec<_>>())
        };
        for (proposal, rank) in (self.technique.propose)(scene).zip(1..=limit) {
            let proposal = proposal?;
            if is_fix(&proposal) {
                return Ok(Some((rank, proposal.operator)));
            }
        }
        Ok(None)
    }

    fn missing_stage(&self, faulty: &[Node<'_>]) -> Result<Stage> {
        let mut foreign = Vec::new();
        if let Some(member) = faulty.first().and_then(|it| it.enclosing_method()) {
            let hits = self.corpus.search(
                Variant::K3WMD,
                &Variant::K3WMD.terms(&Chunk::single(member)),
                CORPUS_DONORS,
            )?;
            let guard = self.guard.for_method(member);
            let parsed = hits.iter().map(|hit| (hit, hit.parse()));
            foreign.extend(
                parsed
                    .filter(|(hit, file)| {
                        file.methods()
                            .next()
                            .is_some_and(|it| guard.admit(hit, it).is_some())
                    })
                    .map(|it| it.1),
            );
        }
        let files: Vec<Vec<Node<'_>>> = self
            .program
            .files()
            .iter()
            .chain(&foreign)
            .map(|it| it.root().tokens().collect())
            .collect();
        let is_at_hand = |run: &[Node<'_>], is_same: fn(Node<'_>, Node<'_>) -> bool| {
            let mut stretches = files.iter().flat_map(|tokens| tokens.windows(run.len()));
            stretches.any(|it| std::iter::zip(it, run).all(|(&a, &b)| is_same(a, b)))
        };
        let stage_of = |run: &Vec<Node<'_>>| match () {
            () if !run.iter().copied().any(is_name_or_literal) => Stage::Operator,
            () if is_at_hand(run, |a, b| a.text() == b.text()) => Stage::Operator,
            () if is_at_hand(run, |a, b| {
                a.text() == b.text() || (a.kind() == b.kind() && is_name_or_literal(a))
            }) =>
            {
                Stage::Translation
            }
            () => Stage::Donor,
        };
        Ok(self
            .answer
            .added_code(self.program)
            .iter()
            .map(stage_of)
            .max()
            .unwrap_or(Stage::Operator))
    }
}

fn is_name_or_literal(token: Node<'_>) -> bool {
    token.kind().is_name() || token.kind().is_literal()
}
