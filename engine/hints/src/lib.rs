//! Says what to change, from the values that would have made the failing tests pass.
//! `docs/hints.md` explains the method.

mod advice;
mod atoms;
mod audit;
mod baselines;
mod candidates;
mod conditions;
mod constants;
mod corrected;
mod desire;
mod distance;
mod examination;
mod expression;
mod hint;
mod inquiry;
mod probe;
mod published;
mod site;
mod statistics;
mod table;
mod variants;

pub use advice::{Advice, Adviser, Scoring};
pub use audit::{Comparison, Visit};
pub use hint::{Action, Evidence, Hint, Step};
