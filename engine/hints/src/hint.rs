//! A hint, and how one is put into words.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use graft_jvm::Value;
use graft_syntax::{Edit, Primitive};
use serde::Serialize;

use crate::atoms::Source;
use crate::candidates::Change;
use crate::expression::{Expression, Sort};
use crate::site::Site;
use crate::table::{Table, agree};

const VALUES_SHOWN: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Replace,
    Insert,
    Remove,
    Retain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Weak,
    Moderate,
    Strong,
}

/// One thing to do to an expression.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Step {
    pub action: Action,
    /// What is replaced, removed or retained, or what something is inserted into.
    pub old: String,
    /// What replaces it, or is inserted; else empty.
    pub new: String,
    /// What `old` is once something is inserted, where the hint says how.
    #[serde(skip)]
    pub joined: Option<String>,
    /// Of `old`, in its file.
    #[serde(skip)]
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hint {
    pub path: PathBuf,
    pub line: u32,
    #[serde(flatten)]
    pub step: Step,
    /// The other steps of a compound hint.
    pub also: Vec<Step>,
    /// From 0 to 1.
    pub score: f64,
    pub evidence: Evidence,
    /// The distinct states behind it, and those of them in which the code is wrong.
    pub rows: usize,
    pub wrong_rows: usize,
    /// The desired values came from trying such edits, which favours the one that gave them.
    pub generated: bool,
    pub example: Option<String>,
    /// The whole expression with the hint taken, if it says enough for that.
    pub result: Option<String>,
    /// That of the tests on `result`, as for a patch.
    pub verdict: Option<&'static str>,
    /// A test that fails with `result`.
    pub failing: Option<String>,
    /// The id of its node.
    #[serde(skip)]
    pub statement: u32,
    #[serde(skip)]
    pub edit: Option<Edit>,
}

impl Step {
    pub(crate) fn of(change: &Change, site: &Site<'_>) -> Self {
        let (old, new) = match change.action {
            Action::Replace => (&change.old, change.new.text(&site.atoms)),
            Action::Insert => (&change.old, change.subject.text(&site.atoms)),
            Action::Remove | Action::Retain => (&change.subject, String::new()),
        };
        Self {
            action: change.action,
            old: site.source(old).to_owned(),
            joined: Some(change.new.text(&site.atoms))
                .filter(|it| change.action == Action::Insert && *it != new),
            new,
            span: old.span.clone().unwrap_or(site.node.span()),
        }
    }
}

impl Hint {
    /// `whole` is the site's expression with the `changes` made, if they can be.
    pub(crate) fn new(
        site: &Site<'_>,
        table: &Table,
        changes: &[Change],
        whole: Option<&Rc<Expression>>,
        score: f64,
    ) -> Self {
        let (file, step) = (site.node.file(), Step::of(&changes[0], site));
        let result = whole.map(|it| it.spelled(&site.atoms, site.node.required_precedence()));
        Self {
            path: file.path().to_owned(),
            line: file.line_of(step.span.start),
            step,
            also: changes[1..].iter().map(|it| Step::of(it, site)).collect(),
            score,
            evidence: Evidence::Weak,
            rows: table.desired.len(),
            wrong_rows: table.wrong,
            generated: false,
            example: example(site, table, whole.unwrap_or(&changes[0].subject)),
            edit: result.as_ref().map(|it| Edit::new(site.node.span(), it)),
            result,
            verdict: None,
            failing: None,
            statement: site.statement.id(),
        }
    }

    pub fn passes(&self) -> bool {
        self.verdict == Some(graft_jvm::Verdict::Plausible.name())
    }
}

/// From a wrong row, by choice one that `proposed` mends.
fn example(site: &Site<'_>, table: &Table, proposed: &Rc<Expression>) -> Option<String> {
    let (computed, mended) = (table.evaluate(&site.expression), table.evaluate(proposed));
    let row = (0..table.wrong).min_by_key(|&at| !agree(mended[at], table.desired[at]))?;
    let shown = |value: Value, sort: Sort| match (sort, value) {
        (Sort::BOOLEAN, _) => (value.whole() != 0).to_string(),
        (Sort::Primitive(Primitive::Char), _) => format!(
            "{:?}",
            char::from_u32(value.whole() as u32).unwrap_or('\u{fffd}')
        ),
        (Sort::Primitive(_), Value::Whole(whole)) => whole.to_string(),
        (Sort::Primitive(_), Value::Real(real)) => format!("{real:?}"),
        (Sort::Object(_), Value::Whole(0)) => "null".to_owned(),
        (Sort::Object(_), _) => {
            let same = site
                .atoms
                .iter()
                .zip(&table.columns)
                .rfind(|(atom, column)| atom.sort == sort && column[row] == Some(value));
            same.map_or("an object".to_owned(), |(atom, _)| atom.text.clone())
        }
    };
    let mut state: Vec<String> = Vec::new();
    for index in site.expression.atoms().chain(proposed.atoms()) {
        let atom = &site.atoms[index];
        let fact = table.columns[index][row].filter(|_| {
            !matches!(atom.source, Source::Literal(_)) && atom.text != site.node.text()
        });
        let fact = fact
            .map(|it| shown(it, atom.sort))
            .filter(|it| *it != atom.text)
            .map(|it| format!("{} = {it}", atom.text));
        state.extend(fact.filter(|it| !state.contains(it) && state.len() < VALUES_SHOWN));
    }
    let state = match &state[..] {
        [] => String::new(),
        [only] => format!("with {only} "),
        [first @ .., last] => format!("with {} and {last} ", first.join(", ")),
    };
    let was = computed[row].map_or("gave no value".to_owned(), |it| {
        format!("was {}", shown(it, site.sort))
    });
    Some(format!(
        "{state}this {was} and had to be {}",
        shown(table.desired[row]?, site.sort)
    ))
}
