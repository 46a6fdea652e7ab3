//! The repair loop and its techniques.
