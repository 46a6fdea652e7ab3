//! Warm JVMs that compile, test and trace. `docs/validation.md` explains the design.

mod baseline;
mod bits;
mod build;
mod cache;
mod classfile;
mod classpath;
mod compiler;
mod confirm;
mod coverage;
mod events;
mod footprint;
mod jimage;
mod jvm;
mod pattern;
mod pipe;
mod probing;
mod queue;
mod runner;
mod sandbox;
mod screen;
mod subject;
mod suite;
mod survey;
mod toolkit;
mod validator;
mod verdict;
mod wire;
mod working_copy;

pub use baseline::{Baseline, Failure, Line, Outcome, TestRun, Unloadable};
pub use classpath::Classpath;
pub use probing::{Force, Observation, Plan, Row, Value};
pub use queue::Queue;
pub use sandbox::Isolation;
pub use screen::{Probe, Trace, Trial};
pub use validator::{Options, Stage, Validator};
pub use verdict::{Effect, Judgement, Verdict};
