//! Tokens, similarity and code search.

mod bag;
mod dictionary;
mod local;
mod similarity;
mod structure;
mod tokens;
mod words;

pub use bag::{Bag, Term};
pub use local::{LocalHit, LocalSearch};
pub use similarity::edit_similarity;
pub use structure::{grams, lexical_stream, structural_tokens};
pub use tokens::LocalTokens;
pub use words::Words;
