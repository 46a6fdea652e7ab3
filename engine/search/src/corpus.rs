//! A body of other people's code, wherever it is kept.

use std::cmp::Ordering;
use std::ops::Range;

use anyhow::Result;
use graft_syntax::{Node, SourceFile};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::bag::{Bag, Term};
use crate::chunk::Chunk;
use crate::scoring::{Query, Statistics};
use crate::variant::Variant;

/// No search returns more.
pub const MAX_HITS: usize = 10_240;

/// A search has two rounds, so that the parts of a corpus can score with the counts of the whole.
pub trait Corpus: Send + Sync {
    /// One for each shard.
    fn describe(&self) -> Vec<Description>;

    fn statistics(&self, variant: Variant, terms: &[Term]) -> Result<Statistics>;

    /// The best `top` documents, in [`Hit::order`].
    fn best(&self, query: &Query, top: usize) -> Result<Vec<Hit>>;

    /// The files that hold any of these [`fingerprints`](crate::fingerprints), by project and path.
    fn relatives(&self, fingerprints: &[Term]) -> Result<Vec<Relative>>;

    fn search(&self, variant: Variant, terms: &Bag, top: usize) -> Result<Vec<Hit>> {
        let statistics = self.statistics(variant, &terms.distinct())?;
        self.best(&Query::new(variant, terms, &statistics), top)
    }

    /// Whether every shard can be searched this way.
    fn has(&self, variant: Variant) -> bool {
        self.describe()
            .iter()
            .all(|shard| shard.variants.contains(&variant))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    /// Its folder or address, for messages.
    pub location: String,
    /// A hash of its content.
    pub digest: String,
    /// Which share it is, from 1, and of how many.
    pub share: (u32, u32),
    pub variants: Vec<Variant>,
}

/// A method as a corpus keeps it: enough to parse it again without its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredMethod {
    /// From the indentation of its first line on.
    pub text: String,
    pub name_codes: Vec<u8>,
}

/// The same for every copy of a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId(pub u128);

impl StoredMethod {
    pub fn of(method: Node<'_>) -> Self {
        Self {
            text: format!("{}{}", method.indentation(), method.text()),
            name_codes: method.name_codes(),
        }
    }

    pub fn id(&self) -> MethodId {
        let mut hasher = Xxh3::new();
        hasher.update(self.text.as_bytes());
        hasher.update(&self.name_codes);
        MethodId(hasher.digest128())
    }

    /// Where a chunk of `method` lies in the stored text.
    pub fn span_of(method: Node<'_>, chunk: &Chunk<'_>) -> Range<u32> {
        let stored =
            |offset: usize| (offset - method.span().start + method.indentation().len()) as u32;
        stored(chunk.span().start)..stored(chunk.span().end)
    }
}

impl MethodId {
    /// Names one document of the method, and orders documents of equal score.
    pub fn document_key(self, span: &Range<u32>) -> u64 {
        xxh3_64_with_seed(
            &self.0.to_le_bytes(),
            u64::from(span.start) << 32 | u64::from(span.end),
        )
    }
}

/// One place where a method stands.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub project: String,
    pub path: String,
    /// The method's first line.
    pub line: u32,
    /// With its package and outer classes: `shop.Cart.Item`.
    pub class: String,
    pub licence: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub score: f64,
    /// See [`MethodId::document_key`].
    pub key: u64,
    pub method: StoredMethod,
    /// The part of the method's text that matched.
    pub span: Range<u32>,
    /// Every copy, sorted. Never empty.
    pub origins: Vec<Origin>,
}

impl Hit {
    /// Best first.
    pub fn order(&self, other: &Self) -> Ordering {
        other
            .score
            .total_cmp(&self.score)
            .then(self.key.cmp(&other.key))
    }

    /// The method inside a class named like that of its first origin, starting on line 2.
    pub fn parse(&self) -> SourceFile {
        let class = self
            .origins
            .first()
            .and_then(|origin| origin.class.rsplit('.').next());
        let class = class.filter(|name| !name.is_empty()).unwrap_or("$");
        SourceFile::restore_method(class, &self.method.text, &self.method.name_codes)
    }

    /// The matched chunk of `method`, which is the method of [`Self::parse`].
    pub fn chunk<'a>(&self, method: Node<'a>) -> Option<Chunk<'a>> {
        let base = method
            .span()
            .start
            .checked_sub(method.indentation().len())?;
        Chunk::within(
            method,
            base + self.span.start as usize..base + self.span.end as usize,
        )
    }

    /// The line in `origin`'s file of a node of [`Self::parse`].
    pub fn line_of(origin: &Origin, node: Node<'_>) -> u32 {
        origin.line.saturating_add(node.line().saturating_sub(2))
    }
}

/// A file of the corpus that has something in common with a program.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Relative {
    pub project: String,
    pub path: String,
    /// How many of the program's fingerprints it holds.
    pub shared: u32,
    /// How many fingerprints it has.
    pub of_file: u32,
    /// How many its project has.
    pub of_project: u64,
}
