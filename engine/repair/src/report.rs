//! What a repair run found.

use std::path::PathBuf;

use graft_hints::Hint;
use graft_jvm::Verdict;
use graft_project::FileChange;
use graft_syntax::{Edit, SourceFile};
use serde::Serialize;

use crate::appraisal::Appraisal;
use crate::proposal::{Donor, Proposal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Plausible,
    /// The technique ran out of patches, or the run reached its limit of them.
    None,
    /// The budget ran out.
    Timeout,
}

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub outcome: Outcome,
    /// The preparation, the search and the final confirmations.
    pub seconds: f64,
    /// The part that the budget bounds.
    pub search_seconds: f64,
    /// From the start of the preparation until the first patch was handed to the JVMs.
    pub first_candidate_seconds: Option<f64>,
    /// Likewise, until its verdict.
    pub first_verdict_seconds: Option<f64>,
    /// The tests that show the bug.
    pub failing: Vec<String>,
    /// The tests that no verdict depends on, and that may still fail.
    pub set_aside: Vec<String>,
    /// Those of the tests' JVM.
    pub time_zone: String,
    pub locale: String,
    /// How many patches got a verdict.
    pub tested: usize,
    /// How many suspicious statements they were for.
    pub statements: usize,
    pub rejected: Tally,
    /// Best first. Each passed the whole suite on a clean copy in a fresh JVM.
    pub patches: Vec<Patch>,
    /// The best few, if there is no patch and they were asked for.
    pub hints: Vec<Hint>,
}

/// Rejected patches by verdict.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Tally {
    pub does_not_compile: usize,
    pub fails: usize,
    pub timeout: usize,
    pub crash: usize,
    /// Passed, but with code such as `a - a`.
    pub nonsense: usize,
}

impl Tally {
    pub(crate) fn count(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Plausible => {}
            Verdict::DoesNotCompile { .. } => self.does_not_compile += 1,
            Verdict::Fails { .. } => self.fails += 1,
            Verdict::Timeout => self.timeout += 1,
            Verdict::Crash => self.crash += 1,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Patch {
    pub diff: String,
    /// The charset to write `diff` in for it to apply: that of the patched file.
    pub encoding: &'static str,
    pub technique: &'static str,
    pub operator: &'static str,
    pub path: PathBuf,
    /// The first line that it changes.
    pub line: u32,
    pub donor: Option<Donor>,
    /// How it compares with other patches of the run, where the technique ranks them.
    pub score: Option<f64>,
    /// Why it may be wrong although it passes.
    pub doubt: Option<&'static str>,
    /// `diff` in `encoding`.
    #[serde(skip)]
    pub diff_bytes: Vec<u8>,
    #[serde(skip)]
    pub changes: Vec<FileChange>,
    #[serde(skip)]
    pub replacements: Vec<Replacement>,
}

/// A patch's change to one file, as editors count: lines and UTF-16 columns, both from 1.
#[derive(Debug, Clone)]
pub struct Replacement {
    pub path: PathBuf,
    pub start: (u32, usize),
    /// Just past what is replaced.
    pub end: (u32, usize),
    pub text: String,
}

impl Replacement {
    fn of(file: &SourceFile, edit: &Edit) -> Self {
        let position = |offset: usize| {
            let line = file.text()[..offset]
                .rsplit(['\n', '\r'])
                .next()
                .unwrap_or_default();
            (
                file.line_of(offset),
                line.trim_start_matches('\u{feff}').encode_utf16().count() + 1,
            )
        };
        Self {
            path: file.path().to_owned(),
            start: position(edit.span.start),
            end: position(edit.span.end),
            text: edit.text.clone(),
        }
    }
}

impl Patch {
    pub(crate) fn new(
        proposal: Proposal<'_>,
        technique: &'static str,
        appraisal: Option<Appraisal>,
    ) -> Self {
        let (file, edit) = (proposal.target.file(), &proposal.edit);
        let kept = std::iter::zip(file.text()[edit.span.start..].bytes(), edit.text.bytes());
        let first_change = edit.span.start + kept.take_while(|(old, new)| old == new).count();
        Self {
            diff: proposal.diff_text(),
            encoding: file.encoding().name(),
            technique,
            operator: proposal.operator,
            path: file.path().to_owned(),
            line: file.line_of(first_change),
            diff_bytes: proposal.diff(),
            changes: proposal.changes(),
            replacements: proposal
                .edits()
                .map(|(place, edit)| Replacement::of(place.file(), edit))
                .collect(),
            donor: proposal.donor,
            score: appraisal.as_ref().map(|it| it.score),
            doubt: appraisal.and_then(|it| it.doubt),
        }
    }
}
