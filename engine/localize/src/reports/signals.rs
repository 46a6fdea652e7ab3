//! What each signal says of each module, for one report.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use graft_history::Commit;
use graft_search::Splitting;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Counts, Document, Module, counted, short};
use super::past::{Past, Touched};
use super::report::Report;
use super::snapshot::{Query, Snapshot, frequency, share};
use crate::ranking::{Level, Reasons};

const DAY: i64 = 24 * 3600;
const WORDS_SHOWN: usize = 6;
/// What a module gets for a frame past the tenth, or for being imported by one that has a frame.
const FAINT: f32 = 0.1;

/// A report, and all that was known when it was opened.
pub struct Inquiry<'r> {
    pub(super) report: &'r Report,
    opened: i64,
    frames: Vec<Frame<'r>>,
    fixes: Vec<(Commit, Touched)>,
    /// The key of each earlier report, how like it is, and what its fix changed; the likest first.
    similar: Vec<(String, f32, Touched)>,
}

/// `shop.Cart$Item.add(Cart.java:12)`.
struct Frame<'r> {
    text: &'r str,
    /// `shop.Cart`.
    file: String,
    /// A constructor's is its class's name.
    method: &'r str,
}

impl<'r> Inquiry<'r> {
    /// No fix older than this counts as recent.
    pub const MEMORY: i64 = 30 * DAY;

    /// Nothing of the `past` from the time `opened` on is used.
    pub fn new(report: &'r Report, opened: i64, past: &mut Past) -> Self {
        let reports = std::mem::take(&mut past.reports);
        let earlier: Vec<&Report> = reports
            .iter()
            .filter(|it| it.key != report.key && it.resolved.is_some_and(|it| it < opened))
            .collect();
        let likeness = likeness(report, &earlier);
        let alike = std::iter::zip(earlier, likeness).filter(|it| it.1 > 0.0);
        let mut similar: Vec<_> = alike
            .map(|(it, likeness)| (it.key.clone(), likeness, past.fix_of(it, opened)))
            .collect();
        similar.retain(|it| !it.2.files.is_empty());
        similar.sort_by(|a, b| b.1.total_cmp(&a.1));
        past.reports = reports;
        Self {
            report,
            opened,
            frames: frames(&report.summary)
                .chain(frames(&report.description))
                .collect(),
            fixes: past.fixes(opened - Self::MEMORY..opened),
            similar,
        }
    }

    /// Whether any earlier report has both a word of this one and a known fix.
    pub fn has_similar_reports(&self) -> bool {
        !self.similar.is_empty()
    }
}

/// The tf-idf cosine of each of the `earlier` with `report`.
fn likeness(report: &Report, earlier: &[&Report]) -> Vec<f32> {
    let bag = |report: &Report| {
        let mut terms = Vec::new();
        Splitting::Both.terms(&report.text(), |term, _| terms.push(short(term)));
        counted(terms)
    };
    let bags: Vec<Counts> = rayon::iter::once(report)
        .chain(earlier.par_iter().copied())
        .map(bag)
        .collect();
    let mut frequencies = FxHashMap::<u32, f32>::default();
    bags.iter()
        .flatten()
        .for_each(|it| *frequencies.entry(it.0).or_default() += 1.0);
    let weight = |&(term, count): &(u32, u32)| {
        frequency(count) * ((bags.len() + 1) as f32 / frequencies[&term]).ln()
    };
    let norm = |bag: &Counts| bag.iter().map(|it| weight(it).powi(2)).sum::<f32>().sqrt();
    let (own, own_norm): (FxHashMap<u32, f32>, _) = (
        bags[0].iter().map(|it| (it.0, weight(it))).collect(),
        norm(&bags[0]),
    );
    let cosine = |bag: &Counts| {
        share(
            bag.iter()
                .filter_map(|it| Some(own.get(&it.0)? * weight(it)))
                .sum(),
            own_norm * norm(bag),
        )
    };
    bags[1..].iter().map(cosine).collect()
}

fn frames(text: &str) -> impl Iterator<Item = Frame<'_>> {
    text.match_indices('(').filter_map(|(at, _)| {
        let source =
            &text[at + 1..at + 1 + text[at + 1..].bytes().take(200).position(|it| it == b')')?];
        let stem = source.split_once(".java").map(|it| it.0);
        let call = text[..at]
            .rsplit(|it: char| !it.is_alphanumeric() && !"._$<>".contains(it))
            .next()?;
        let (class, method) = call
            .rsplit_once('.')
            .filter(|_| stem.is_some() || matches!(source, "Native Method" | "Unknown Source"))?;
        let (package, class) = class.rsplit_once('.').unwrap_or(("", class));
        let file = format!("{package}.{}", stem.or(class.split('$').next())?);
        Some(Frame {
            text: &text[at - call.len()..at + source.len() + 2],
            file: file.trim_start_matches('.').to_owned(),
            method: match method.strip_prefix("lambda$") {
                Some(lambda) => lambda.split('$').next()?,
                None if method == "<init>" => class.rsplit('$').next()?,
                None => method,
            },
        })
    })
}

