//! Datasets, and running one task to one record. `docs/experiments.md` describes the files.

mod attempt;
mod datasets;
mod experiment;
mod job;
mod judge;
mod labels;
mod outside;
mod preparing;
mod reach;
mod record;
mod run;
mod shelf;
mod studies;
mod supervise;

pub use attempt::serve_one_job;
pub use experiment::{Experiment, bytes};
pub use job::{Given, Job};
pub use labels::{Label, Review, Unjudged, has_stale_verdicts};
pub use reach::{Finding, Reach, Stage, study_reach};
pub use record::{Outcome, Record, Row, Verdict};
pub use run::{RunFolder, RunStatus};
pub use studies::Study;
pub use supervise::Host;
