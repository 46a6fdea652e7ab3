//! Ranks the suspicious lines of a program.
