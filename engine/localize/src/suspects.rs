//! Weighs statements by how likely each is the place of the fix, for a search that shares out its
//! time. A ranking only orders lines; this also breaks their ties, and reaches places that no
//! test's coverage points at.

use std::collections::HashMap;
use std::path::Path;

use graft_jvm::Baseline;
use graft_search::Words;
use graft_syntax::{Field, Kind, Node, SourceFile};

use crate::ranking::Ranking;

const OCHIAI_POWER: f64 = 1.1;
const CROWDING: f64 = 0.25;
const TESTED_CLASS: f64 = 4.0;
const TESTED_METHOD: f64 = 2.0;
const REPORTING_LINES: usize = 30;
const REPORTING: f64 = 0.04;
const ON_THE_STACK: f64 = 3.0;
/// The share of the best weight that the innermost frame gets at least.
const INNERMOST_FRAME: f64 = 0.8;
/// What a statement inherits from one that it decides, feeds or lets pass.
const BRANCH: f64 = 0.9;
const DEFINITION: f64 = 0.4;
const FALLTHROUGH: f64 = 0.6;
/// Coverage tells only that a line ran, not which of its statements.
const SAME_LINE: f64 = 0.8;
const INITIALIZER: f64 = 0.25;

/// A statement, or the declaration of a field.
#[derive(Debug, Clone, PartialEq)]
pub struct Suspect<'a> {
    pub node: Node<'a>,
    /// 1 for the likeliest.
    pub weight: f64,
    /// The class of an exception that a failing test met here or just below.
    pub thrown: Option<String>,
}

impl<'a> Suspect<'a> {
    pub fn certain(node: Node<'a>) -> Self {
        Self {
            node,
            weight: 1.0,
            thrown: None,
        }
    }
}

/// The likeliest first.
pub fn weigh_suspects<'a>(
    ranking: &Ranking,
    baseline: &Baseline,
    source: impl Fn(&Path) -> Option<&'a SourceFile>,
) -> Vec<Suspect<'a>> {
    let names = TestNames::of(baseline);
    let reporting = Reporting::of(ranking, baseline, &source);
    let mut weights = Weights::default();
    for location in &ranking.locations {
        if let Some(statement) =
            source(&location.path).and_then(|it| it.statement_at(location.line))
        {
            weights.raise(
                statement,
                location.evidence.ochiai.powf(OCHIAI_POWER)
                    * names.affinity(statement)
                    * if reporting.holds(statement) {
                        REPORTING
                    } else {
                        1.0
                    },
            );
        }
    }
    weights.temper_crowds();
    let best = weights.best();
    let plain = weights.0.clone();
    let mut thrown = HashMap::new();
    for failure in baseline.failing().filter_map(|test| test.failure()) {
        let frames = failure
            .frames
            .iter()
            .filter_map(|it| source(&baseline.files[it.file as usize])?.statement_at(it.line));
        for (depth, statement) in frames.enumerate() {
            let own = plain.get(&statement).map_or(0.0, |it| it * ON_THE_STACK);
            weights.raise(
                statement,
                own.max(best * INNERMOST_FRAME / (1 + depth * depth) as f64),
            );
            if depth < 2 {
                thrown
                    .entry(statement)
                    .or_insert_with(|| failure.exception.clone());
            }
        }
    }
    for (statement, weight) in weights.0.clone() {
        weights.spread(statement, weight, &plain);
        statement
            .line_mates()
            .for_each(|it| weights.raise(it, weight * SAME_LINE));
    }
    let best = weights.best();
    let suspect = |(node, weight): (Node<'a>, f64)| Suspect {
        node,
        weight: weight / best,
        thrown: thrown.remove(&node),
    };
    let mut suspects: Vec<_> = weights.0.into_iter().map(suspect).collect();
    let place = |it: &Suspect<'a>| (it.node.file().path(), it.node.id());
    suspects.sort_by(|a, b| {
        b.weight
            .total_cmp(&a.weight)
            .then_with(|| place(a).cmp(&place(b)))
    });
    suspects
}

#[derive(Default)]
struct Weights<'a>(HashMap<Node<'a>, f64>);

impl<'a> Weights<'a> {
    fn best(&self) -> f64 {
        self.0.values().copied().fold(f64::MIN_POSITIVE, f64::max)
    }

    fn raise(&mut self, node: Node<'a>, weight: f64) {
        let known = self.0.entry(node).or_default();
        *known = known.max(weight);
    }

    /// That a method has many lines does not make it as many times likelier.
    fn temper_crowds(&mut self) {
        let mut peers = HashMap::<_, usize>::new();
        let key = |node: &Node<'a>, weight: f64| (node.enclosing_member(), weight.to_bits());
        self.0
            .iter()
            .for_each(|(node, weight)| *peers.entry(key(node, *weight)).or_default() += 1);
        for (node, weight) in &mut self.0 {
            *weight /= (peers[&key(node, *weight)] as f64).powf(CROWDING);
        }
    }

