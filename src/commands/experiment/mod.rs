//! `run`, and the same parts spread over machines: `coordinator`, `worker` and `status`.

pub(crate) mod coordinate;
pub(crate) mod status;
pub(crate) mod work;
