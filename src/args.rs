//! Options that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use graft_repair::{Place, Preparation};

const MAX_JOBS: usize = 256;

/// How the project's tests are run.
#[derive(clap::Args)]
pub(crate) struct Testing {
    /// How many JVMs work at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    jobs: Option<usize>,

    /// Run the tests again even if no file has changed since the last run
    #[arg(long)]
    no_cache: bool,
}

impl Testing {
    pub(crate) fn preparation(&self, at: Option<Place>) -> Preparation {
        Preparation {
            jobs: self.jobs.unwrap_or_else(cores),
            cache: !self.no_cache,
            at,
        }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or("give a whole number from 1 up")
}

fn jobs(text: &str) -> Result<usize, String> {
    let jobs = count(text).ok().filter(|&jobs| jobs <= MAX_JOBS);
    jobs.ok_or(format!("give a whole number from 1 to {MAX_JOBS}"))
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text)
        .ok()
        .filter(|duration| !duration.is_zero());
    duration.ok_or("give a time above zero with its unit, such as 30s, 5m or 2h")
}
