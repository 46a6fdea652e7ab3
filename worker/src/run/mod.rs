//! A run's folder: its experiment, its queue, its results, and each row's patch and log.

pub(crate) mod sheet;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use graft_indexer::Share;
use graft_project::Problem;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::sheet::Guard;
use crate::experiment::Experiment;
use crate::job::Job;
use crate::labels;
use crate::record::{FORMAT, Outcome, Record, Row, short_hash};
use crate::studies::Study;
use crate::studies::finding::{self, FINDINGS, Measured};

pub(crate) const PLAN: &str = "experiment.json";
const RESULTS: &str = "results.csv";
const TASKS: &str = "tasks.json";

/// `experiment.json`: what a run was begun with, and must be resumed with.
#[derive(Serialize, Deserialize)]
struct Plan {
    format: u32,
    shards: u32,
    experiment: Experiment,
}

pub struct RunFolder {
    out: PathBuf,
    /// `out` itself, or the share's folder in it.
    own: PathBuf,
    experiment: Experiment,
    jobs: Vec<Job>,
    by_name: HashMap<String, usize>,
    /// By the job's index.
    records: BTreeMap<usize, (Record, Vec<Measured>)>,
    _claim: File,
}

impl RunFolder {
    /// Begins the run in `out`, or takes it up again if it is of the same experiment.
    pub fn open(out: &Path, experiment: Experiment, share: Share) -> Result<Self> {
        let own = if share == Share::WHOLE {
            out.to_owned()
        } else {
            out.join(format!("shards/{}-of-{}", share.number, share.of))
        };
        let unwritable = |error| {
            Problem::new(
                format!("cannot write to {}: {error}", out.display()),
                "choose another --out",
            )
        };
        fs::create_dir_all(out).map_err(unwritable)?;
        let plan = Plan {
            format: FORMAT,
            shards: share.of,
            experiment,
        };
        plan.begin_or_match(out)?;
        fs::create_dir_all(own.join("queue")).map_err(unwritable)?;
        let claim = File::create(own.join("queue/owner.lock")).map_err(unwritable)?;
        if matches!(claim.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Problem::new(
                format!("another graft is running in {}", own.display()),
                "wait for it, or watch it with `graft status`",
            )
            .into());
        }
        labels::apply(&plan.experiment.labels, &mut [])?;
        let jobs = plan.experiment.jobs(share);
        Ok(Self {
            out: out.to_owned(),
            own,
            experiment: plan.experiment,
            by_name: jobs.iter().map(Job::name).zip(0..).collect(),
            jobs,
            records: BTreeMap::new(),
            _claim: claim,
        })
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    pub fn queue(&self) -> PathBuf {
        self.own.join("queue")
    }

    pub fn results(&self) -> PathBuf {
        self.out.join(self.experiment.results_name())
    }

    /// Differs between experiments, and between the shares of one.
    pub fn identity(&self) -> String {
        short_hash(
            'r',
            &self.jobs.iter().flat_map(Job::payload).collect::<Vec<u8>>(),
        )
    }

    pub fn is_complete(&self) -> bool {
        self.records.len() == self.jobs.len()
    }

    /// Takes in a task's result, which is empty if its workers kept dying.
    pub fn add(&mut self, task: &str, result: &[u8]) -> Result<&Record> {
        let index = *self
            .by_name
            .get(task)
            .with_context(|| format!("the queue holds the unknown task {task}"))?;
        let crash = |why| Row::blank(&self.jobs[index]).failed(Outcome::Crash, why);
        let row = match serde_json::from_slice::<Row>(result) {
            Ok(row) if row.record.task_name() == task => row,
            _ if result.is_empty() => crash("every worker that took the task died or fell silent"),
            _ => crash("the worker's result is unreadable; it may run another version of graft"),
        };
        let files = files_of(&self.out, &row.record);
        let texts = [
            (files.log, row.log.as_bytes()),
            (files.patch, &row.patch),
            (files.fix, row.fix.as_bytes()),
        ];
        for (file, bytes) in texts.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let write = || {
                fs::create_dir_all(file.parent().unwrap_or(file))
                    .and_then(|()| fs::write(file, bytes))
            };
            write().with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(&self
            .records
            .entry(index)
            .or_insert((row.record, row.measured))
            .0)
    }

    /// Writes `results.csv`: the rows so far of every share, with the labels as they now stand.
    pub fn save(&self) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        let _guard = Guard::of_folder(&self.results())?;
        if let Some(study) = self.experiment.conditions.study {
            return self.save_findings(study);
        }
        let mut records: Vec<Record> = self.records.values().map(|it| it.0.clone()).collect();
        labels::apply(&self.experiment.labels, &mut records)?;
        sheet::write(&self.own.join(RESULTS), &records)?;
        if self.own != self.out {
            let shares = results_files(&self.out)
                .into_iter()
                .map(|file| sheet::read::<Record>(&file));
            let mut all = shares.collect::<Result<Vec<_>>>()?.concat();
            let order: HashMap<&String, usize> = self.experiment.bugs.iter().zip(0..).collect();
            all.sort_by_key(|record| order.get(&record.bug).copied());
            sheet::write(&self.results(), &all)?;
        }
        Ok(())
    }

    /// Each share keeps its tasks too, from which the whole run's findings are put together.
    fn save_findings(&self, study: Study) -> Result<()> {
        sheet::write_atomically(
            &self.own.join(TASKS),
            &serde_json::to_vec(&Vec::from_iter(self.records.values()))?,
        )?;
        let mut tasks = finished_tasks(&self.out)?;
        let order: HashMap<&String, usize> = self.experiment.bugs.iter().zip(0..).collect();
        tasks.sort_by_key(|it| order.get(&it.0.bug).copied());
        finding::write(
            &self.results(),
            study,
            tasks.iter().map(|it| (&it.0, &it.1[..])),
        )
    }
}

