//! The one record type: a row of `results.csv`.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::job::{Given, Job, task_name};
use crate::reach::Finding;
use crate::studies::finding::Measured;

pub(crate) const FORMAT: u32 = 1;
/// Maven names what it lacks after about 200 characters.
const MOST_ERROR_CHARACTERS: usize = 400;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Plausible,
    None,
    Timeout,
    SetupError,
    #[default]
    Crash,
    /// Of a study's task.
    Measured,
    /// No candidate could be given, so the bug is not counted.
    Ineligible,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            [
                "plausible",
                "none",
                "timeout",
                "setup-error",
                "crash",
                "measured",
                "ineligible",
            ][*self as usize],
        )
    }
}

/// Of the first-ranked patch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Identical,
    Equivalent,
    Incorrect,
    Unlabelled,
}

/// Its fields are the columns; `docs/experiments.md` explains them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub dataset: String,
    pub project: String,
    pub bug: String,
    pub technique: String,
    pub given: Given,
    pub outcome: Outcome,
    pub verdict: Option<Verdict>,
    pub seconds: Option<f64>,
    pub search_seconds: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub tested: Option<usize>,
    pub fingerprint: String,
    pub operator: String,
    pub patch_path: String,
    pub patch_line: Option<u32>,
    pub donor_origin: String,
    pub donor_project: String,
    pub donor_path: String,
    pub donor_line: Option<u32>,
    pub donor_licence: String,
    pub error: String,
    pub experiment: String,
    pub budget_seconds: f64,
    pub max_patches: Option<usize>,
    pub leak_filter: String,
    pub corpus: String,
    pub graft_version: String,
    pub jdk_version: String,
    pub dataset_version: String,
    pub index_version: String,
    pub format: u32,
    /// These two stand last and may be missing, so that any file of format 1 reads.
    #[serde(default)]
    pub score: Option<f64>,
    #[serde(default)]
    pub doubt: String,
}

impl Record {
    pub fn task_name(&self) -> String {
        task_name(&self.bug, &self.technique, self.given)
    }
}

/// A record, with the texts that are kept beside it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub record: Record,
    /// In the patched file's own encoding.
    pub(crate) patch: Vec<u8>,
    /// The developer's, where there is a patch to compare it with.
    pub(crate) fix: String,
    pub(crate) log: String,
    /// In place of a repair's outcome, for a study of reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) finding: Option<Finding>,
    /// The same for any other study.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) measured: Vec<Measured>,
    /// Why the bug itself could not be prepared. Only the task's own host reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unprepared: Option<String>,
}

impl Row {
    /// What is known before the job runs.
    pub(crate) fn blank(job: &Job) -> Self {
        let conditions = &job.conditions;
        let short = |place: &String| match Path::new(place).file_name() {
            Some(name) if !place.contains("://") => name.to_string_lossy().into_owned(),
            _ => place.clone(),
        };
        let record = Record {
            dataset: conditions.dataset.kind.to_string(),
            project: conditions.dataset.project_of(&job.bug),
            bug: job.bug.clone(),
            technique: job.technique.clone(),
            given: job.given,
            experiment: conditions.name.clone(),
            budget_seconds: conditions.budget_seconds,
            max_patches: conditions.max_patches,
            leak_filter: conditions.leak_filter.clone(),
            corpus: conditions
                .index
                .iter()
                .map(short)
                .reduce(|a, b| format!("{a} {b}"))
                .unwrap_or("none".to_owned()),
            graft_version: env!("CARGO_PKG_VERSION").to_owned(),
            dataset_version: conditions.dataset.version.clone(),
            index_version: conditions.index_version.clone(),
            format: FORMAT,
            ..Record::default()
        };
        Self {
            record,
            ..Self::default()
        }
    }

    /// Ends it without a patch. The gist of `why` goes in the record, and all of it in the log.
    pub(crate) fn failed(mut self, outcome: Outcome, why: &str) -> Self {
        self.record.outcome = outcome;
        self.record.error = gist(why);
        self.log += &format!("{why}\n");
        self
    }
}

/// The first line, and the next if the first only announces it. Results get published, so a
/// repository's address stays in the log.
fn gist(why: &str) -> String {
    let mut lines = why.lines().map(str::trim).filter(|it| !it.is_empty());
    let first = lines.next().unwrap_or_default();
    let announced = lines.next().filter(|_| first.ends_with(':'));
    let gist = announced.map_or(first.to_owned(), |it| format!("{first} {it}"));
    let words: Vec<_> = gist
        .split(' ')
        .map(|it| if it.contains("://") { "[address]" } else { it })
        .collect();
    let gist = words.join(" ");
    gist.chars().take(MOST_ERROR_CHARACTERS).collect()
}

/// The letter keeps a spreadsheet from reading the hash as a number.
pub(crate) fn short_hash(letter: char, bytes: &[u8]) -> String {
    format!("{letter}{}", &blake3::hash(bytes).to_hex()[..16])
}

pub(crate) fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1e3).round() / 1e3
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn an_error_keeps_the_line_that_its_first_announces() {
        assert_eq!(gist("no tests\nhelp: write one"), "no tests");
        assert_eq!(
            gist("it does not compile:\n\n  A.java:1: ';' expected\n  int a"),
            "it does not compile: A.java:1: ';' expected"
        );
    }

    #[test]
    fn an_error_names_the_library_that_maven_lacks_but_not_the_server() {
        let why = "Maven could not resolve what the project needs:\n    Failed to execute goal on \
            project shop-checkout: Could not resolve dependencies for project \
            org.example.shop:shop-checkout:bundle:0.12-SNAPSHOT: Could not find artifact \
            org.example:tax:jar:2.7.2 in office (https://maven.example.org/all)\nhelp: check";
        assert!(gist(why).ends_with("find artifact org.example:tax:jar:2.7.2 in office [address]"));
        assert_eq!(
            gist("tax was not found in https://maven.example.org before"),
            "tax was not found in [address] before"
        );
        assert_eq!(gist(&"é".repeat(1000)), "é".repeat(400));
    }
}
