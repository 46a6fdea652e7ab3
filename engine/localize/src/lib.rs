//! Ranks the suspicious lines of a program.

mod ranking;
mod spectrum;
mod suspects;

pub use ranking::{Evidence, Level, Location, Ranking};
pub use spectrum::rank_by_tests;
pub use suspects::{Suspect, weigh_suspects};
