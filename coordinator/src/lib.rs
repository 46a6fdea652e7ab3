//! A durable queue of tasks that workers pull. It knows nothing of what a task means.

mod board;
mod client;
mod server;
mod store;

pub use board::{Rules, Task};
pub use client::{Client, Work};
pub use server::{ABANDONED, Coordinator};
pub use store::Ending;
