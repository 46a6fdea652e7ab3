//! Records in, tables out.

mod render;
mod results;
mod studies;
mod summary;
mod table;

pub use render::Format;
pub use results::Results;
pub use table::{Cell, Table};
