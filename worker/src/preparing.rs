//! Makes a claimed bug ready for a repair or a study.

use anyhow::Result;
use graft_project::{Problem, Workspace};
use graft_repair::{Focus, Preparation, Program, Subject};

use crate::attempt::log;
use crate::datasets::Bug;
use crate::job::Given;
use crate::judge::Answer;
use crate::shelf::Claim;

/// The bug with its tests run, and its fix.
pub(crate) fn measure(bug: &Bug) -> Result<(Subject, Option<Vec<u8>>)> {
    let preparation = Preparation {
        exposing: bug.exposing.clone(),
        ..Preparation::default()
    };
    Ok((
        Subject::prepare(&bug.project, &preparation, &log)?,
        bug.fix.clone(),
    ))
}

impl Claim<'_> {
    /// The bug with its tests run and what is given in focus, and its fix.
    pub(crate) fn with_answer(&self) -> Result<(Subject, Answer)> {
        let (mut subject, fix) = self.prepare(measure)?;
        let answer = Answer::read(
            &fix.ok_or_else(no_fix)?,
            &subject.workspace,
            &subject.program,
        )?;
        subject.focus = focus(self.job.given, &answer, &subject.program);
        Ok((subject, answer))
    }

    /// Like [`Self::sources`], but without a checkout where the dataset has a quicker way.
    pub(crate) fn program(&self) -> Result<(Program, Answer)> {
        let Some((buggy, fixed)) = self.job.conditions.dataset.quick_sources(&self.job.bug) else {
            return self.sources().map(|(_, program, answer)| (program, answer));
        };
        let program = Program::new(buggy);
        let answer = Answer::of(fixed, &program);
        Ok((program, answer))
    }

    /// The bug's sources and its fix, for which no test is run.
    pub(crate) fn sources(&self) -> Result<(Workspace, Program, Answer)> {
        let (workspace, fix) =
            self.prepare(|bug| Ok((Workspace::open(&bug.project)?, bug.fix.clone())))?;
        let program = Program::read(&workspace)?;
        let answer = Answer::read(&fix.ok_or_else(no_fix)?, &workspace, &program)?;
        Ok((workspace, program, answer))
    }
}

fn no_fix() -> Problem {
    Problem::new(
        "the bug has no fix to look for",
        "put NAME.diff beside its folder",
    )
}

pub(crate) fn focus(given: Given, answer: &Answer, program: &Program) -> Focus {
    match given {
        Given::Nothing => Focus::Anywhere,
        Given::Statement | Given::Candidate => Focus::Statements(answer.faulty_places(program)),
        Given::Method => Focus::Methods(answer.faulty_places(program)),
    }
}
