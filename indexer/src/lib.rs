//! Shards of a corpus: build, store, query, serve. `docs/index.md` describes the format.

mod build;
mod inspect;
mod manifest;
mod net;
mod open;
mod segment;
mod shard;
mod share;

pub use build::{BuildEvent, BuildOptions, Built, Source, build, sources, well_known_libraries};
pub use inspect::{ShardStats, for_each_document, stats, verify};
pub use manifest::Counts;
pub use net::{problem, serve};
pub use open::{missing_shards, open, shard_folders};
pub use share::Share;
