//! The steps of adapting a donor that the search-based techniques share.

pub(crate) mod components;
pub(crate) mod contexts;
pub(crate) mod modification;
pub(crate) mod replacement;
pub(crate) mod sieve;

pub(crate) const CANDIDATES_PER_SUSPECT: usize = 200;
pub(crate) const PATCHES_PER_CANDIDATE: usize = 50;
/// More than the candidates, since filters drop some.
pub(crate) const HITS_PER_QUERY: usize = 500;
