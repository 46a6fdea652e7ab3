//! What a long run tells whoever is watching.

use std::time::Duration;

use graft_jvm::Stage;
use graft_syntax::Node;

pub enum Event<'a> {
    /// Copying the project and asking its build tool about it.
    Opening,
    Baseline(Stage),
    /// Something that the user should know, though the run goes on.
    Note(String),
    /// One more patch has its verdict.
    Searching {
        statement: Node<'a>,
        tested: usize,
        elapsed: Duration,
        budget: Duration,
    },
    /// Looking for the values that a statement should have given.
    Probing(Node<'a>),
    Validating {
        done: usize,
        total: usize,
    },
    /// Running the whole suite in a fresh JVM.
    Confirming,
}

pub type Progress<'p> = &'p (dyn Fn(Event<'_>) + Sync);