/// One inquiry on one snapshot. Each list has a number for each module.
pub(super) struct Signals<'s> {
    pub(super) snapshot: &'s Snapshot<'s>,
    pub(super) inquiry: &'s Inquiry<'s>,
    pub(super) query: Query,
    places: OnceCell<FxHashMap<(&'s str, &'s str), Vec<usize>>>,
}

impl<'s> Signals<'s> {
    pub(super) fn new(
        snapshot: &'s Snapshot<'s>,
        inquiry: &'s Inquiry<'s>,
        splitting: Splitting,
    ) -> Self {
        Self {
            query: snapshot.query(inquiry.report, splitting),
            snapshot,
            inquiry,
            places: OnceCell::new(),
        }
    }

    /// Adds `amount` for each of the modules that a fix changed.
    fn credit(&self, touched: &Touched, amount: f32, scores: &mut [f32]) {
        let places = self.places.get_or_init(|| {
            let mut places = FxHashMap::<_, Vec<usize>>::default();
            for (at, (file, module)) in self.snapshot.modules.iter().enumerate() {
                places
                    .entry((file.name.as_str(), module.name.as_str()))
                    .or_default()
                    .push(at);
            }
            places
        });
        for name in touched.at(self.snapshot.level) {
            let key = name.split_once(' ').unwrap_or((name, ""));
            places
                .get(&key)
                .into_iter()
                .flatten()
                .for_each(|&at| scores[at] += amount);
        }
    }

    pub(super) fn similar_reports(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.snapshot.len()];
        for (_, likeness, touched) in &self.inquiry.similar {
            self.credit(
                touched,
                likeness / touched.at(self.snapshot.level).len().max(1) as f32,
                &mut scores,
            );
        }
        scores
    }

    pub(super) fn recent_fixes(&self, days: f32) -> Vec<f32> {
        let mut scores = vec![0.0; self.snapshot.len()];
        for (commit, touched) in &self.inquiry.fixes {
            let age = (self.inquiry.opened - commit.time) as f32 / DAY as f32;
            if age <= days {
                self.credit(
                    touched,
                    1.0 / (1.0 + (12.0 * age / days).exp()),
                    &mut scores,
                );
            }
        }
        scores
    }

    /// A frame's rank counts only the project's own modules before it.
    pub(super) fn stack_trace(&self) -> Vec<f32> {
        let (modules, is_of_files) = (&self.snapshot.modules, self.snapshot.level == Level::File);
        let (mut scores, mut seen, mut rank) =
            (vec![0.0; modules.len()], FxHashSet::default(), 0.0);
        let mut imported = FxHashSet::<&String>::default();
        for frame in self
            .inquiry
            .frames
            .iter()
            .filter(|it| seen.insert((&it.file, if is_of_files { "" } else { it.method })))
            .take(1000)
        {
            let named: Vec<usize> = (0..modules.len())
                .filter(|&at| frame.names(modules[at]))
                .collect();
            rank += f32::from(!named.is_empty());
            for at in named {
                scores[at] = f32::max(1.0 / rank, FAINT);
                imported.extend(modules[at].0.imports.iter().filter(|_| is_of_files));
            }
        }
        std::iter::zip(modules, &mut scores)
            .filter(|it| imported.contains(&it.0.0.name))
            .for_each(|it| *it.1 = it.1.max(FAINT));
        scores
    }

    pub(super) fn reasons(&self, at: usize) -> Reasons {
        let (place @ (file, module), inquiry) = (self.snapshot.modules[at], self.inquiry);
        let name = format!("{} {}", file.name, module.name);
        let is_in = |touched: &Touched| touched.at(self.snapshot.level).contains(name.trim_end());
        Reasons {
            words: self
                .query
                .words_in(module)
                .into_iter()
                .take(WORDS_SHOWN)
                .collect(),
            frame: inquiry
                .frames
                .iter()
                .find(|it| it.names(place))
                .map(|it| it.text.to_owned()),
            commit: inquiry
                .fixes
                .iter()
                .rfind(|it| is_in(&it.1))
                .map(|(it, _)| format!("{} {}", it.id.to_hex_with_len(7), it.subject)),
            report: inquiry
                .similar
                .iter()
                .find(|it| is_in(&it.2))
                .map(|it| it.0.clone()),
        }
    }
}

impl Frame<'_> {
    /// It names every overload.
    fn names(&self, (file, module): (&Document, &Module)) -> bool {
        file.name == self.file && (module.name.is_empty() || module.simple_name() == self.method)
    }
}

impl Touched {
    pub fn at(&self, level: Level) -> &BTreeSet<String> {
        if level == Level::File {
            &self.files
        } else {
            &self.methods
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_name_their_files_and_methods() {
        let trace = "f(x) at app//p.A$B.<init>(A.java:3)\n\tat p.C.lambda$run$0(Unknown Source) at p.Helper.g(D.java:9) list.get(0)";
        let found: Vec<_> = frames(trace)
            .map(|it| format!("{} {}", it.file, it.method))
            .collect();
        assert_eq!(found, ["p.A B", "p.C run", "p.D g"]);
    }
}
