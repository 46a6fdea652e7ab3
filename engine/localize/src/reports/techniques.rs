//! The five published techniques and ours, as sums of the same signals.

use std::fmt;
use std::str::FromStr;

use graft_history::is_test;
use graft_search::Splitting;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Module};
use super::past::Touched;
use super::signals::{Inquiry, Signals};
use super::snapshot::{Snapshot, share};
use crate::ranking::{Evidence, Level, Location, Ranking};

/// Ours, for a file and for a method, in the order of [`features`].
const WEIGHTS: [[f32; FEATURES]; 2] = [
    [0.5, 0.5, 0.2, 0.5, 0.1, 0.3, 0.1, 0.0, 0.0, 0.0, 0.0],
    [0.3, 0.1, 0.5, 1.5, 0.1, 0.3, 0.1, 0.3, 0.2, 0.3, 0.5],
];
const FEATURES: usize = 11;
/// What is left of a test's score, since a report is about the program.
const TEST: f32 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReportTechnique {
    Graft,
    BugLocator,
    BrTracer,
    Bluir,
    Amalgam,
    Blia,
}

impl ReportTechnique {
    /// The default comes first.
    pub const ALL: [Self; 6] = [
        Self::Graft,
        Self::BugLocator,
        Self::BrTracer,
        Self::Bluir,
        Self::Amalgam,
        Self::Blia,
    ];

    pub fn uses_earlier_reports(self) -> bool {
        self != Self::Bluir
    }

    pub fn uses_history(self) -> bool {
        matches!(self, Self::Graft | Self::Amalgam | Self::Blia)
    }

    fn uses_stack_traces(self) -> bool {
        matches!(self, Self::Graft | Self::BrTracer | Self::Blia)
    }

    /// Scores the modules of `snapshot`. `files` is that of the same documents' files.
    pub fn score<'s>(
        self,
        snapshot: &'s Snapshot<'s>,
        files: &'s Snapshot<'s>,
        inquiry: &'s Inquiry<'s>,
    ) -> Scores<'s> {
        let signals = Signals::new(
            snapshot,
            inquiry,
            if self == Self::BugLocator {
                Splitting::Whole
            } else {
                Splitting::Both
            },
        );
        let scores = if self == Self::Graft {
            ours(&signals, files)
        } else {
            self.published(&signals)
        };
        Scores {
            technique: self,
            signals,
            scores,
        }
    }

    fn published(self, signals: &Signals<'_>) -> Vec<f32> {
        let Signals {
            snapshot, query, ..
        } = signals;
        let text = normalized(match self {
            Self::BugLocator => snapshot.revised_cosines(query),
            Self::BrTracer => snapshot.segmented(query),
            _ => snapshot.structured(query),
        });
        let alpha = if self.uses_earlier_reports() {
            0.2
        } else {
            0.0
        };
        let (beta, days) = match self {
            Self::Amalgam => (0.3, 15.0),
            Self::Blia => (0.2, 30.0),
            _ => (0.0, 0.0),
        };
        let (similar, history) = (
            normalized(signals.similar_reports()),
            signals.recent_fixes(days),
        );
        let trace = if self.uses_stack_traces() {
            signals.stack_trace()
        } else {
            vec![0.0; text.len()]
        };
        let score = |at: usize| match (1.0 - alpha) * text[at] + alpha * similar[at] + trace[at] {
            0.0 => 0.0,
            combined => (1.0 - beta) * combined + beta * history[at],
        };
        (0..text.len()).map(score).collect()
    }
}

/// From 0 to 1. Where all are equal, as in a project of one file, none is lowered to 0.
fn normalized(mut scores: Vec<f32>) -> Vec<f32> {
    let (least, most) = scores
        .iter()
        .fold((f32::MAX, 0.0f32), |(least, most), &it| {
            (least.min(it), most.max(it))
        });
    let least = if least == most { 0.0 } else { least };
    scores
        .iter_mut()
        .for_each(|it| *it = share(*it - least, most - least));
    scores
}

fn ours(signals: &Signals<'_>, files: &Snapshot<'_>) -> Vec<f32> {
    let weights = WEIGHTS[usize::from(signals.snapshot.level != Level::File)];
    let mut tests = FxHashMap::default();
    let score = |(features, (file, _)): ([f32; FEATURES], &(&Document, _))| {
        let is_test = *tests
            .entry(std::ptr::from_ref(*file))
            .or_insert_with(|| is_test(&file.path.to_string_lossy()));
        // Without a word or a frame in common, its size and its past say nothing.
        let is_related = features[1] > 0.0 || features[3] > 0.0 || features[7] + features[8] > 0.0;
        std::iter::zip(features, weights)
            .map(|(it, weight)| it * weight)
            .sum::<f32>()
            * if is_test { TEST } else { 1.0 }
            * f32::from(is_related)
    };
    std::iter::zip(features(signals, files), &signals.snapshot.modules)
        .map(score)
        .collect()
}

