//! A segment: an immutable slice of a shard, small enough to be built in memory.
//!
//! Each submodule owns one kind of file, and both writes and reads it. Readers trust no byte:
//! whatever does not add up is `None`, which the shard reports as damage.

mod bytes;
mod catalog;
mod pack;
mod postings;
mod reader;
mod store;
mod writer;

pub(crate) use catalog::Catalog;
pub(crate) use reader::{Floor, Ranked, Segment};
pub(crate) use writer::{Document, ParsedFile, ParsedMethod, SegmentWriter};

/// The postings whose terms are fingerprints and whose documents are files.
const FINGERPRINTS: &str = "fingerprints";

pub(crate) fn postings_file(name: impl std::fmt::Display) -> String {
    format!("{name}.postings")
}
