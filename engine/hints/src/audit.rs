//! Every scoring on the same probes, and what a known fix says of those probes.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use graft_localize::Suspect;
use graft_syntax::{Node, SourceFile};

use crate::advice::{Adviser, Consultation, Scoring, TIME_PER_STATEMENT, rank};
use crate::atoms::{Atom, Source};
use crate::candidates::{blind_edits, enumerate, single_edits};
use crate::examination::Examination;
use crate::expression::Expression;
use crate::hint::Hint;
use crate::site::operation;
use crate::table::{Table, agree};

/// Of each baseline's hints.
const VALIDATED: usize = 10;

pub struct Comparison<'a> {
    /// The best hints first.
    pub rankings: Vec<(Scoring, Vec<Hint>)>,
    pub visits: Vec<Visit<'a>>,
}

/// A statement that was probed.
pub struct Visit<'a>(Consultation<'a>);

impl<'a> Adviser<'_, 'a> {
    /// The `budget` is that of the corrected scoring, whose probes the others share.
    pub fn compare(&self, suspects: &[Suspect<'a>], budget: Duration) -> Result<Comparison<'a>> {
        let mut visits = Vec::new();
        let advice = self.consult(suspects, Scoring::Corrected, budget, &mut |it| {
            visits.push(Visit(it))
        })?;
        let mut rankings = vec![(Scoring::Corrected, advice.hints)];
        let file_of = |hint: &Hint| -> Option<&SourceFile> {
            suspects
                .iter()
                .map(|it| it.node.file())
                .find(|it| it.path() == hint.path)
        };
        for scoring in [Scoring::Published, Scoring::Distance, Scoring::Random] {
            let mut hints = visits.iter().flat_map(|it| it.0.hints(scoring)).collect();
            rank(&mut hints, scoring);
            let applicable = hints
                .iter_mut()
                .take(VALIDATED)
                .filter(|it| it.edit.is_some());
            self.validate(
                applicable
                    .filter_map(|it| Some((file_of(it)?, it)))
                    .collect(),
                TIME_PER_STATEMENT,
            )?;
            rankings.push((scoring, hints));
        }
        Ok(Comparison { rankings, visits })
    }
}

impl<'a> Visit<'a> {
    pub fn statement(&self) -> Node<'a> {
        self.0.statement
    }

    /// For probing it, and for scoring and validating its corrected hints.
    pub fn time(&self) -> Duration {
        self.0.time
    }

    /// Whether some value was found that makes a failing test pass.
    pub fn has_desired_values(&self) -> bool {
        self.0.examinations.iter().any(|it| it.desired().is_some())
    }

    pub fn sites(&self) -> impl Iterator<Item = Node<'a>> {
        self.0.examinations.iter().map(|it| it.site.node)
    }

    /// The share of the site's rows that contradict `fixed`. `None` without desired values, or if
    /// `fixed` needs a value that was not recorded.
    pub fn noise(&self, site: Node<'_>, fixed: Node<'_>) -> Option<f64> {
        let examination = self.examination(site)?;
        let table = examination.desired()?;
        let column = table.evaluate(&*over_atoms(fixed, &examination.site.atoms)?);
        let against = std::iter::zip(&column, &table.desired)
            .filter(|(own, desired)| !agree(**own, **desired));
        Some(against.count() as f64 / column.len() as f64)
    }

    /// The site's whole candidate space, in Java.
    pub fn candidates(&self, site: Node<'_>) -> Vec<String> {
        let Some(it) = self.examination(site) else {
            return Vec::new();
        };
        let (site, table): (_, &Table) = (&it.site, it.desired().unwrap_or(&it.forced));
        let edited = single_edits(site)
            .into_iter()
            .chain(blind_edits(site))
            .filter_map(|it| site.expression.with(&it.old, &it.new));
        let paired = it.candidates.iter().map(|it| it.whole.clone());
        let small = enumerate(site, table).into_iter().map(|it| it.0);
        edited
            .chain(paired)
            .chain(small)
            .map(|it| it.text(&site.atoms))
            .collect()
    }

    fn examination(&self, site: Node<'_>) -> Option<&Examination<'a>> {
        self.0
            .examinations
            .iter()
            .find(|it| it.site.node.id() == site.id())
    }
}

fn over_atoms(node: Node<'_>, atoms: &[Atom]) -> Option<Rc<Expression>> {
    let node = node.without_parentheses();
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let applied = || {
        let (operator, operands) = operation(node)?;
        let operands: Vec<_> = operands
            .iter()
            .map(|&it| over_atoms(it, atoms))
            .collect::<Option<_>>()?;
        match &operands[..] {
            [only] => Expression::apply(operator, [only]),
            _ => operands[1..]
                .iter()
                .try_fold(operands[0].clone(), |left, right| {
                    Expression::apply(operator, [&left, right])
                }),
        }
    };
    let own = bare(&node.compact_text());
    applied().or_else(|| {
        Some(Expression::atom(
            atoms
                .iter()
                .position(|it| bare(&it.text) == own && !matches!(it.source, Source::Instead(_)))?,
            atoms,
        ))
    })
}
