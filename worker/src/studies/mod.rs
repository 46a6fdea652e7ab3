//! Studies: tasks that measure one part of repair, and yield findings in place of a patch.

mod difference;
pub(crate) mod finding;
mod hints;

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::finding::Measured;
use crate::attempt::Assignment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Study {
    Hints,
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hints => "hints",
        })
    }
}

impl Study {
    pub(crate) fn run(self, assignment: &Assignment, log: &mut String) -> Result<Vec<Measured>> {
        match self {
            Self::Hints => hints::measure(assignment, log),
        }
    }
}
