//! Which projects a machine indexes.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MAX_SHARES: u32 = 10_000;

/// Share `number` of `of`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Share {
    pub number: u32,
    pub of: u32,
}

impl Share {
    pub const WHOLE: Self = Self { number: 1, of: 1 };

    /// By the name alone, so that machines agree without talking and new projects move no old one.
    pub fn holds(self, project: &str) -> bool {
        xxh3_64(project.as_bytes()) % u64::from(self.of) + 1 == u64::from(self.number)
    }

    pub(crate) fn folder_name(self) -> String {
        format!("shard-{}-of-{}", self.number, self.of)
    }

    /// The share that a shard's folder is named for.
    pub(crate) fn of_folder(shard: &Path) -> Option<Self> {
        shard
            .file_name()?
            .to_str()?
            .strip_prefix("shard-")?
            .replace("-of-", "/")
            .parse()
            .ok()
    }
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let share = text.split_once('/').and_then(|(number, of)| {
            let (number, of) = (number.trim().parse().ok()?, of.trim().parse().ok()?);
            ((1..=of).contains(&number) && of <= MAX_SHARES).then_some(Self { number, of })
        });
        share.ok_or(format!(
            "write I/N, such as 2/8, with I from 1 to N and N at most {MAX_SHARES}"
        ))
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
