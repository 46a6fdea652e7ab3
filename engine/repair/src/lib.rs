//! The repair loop and its techniques.

mod agreement;
mod appraisal;
mod checkup;
mod clock;
mod clues;
mod nonsense;
mod patchable;
mod preparation;
mod program;
mod progress;
mod proposal;
mod report;
mod reported;
mod retrieval;
mod reuse;
mod search;
mod similar;
mod subject;
mod techniques;
mod validate;

pub use agreement::{Agreement, study_agreement};
pub use checkup::{Checkup, check_up};
pub use clues::Clues;
pub use graft_hints::{Action, Advice, Comparison, Evidence, Hint, Scoring, Step, Visit};
pub use preparation::{Preparation, nothing_reached};
pub use program::{Place, Program};
pub use progress::{Event, Progress};
pub use proposal::{Donor, Proposal};
pub use report::{Outcome, Patch, Replacement, Report, Tally};
pub use reported::Reported;
pub use retrieval::{Retrieval, Retriever};
pub use search::{Settings, repair};
pub use similar::{Likeness, Similar, similar_code};
pub use subject::{Focus, Subject};
pub use techniques::{Proposals, Scene, Technique, kinds_of_fixes};
pub use validate::{Checked, validate};
