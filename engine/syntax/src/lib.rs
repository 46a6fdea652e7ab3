//! Java trees, names and types in scope, edits and diffs. Nothing here does I/O.

mod compose;
mod diff;
mod difference;
mod edit;
mod encoding;
mod file;
mod gaps;
mod jdk;
mod kind;
mod layout;
mod mask;
mod members;
mod minimal;
mod names;
mod node;
mod parse;
mod scope;
mod statement;
mod types;

pub use diff::{added_tokens, changed_tokens, line_fates, unified_diff};
pub use difference::{Difference, differences, form};
pub use edit::{Edit, apply_edits};
pub use encoding::Encoding;
pub use file::{MAX_DEPTH, MAX_SOURCE_BYTES, SourceFile};
pub use kind::{Field, Kind};
pub use layout::{Precedence, Style};
pub use members::{Classes, NameCheck};
pub use names::{Name, Role};
pub use node::Node;
pub use scope::Variable;
pub use types::{Access, Header, Libraries, Member, Members, NoLibraries, Primitive, Type, Types};
