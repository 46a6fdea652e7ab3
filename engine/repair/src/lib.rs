//! The repair loop and its techniques.

mod appraisal;
mod clues;
mod nonsense;
mod program;
mod progress;
mod proposal;
mod report;
mod reuse;
mod search;
mod similar;
mod subject;
mod techniques;
mod validate;

pub use clues::Clues;
pub use program::{Place, Program};
pub use progress::{Event, Progress};
pub use proposal::{Donor, Proposal};
pub use report::{Outcome, Patch, Report, Tally};
pub use search::{Settings, repair};
pub use similar::{Likeness, Similar, similar_code};
pub use subject::{Focus, Preparation, Subject};
pub use techniques::{Proposals, Scene, Technique};
pub use validate::{Checked, validate};
