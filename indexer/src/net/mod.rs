//! Shards over gRPC.

mod client;
mod server;
mod wire;

use std::time::Duration;

use graft_project::Problem;
use graft_proto::Refusal;

pub(crate) use client::Remote;
pub use server::serve;

/// No query may take longer, at either end.
const DEADLINE: Duration = Duration::from_secs(180);
const MAX_REQUEST_BYTES: usize = 64 << 20;
const MAX_RESPONSE_BYTES: usize = 1 << 30;

pub fn problem(refusal: Refusal) -> Problem {
    Problem::new(refusal.cause, refusal.advice)
}