/// For each module, mostly from 0 to 1: the structured score and rVSM; similar reports, the stack
/// trace and recent fixes; whether the summary and the description name its class, and likewise
/// its method; its length; and its file's score.
fn features(signals: &Signals<'_>, files: &Snapshot<'_>) -> Vec<[f32; FEATURES]> {
    let Signals {
        snapshot,
        query,
        inquiry,
        ..
    } = signals;
    let scaled = |mut scores: Vec<f32>| {
        let most = scores.iter().copied().fold(0.0, f32::max);
        scores.iter_mut().for_each(|it| *it = share(*it, most));
        scores
    };
    let [structured, cosines] =
        [snapshot.structured(query), snapshot.revised_cosines(query)].map(scaled);
    let (similar, trace, history) = (
        signals.similar_reports(),
        signals.stack_trace(),
        signals.recent_fixes(30.0),
    );
    let names = [&inquiry.report.summary, &inquiry.report.description]
        .map(|it| FxHashSet::from_iter(it.split(|c: char| !c.is_alphanumeric() && c != '_')));
    let of_files = (snapshot.level != Level::File)
        .then(|| scaled(ours(&Signals::new(files, inquiry, Splitting::Both), files)));
    let of_files: FxHashMap<_, f32> =
        std::iter::zip(&files.modules, of_files.into_iter().flatten())
            .map(|(it, score)| (std::ptr::from_ref(it.0), score))
            .collect();
    let own = |(at, &(file, module)): (usize, &(&Document, &Module))| {
        let class = file.name.rsplit('.').next().unwrap_or_default();
        let method = Some(module.simple_name()).filter(|it| !it.is_empty() && *it != class);
        let [class, method] = [Some(class), method].map(|name| {
            names
                .each_ref()
                .map(|it| f32::from(name.is_some_and(|name| it.contains(name))))
        });
        let (length, file) = (
            (module.length as f32).ln_1p() / 10.0,
            of_files
                .get(&std::ptr::from_ref(file))
                .copied()
                .unwrap_or(0.0),
        );
        [
            structured[at],
            cosines[at],
            similar[at].min(1.0),
            trace[at],
            history[at].min(1.0),
            class[0],
            class[1],
            method[0],
            method[1],
            length,
            file,
        ]
    };
    snapshot.modules.iter().enumerate().map(own).collect()
}

impl fmt::Display for ReportTechnique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for ReportTechnique {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|it| it.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            format!(
                "choose one of: {}",
                Self::ALL.map(|it| it.to_string()).join(", ")
            )
        })
    }
}

/// What one technique makes of one report.
pub struct Scores<'s> {
    technique: ReportTechnique,
    signals: Signals<'s>,
    scores: Vec<f32>,
}

impl Scores<'_> {
    /// Whether the code has any of the report's words.
    pub fn shares_words(&self) -> bool {
        !self.signals.query.is_empty()
    }

    /// The indexes of the modules that score at all, the best first. Ties go by name.
    pub fn order(&self) -> Vec<usize> {
        let modules = &self.signals.snapshot.modules;
        let name = |at: usize| (&modules[at].0.name, &modules[at].1.name);
        let mut order: Vec<usize> = (0..modules.len())
            .filter(|&at| self.scores[at] > 0.0)
            .collect();
        order.sort_unstable_by(|&a, &b| {
            self.scores[b]
                .total_cmp(&self.scores[a])
                .then_with(|| (name(a), a).cmp(&(name(b), b)))
        });
        order
    }

    /// The indexes of the snapshot's modules that a fix changed.
    pub fn modules_in(&self, touched: &Touched) -> Vec<usize> {
        let (snapshot, wanted) = (
            self.signals.snapshot,
            touched.at(self.signals.snapshot.level),
        );
        let is_in = |&at: &usize| {
            let (file, module) = snapshot.modules[at];
            touched.files.contains(&file.name)
                && wanted.contains(format!("{} {}", file.name, module.name).trim_end())
        };
        (0..snapshot.len()).filter(is_in).collect()
    }

    pub fn ranking(&self, top: usize) -> Ranking {
        let locate = |at: usize| {
            let ((file, module), mut why) =
                (self.signals.snapshot.modules[at], self.signals.reasons(at));
            why.frame.take_if(|_| !self.technique.uses_stack_traces());
            why.commit.take_if(|_| !self.technique.uses_history());
            why.report
                .take_if(|_| !self.technique.uses_earlier_reports());
            Location {
                path: file.path.clone(),
                line: module.line,
                method: module.signature.clone(),
                score: (f64::from(self.scores[at]) * 1e6).round() / 1e6,
                evidence: Evidence {
                    in_stack_trace: why.frame.is_some(),
                    ..Evidence::default()
                },
                why: Some(why),
            }
        };
        Ranking {
            locations: self.order().into_iter().take(top).map(locate).collect(),
        }
    }
}
