//! Runs one job, in a process of its own.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use graft_jvm::Classpath;
use graft_project::{FileChange, Problem, Workspace};
use graft_proto::{Credentials, Token};
use graft_repair::{Clues, Event, Patch, Program, Report, Settings, Subject, Technique, repair};
use graft_search::{Federation, LeakGuard};
use serde::{Deserialize, Serialize};

use crate::experiment::{index_version, whole_corpus};
use crate::job::{Given, Job};
use crate::judge::{Answer, fingerprint, patched_files};
use crate::outside;
use crate::preparing::{focus, measure};
use crate::reach::{Finding, Inquiry, MOST_CANDIDATES};
use crate::record::{Outcome, Record, Row, Verdict, to_milliseconds};
use crate::shelf::Shelf;
use crate::studies::promising_candidate;

/// What a worker hands the process: one line of JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) job: Job,
    pub(crate) studies_reach: bool,
    pub(crate) shelf: Shelf,
    pub(crate) token_file: Option<PathBuf>,
    pub(crate) authority: Option<PathBuf>,
    /// Why an earlier task could not prepare the bug.
    pub(crate) unprepared: Option<String>,
}

/// Reads an assignment from standard input, and writes its row to standard output and its log to
/// standard error. Ends at once if standard input closes, which means that the worker is gone.
pub fn serve_one_job() -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let assignment: Assignment = serde_json::from_str(&line)?;
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        graft_project::abandon();
        std::process::exit(2);
    });
    let mut row = Row::blank(&assignment.job);
    let unprepared = |error| (Outcome::SetupError, error);
    let done = match assignment.job.conditions.study {
        _ if assignment.studies_reach => study(&assignment)
            .map(|it| row.finding = Some(it))
            .map_err(unprepared),
        Some(study) => study
            .run(&assignment, &mut row.log)
            .map(|it| (row.record.outcome, row.measured) = (Outcome::Measured, it))
            .map_err(unprepared),
        None => attempt(&assignment, &mut row),
    };
    if let Err((outcome, error)) = done {
        row = row.failed(outcome, &format!("{error:#}"));
    }
    row.record.cpu_seconds = Some(to_milliseconds(cpu_seconds()));
    Ok(io::stdout().write_all(&serde_json::to_vec(&row)?)?)
}

