//! A user's project and its private copy.

mod model;
mod problem;

pub use model::{FileChange, Jdk, Module, Project};
pub use problem::Problem;
