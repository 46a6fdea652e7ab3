//! The repair techniques. Each proposes edits, lazily and best first, and validates nothing.

mod evolution;
mod graft;
mod hdrepair;
mod jgenprog;
mod jkali;
mod nopol;
mod sequencer;
pub(crate) mod sharpfix;
pub(crate) mod ssfix;

use anyhow::Result;
use graft_project::Problem;
use graft_search::{Corpus, LeakGuard};
use graft_syntax::Node;

pub use self::hdrepair::kinds_of_fixes;
use crate::clues::Clues;
use crate::program::Program;
use crate::proposal::Proposal;

/// Everything that a technique may know.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub program: &'a Program,
    /// The suspicious statements, likeliest first and each once.
    pub suspects: &'a [Node<'a>],
    pub clues: &'a Clues<'a>,
    pub corpus: &'a dyn Corpus,
    /// Decides which of the corpus's hits may be used.
    pub guard: &'a LeakGuard,
    /// Tells the user where the technique cannot work as specified.
    pub note: &'a dyn Fn(&str),
}

/// An error, which only a corpus can cause, ends the search.
pub type Proposals<'a> = Box<dyn Iterator<Item = Result<Proposal<'a>>> + 'a>;

/// One target's proposals, or the error that kept it from having any.
fn or_error<'a>(found: Result<impl Iterator<Item = Proposal<'a>> + 'a>) -> Proposals<'a> {
    match found {
        Ok(proposals) => Box::new(proposals.map(Ok)),
        Err(error) => Box::new(std::iter::once(Err(error))),
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Technique {
    pub name: &'static str,
    /// It hears the effect of each proposal, and may hold the next back until then.
    pub learns: bool,
    /// Its proposals depend on [`Clues::seed`].
    pub is_seeded: bool,
    /// It weighs its proposals, so the first that passes need not win.
    pub ranks: bool,
    /// The end of its budget goes to expressions that are fitted to desired values.
    pub synthesizes: bool,
    pub propose: for<'a> fn(Scene<'a>) -> Proposals<'a>,
}

impl Technique {
    /// The default comes first.
    pub const ALL: &[Self] = &[
        Self {
            synthesizes: true,
            ..Self::GRAFT
        },
        Self::new("sharpfix", sharpfix::propose),
        Self::new("ssfix", ssfix::propose),
        Self::new("sequencer", sequencer::propose),
        Self::new("jkali", jkali::propose),
        Self::seeded("jgenprog", jgenprog::propose),
        Self {
            learns: true,
            ..Self::new("nopol", nopol::propose)
        },
        Self::seeded("hdrepair", hdrepair::propose),
        Self {
            name: "graft-no-synthesis",
            ..Self::GRAFT
        },
    ];

    const GRAFT: Self = Self {
        learns: true,
        ranks: true,
        ..Self::new("graft", graft::propose)
    };

    const fn seeded(name: &'static str, propose: for<'a> fn(Scene<'a>) -> Proposals<'a>) -> Self {
        Self {
            learns: true,
            is_seeded: true,
            ..Self::new(name, propose)
        }
    }

    const fn new(name: &'static str, propose: for<'a> fn(Scene<'a>) -> Proposals<'a>) -> Self {
        Self {
            name,
            learns: false,
            is_seeded: false,
            ranks: false,
            synthesizes: false,
            propose,
        }
    }

    pub fn named(name: &str) -> Result<Self, Problem> {
        let found = Self::ALL.iter().find(|technique| technique.name == name);
        found.copied().ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|technique| technique.name).collect();
            Problem::new(
                format!("there is no repair technique `{name}`"),
                format!("choose one of: {}", names.join(", ")),
            )
        })
    }
}
