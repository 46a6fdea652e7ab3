//! Tokens, similarity and code search.
