//! One task: a bug, a technique and a setting, with all that a worker needs to run it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::ensure;
use graft_sequencer::Model;
use serde::{Deserialize, Serialize};

use crate::datasets::Dataset;
use crate::studies::Study;

/// What the technique is told of the fault: the paper's E0, E1 and E2.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Given {
    #[default]
    Nothing,
    Statement,
    Method,
    /// The statement, and a candidate that holds the fix's ingredient.
    Candidate,
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["nothing", "statement", "method", "candidate"][*self as usize])
    }
}

impl FromStr for Given {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [
            Self::Nothing,
            Self::Statement,
            Self::Method,
            Self::Candidate,
        ]
        .into_iter()
        .find(|given| given.to_string() == name);
        found.ok_or(format!(
            "`given` is \"{name}\"; choose nothing, statement or method"
        ))
    }
}

/// What all tasks of an experiment have in common.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Conditions {
    pub(crate) name: String,
    pub(crate) budget_seconds: f64,
    pub(crate) max_patches: Option<usize>,
    pub(crate) leak_filter: String,
    pub(crate) index: Vec<String>,
    pub(crate) index_version: String,
    pub(crate) time_limit_seconds: f64,
    pub(crate) memory_limit_bytes: u64,
    pub(crate) dataset: Dataset,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) study: Option<Study>,
    /// The folder with a report for each bug, named as the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reports: Option<PathBuf>,
    /// A model in place of the shipped one, and its checksum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) model: Option<(PathBuf, String)>,
    /// The command of each outside tool.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) tools: BTreeMap<String, Vec<String>>,
}

impl Conditions {
    pub(crate) fn open_model(&self) -> anyhow::Result<Option<Model>> {
        let Some((path, checksum)) = &self.model else {
            return Ok(None);
        };
        let model = Model::open(path)?;
        ensure!(
            model.checksum() == checksum,
            "the model has changed since the run began"
        );
        Ok(Some(model))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub(crate) bug: String,
    pub(crate) technique: String,
    pub(crate) given: Given,
    pub(crate) conditions: Conditions,
}

impl Job {
    /// Such as `Math-85/sharpfix.nothing`, which is also where its files go.
    pub fn name(&self) -> String {
        task_name(&self.bug, &self.technique, self.given)
    }

    /// `jgenprog@2` is the second trial of `jgenprog`, whose number is its seed.
    pub(crate) fn technique_and_seed(&self) -> (&str, u64) {
        let trial = self
            .technique
            .rsplit_once('@')
            .and_then(|(name, trial)| Some((name, trial.parse().ok()?)));
        trial.unwrap_or((&self.technique, 1))
    }

    /// The same for the tasks that share a prepared bug.
    pub fn affinity(&self) -> String {
        format!("{}.{}", self.bug, self.conditions.dataset.identity())
    }

    pub fn payload(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }
}

pub(crate) fn task_name(bug: &str, technique: &str, given: Given) -> String {
    format!("{bug}/{technique}.{given}")
}
