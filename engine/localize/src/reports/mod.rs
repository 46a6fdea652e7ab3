//! Ranks files and methods by a bug report. `docs/reports.md` explains the signals.

mod document;
mod folder;
mod formats;
mod markup;
mod methods;
mod past;
mod report;
mod signals;
mod snapshot;
mod techniques;

pub use document::Document;
pub use folder::read_folder;
pub use methods::method_files;
pub use past::{Past, Touched};
pub use report::Report;
pub use signals::Inquiry;
pub use snapshot::Snapshot;
pub use techniques::{ReportTechnique, Scores};
