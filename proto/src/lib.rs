//! The gRPC definitions, and the rules for listening and connecting.

mod connect;
mod listen;
mod refusal;
mod token;

pub use connect::Credentials;
pub use listen::Listener;
pub use refusal::{Refusal, UNTRUSTED, root_cause};
pub use token::{Gate, Pass, Token};

#[allow(missing_docs, unreachable_pub, clippy::all)]
pub mod index {
    tonic::include_proto!("graft.index.v1");
}

#[allow(missing_docs, unreachable_pub, clippy::all)]
pub mod coordinator {
    tonic::include_proto!("graft.coordinator.v1");
}
