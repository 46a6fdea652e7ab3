//! The steps of adapting a donor that the search-based techniques share.

pub(crate) mod components;
pub(crate) mod contexts;
pub(crate) mod modification;
pub(crate) mod replacement;
pub(crate) mod sieve;
