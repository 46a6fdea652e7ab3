//! A one-line change of a file, and the sample that it makes.

use graft_syntax::{Edit, SourceFile};

use crate::line::Line;
use crate::sample::{MAX_CONTEXT, MAX_LINE, Sample, marked};

pub(super) struct Fix {
    /// The file as it was.
    pub(super) text: String,
    /// Counted from 1, by line feeds.
    pub(super) line: usize,
    pub(super) new: String,
}

impl Fix {
    /// `None` unless the two differ in exactly one line.
    pub(super) fn between(text: String, fixed: &str) -> Option<Self> {
        let pairs = std::iter::zip(text.lines(), fixed.lines()).zip(1..);
        let mut changed = pairs.filter(|((old, new), _)| old.trim() != new.trim());
        let ((_, new), line) = changed.next()?;
        let is_alone = changed.next().is_none() && text.lines().count() == fixed.lines().count();
        let new = new.to_owned();
        is_alone.then_some(Self { text, line, new })
    }

    fn old(&self) -> Option<&str> {
        self.text.lines().nth(self.line.checked_sub(1)?)
    }

    /// The same for changes that differ only in spaces and parentheses.
    pub(super) fn identity(&self) -> Option<u64> {
        let mut both = [self.old()?, "\0", &self.new].concat();
        both.retain(|it| !it.is_whitespace() && !"()".contains(it));
        Some(xxhash_rust::xxh3::xxh3_64(both.as_bytes()))
    }

    /// Read without parsing, which most fixes never need.
    pub(super) fn package(&self) -> &str {
        let stated = self
            .text
            .lines()
            .find_map(|it| it.trim_start().strip_prefix("package ")?.split_once(';'));
        stated.map_or("", |it| it.0.trim())
    }

    /// `None` unless it changes the tokens of a line that the model can take.
    pub(super) fn sample(&self) -> Option<Sample> {
        let old = self.old()?.trim();
        let start = old.as_ptr().addr() - self.text.as_ptr().addr();
        let file = SourceFile::parse(self.text.as_str());
        let line = Line::at(&file, file.line_of(start))?;
        let target = line.tokens_after(&Edit::new(start..start + old.len(), self.new.trim()))?;
        let source = line.context(MAX_CONTEXT);
        ((1..=MAX_LINE).contains(&target.len()) && source[marked(&source)] != target)
            .then_some(Sample { source, target })
    }
}
