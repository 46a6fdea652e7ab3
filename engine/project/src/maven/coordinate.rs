//! Maven coordinates, and lists of them as people write them.

use std::fmt;
use std::path::Path;

use crate::{Problem, text};

const MAX_LIST_BYTES: u64 = 16 << 20;
const ADVICE: &str = "write one group:artifact:version a line, such as junit:junit:4.13.2";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Coordinate {
    pub(super) group: String,
    pub(super) artifact: String,
    pub(super) version: String,
}

impl Coordinate {
    pub fn read_list(path: &Path) -> Result<Vec<Self>, Problem> {
        let text = text::read(path, MAX_LIST_BYTES)?;
        let listed = if text.contains('\0') {
            Err("is no text; of archives, only jars and zips are read".to_owned())
        } else {
            Self::parse_list(&text)
        };
        listed.map_err(|fault| {
            Problem::new(
                format!("the list of libraries {} {fault}", path.display()),
                ADVICE,
            )
        })
    }

    /// Sorted, each once. Takes `#` comments, a spreadsheet's columns and heading, and the lines of
    /// `mvn dependency:list`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        let mut listed = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let fields = fields(line);
            if fields.is_empty() || (listed.is_empty() && is_heading(&fields)) {
                continue;
            }
            let shown: String = line.trim().chars().take(80).collect();
            listed
                .push(Self::from_fields(&fields).ok_or(format!("has `{shown}` on line {number}"))?);
        }
        listed.sort();
        listed.dedup();
        if listed.is_empty() {
            Err("names no library".to_owned())
        } else {
            Ok(listed)
        }
    }

    fn from_fields(fields: &[&str]) -> Option<Self> {
        let (&[group, artifact, version]
        | &[group, artifact, "jar", version]
        | &[group, artifact, "jar", version, _]) = fields
        else {
            return None;
        };
        // These go into a POM and into file names.
        let is_plain = |field: &str| {
            field.len() <= 100
                && field.starts_with(|c: char| c.is_ascii_alphanumeric())
                && field
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        [group, artifact, version]
            .into_iter()
            .all(is_plain)
            .then(|| Self {
                group: group.to_owned(),
                artifact: artifact.to_owned(),
                version: version.to_owned(),
            })
    }
}

fn fields(line: &str) -> Vec<&str> {
    let content = line.trim_start().trim_start_matches("[INFO]");
    let content = ["#", " -- "].iter().fold(content, |text, mark| {
        text.split(mark).next().unwrap_or(text)
    });
    let is_separator = |c: char| c.is_whitespace() || ":;,\"'".contains(c);
    content
        .split(is_separator)
        .filter(|field| !field.is_empty())
        .collect()
}

fn is_heading(fields: &[&str]) -> bool {
    let heading = fields.concat().to_lowercase();
    matches!(
        heading.as_str(),
        "groupartifactversion"
            | "groupidartifactidversion"
            | "thefollowingfileshavebeenresolved"
            | "sep="
    )
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.artifact, self.version)
    }
}
