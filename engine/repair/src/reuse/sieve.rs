//! Drops the edits that are not worth a compiler's time: repeats, and those that cannot compile.

use std::hash::{DefaultHasher, Hash, Hasher};

use graft_syntax::{Classes, Edit, NameCheck, Node, SourceFile, apply_edits};
use rustc_hash::FxHashSet;

/// Sifts the edits of one method or initializer.
pub(crate) struct Sieve<'a> {
    member: Node<'a>,
    /// The member, parsed the way that its edited versions are.
    pub(crate) original: SourceFile,
    names: NameCheck<'a>,
    /// Most repeats are the very same edit, and need no parsing to be recognized.
    seen_edits: FxHashSet<Edit>,
    seen_results: FxHashSet<u64>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(member: Node<'a>, classes: &Classes<'a>) -> Self {
        let original = SourceFile::parse_member(member.text());
        Self {
            member,
            names: classes.check_for(member),
            seen_edits: FxHashSet::default(),
            seen_results: [fingerprint(&original)].into_iter().collect(),
            original,
        }
    }

    pub(crate) fn sift(&mut self, edit: &Edit) -> Sifted {
        if !self.seen_edits.insert(edit.clone()) {
            return Sifted::Repeat;
        }
        let start = self.member.span().start;
        let local = Edit::new(edit.span.start - start..edit.span.end - start, &edit.text);
        let edited = SourceFile::parse_member(&apply_edits(self.member.text(), &[local]));
        if !self.seen_results.insert(fingerprint(&edited)) {
            Sifted::Repeat
        } else if edited.gaps() > self.original.gaps() || self.names.unknown_name(&edited).is_some()
        {
            Sifted::Unsound
        } else {
            Sifted::New(Box::new(edited))
        }
    }
}

pub(crate) enum Sifted {
    Repeat,
    /// It cannot compile.
    Unsound,
    /// The edited member.
    New(Box<SourceFile>),
}

/// Of the tokens alone, so that layout and comments make no new patch.
fn fingerprint(code: &SourceFile) -> u64 {
    let mut hasher = DefaultHasher::new();
    code.root()
        .tokens()
        .for_each(|token| token.text().hash(&mut hasher));
    hasher.finish()
}
