//! Studies: tasks that measure one part of repair, and yield findings in place of a patch.

pub(crate) mod finding;
mod fusion;
mod hints;
mod ingredient;
mod releases;
mod reports;
mod retrieval;
mod sequencer;

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::finding::Measured;
pub(crate) use self::retrieval::promising_candidate;
use crate::attempt::Assignment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Study {
    Hints,
    Ingredients,
    Search,
    Localization,
    Sequencer,
    /// Its rows are those of repairs, given a candidate.
    Reuse,
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Study {
    pub(crate) fn run(self, assignment: &Assignment, log: &mut String) -> Result<Vec<Measured>> {
        match self {
            Self::Hints => hints::measure(assignment, log),
            Self::Ingredients => retrieval::ingredients(assignment),
            Self::Search => retrieval::search(assignment),
            Self::Localization => match assignment
                .job
                .conditions
                .dataset
                .tracker(&assignment.job.bug)
            {
                Some((clone, export)) => reports::measure(&clone, &export, log),
                None => fusion::measure(assignment),
            },
            Self::Sequencer => sequencer::measure(assignment),
            Self::Reuse => anyhow::bail!("reuse is studied by repairs"),
        }
    }
}
