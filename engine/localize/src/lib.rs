//! Ranks the suspicious places of a program, by its tests or by a bug report.

mod ranking;
mod reports;
mod spectrum;
mod suspects;

pub use ranking::{Evidence, Level, Location, Ranking, Reasons};
pub use reports::{
    Document, Inquiry, Past, Report, ReportTechnique, Scores, Snapshot, Touched, method_files,
    read_folder,
};
pub use spectrum::rank_by_tests;
pub use suspects::{Suspect, weigh_suspects};
