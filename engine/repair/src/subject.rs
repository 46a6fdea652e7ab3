//! A project made ready for repair: copied, parsed, compiled, and its tests run once.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use graft_hints::{Advice, Adviser, Comparison, Scoring};
use graft_jvm::{Classpath, Validator};
use graft_localize::{Ranking, Suspect, rank_by_tests, weigh_suspects};
use graft_project::{Problem, Workspace};
use graft_syntax::{Edit, Libraries, NoLibraries, Node, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::clues::{Clues, missing_exception};
use crate::patchable;
use crate::preparation::Preparation;
use crate::program::{Place, Program};
use crate::progress::{Event, Progress};
use crate::reported::Relevance;

/// What is known of where the fault lies.
#[derive(Debug, Clone)]
pub enum Focus {
    Anywhere,
    /// In these statements or fields, whether or not a failing test runs them.
    Statements(Vec<Place>),
    /// In the methods around these statements, or in these fields.
    Methods(Vec<Place>),
    /// In this statement, and the candidate of this rank mends it.
    Candidate(Place, usize),
}

pub struct Subject {
    pub validator: Validator,
    pub workspace: Arc<Workspace>,
    pub program: Program,
    pub ranking: Ranking,
    /// What the preparation took.
    pub seconds: f64,
    pub focus: Focus,
    patchable: FxHashSet<PathBuf>,
    relevance: Option<Relevance>,
}

impl Subject {
    /// Fails with a [`Problem`] unless some test fails.
    pub fn prepare(dir: &Path, preparation: &Preparation, progress: Progress<'_>) -> Result<Self> {
        let start = Instant::now();
        progress(Event::Opening);
        let workspace = preparation.open(dir)?;
        let program = Program::read(&workspace)?;
        let at = preparation
            .at
            .clone()
            .map(|place| place.within(workspace.origin()));
        // A mistyped place should not cost a run of the tests.
        at.as_ref()
            .map(|place| program.statement_or_field_at(place))
            .transpose()?;
        let patchable = patchable::choose(&preparation.only, &program, workspace.origin())?;
        let validator = preparation.start_validator(&workspace, progress)?;
        let baseline = validator.baseline();
        preparation.check_failures(baseline, &|_| {})?;
        let mut ranking = rank_by_tests(baseline, |path| program.file(path));
        let reaches_code = !ranking.locations.is_empty();
        ranking.locations.retain(|it| patchable.contains(&it.path));
        if reaches_code && ranking.locations.is_empty() {
            let cause = format!(
                "the failing tests run no line of --only {}",
                preparation.only.join(", ")
            );
            return Err(Problem::new(
                cause,
                "name other files; `graft localize` shows those that they run",
            )
            .into());
        }
        if let Some(note) = program.gaps() {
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
            patchable,
            relevance: None,
        };
        if let Some(place) = at
            && let Ok(statement) = subject.program.statement_at(&place)
            && !subject.ranked_statements().contains(&statement)
        {
            progress(Event::Note(format!("no failing test runs {place}")));
        }
        Ok(subject)
    }

    /// Fuses what a report says of the `methods` with what the tests say, for all that follows.
    pub fn heed(&mut self, methods: &Ranking) {
        let (Some(_), relevance) = (methods.locations.first(), Relevance::of(methods)) else {
            return;
        };
        let reasons: FxHashMap<_, _> = methods
            .locations
            .iter()
            .map(|it| ((&it.path, &it.method), &it.why))
            .collect();
        for location in &mut self.ranking.locations {
            let token = self
                .program
                .file(&location.path)
                .and_then(|it| it.token_at(location.line));
            location.score *= token.map_or(0.0, |it| relevance.factor(it));
            location.why = reasons
                .get(&(&location.path, &location.method))
                .and_then(|&it| it.clone());
        }
        self.ranking
            .locations
            .sort_by(|a, b| b.score.total_cmp(&a.score));
        self.relevance = Some(relevance);
    }

    /// The statements to try, likeliest first and each once.
    pub fn suspects(&self) -> Vec<Node<'_>> {
        let mut statements = self.in_focus();
        statements.retain(|it| it.is_statement());
        statements
    }

    /// The suspects, and the fields that are given.
    fn in_focus(&self) -> Vec<Node<'_>> {
        let given = |places: &[Place]| -> Vec<Node<'_>> {
            places
                .iter()
                .filter_map(|place| self.program.statement_or_field_at(place).ok())
                .collect()
        };
        match &self.focus {
            Focus::Anywhere => self.ranked_statements(),
            Focus::Statements(places) => given(places),
            Focus::Candidate(place, _) => given(std::slice::from_ref(place)),
            Focus::Methods(places) => {
                let (statements, fields): (Vec<_>, Vec<_>) =
                    given(places).into_iter().partition(|it| it.is_statement());
                let methods: Vec<_> = statements
                    .into_iter()
                    .filter_map(Node::enclosing_member)
                    .collect();
                let mut ranked = self.ranked_statements();
                ranked.retain(|&statement| methods.iter().any(|method| method.contains(statement)));
                ranked.extend(fields);
                ranked
            }
        }
    }

    /// The declarations of the JDK and the libraries.
    pub fn libraries(&self) -> Classpath {
        Classpath::of(self.workspace.project(), self.workspace.root())
    }

    /// Hints on the suspects.
    pub fn advise<'a>(
        &'a self,
        libraries: &'a dyn Libraries,
        scoring: Scoring,
        budget: Duration,
        progress: Progress<'_>,
    ) -> Result<Advice> {
        self.with_adviser(libraries, progress, |it, suspects| {
            it.advise(suspects, scoring, budget)
        })
    }

    /// Hints on the suspects by every scoring.
    pub fn compare_scorings<'a>(
        &'a self,
        libraries: &'a dyn Libraries,
        budget: Duration,
    ) -> Result<Comparison<'a>> {
        self.with_adviser(libraries, &|_| {}, |it, suspects| {
            it.compare(suspects, budget)
        })
    }

    fn with_adviser<'a, T>(
        &'a self,
        libraries: &'a dyn Libraries,
        progress: Progress<'_>,
        ask: impl FnOnce(&Adviser<'_, 'a>, &[Suspect<'a>]) -> T,
    ) -> T {
        let adviser = Adviser {
            validator: &self.validator,
            types: &Types::new(self.program.files(), libraries),
            progress: &|it| progress(Event::Probing(it)),
        };
        ask(&adviser, &self.clues(libraries).suspects)
    }

    /// Nopol's patches for a statement; none after the `deadline`.
    pub(crate) fn conditions(
        &self,
        libraries: &dyn Libraries,
        statement: Node<'_>,
        deadline: Instant,
    ) -> Result<Vec<Edit>> {
        let Some(file) = self
            .program
            .file(statement.file().path())
            .filter(|_| Instant::now() < deadline)
        else {
            return Ok(Vec::new());
        };
        let adviser = Adviser {
            validator: &self.validator,
            types: &Types::new(self.program.files(), libraries),
            progress: &drop,
        };
        adviser.conditions(file.node(statement.id()), deadline)
    }

    /// The suspects by their scores alone, as the published techniques have them.
    pub(crate) fn plain_clues(&self) -> Clues<'_> {
        let mut scores = FxHashMap::default();
        for location in &self.ranking.locations {
            let statement = self
                .program
                .file(&location.path)
                .and_then(|it| it.statement_at(location.line));
            scores.entry(statement).or_insert(location.score.min(1.0));
        }
        let mut clues = Clues::at(&self.suspects(), &NoLibraries);
        clues
            .suspects
            .iter_mut()
            .for_each(|it| it.weight = scores.get(&Some(it.node)).copied().unwrap_or(1.0));
        if let Focus::Candidate(_, rank) = self.focus {
            clues.candidate = Some(rank);
        }
        clues
    }

    /// The weighed suspects, within the focus, and what else the failures tell.
    pub fn clues<'a>(&'a self, libraries: &'a dyn Libraries) -> Clues<'a> {
        let baseline = self.validator.baseline();
        let mut suspects = weigh_suspects(&self.ranking, baseline, |path| self.program.file(path));
        if let Some(relevance) = &self.relevance {
            suspects
                .iter_mut()
                .for_each(|it| it.weight *= relevance.factor(it.node));
            suspects.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let best = suspects.first().map_or(1.0, |it| it.weight);
            suspects.iter_mut().for_each(|it| it.weight /= best);
        }
        let known = self.in_focus();
        match self.focus {
            Focus::Anywhere => suspects.retain(|it| self.patchable.contains(it.node.file().path())),
            Focus::Methods(_) => suspects.retain(|it| known.contains(&it.node)),
            Focus::Statements(_) | Focus::Candidate(..) => {
                let thrown = |node| suspects.iter().find(|it| it.node == node)?.thrown.clone();
                let on_lines = known
                    .iter()
                    .flat_map(|&it| std::iter::once(it).chain(it.line_mates()));
                suspects = on_lines
                    .map(|node| Suspect {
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