/// Of a study, in all its shares.
fn finished_tasks(run: &Path) -> Result<Vec<(Record, Vec<Measured>)>> {
    let mut tasks = Vec::new();
    for file in share_files(run, TASKS)
        .into_iter()
        .chain(Some(run.join(TASKS)).filter(|it| it.is_file()))
    {
        let read = || Ok::<Vec<_>, anyhow::Error>(serde_json::from_slice(&fs::read(&file)?)?);
        tasks.extend(read().with_context(|| format!("cannot read {}", file.display()))?);
    }
    Ok(tasks)
}

impl Experiment {
    fn results_name(&self) -> &'static str {
        self.conditions.study.map_or(RESULTS, |_| FINDINGS)
    }
}

impl Plan {
    fn read(run: &Path) -> Result<Self, Problem> {
        let file = run.join(PLAN);
        let unreadable = |why: String| {
            Problem::new(
                format!("cannot read {}: {why}", file.display()),
                "name a run's --out folder; a coordinator's URL starts with http:// or https://",
            )
        };
        let bytes = fs::read(&file).map_err(|error| unreadable(error.to_string()))?;
        let value: Value =
            serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
        if value["format"].as_u64() > Some(FORMAT.into()) {
            return Err(Problem::new(
                format!("the run in {} has a later format", run.display()),
                "upgrade graft",
            ));
        }
        serde_json::from_value(value).map_err(|error| unreadable(error.to_string()))
    }

    fn begin_or_match(&self, out: &Path) -> Result<()> {
        let _guard = Guard::of_folder(&out.join(PLAN))?;
        if !out.join(PLAN).exists() {
            if [RESULTS, FINDINGS].iter().any(|it| out.join(it).exists()) {
                return Err(Problem::new(
                    format!("{} holds results of no known experiment", out.display()),
                    "choose another --out",
                )
                .into());
            }
            return sheet::write_atomically(&out.join(PLAN), &serde_json::to_vec_pretty(self)?);
        }
        let mut changes = Vec::new();
        differences(
            "",
            &serde_json::to_value(Self::read(out)?)?,
            &serde_json::to_value(self)?,
            &mut changes,
        );
        if changes.is_empty() {
            return sheet::write_atomically(&out.join(PLAN), &serde_json::to_vec_pretty(self)?);
        }
        let cause = format!(
            "the run in {} was begun with another experiment: {}",
            out.display(),
            changes.join("; ")
        );
        Err(Problem::new(cause, "change it back to resume, or choose another --out").into())
    }
}

/// Where the index is served and where the labels lie may change; the index's content may not.
fn differences(key: &str, before: &Value, now: &Value, changes: &mut Vec<String>) {
    match (before, now) {
        _ if before == now || matches!(key, "index" | "labels") => {}
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, now)| differences(name, &before[name], now, changes)),
        (Value::Array(before), Value::Array(now)) => {
            let added = now
                .iter()
                .find(|item| !before.contains(item))
                .map(|item| format!("now has {item}"));
            let removed = || {
                before
                    .iter()
                    .find(|item| !now.contains(item))
                    .map(|item| format!("no longer has {item}"))
            };
            changes.push(format!(
                "{key} {}",
                added
                    .or_else(removed)
                    .unwrap_or("has another order".to_owned())
            ));
        }
        _ => changes.push(format!("{key} was {before} and is now {now}")),
    }
}

pub(crate) fn labels_of(run: &Path) -> Result<PathBuf> {
    let no_plan =
        |problem: Problem| Problem::new(problem.cause, "name the labels file with --labels");
    Ok(Plan::read(run).map_err(no_plan)?.experiment.labels)
}

/// Those of the run's shares.
pub(crate) fn results_files(run: &Path) -> Vec<PathBuf> {
    share_files(run, RESULTS)
}

fn share_files(run: &Path, name: &str) -> Vec<PathBuf> {
    let shares = fs::read_dir(run.join("shards"))
        .into_iter()
        .flatten()
        .flatten();
    shares
        .map(|share| share.path().join(name))
        .filter(|file| file.is_file())
        .collect()
}

pub(crate) struct RowFiles {
    pub(crate) log: PathBuf,
    pub(crate) patch: PathBuf,
    pub(crate) fix: PathBuf,
}

pub(crate) fn files_of(run: &Path, record: &Record) -> RowFiles {
    let file = |name: String| run.join("bugs").join(name);
    RowFiles {
        log: file(record.task_name() + ".log"),
        patch: file(record.task_name() + ".diff"),
        fix: file(format!("{}/fix.diff", record.bug)),
    }
}

/// How far a run has come, by its folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunStatus {
    pub tasks: u64,
    pub outcomes: HashMap<String, u64>,
}

impl RunStatus {
    pub fn of(run: &Path) -> Result<Self> {
        let Experiment {
            bugs,
            techniques,
            given,
            ..
        } = Plan::read(run)?.experiment;
        let records: Vec<Record> = if run.join(RESULTS).exists() {
            sheet::read(&run.join(RESULTS))?
        } else {
            finished_tasks(run)?.into_iter().map(|it| it.0).collect()
        };
        let mut outcomes = HashMap::new();
        records
            .iter()
            .for_each(|record| *outcomes.entry(record.outcome.to_string()).or_default() += 1);
        Ok(Self {
            tasks: (bugs.len() * techniques.len() * given.len()) as u64,
            outcomes,
        })
    }
}
