//! Ranks the suspicious lines of a program.

mod ranking;
mod spectrum;

pub use ranking::{Evidence, Level, Location, Ranking};
pub use spectrum::rank_by_tests;
