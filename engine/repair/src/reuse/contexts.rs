//! Pairs a donor's names with the target's where the code around them has the same pattern.
//!
//! The target `a.size > n` and the donor `b.len > k` both read `$v$.$v$>$v$`, which votes for
//! b → a, len → size and k → n.

use std::collections::{BTreeMap, VecDeque};

use graft_search::{edit_similarity, lexical_stream};
use graft_syntax::{Kind, Node, Role, SourceFile};
use rustc_hash::FxHashMap;

/// A variable, method or type that is not the JDK's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol<'a> {
    pub(crate) role: Role,
    pub(crate) text: &'a str,
}

impl<'a> Symbol<'a> {
    pub(crate) fn of(token: Node<'a>) -> Option<Self> {
        let name = token.name().filter(|name| !name.jdk)?;
        let renamable = matches!(name.role, Role::Variable | Role::Method | Role::Type);
        (renamable && token.text() != "var").then_some(Self {
            role: name.role,
            text: token.text(),
        })
    }

    /// An all-capitals variable or method, whose name is its meaning.
    pub(crate) fn is_constant(self) -> bool {
        self.role != Role::Type && !self.text.contains(char::is_lowercase)
    }

    pub(crate) fn is_compatible(self, other: Symbol<'_>) -> bool {
        self.text.starts_with(char::is_uppercase) == other.text.starts_with(char::is_uppercase)
    }

    pub(crate) fn placeholder(self) -> &'static str {
        match self.role {
            Role::Method => "$m$",
            Role::Type => "$t$",
            _ => "$v$",
        }
    }
}

/// The new name of each donor symbol that has one.
pub(crate) type Renaming<'a> = BTreeMap<Symbol<'a>, Symbol<'a>>;

/// A copy of `donor` under its new names.
pub(crate) fn rename<'a>(donor: Node<'a>, renaming: &Renaming<'a>) -> SourceFile {
    SourceFile::renamed(donor, |token| Some(renaming.get(&Symbol::of(token)?)?.text))
}

/// One component's pattern, and the symbols that fill its placeholders.
pub(crate) struct Context<'a> {
    pattern: Vec<&'a str>,
    fillers: Vec<Symbol<'a>>,
}

/// The contexts under `roots`, in pre-order. Where `fixed` gives a spelling for a symbol, the
/// pattern has that in the place of a placeholder.
pub(crate) fn contexts<'a>(
    roots: &[Node<'a>],
    fixed: impl Fn(Symbol<'a>) -> Option<&'a str>,
) -> Vec<Context<'a>> {
    let context = |component: Node<'a>| {
        let mut fillers = Vec::new();
        let spell = |token: Node<'a>| match Symbol::of(token) {
            None => token.text(),
            Some(symbol) => fixed(symbol).unwrap_or_else(|| {
                fillers.push(symbol);
                symbol.placeholder()
            }),
        };
        let pattern = lexical_stream(component).into_iter().map(spell).collect();
        Context { pattern, fillers }
    };
    let nodes = roots.iter().flat_map(|root| root.descendants());
    nodes
        .filter(|&node| has_context(node))
        .map(context)
        .collect()
}

fn has_context(node: Node<'_>) -> bool {
    use Kind::*;
    match node.kind() {
        Block | Labeled | ExpressionStatement | ArrayInitializer | Parenthesized => false,
        kind => !node.is_leaf() && (node.is_statement() || kind.is_expression()),
    }
}

/// Gives each donor symbol the target symbol that stands in its place most often.
pub(crate) fn vote<'a>(target: &[Context<'a>], donor: &[Context<'a>]) -> Renaming<'a> {
    let mut unused = FxHashMap::<&[&str], VecDeque<&Context<'a>>>::default();
    for context in donor {
        unused
            .entry(&context.pattern)
            .or_default()
            .push_back(context);
    }
    let mut votes = BTreeMap::<Symbol<'a>, BTreeMap<Symbol<'a>, usize>>::new();
    for context in target {
        let same_pattern = unused.get_mut(context.pattern.as_slice());
        let Some(partner) = same_pattern.and_then(VecDeque::pop_front) else {
            continue;
        };
        for (&old, &new) in partner.fillers.iter().zip(&context.fillers) {
            if !old.is_constant() {
                *votes.entry(old).or_default().entry(new).or_default() += 1;
            }
        }
    }
    let winner = |(old, tally): (Symbol<'a>, BTreeMap<Symbol<'a>, usize>)| {
        let likeness = |new: Symbol<'_>| edit_similarity(old.text, new.text);
        let (new, _) = tally.into_iter().max_by(|&(a, for_a), &(b, for_b)| {
            for_a
                .cmp(&for_b)
                .then_with(|| likeness(a).total_cmp(&likeness(b)))
        })?;
        Some((old, new))
    };
    votes.into_iter().filter_map(winner).collect()
}
