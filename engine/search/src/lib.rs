//! Tokens, similarity and code search.

mod bag;
mod chunk;
mod chunk_search;
mod corpus;
mod dictionary;
mod federation;
mod fingerprint;
mod leak;
mod likeness;
mod local;
mod prose;
mod scoring;
mod similarity;
mod structure;
mod tokens;
mod variant;
mod words;

pub use bag::{Bag, Term};
pub use chunk::Chunk;
pub use chunk_search::ChunkSearch;
pub use corpus::{Corpus, Description, Hit, MAX_HITS, MethodId, Origin, Relative, StoredMethod};
pub use federation::Federation;
pub use fingerprint::fingerprints;
pub use leak::{LeakFilter, LeakGuard, MethodGuard};
pub use local::{LocalHit, LocalSearch};
pub use prose::{Splitting, whole_name};
pub use scoring::{Clause, Length, MAX_CLAUSES, Query, Scorer, Statistics, Sum, Weight};
pub use similarity::{bigrams, edit_similarity};
pub use structure::{grams, lexical_stream, structural_tokens};
pub use tokens::LocalTokens;
pub use variant::Variant;
pub use words::Words;
