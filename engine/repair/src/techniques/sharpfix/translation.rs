//! Renames a donor method into the target's vocabulary, in four steps.

use graft_search::{Bag, Term, Words};
use graft_syntax::{Field, Kind, Node, Role, SourceFile};
use rustc_hash::FxHashSet;

use crate::reuse::contexts::{Renaming, Symbol, contexts, rename, vote};

pub(crate) struct Translator<'a> {
    statement: Node<'a>,
    home: Home<'a>,
    /// The names in the target's method, then those that its class declares.
    vocabulary: Vec<(Symbol<'a>, Bag)>,
    declared_methods: FxHashSet<&'a str>,
}

/// The class and the method that some code stands in.
#[derive(Clone, Copy)]
struct Home<'a> {
    class: Option<Symbol<'a>>,
    /// Absent for a constructor.
    method: Option<Symbol<'a>>,
}

impl<'a> Home<'a> {
    fn of(member: Node<'a>) -> Self {
        let symbol = |role, node: Option<Node<'a>>| {
            Some(Symbol {
                role,
                text: node?.name_text()?,
            })
        };
        Self {
            class: symbol(Role::Type, member.enclosing_class()),
            method: symbol(
                Role::Method,
                Some(member).filter(|node| node.kind() == Kind::Method),
            ),
        }
    }

    /// How a symbol reads in a pattern, if not as a placeholder.
    fn spelling(self, symbol: Symbol<'a>, kept: &Renaming<'a>) -> Option<&'a str> {
        if Some(symbol) == self.class {
            Some("$class$")
        } else if Some(symbol) == self.method {
            Some("$method$")
        } else {
            kept.contains_key(&symbol).then_some(symbol.text)
        }
    }
}

impl<'a> Translator<'a> {
    pub(crate) fn new(statement: Node<'a>, member: Node<'a>) -> Self {
        let members = || member.parent().into_iter().flat_map(Node::parts);
        let methods = || members().filter(|node| node.kind() == Kind::Method);
        let fields = members()
            .filter(|node| node.kind() == Kind::FieldDeclaration)
            .flat_map(Node::parts);
        let declared = fields
            .chain(methods())
            .filter_map(|node| node.child(Field::Name));
        let symbols = distinct_symbols(member.tokens().chain(declared));
        Self {
            statement,
            home: Home::of(member),
            vocabulary: symbols
                .into_iter()
                .map(|symbol| (symbol, words(symbol)))
                .collect(),
            declared_methods: methods().filter_map(Node::name_text).collect(),
        }
    }

    pub(crate) fn translate(&self, method: Node<'_>) -> SourceFile {
        rename(method, &self.renaming(method))
    }

    fn renaming<'d>(&self, method: Node<'d>) -> Renaming<'d>
    where
        'a: 'd,
    {
        let symbols = distinct_symbols(method.tokens());
        let (home, donor_home): (Home<'d>, _) = (self.home, Home::of(method));

        let in_vocabulary = |symbol| self.vocabulary.iter().any(|(known, _)| *known == symbol);
        let same = symbols
            .iter()
            .filter(|symbol| symbol.text.len() > 2 && in_vocabulary(**symbol));
        let mut renaming: Renaming<'d> = same.map(|&symbol| (symbol, symbol)).collect();

        let voted = vote(
            &contexts(&[self.statement], |symbol| home.spelling(symbol, &renaming)),
            &contexts(&[method], |symbol| donor_home.spelling(symbol, &renaming)),
        );
        renaming.extend(
            voted
                .into_iter()
                .filter(|(old, new)| old.is_compatible(*new)),
        );

        renaming.extend(donor_home.class.zip(home.class));
        if let Some(old) = donor_home.method {
            let declared = self.declared_methods.contains(old.text);
            renaming.insert(old, home.method.filter(|_| !declared).unwrap_or(old));
        }

        let taken: FxHashSet<Symbol<'d>> = renaming.values().copied().collect();
        for old in symbols.into_iter().filter(|symbol| !symbol.is_constant()) {
            if !renaming.contains_key(&old) {
                renaming.extend(self.nearest_in_meaning(old, &taken).map(|new| (old, new)));
            }
        }
        renaming
    }

    /// The free target name that shares the most words with `old`; the first of equals.
    fn nearest_in_meaning(
        &self,
        old: Symbol<'_>,
        taken: &FxHashSet<Symbol<'_>>,
    ) -> Option<Symbol<'a>> {
        let wanted = words(old);
        let free = self.vocabulary.iter().filter(|(new, _)| {
            old.is_compatible(*new) && !new.is_constant() && !taken.contains(new)
        });
        let scored = free.map(|(new, words)| (*new, wanted.dice(words)));
        let best = scored
            .filter(|&(_, score)| score > 0.0)
            .min_by(|a, b| b.1.total_cmp(&a.1));
        best.map(|(new, _)| new)
    }
}

fn distinct_symbols<'a>(tokens: impl Iterator<Item = Node<'a>>) -> Vec<Symbol<'a>> {
    let mut seen = FxHashSet::default();
    tokens
        .filter_map(Symbol::of)
        .filter(|&symbol| seen.insert(symbol))
        .collect()
}

/// A name without any word stands for itself.
fn words(symbol: Symbol<'_>) -> Bag {
    let words = Words::Filtered.bag(symbol.text);
    if words.is_empty() {
        vec![Term::of(symbol.text)].into()
    } else {
        words
    }
}