    /// A wrong condition or value shows in the statements that depend on it, which fewer tests run.
    fn spread(&mut self, statement: Node<'a>, weight: f64, covered: &HashMap<Node<'a>, f64>) {
        let is_branching =
            |it: &Node<'_>| matches!(it.kind(), Kind::If | Kind::Switch) || it.kind().is_loop();
        if let Some(owner) = statement.owner().filter(is_branching) {
            self.raise(owner, weight * BRANCH);
        }
        if let Some(previous) = statement.previous_statement().filter(is_branching) {
            self.raise(previous, weight * FALLTHROUGH);
        }
        let own = statement.descendants_except(Node::is_statement);
        for variable in own
            .filter(|it| it.field() != Field::Member)
            .filter_map(Node::variable)
        {
            let declarator = variable
                .name
                .parent()
                .filter(|it| it.child(Field::Value).is_some());
            match declarator.and_then(Node::parent) {
                Some(field) if field.kind() == Kind::FieldDeclaration => {
                    self.raise(field, weight * INITIALIZER)
                }
                Some(local) if covered.contains_key(&local) => {
                    self.raise(local, weight * DEFINITION)
                }
                _ => {}
            }
        }
    }
}

/// Code that only words a failure. Few but failing tests run it, so it tops any spectrum.
struct Reporting<'a> {
    methods: Vec<Node<'a>>,
    is_about_text: bool,
}

impl<'a> Reporting<'a> {
    fn of(
        ranking: &Ranking,
        baseline: &Baseline,
        source: impl Fn(&Path) -> Option<&'a SourceFile>,
    ) -> Self {
        let failures = baseline.failing().filter_map(|it| it.failure());
        // Where a value is compared, the text in the message may be the very fault.
        let remarks: Vec<&str> = failures
            .filter(|it| it.frames.is_empty())
            .filter_map(|it| it.message.split("expected:").next())
            .collect();
        let is_quoted = |it: Node<'_>| {
            let longest = it
                .text()
                .trim_matches('"')
                .split("\\n")
                .max_by_key(|it| it.len())
                .unwrap_or_default();
            it.kind() == Kind::String
                && longest.len() > 8
                && remarks.iter().any(|remark| remark.contains(longest))
        };
        let first = ranking.locations.iter().take(REPORTING_LINES);
        let statements = first.filter_map(|it| source(&it.path)?.statement_at(it.line));
        Self {
            methods: statements
                .filter(|it| it.descendants_except(Node::is_statement).any(is_quoted))
                .filter_map(Node::enclosing_method)
                .collect(),
            is_about_text: baseline
                .failing()
                .any(|it| it.name.to_lowercase().contains("string")),
        }
    }

    fn holds(&self, statement: Node<'a>) -> bool {
        let prints = |method: Node<'_>| {
            method
                .name_text()
                .is_some_and(|it| it.starts_with("toString"))
        };
        statement.enclosing_method().is_some_and(|it| {
            self.methods.contains(&it)
                || (prints(it) && !self.methods.is_empty() && !self.is_about_text)
        })
    }
}

/// Tests tend to be named after the class and the method that they are about.
struct TestNames {
    classes: Vec<String>,
    methods: Vec<String>,
}

impl TestNames {
    fn of(baseline: &Baseline) -> Self {
        let parts = baseline.failing().map(|test| {
            let (class, method) = test.name.split_once('#').unwrap_or((&test.name, ""));
            let simple = class.rsplit('.').next().unwrap_or(class).to_lowercase();
            let subject = simple.replace("tests", "").replace("test", "");
            (subject.trim_matches('_').to_owned(), method.to_owned())
        });
        let (mut classes, mut methods): (Vec<_>, Vec<_>) = parts.unzip();
        classes.dedup();
        methods.dedup();
        Self { classes, methods }
    }

    fn affinity(&self, statement: Node<'_>) -> f64 {
        let class = statement
            .file()
            .path()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let of_class = if self.classes.contains(&class) {
            TESTED_CLASS
        } else if self
            .classes
            .iter()
            .any(|it| it.len() > 3 && (it.starts_with(&class) || class.contains(it.as_str())))
        {
            TESTED_CLASS.sqrt()
        } else {
            1.0
        };
        let method = statement
            .enclosing_method()
            .and_then(Node::name_text)
            .unwrap_or_default();
        let (lowercase, words) = (method.to_lowercase(), Words::Filtered.bag(method));
        let likeness =
            |test: &String| match lowercase.len() > 2 && test.to_lowercase().contains(&lowercase) {
                true => 1.0,
                false => words.dice(&Words::Filtered.bag(test)),
            };
        of_class
            * (1.0
                + (TESTED_METHOD - 1.0)
                    * self
                        .methods
                        .iter()
                        .take(20)
                        .map(likeness)
                        .fold(0.0, f64::max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suspicion_flows_to_what_decides_and_feeds_a_statement() {
        let file = SourceFile::parse(
            "class A { int limit = 3; void f() {
               int n = 1;
               int idle = 2;
               if (ready())
                 use(n, limit);
             } }",
        );
        let [n, idle, condition, culprit] =
            [2, 3, 4, 5].map(|line| file.statement_at(line).unwrap());
        let covered = HashMap::from([(n, 0.1), (idle, 0.1), (condition, 0.1), (culprit, 1.0)]);
        let mut weights = Weights(covered.clone());
        weights.spread(culprit, 1.0, &covered);
        let field = file
            .root()
            .descendants()
            .find(|it| it.kind() == Kind::FieldDeclaration)
            .unwrap();
        assert_eq!(
            [condition, n, field, idle].map(|it| weights.0[&it]),
            [BRANCH, DEFINITION, INITIALIZER, 0.1]
        );
    }
}
