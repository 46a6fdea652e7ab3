//! The one ranking type, whatever evidence it came from.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Location {
    pub path: PathBuf,
    pub line: u32,
    /// Such as `shop.Cart.add(Item,int)`; absent outside methods.
    pub method: Option<String>,
    /// Never rises down a ranking.
    pub score: f64,
    #[serde(flatten)]
    pub evidence: Evidence,
    /// What ties it to a bug report, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Reasons>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Reasons {
    /// The report's words that it has, the weightiest first.
    pub words: Vec<String>,
    /// The frame of the report's stack trace that names it.
    pub frame: Option<String>,
    /// The latest recent fix that changed it: its short id and subject.
    pub commit: Option<String>,
    /// The likest earlier report whose fix changed it.
    pub report: Option<String>,
}

/// Why a location is suspicious.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    pub ochiai: f64,
    /// How many failing tests ran the line.
    pub failing_tests: u32,
    pub passing_tests: u32,
    pub in_stack_trace: bool,
}

/// How coarse a ranking is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Line,
    Method,
    File,
}

/// Locations, the most suspicious first.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Ranking {
    pub locations: Vec<Location>,
}

impl Ranking {
    /// Lets each method or file be represented by its most suspicious line.
    pub fn at_level(mut self, level: Level) -> Self {
        let mut seen = HashSet::new();
        self.locations.retain(|location| match level {
            Level::Line => true,
            Level::Method => seen.insert((location.path.clone(), location.method.clone())),
            Level::File => seen.insert((location.path.clone(), None)),
        });
        self
    }
}
