//! Java trees, names in scope, edits and diffs.
