//! The repair techniques. Each proposes edits, lazily and best first, and validates nothing.

mod sharpfix;

use graft_project::Problem;
use graft_syntax::Node;

use crate::program::Program;
use crate::proposal::Proposal;

/// Everything that a technique may know.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub program: &'a Program,
    /// The suspicious statements, likeliest first and each once.
    pub suspects: &'a [Node<'a>],
}

pub type Proposals<'a> = Box<dyn Iterator<Item = Proposal<'a>> + 'a>;

#[derive(Debug, Clone, Copy)]
pub struct Technique {
    pub name: &'static str,
    pub propose: for<'a> fn(Scene<'a>) -> Proposals<'a>,
}

impl Technique {
    /// The default comes first.
    pub const ALL: &[Self] = &[
        Self::new("graft", sharpfix::propose),
        Self::new("sharpfix", sharpfix::propose),
    ];

    const fn new(name: &'static str, propose: for<'a> fn(Scene<'a>) -> Proposals<'a>) -> Self {
        Self { name, propose }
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
