//! A user's project and its private copy.

mod apply;
mod atomic;
mod cache;
mod charset;
mod description;
mod gradle;
mod graft_toml;
mod jdk;
mod limits;
mod maven;
mod model;
mod patch;
mod problem;
pub mod process;
mod temp;
pub mod text;
mod tree;
mod workspace;

pub use atomic::replace_file;
pub use cache::{CacheEntry, cache_dir};
pub use description::BuildTool;
pub use maven::{Coordinate, fetch_sources};
pub use model::{FileChange, Framework, Jdk, Module, Project, TestFilter};
pub use patch::{DoesNotApply, MAX_PATCH_BYTES};
pub use problem::Problem;
pub use temp::TempFolder;
pub use workspace::{Copy, Opening, Workspace};

/// Kills every child, refuses new ones and removes every temporary folder.
/// For a process that is about to exit without running its destructors.
pub fn abandon() {
    process::kill_all();
    temp::remove_all();
}
