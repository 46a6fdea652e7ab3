//! The ways to cut a corpus into documents and a document into terms.

use std::fmt;
use std::str::FromStr;

use graft_syntax::Node;

use crate::bag::{Bag, Term};
use crate::chunk::Chunk;
use crate::structure::{grams, structural_tokens};
use crate::words::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variant {
    /// K3WMD, K5WMD and K7WMD: whole methods, by words and grams of this length.
    Methods { gram: u8 },
    /// K5WC1 to K5WC5: windows of this many statements, by words and 5-grams.
    Windows { statements: u8 },
    /// ssFix's own chunks, by words and 5-grams.
    SsFix,
}

impl Variant {
    /// What sharpFix searches.
    pub const K3WMD: Self = Self::Methods { gram: 3 };

    pub fn all() -> impl Iterator<Item = Self> {
        let methods = [3, 5, 7].map(|gram| Self::Methods { gram });
        let windows = (1..=5).map(|statements| Self::Windows { statements });
        methods.into_iter().chain(windows).chain([Self::SsFix])
    }

    pub fn is_whole_methods(self) -> bool {
        matches!(self, Self::Methods { .. })
    }

    pub fn documents(self, method: Node<'_>) -> Vec<Chunk<'_>> {
        match self {
            Self::Methods { .. } => vec![Chunk::single(method)],
            Self::Windows { statements } => Chunk::windows(method, statements.into()),
            Self::SsFix => Chunk::ssfix_chunks(method),
        }
    }

    /// What to search for, given a suspicious statement.
    pub fn target(self, statement: Node<'_>) -> Chunk<'_> {
        match self {
            Self::Methods { .. } => {
                Chunk::single(statement.enclosing_member().unwrap_or(statement))
            }
            Self::Windows { statements } => Chunk::window_around(statement, statements.into()),
            Self::SsFix => Chunk::ssfix_target(statement),
        }
    }

    pub fn terms(self, chunk: &Chunk<'_>) -> Bag {
        let length = match self {
            Self::Methods { gram } => gram.into(),
            Self::Windows { .. } | Self::SsFix => 5,
        };
        let nodes = || chunk.nodes().iter().copied();
        let mut terms = Vec::new();
        let structure: Vec<&str> = nodes().flat_map(structural_tokens).collect();
        grams(&structure, length, |gram| terms.push(Term::of(gram)));
        for token in nodes().flat_map(Node::tokens) {
            Words::Filtered.push_terms(token.text(), &mut terms);
        }
        terms.into()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Methods { gram } => write!(f, "k{gram}wmd"),
            Self::Windows { statements } => write!(f, "k5wc{statements}"),
            Self::SsFix => f.write_str("ssfix"),
        }
    }
}

impl FromStr for Variant {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found =
            Self::all().find(|variant| variant.to_string().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|variant| variant.to_string()).collect();
            format!(
                "there are no postings `{name}`; choose from {}",
                names.join(", ")
            )
        })
    }
}