pub(crate) fn log(event: Event<'_>) {
    if let Event::Note(note) = event {
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

fn attempt(assignment: &Assignment, row: &mut Row) -> Result<(), (Outcome, Error)> {
    let job = &assignment.job;
    let Some((subject, fix)) =
        set_up(assignment, row).map_err(|error| (Outcome::SetupError, error))?
    else {
        row.record.outcome = Outcome::Ineligible;
        return Ok(());
    };
    let baseline = subject.validator.baseline();
    row.record.jdk_version = subject.workspace.project().jdk.version.clone();
    baseline
        .failing()
        .for_each(|test| row.log += &format!("failing: {}\n", test.name));
    let changes = match job.conditions.tools.get(job.technique_and_seed().0) {
        Some(command) => {
            outside::repair(command, job, &subject, row).map_err(|error| (Outcome::Crash, error))?
        }
        None => search(assignment, &subject, row)?,
    };
    let Some(changes) = changes else {
        return Ok(());
    };
    let recalled = subject.validator.recalled_time().as_secs_f64();
    if recalled > 0.0 {
        row.log += &format!("an earlier task confirmed this patch, in {recalled:.3} s\n");
    }
    let answer = fix
        .as_ref()
        .map(|diff| Answer::read(diff, &subject.workspace, &subject.program));
    let answer = answer.and_then(|read| {
        read.inspect_err(|why| log(Event::Note(why.cause.clone())))
            .ok()
    });
    let patched = patched_files(&changes, &subject.program);
    let is_identical = answer.is_some_and(|it| it.is_identical(&patched));
    row.record.verdict = Some(if is_identical {
        Verdict::Identical
    } else {
        Verdict::Unlabelled
    });
    row.record.fingerprint = fingerprint(&patched);
    row.fix = String::from_utf8_lossy(&fix.unwrap_or_default()).into_owned();
    Ok(())
}

/// The bug with what is given in focus, and its fix. `None` if there is no candidate to give.
fn set_up(assignment: &Assignment, row: &mut Row) -> Result<Option<(Subject, Option<Vec<u8>>)>> {
    let job = &assignment.job;
    let candidate = (job.given == Given::Candidate)
        .then(|| promising_candidate(assignment))
        .transpose()?;
    if matches!(candidate, Some(None)) {
        return Ok(None);
    }
    if let Some(why) = &assignment.unprepared {
        anyhow::bail!("{why}");
    }
    let prepared = assignment.shelf.claim(job)?.prepare(measure);
    let (mut subject, fix) =
        prepared.inspect_err(|why| row.unprepared = Some(format!("{why:#}")))?;
    subject.validator.share_confirmations();
    if let Some(focus) = candidate.flatten() {
        subject.focus = focus;
    } else if job.given != Given::Nothing {
        let missing = || {
            Problem::new(
                format!(
                    "the {} cannot be given, since the bug has no fix",
                    job.given
                ),
                "put NAME.diff beside its folder",
            )
        };
        let answer = Answer::read(
            fix.as_ref().ok_or_else(missing)?,
            &subject.workspace,
            &subject.program,
        )?;
        subject.focus = focus(job.given, &answer, &subject.program);
    }
    Ok(Some((subject, fix)))
}

/// Runs one of our techniques. Returns the changes of its first patch.
fn search(
    assignment: &Assignment,
    subject: &Subject,
    row: &mut Row,
) -> Result<Option<Vec<FileChange>>, (Outcome, Error)> {
    let (conditions, (technique, seed)) = (
        &assignment.job.conditions,
        assignment.job.technique_and_seed(),
    );
    let unprepared = |error: Error| (Outcome::SetupError, error);
    let corpus = open_corpus(assignment).map_err(unprepared)?;
    let settings = Settings {
        hints: false,
        technique: Technique::named(technique).map_err(|problem| unprepared(problem.into()))?,
        budget: Duration::from_secs_f64(conditions.budget_seconds),
        max_patches: conditions.max_patches,
        top: 1,
        leak_filter: conditions
            .leak_filter
            .parse()
            .map_err(|why| unprepared(Error::msg(why)))?,
        seed,
        model: conditions.open_model().map_err(unprepared)?.map(Arc::new),
    };
    let report =
        repair(subject, &corpus, &settings, &log).map_err(|error| (Outcome::Crash, error))?;
    describe_search(&report, subject, row);
    Ok(report.patches.into_iter().next().map(|patch| {
        describe_patch(&patch, &mut row.record);
        if let Some(score) = patch.score {
            row.log += &format!(
                "score {score:.2e}; doubt: {}\n",
                patch.doubt.unwrap_or("none")
            );
        }
        row.patch = patch.diff_bytes;
        patch.changes
    }))
}

fn study(assignment: &Assignment) -> Result<Finding> {
    let (job, corpus) = (&assignment.job, open_corpus(assignment)?);
    let (claim, model) = (assignment.shelf.claim(job)?, job.conditions.open_model()?);
    let inquire =
        |workspace: &Workspace, program: &Program, answer: &Answer, subject: Option<&Subject>| {
            let libraries = Classpath::of(workspace.project(), workspace.root());
            let filter = job.conditions.leak_filter.parse().map_err(Error::msg)?;
            let inquiry = Inquiry {
                technique: Technique::named(job.technique_and_seed().0)?,
                program,
                corpus: &corpus,
                guard: &LeakGuard::new(filter, program.files(), &corpus)?,
                answer,
                limit: job.conditions.max_patches.unwrap_or(MOST_CANDIDATES),
            };
            let (suspects, clues) = match subject {
                Some(subject) => (subject.suspects(), subject.clues(&libraries)),
                None => {
                    let mut faulty = answer.faulty_nodes(program);
                    let clues = Clues::at(&faulty, &libraries);
                    faulty.retain(|it| it.is_statement());
                    (faulty, clues)
                }
            };
            let model = model.as_ref();
            inquiry.run(&suspects, &Clues { model, ..clues })
        };
    if job.given == Given::Statement {
        let (workspace, program, answer) = claim.sources()?;
        return inquire(&workspace, &program, &answer, None);
    }
    let (subject, answer) = claim.with_answer()?;
    inquire(
        &subject.workspace,
        &subject.program,
        &answer,
        Some(&subject),
    )
}

pub(crate) fn open_corpus(assignment: &Assignment) -> Result<Federation> {
    let conditions = &assignment.job.conditions;
    let credentials = Credentials {
        token: Token::find(assignment.token_file.as_deref()).map_err(graft_indexer::problem)?,
        authority: assignment.authority.clone(),
    };
    let corpus = whole_corpus(&conditions.index, &credentials)?;
    anyhow::ensure!(
        index_version(&corpus) == conditions.index_version,
        "the index has changed since the run began"
    );
    Ok(corpus)
}

fn describe_search(report: &Report, subject: &Subject, row: &mut Row) {
    let baseline = subject.validator.baseline();
    let recalled = subject.validator.recalled_time().as_secs_f64();
    let recorded_cost = recalled
        + if baseline.cached {
            baseline.seconds
        } else {
            0.0
        };
    row.record.outcome = match report.outcome {
        graft_repair::Outcome::Plausible => Outcome::Plausible,
        graft_repair::Outcome::None => Outcome::None,
        graft_repair::Outcome::Timeout => Outcome::Timeout,
    };
    row.record.seconds = Some(to_milliseconds(report.seconds + recorded_cost));
    row.record.search_seconds = Some(to_milliseconds(report.search_seconds));
    row.record.tested = Some(report.tested);
    let rejected = serde_json::to_string(&report.rejected).unwrap_or_default();
    row.log += &format!(
        "tested {} patches for {} statements; rejected: {rejected}\n",
        report.tested, report.statements
    );
}

fn describe_patch(patch: &Patch, record: &mut Record) {
    record.operator = patch.operator.to_owned();
    (record.score, record.doubt) = (patch.score, patch.doubt.unwrap_or_default().to_owned());
    (record.patch_path, record.patch_line) = (patch.path.display().to_string(), Some(patch.line));
    record.donor_origin = patch
        .donor
        .as_ref()
        .map_or("none", |donor| {
            donor.project.as_ref().map_or("local", |_| "corpus")
        })
        .to_owned();
    if let Some(donor) = &patch.donor {
        record.donor_project = donor.project.clone().unwrap_or_default();
        (record.donor_path, record.donor_line) =
            (donor.path.display().to_string(), Some(donor.line));
        record.donor_licence = donor.licence.clone().unwrap_or_default();
    }
}

/// Of this process and of the children that it has waited for, which by now is all of them.
fn cpu_seconds() -> f64 {
    let of = |who| {
        // SAFETY: all zeros is a valid `rusage`, and `getrusage` only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
            .sum::<f64>()
    };
    of(libc::RUSAGE_SELF) + of(libc::RUSAGE_CHILDREN)
}
