//! The learned one-line model, after SequenceR: its samples, network, training and beam search.

mod beam;
mod data;
mod evaluate;
mod line;
mod model;
mod net;
mod sample;
mod spacing;
mod store;
mod training;
mod vocabulary;

pub use beam::BEAM_WIDTH;
pub use data::{Sources, Split, Yield, benchmark_packages, prepare, read_samples};
pub use line::Line;
pub use model::{Model, Replacement};
pub use sample::{MAX_CONTEXT, Sample};
pub use training::{Figures, Optimizer, Recipe, Training};
