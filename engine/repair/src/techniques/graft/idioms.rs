//! What the program habitually writes: its conditions, guards, statements and wrappers, as templates.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use graft_syntax::{Field, Kind, Node, SourceFile, Type, Types};
use rustc_hash::FxHashMap;

use super::site::leaves;
use super::template::Template;

const LARGEST_CLAUSE: usize = 30;
const LARGEST_STATEMENT: usize = 70;
/// Conditions from other files are sought in no more than this many nodes of the program.
const MOST_NODES: usize = 3_000_000;

/// A template, and every place where the program has it.
pub(super) struct Idiom<'a> {
    pub(super) template: Template<'a>,
    pub(super) uses: Vec<Node<'a>>,
}

impl<'a> Idiom<'a> {
    pub(super) fn nearest_to(&self, place: Node<'a>) -> Node<'a> {
        let distance = |it: &Node<'a>| {
            if std::ptr::eq(it.file(), place.file()) {
                it.id().abs_diff(place.id())
            } else {
                u32::MAX
            }
        };
        self.uses
            .iter()
            .copied()
            .min_by_key(distance)
            .unwrap_or(self.template.donor)
    }
}

/// Of one file. Its templates keep their variables' names, which say much so near home.
#[derive(Default)]
pub(super) struct Habits<'a> {
    pub(super) clauses: Vec<Idiom<'a>>,
    /// Simple statements, and small `if`s without an `else`.
    pub(super) statements: Vec<Idiom<'a>>,
    /// Calls that give a value.
    pub(super) calls: Vec<Idiom<'a>>,
    pub(super) exits: Vec<Idiom<'a>>,
}

pub(super) struct Idioms<'a> {
    files: &'a [SourceFile],
    habits: RefCell<FxHashMap<&'a Path, Rc<Habits<'a>>>>,
    /// By the class of their first variable.
    clauses: OnceCell<FxHashMap<Rc<str>, Vec<Idiom<'a>>>>,
    names: OnceCell<FxHashMap<&'a str, u32>>,
    writes_this: RefCell<FxHashMap<std::path::PathBuf, bool>>,
}

impl<'a> Idioms<'a> {
    pub(super) fn new(files: &'a [SourceFile]) -> Self {
        Self {
            files,
            habits: RefCell::default(),
            clauses: OnceCell::new(),
            names: OnceCell::new(),
            writes_this: RefCell::default(),
        }
    }

    pub(super) fn habits(&self, file: &'a SourceFile, types: &Types<'a>) -> Rc<Habits<'a>> {
        let read = || {
            let group = |wanted: &dyn Fn(Node<'a>) -> bool| {
                grouped(
                    file.root().descendants().filter(|&it| wanted(it)),
                    types,
                    true,
                )
            };
            Rc::new(Habits {
                clauses: group(&is_clause),
                statements: group(&is_movable),
                calls: group(&|it| {
                    it.kind() == Kind::Call
                        && it.size() <= LARGEST_CLAUSE
                        && types.of(it).is_value()
                }),
                exits: group(&|it| {
                    matches!(it.kind(), Kind::Return | Kind::Throw)
                        && it.size() <= LARGEST_STATEMENT
                }),
            })
        };
        self.habits
            .borrow_mut()
            .entry(file.path())
            .or_insert_with(read)
            .clone()
    }

    /// The conditions that the whole program asks of a class.
    pub(super) fn clauses_about(&self, of: &Type, types: &Types<'a>) -> &[Idiom<'a>] {
        let read = || {
            let nodes = self
                .files
                .iter()
                .flat_map(|it| it.root().descendants())
                .take(MOST_NODES);
            let mut by_class = FxHashMap::<_, Vec<_>>::default();
            for idiom in grouped(nodes.filter(|&it| is_clause(it)), types, false) {
                if let Some(class) = idiom
                    .template
                    .holes
                    .first()
                    .and_then(|it| it.of.class_name())
                {
                    by_class.entry(class.clone()).or_default().push(idiom);
                }
            }
            by_class
        };
        of.class_name()
            .and_then(|class| self.clauses.get_or_init(read).get(class))
            .map_or(&[], Vec::as_slice)
    }

    /// From a half for a name that the program never uses, to about 3 for its commonest.
    pub(super) fn popularity(&self, name: &str) -> f64 {
        let count = || {
            let mut names = FxHashMap::default();
            let tokens = self.files.iter().flat_map(|it| it.root().tokens());
            tokens
                .filter(|it| it.kind() == Kind::Identifier)
                .for_each(|it| *names.entry(it.text()).or_default() += 1);
            names
        };
        let uses = self
            .names
            .get_or_init(count)
            .get(name)
            .copied()
            .unwrap_or(0);
        0.5 + 0.4 * f64::from(uses).ln_1p()
    }

    /// Whether the file says `this.` when it reads a field.
    pub(super) fn writes_this(&self, file: &SourceFile) -> bool {
        let count = || {
            let is_read = |it: &Node<'_>| super::site::is_value(*it) && super::site::is_read(*it);
            let fields = file.root().descendants().filter(is_read).filter(|it| {
                !it.text().starts_with(char::is_uppercase)
                    && it.variable().is_some_and(|it| it.is_field)
            });
            fields
                .map(|it| if it.is_leaf() { -1 } else { 1 })
                .sum::<i32>()
                > 0
        };
        *self
            .writes_this
            .borrow_mut()
            .entry(file.path().to_owned())
            .or_insert_with(count)
    }
}

fn grouped<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    types: &Types<'a>,
    by_name: bool,
) -> Vec<Idiom<'a>> {
    let (mut idioms, mut places) = (Vec::<Idiom<'a>>::new(), FxHashMap::default());
    for template in nodes.filter_map(|it| Template::of(it, types)) {
        let donor = template.donor;
        let index = *places
            .entry((template.shape(), by_name.then(|| donor.compact_text())))
            .or_insert(idioms.len());
        match idioms.get_mut(index) {
            Some(idiom) => idiom.uses.push(donor),
            None => idioms.push(Idiom {
                template,
                uses: vec![donor],
            }),
        }
    }
    idioms
}

pub(super) fn is_junction(node: Node<'_>) -> bool {
    node.kind() == Kind::Binary && matches!(node.operator(), Some("&&" | "||"))
}

/// A smallest part of a condition, without its `!`.
fn is_clause(node: Node<'_>) -> bool {
    let is_wrapping = |it: Node<'_>| {
        it.kind() == Kind::Parenthesized
            || (it.kind() == Kind::Prefix && it.operator() == Some("!"))
    };
    let is_asked = || {
        let outermost = node
            .ancestors()
            .take_while(|&it| is_wrapping(it))
            .last()
            .unwrap_or(node);
        outermost.parent().is_some_and(|it| {
            is_junction(it)
                || (outermost.field() == Field::Condition
                    && it.kind() != Kind::Switch
                    && it.kind() != Kind::Synchronized)
        })
    };
    matches!(
        node.kind(),
        Kind::Call | Kind::Binary | Kind::InstanceOf | Kind::FieldAccess
    ) && node.size() <= LARGEST_CLAUSE
        && !is_junction(node)
        && is_asked()
        && node.descendants().all(|it| !super::site::is_written(it))
}

fn is_movable(node: Node<'_>) -> bool {
    let is_small_if = || {
        node.kind() == Kind::If
            && node.child(Field::Else).is_none()
            && node
                .child(Field::Then)
                .is_some_and(|it| it.statements().count() <= if leaves(it) { 3 } else { 2 })
    };
    (node.kind() == Kind::ExpressionStatement || is_small_if()) && node.size() <= LARGEST_STATEMENT
}
