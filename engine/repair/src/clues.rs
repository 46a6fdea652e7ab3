//! What a technique may know beyond the order of the suspects.

use std::cell::RefCell;

use graft_jvm::{Effect, TestRun};
use graft_localize::Suspect;
use graft_project::Workspace;
use graft_sequencer::Model;
use graft_syntax::{Edit, Kind, Libraries, Node, SourceFile};

use crate::reuse::{CANDIDATES_PER_SUSPECT, HITS_PER_QUERY};

type Conditions<'a> = &'a dyn Fn(Node<'_>) -> anyhow::Result<Vec<Edit>>;

pub struct Clues<'a> {
    /// The likeliest first.
    pub suspects: Vec<Suspect<'a>>,
    /// The class of an exception that a failing test waited for in vain.
    pub missing_exception: Option<String>,
    pub libraries: &'a dyn Libraries,
    /// Also propose what is too unlikely to be worth a test.
    pub is_exhaustive: bool,
    /// One for each verdict that the technique has not seen yet, in the order of its proposals.
    pub effects: RefCell<Vec<Effect>>,
    /// For a technique that draws lots.
    pub seed: u64,
    /// In place of the shipped one.
    pub model: Option<&'a Model>,
    /// Reuse only the candidate of this rank.
    pub candidate: Option<usize>,
    /// Fits conditions to the values that would rescue the failing tests, which takes test runs.
    pub conditions: Option<Conditions<'a>>,
}

impl<'a> Clues<'a> {
    /// The candidates that a technique of search and reuse is to go through.
    pub(crate) fn to_reuse<C, I: Iterator<Item = C>>(
        &self,
        ranked: I,
    ) -> impl Iterator<Item = C> + use<C, I> {
        let (skipped, taken) = self.candidate.map_or((0, CANDIDATES_PER_SUSPECT), |rank| {
            (rank.saturating_sub(1), 1)
        });
        ranked.skip(skipped).take(taken)
    }

    /// How many local statements to consider.
    pub(crate) fn depth(&self) -> usize {
        self.candidate
            .map_or(CANDIDATES_PER_SUSPECT, |_| HITS_PER_QUERY)
    }

    /// Knowing nothing but the places.
    pub fn at(places: &[Node<'a>], libraries: &'a dyn Libraries) -> Self {
        Self {
            suspects: places.iter().copied().map(Suspect::certain).collect(),
            missing_exception: None,
            libraries,
            is_exhaustive: false,
            effects: RefCell::default(),
            seed: 1,
            model: None,
            candidate: None,
            conditions: None,
        }
    }
}

pub(crate) fn missing_exception(test: &TestRun, workspace: &Workspace) -> Option<String> {
    let failure = test
        .failure()
        .filter(|it| it.exception.contains("Assertion"))?;
    let compares_values = failure.message.contains("but was");
    announced(&failure.message)
        .or_else(|| caught(&test.name, workspace).filter(|_| !compares_values))
}

/// By `@Test(expected = …)`, or by `assertThrows` of JUnit 4 or Jupiter.
fn announced(message: &str) -> Option<String> {
    let before = || message.split_once(" to be thrown")?.0.rsplit(' ').next();
    let class = message
        .strip_prefix("Expected exception: ")
        .or_else(before)?;
    class
        .chars()
        .all(|it| it.is_alphanumeric() || "._$".contains(it))
        .then(|| class.to_owned())
}

/// Older tests catch what they expect.
fn caught(test: &str, workspace: &Workspace) -> Option<String> {
    let (class, method) = test.split_once('#')?;
    let path = class.split('$').next()?.replace('.', "/") + ".java";
    let roots = workspace.project().modules.iter().flat_map(|it| &it.tests);
    let bytes = roots
        .filter_map(|root| workspace.read(root.join(&path)).ok())
        .next()?;
    let source = SourceFile::from_bytes(path, &bytes, "UTF-8");
    let method = source
        .methods()
        .find(|it| it.name_text() == method.split('[').next())?;
    let classes = method
        .descendants()
        .filter(|it| it.kind() == Kind::CatchType)
        .filter_map(|it| it.parts().next());
    classes
        .map(Node::compact_text)
        .find(|it| !matches!(it.as_str(), "Exception" | "Throwable"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_junit_names_the_exception_that_it_missed() {
        let messages = [
            "Expected exception: a.Bad",
            "expected a.Bad to be thrown, but nothing was thrown",
            "why ==> Expected a.Bad to be thrown, but nothing was thrown.",
        ];
        assert_eq!(
            messages.map(announced),
            [(); 3].map(|()| Some("a.Bad".to_owned()))
        );
        assert_eq!(announced("expected:<1> but was:<2>"), None);
    }
}
