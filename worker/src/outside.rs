//! Runs another's repair tool on a bug, and validates its patches like ours.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use graft_jvm::Verdict;
use graft_project::{FileChange, MAX_PATCH_BYTES, process};
use graft_repair::{Subject, Technique};

use crate::job::Job;
use crate::record::{Outcome, Row, to_milliseconds};

const PLACEHOLDERS: [&str; 7] = [
    "{project}",
    "{out}",
    "{bug}",
    "{budget}",
    "{seed}",
    "{failing}",
    "{places}",
];
const MOST_PATCHES: usize = 100;
const TICK: Duration = Duration::from_millis(20);

pub(crate) fn check(name: &str, command: &[String]) -> Result<(), String> {
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_alphanumeric() || "-_".contains(it));
    let unknown = |word: &String| {
        let names = word
            .split('{')
            .skip(1)
            .filter_map(|it| Some(it.split_once('}')?.0));
        names.map(|it| format!("{{{it}}}")).find(|it| {
            it[1..it.len() - 1]
                .chars()
                .all(|it| it.is_ascii_lowercase())
                && it.len() > 2
                && !PLACEHOLDERS.contains(&it.as_str())
        })
    };
    if !is_plain || Technique::named(name).is_ok() {
        Err(format!(
            "a tool cannot be called `{name}`; use letters, digits, - and _, and no name of graft's techniques"
        ))
    } else if let Some(unknown) = command.iter().find_map(unknown) {
        Err(format!(
            "the command of `{name}` has {unknown}, which is none of {}",
            PLACEHOLDERS.join(" ")
        ))
    } else if !command.iter().any(|it| it.contains("{out}")) {
        Err(format!(
            "the command of `{name}` lacks {{out}}, the folder for its patches"
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn is_seeded(command: &[String]) -> bool {
    command.iter().any(|it| it.contains("{seed}"))
}

/// Fills in the `row`'s outcome, times and patch. Returns the changes of the first plausible patch.
pub(crate) fn repair(
    template: &[String],
    job: &Job,
    subject: &Subject,
    row: &mut Row,
) -> Result<Option<Vec<FileChange>>> {
    let (start, copy) = (Instant::now(), subject.workspace.clean_copy(&[])?);
    let folder = subject.workspace.scratch().join("tool");
    let [out, failing, places] = ["patches", "failing", "places"].map(|it| folder.join(it));
    fs::create_dir_all(&out)?;
    fs::write(
        &failing,
        String::from_iter(
            subject
                .validator
                .baseline()
                .failing()
                .map(|it| format!("{}\n", it.name)),
        ),
    )?;
    fs::write(
        &places,
        String::from_iter(
            subject
                .suspects()
                .iter()
                .map(|it| format!("{}:{}\n", it.file().path().display(), it.line())),
        ),
    )?;
    let (budget, shown) = (job.conditions.budget_seconds, |it: &Path| {
        it.display().to_string()
    });
    let values = [
        shown(copy.root()),
        shown(&out),
        job.bug.clone(),
        budget.ceil().to_string(),
        job.technique_and_seed().1.to_string(),
        shown(&failing),
        shown(&places),
    ];
    let words: Vec<String> = template.iter().map(|it| filled(it, &values)).collect();

    let mut command = Command::new(&words[0]);
    // Standard output carries the row.
    command
        .args(&words[1..])
        .current_dir(copy.root())
        .stdin(Stdio::null())
        .stdout(io::stderr());
    let mut tool =
        process::spawn(&mut command).with_context(|| format!("cannot run {}", words[0]))?;
    let began = Instant::now();
    while tool.try_wait()?.is_none() && began.elapsed().as_secs_f64() < budget {
        std::thread::sleep(TICK);
    }
    let status = tool.try_wait()?;
    drop(tool);
    row.record.search_seconds = Some(to_milliseconds(began.elapsed().as_secs_f64()));
    row.log += &match status {
        Some(status) => format!("the tool ended with {status}\n"),
        None => "the tool was ended at the budget\n".to_owned(),
    };

    let found = first_plausible(&out, subject, row)?;
    // Our own techniques' times include the baseline run too.
    let spent = start.elapsed() + subject.validator.recalled_time();
    let seconds = subject.validator.baseline().seconds + spent.as_secs_f64();
    row.record.seconds = Some(to_milliseconds(seconds));
    row.record.outcome = match status {
        _ if found.is_some() => Outcome::Plausible,
        None => Outcome::Timeout,
        Some(status) if !matches!(status.code(), Some(0 | 1)) => {
            bail!("{} ended with {status}", words[0])
        }
        Some(_) => Outcome::None,
    };
    Ok(found)
}

/// In one pass, so that a value is never taken for a placeholder.
fn filled(mut template: &str, values: &[String; 7]) -> String {
    let mut word = String::new();
    while let Some(next) = template.chars().next() {
        let known = std::iter::zip(PLACEHOLDERS, values).find(|it| template.starts_with(it.0));
        let (length, text) = known.map_or((next.len_utf8(), &template[..next.len_utf8()]), |it| {
            (it.0.len(), it.1)
        });
        word += text;
        template = &template[length..];
    }
    word
}

fn first_plausible(
    out: &Path,
    subject: &Subject,
    row: &mut Row,
) -> Result<Option<Vec<FileChange>>> {
    let files = fs::read_dir(out)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path());
    let mut files: Vec<_> = files
        .filter(|it| {
            it.is_file()
                && it
                    .extension()
                    .is_some_and(|it| it == "diff" || it == "patch")
        })
        .collect();
    // 2 comes before 10.
    files.sort_by_key(|it| (it.with_extension("").as_os_str().len(), it.clone()));
    row.record.tested = Some(0);
    if files.is_empty() {
        row.log += "it left no *.diff or *.patch in {out}\n";
    }
    for (file, tested) in files.iter().zip(1..=MOST_PATCHES) {
        let mut diff = Vec::new();
        File::open(file)?
            .take(MAX_PATCH_BYTES as u64 + 1)
            .read_to_end(&mut diff)?;
        row.record.tested = Some(tested);
        let verdict = match subject.workspace.read_patch(&diff) {
            Err(why) => format!("does-not-apply: {why}"),
            Ok(changes)
                if changes
                    .iter()
                    .any(|it| subject.program.file(&it.path).is_none()) =>
            {
                "refused: it changes more than the program's sources".to_owned()
            }
            Ok(changes) => match judge(&changes, subject)? {
                Verdict::Plausible => {
                    row.patch = diff;
                    return Ok(Some(changes));
                }
                rejected => rejected.name().to_owned(),
            },
        };
        row.log += &format!(
            "{}: {verdict}\n",
            file.file_name().unwrap_or_default().display()
        );
    }
    Ok(None)
}

fn judge(changes: &[FileChange], subject: &Subject) -> Result<Verdict> {
    let mut queue = subject.validator.patient_queue();
    queue.submit(changes.to_vec());
    match queue.next(None)?.context("the validator lost a patch")? {
        Verdict::Plausible => subject.validator.confirm(changes),
        rejected => Ok(rejected),
    }
}
