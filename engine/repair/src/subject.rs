//! A project made ready for repair: copied, parsed, compiled, and its tests run once.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use graft_jvm::{Options, Validator};
use graft_localize::{Ranking, Suspect, rank_by_tests, weigh_suspects};
use graft_project::{Problem, Workspace};
use graft_syntax::{Libraries, Node};
use rustc_hash::FxHashSet;

use crate::clues::{Clues, missing_exception};
use crate::program::{Place, Program};
use crate::progress::{Event, Progress};

#[derive(Debug, Clone)]
pub struct Preparation {
    /// How many JVMs may work at once.
    pub jobs: usize,
    /// Whether an earlier baseline run of the very same files may be used.
    pub cache: bool,
    /// The statement to repair, if the user knows it.
    pub at: Option<Place>,
    /// The tests that expose the bug, as `Class#method`; empty for all that fail.
    pub exposing: Vec<String>,
}

/// What is known of where the fault lies.
#[derive(Debug, Clone)]
pub enum Focus {
    Anywhere,
    /// In these statements, whether or not a failing test runs them.
    Statements(Vec<Place>),
    /// In the methods around these statements.
    Methods(Vec<Place>),
}

pub struct Subject {
    pub validator: Validator,
    pub workspace: Arc<Workspace>,
    pub program: Program,
    pub ranking: Ranking,
    /// What the preparation took.
    pub seconds: f64,
    pub focus: Focus,
}

impl Subject {
    /// Fails with a [`Problem`] unless some test fails.
    pub fn prepare(dir: &Path, preparation: &Preparation, progress: Progress<'_>) -> Result<Self> {
        let start = Instant::now();
        progress(Event::Opening);
        let workspace = Arc::new(Workspace::open(dir)?);
        let program = Program::read(&workspace)?;
        let at = preparation
            .at
            .clone()
            .map(|place| place.within(workspace.origin()));
        // A mistyped place should not cost a run of the tests.
        at.as_ref()
            .map(|place| program.statement_at(place))
            .transpose()?;
        let validator = start_validator(&workspace, preparation, progress)?;
        let baseline = validator.baseline();
        if baseline.failing().next().is_none() {
            let passed = baseline.tests.iter().filter(|test| test.passed()).count();
            if let Some(test) = preparation.exposing.first() {
                let cause =
                    format!("the bug does not show: {test} should fail, but passes or did not run");
                return Err(Problem::new(
                    cause,
                    "check the JDK against the one that the dataset needs",
                )
                .into());
            }
            return Err(Problem::new(
                format!("no test fails ({passed} passed), so nothing shows a bug"),
                "add a test that fails because of the bug, then run graft again",
            )
            .into());
        }
        let ranking = rank_by_tests(baseline, |path| program.file(path));
        if let Some(note) = gaps_note(&program) {
            progress(Event::Note(note));
        }
        let subject = Self {
            seconds: start.elapsed().as_secs_f64(),
            focus: at
                .clone()
                .map_or(Focus::Anywhere, |place| Focus::Statements(vec![place])),
            validator,
            workspace,
            program,
            ranking,
        };
        if let Some(place) = at
            && !subject
                .ranked_statements()
                .contains(&subject.program.statement_at(&place)?)
        {
            progress(Event::Note(format!("no failing test runs {place}")));
        }
        Ok(subject)
    }

    /// The statements to try, likeliest first and each once.
    pub fn suspects(&self) -> Vec<Node<'_>> {
        let statements = |places: &[Place]| -> Vec<Node<'_>> {
            places
                .iter()
                .filter_map(|place| self.program.statement_at(place).ok())
                .collect()
        };
        match &self.focus {
            Focus::Anywhere => self.ranked_statements(),
            Focus::Statements(places) => statements(places),
            Focus::Methods(places) => {
                let methods: Vec<_> = statements(places)
                    .into_iter()
                    .filter_map(Node::enclosing_member)
                    .collect();
                let mut ranked = self.ranked_statements();
                ranked.retain(|&statement| methods.iter().any(|method| method.contains(statement)));
                ranked
            }
        }
    }

    /// The weighed suspects, within the focus, and what else the failures tell.
    pub fn clues<'a>(&'a self, libraries: &'a dyn Libraries) -> Clues<'a> {
        let baseline = self.validator.baseline();
        let mut suspects = weigh_suspects(&self.ranking, baseline, |path| self.program.file(path));
        let known = self.suspects();
        match self.focus {
            Focus::Anywhere => {}
            Focus::Methods(_) => suspects.retain(|it| known.contains(&it.node)),
            Focus::Statements(_) => {
                let thrown = |node| suspects.iter().find(|it| it.node == node)?.thrown.clone();
                suspects = known
                    .iter()
                    .map(|&node| Suspect {
                        thrown: thrown(node),
                        ..Suspect::certain(node)
                    })
                    .collect();
            }
        }
        Clues {
            suspects,
            missing_exception: baseline
                .failing()
                .take(5)
                .find_map(|test| missing_exception(test, &self.workspace)),
            ..Clues::at(&[], libraries)
        }
    }

    fn ranked_statements(&self) -> Vec<Node<'_>> {
        let mut seen = FxHashSet::default();
        let locations = self.ranking.locations.iter();
        locations
            .filter_map(|location| {
                self.program
                    .file(&location.path)?
                    .statement_at(location.line)
            })
            .filter(|statement| seen.insert((statement.file().path(), statement.id())))
            .collect()
    }
}

pub(crate) fn start_validator(
    workspace: &Arc<Workspace>,
    preparation: &Preparation,
    progress: Progress<'_>,
) -> Result<Validator> {
    let options = Options {
        jobs: preparation.jobs,
        coverage: true,
        cache: preparation.cache,
    };
    let on_stage = |stage| progress(Event::Baseline(stage));
    let validator = Validator::start_for_tests(
        Arc::clone(workspace),
        options,
        Validator::TEST_LIMIT,
        &preparation.exposing,
        &on_stage,
    )?;
    for note in validator.baseline().notes() {
        progress(Event::Note(note));
    }
    Ok(validator)
}

fn gaps_note(program: &Program) -> Option<String> {
    let mut partial = program.files().iter().filter(|file| file.gaps() > 0);
    let first = partial.next()?.path().display();
    let files = match partial.count() {
        0 => first.to_string(),
        others => format!("{first} and {others} more"),
    };
    Some(format!(
        "parts of {files} could not be parsed; the rest is searched and repaired"
    ))
}
