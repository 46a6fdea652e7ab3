//! The error that a user can act on.

use std::fmt;

use serde::Serialize;

/// Why graft could not run, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub cause: String,
    pub advice: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            advice: advice.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nhelp: {}", self.cause, self.advice)
    }
}

impl std::error::Error for Problem {}
