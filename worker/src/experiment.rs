//! An experiment's file, and what it comes to once its paths, bugs and indexes are resolved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use graft_project::{Problem, text};
use graft_proto::Credentials;
use graft_repair::Technique;
use graft_search::{Corpus, LeakFilter};
use graft_sequencer::Model;
use serde::{Deserialize, Serialize};

use crate::datasets::{Dataset, Kind};
use crate::job::{Conditions, Given, Job};
use crate::outside;
use crate::studies::Study;

const MAX_FILE_BYTES: u64 = 1 << 20;
const REUSING: [&str; 2] = ["sharpfix", "ssfix"];
const STUDY_BUDGET: &str = "60s";
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    study: Option<Study>,
    techniques: Option<OneOrMany>,
    budget: Option<toml::Value>,
    given: Option<OneOrMany>,
    index: Option<OneOrMany>,
    leak_filter: Option<String>,
    max_patches: Option<std::num::NonZeroUsize>,
    time_limit: Option<toml::Value>,
    memory_limit: Option<toml::Value>,
    labels: Option<String>,
    model: Option<String>,
    trials: Option<std::num::NonZeroU8>,
    #[serde(default)]
    tools: BTreeMap<String, ToolSection>,
    dataset: DatasetSection,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DatasetSection {
    kind: Kind,
    path: String,
    bugs: Option<OneOrMany>,
    set: Option<String>,
    jdk: Option<String>,
    reports: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolSection {
    command: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

/// Each item once, in order.
fn list(given: impl Into<Option<OneOrMany>>) -> Vec<String> {
    let all = match given.into() {
        None => Vec::new(),
        Some(OneOrMany::One(item)) => vec![item],
        Some(OneOrMany::Many(items)) => items,
    };
    all.iter()
        .enumerate()
        .filter(|(index, item)| !all[..*index].contains(item))
        .map(|(_, item)| item.clone())
        .collect()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub(crate) techniques: Vec<String>,
    pub(crate) given: Vec<Given>,
    pub(crate) bugs: Vec<String>,
    pub(crate) labels: PathBuf,
    #[serde(flatten)]
    pub(crate) conditions: Conditions,
}

impl Experiment {
    /// `credentials` are for the index's servers.
    pub fn read(path: &Path, credentials: &Credentials) -> Result<Self> {
        Self::read_as(path, None, credentials)
    }

    /// As a `study`, if one is named here or in the file.
    pub fn read_as(path: &Path, study: Option<Study>, credentials: &Credentials) -> Result<Self> {
        let wrong = |fault: String| {
            Problem::new(
                format!("{}: {}", path.display(), fault.trim_end()),
                "docs/experiments.md lists the keys and their values",
            )
        };
        let file: File = toml::from_str(&text::read(path, MAX_FILE_BYTES)?)
            .map_err(|error| wrong(error.to_string()))?;
        let base = std::path::absolute(path)?
            .parent()
            .map(Path::to_owned)
            .unwrap_or_default();
        let locate = |written: &str| resolve(&base, written);

        if let Some((asked, written)) = study.zip(file.study).filter(|it| it.0 != it.1) {
            return Err(wrong(format!("`study` is \"{written}\", not \"{asked}\"")).into());
        }
        let asked = study.or(file.study);
        let (is_reuse, study) = (
            asked == Some(Study::Reuse),
            asked.filter(|&it| it != Study::Reuse),
        );
        let mut tools = BTreeMap::new();
        for (name, ToolSection { mut command }) in file.tools {
            outside::check(&name, &command).map_err(wrong)?;
            if command[0].contains('/') {
                command[0] = base.join(&command[0]).display().to_string();
            }
            tools.insert(name, command);
        }
        let techniques = match (study, file.techniques) {
            // A study's task measures all that the study compares.
            (Some(study), _) => vec![study.to_string()],
            (None, None) if is_reuse => REUSING.map(str::to_owned).into(),
            (None, named) => with_trials(&list(named), file.trials.map_or(1, Into::into), &tools)?,
        };
        if techniques.is_empty() {
            return Err(wrong("`techniques` is missing or empty".to_owned()).into());
        }
        let given = list(file.given)
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, _>>()
            .map_err(wrong)?;
        let given: Vec<Given> = if is_reuse {
            vec![Given::Candidate]
        } else {
            given
        };
        if given.contains(&Given::Candidate)
            && techniques.iter().any(|it| !REUSING.contains(&it.as_str()))
        {
            return Err(
                wrong("only sharpfix and ssfix can be given a candidate".to_owned()).into(),
            );
        }
        let [budget, time_limit, memory_limit] =
            [file.budget, file.time_limit, file.memory_limit].map(|it| it.map(quantity));
        let budget = budget.as_deref().or(asked.map(|_| STUDY_BUDGET));
        let budget = budget
            .map_or(Err("`budget` is missing".to_owned()), |it| {
                duration("budget", it)
            })
            .map_err(wrong)?;
        let default_limit = Duration::from_secs(2 * 3600).max(2 * budget);
        let time_limit = time_limit
            .map_or(Ok(default_limit), |text| duration("time_limit", &text))
            .map_err(wrong)?;
        let memory_limit = bytes(memory_limit.as_deref().unwrap_or("8GB")).map_err(wrong)?;
        let leak_filter: LeakFilter = file
            .leak_filter
            .as_deref()
            .unwrap_or("strict")
            .parse()
            .map_err(wrong)?;

        let section = file.dataset;
        let (reports, is_of_reports) = (
            section.reports.as_deref().map(locate),
            section.kind == Kind::Reports,
        );
        if (study == Some(Study::Localization))
            != (is_of_reports || reports.as_ref().is_some_and(|it| it.is_dir()))
        {
            return Err(wrong("the study of localization, and no other run, takes a dataset of the kind \"reports\" or with a folder of `reports`".to_owned()).into());
        }
        let dataset = Dataset::open(
            section.kind,
            locate(&section.path),
            section.jdk.as_deref().map(locate),
        )?;
        let bugs = dataset.select(section.set.as_deref(), section.bugs.map(list).as_deref())?;
        let dataset = dataset.versioned_by(&bugs);
        let place = |entry: String| {
            if entry.contains("://") {
                entry
            } else {
                locate(&entry).display().to_string()
            }
        };
        let index: Vec<String> = list(file.index).into_iter().map(place).collect();
        let identified =
            |path: PathBuf| Model::open(&path).map(|it| (path, it.checksum().to_owned()));
        Ok(Self {
            techniques,
            given: if given.is_empty() {
                vec![Given::Nothing]
            } else {
                given
            },
            bugs,
            labels: locate(file.labels.as_deref().unwrap_or("labels.csv")),
            conditions: Conditions {
                name: file.name,
                budget_seconds: budget.as_secs_f64(),
                max_patches: file.max_patches.map(Into::into),
                leak_filter: leak_filter.to_string(),
                index_version: index_version(&whole_corpus(&index, credentials)?),
                index,
                time_limit_seconds: time_limit.as_secs_f64(),
                memory_limit_bytes: memory_limit,
                reports,
                model: file
                    .model
                    .as_deref()
                    .map(locate)
                    .map(identified)
                    .transpose()?,
                tools,
                study,
                dataset,
            },
        })
    }

    /// A bug's tasks stand together, and belong to one share, so that it is prepared once.
    pub(crate) fn jobs(&self, share: graft_indexer::Share) -> Vec<Job> {
        let bugs = self
            .bugs
            .iter()
            .skip(share.number as usize - 1)
            .step_by(share.of as usize);
        let mut jobs = Vec::new();
        for bug in bugs {
            for &given in &self.given {
                jobs.extend(self.techniques.iter().map(|technique| Job {
                    bug: bug.clone(),
                    technique: technique.clone(),
                    given,
                    conditions: self.conditions.clone(),
                }));
            }
        }
        jobs
    }
}

/// Each of `names`, and after a seeded one its further trials.
fn with_trials(
    names: &[String],
    trials: u8,
    tools: &BTreeMap<String, Vec<String>>,
) -> Result<Vec<String>, Problem> {
    let mut all = Vec::new();
    for name in names {
        let is_seeded = match tools.get(name) {
            Some(command) => outside::is_seeded(command),
            None => technique(name, tools)?.is_seeded,
        };
        all.push(name.clone());
        all.extend(
            (2..=trials)
                .filter(|_| is_seeded)
                .map(|trial| format!("{name}@{trial}")),
        );
    }
    Ok(all)
}

fn technique(name: &str, tools: &BTreeMap<String, Vec<String>>) -> Result<Technique, Problem> {
    Technique::named(name).map_err(|mut problem| {
        for tool in tools.keys() {
            problem.advice += &format!(", {tool}");
        }
        problem
    })
}

/// A part of an index would give numbers that hold for no corpus one could name.
pub(crate) fn whole_corpus(
    index: &[String],
    credentials: &Credentials,
) -> Result<graft_search::Federation> {
    let doubt = std::cell::RefCell::new(None);
    let corpus = graft_indexer::open(index, credentials, &|note| {
        *doubt.borrow_mut() = Some(note.to_owned())
    })?;
    match doubt.into_inner().or_else(|| {
        graft_indexer::missing_shards(corpus.describe().iter().map(|shard| shard.share))
    }) {
        Some(doubt) => Err(Problem::new(
            doubt,
            "give an experiment every shard of a finished index, each once",
        )
        .into()),
        None => Ok(corpus),
    }
}

/// Empty without an index.
pub(crate) fn index_version(corpus: &dyn Corpus) -> String {
    let mut digests: Vec<String> = corpus
        .describe()
        .into_iter()
        .map(|shard| shard.digest)
        .collect();
    digests.sort();
    if digests.is_empty() {
        String::new()
    } else {
        crate::record::short_hash('i', digests.concat().as_bytes())
    }
}

fn resolve(base: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    let at_home = written
        .strip_prefix("~/")
        .zip(std::env::home_dir())
        .map(|(rest, home)| home.join(rest));
    let path = at_home.unwrap_or_else(|| base.join(&written));
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize()
        .ok()
        .or_else(in_real_folder)
        .unwrap_or(path)
}

/// A bare number is read too, so that its error can say which units there are.
fn quantity(value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => text,
        other => other.to_string(),
    }
}

fn duration(key: &str, text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(text)
        .ok()
        .filter(|it| !it.is_zero() && *it <= LONGEST);
    duration.ok_or(format!(
        "`{key}` is \"{text}\"; write a time of up to a year, such as \"30s\", \"5m\" or \"2h\""
    ))
}

/// Reads `500MB` and `8 GiB`.
pub fn bytes(text: &str) -> Result<u64, String> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let unit: Option<u64> = match unit.trim().to_ascii_lowercase().as_str() {
        "m" | "mb" => Some(1_000_000),
        "g" | "gb" => Some(1_000_000_000),
        "t" | "tb" => Some(1_000_000_000_000),
        "mib" => Some(1 << 20),
        "gib" => Some(1 << 30),
        _ => None,
    };
    let size = number
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|&number| number > 0.0)
        .zip(unit);
    size.map(|(number, unit)| (number * unit as f64) as u64)
        .ok_or(format!("\"{text}\" is no size; write one such as \"8GB\""))
}
