//! Ranks a folder's code by a bug report, alone or together with the tests.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use graft_history::History;
use graft_localize::{
    Inquiry, Level, Past, Ranking, Report, ReportTechnique, Snapshot, read_folder,
};
use graft_syntax::Node;
use rustc_hash::FxHashMap;

use crate::progress::{Event, Progress};
use crate::subject::Subject;

/// What is left of the weight of a statement in a method that the report says nothing of.
const UNMENTIONED: f64 = 0.1;

/// A bug report, and how to read it.
#[derive(Debug, Clone)]
pub struct Reported {
    pub report: Report,
    pub earlier: Vec<Report>,
    pub technique: ReportTechnique,
}

impl Reported {
    /// Fuses it with what the subject's tests say.
    pub fn inform(&self, subject: &mut Subject, cache: bool, progress: Progress<'_>) -> Result<()> {
        let methods = self.rank(
            subject.workspace.origin(),
            Level::Method,
            usize::MAX,
            cache,
            progress,
        )?;
        subject.heed(&methods);
        Ok(())
    }

    /// The best `top` files or methods. It needs no build.
    pub fn rank(
        &self,
        dir: &Path,
        level: Level,
        top: usize,
        cache: bool,
        progress: Progress<'_>,
    ) -> Result<Ranking> {
        // The history is read on one thread, so the others read the files meanwhile.
        let (documents, inquired) =
            rayon::join(|| read_folder(dir, cache), || self.inquire(dir, cache));
        let (documents, (inquiry, mut notes)) = (documents?, inquired?);
        let (files, methods) = rayon::join(
            || Snapshot::new(&documents, Level::File),
            || (level != Level::File).then(|| Snapshot::new(&documents, level)),
        );
        let scores = self
            .technique
            .score(methods.as_ref().unwrap_or(&files), &files, &inquiry);
        if !scores.shares_words() {
            notes.push(
                "the report shares no word with the code; name a class, a method or a message in it, or paste a stack trace".to_owned(),
            );
        }
        notes.into_iter().map(Event::Note).for_each(progress);
        Ok(scores.ranking(top))
    }

    /// The report with what was known before it, and a note on each signal that is missing.
    fn inquire(&self, dir: &Path, cache: bool) -> Result<(Inquiry<'_>, Vec<String>)> {
        let mut notes = Vec::new();
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |it| it.as_secs() as i64 + 1);
        let opened = self.report.opened.unwrap_or(now);
        let needs_links = self.technique.uses_earlier_reports() && !self.earlier.is_empty();
        let history = History::around(dir).filter(|it| it.head().is_some());
        match &history {
            _ if !needs_links && !self.technique.uses_history() => {}
            None => notes.push("there is no git history here, so past fixes do not count".to_owned()),
            Some(it) if it.is_shallow() => notes.push(
                "this clone is shallow, so some past fixes may not count; `git fetch --unshallow` brings them".to_owned(),
            ),
            Some(_) => {}
        }
        let (tips, since) = (
            Vec::from_iter(history.as_ref().and_then(History::head)),
            if needs_links {
                i64::MIN
            } else {
                opened - Inquiry::MEMORY
            },
        );
        let past = Past::new(history, &tips, since, self.earlier.clone()).or_else(|why| {
            notes.push(format!("the git history is left out: {why:#}"));
            Past::new(None, &[], since, self.earlier.clone())
        })?;
        let inquiry = Inquiry::new(
            &self.report,
            opened,
            &mut if cache { past.cached() } else { past },
        );
        match self.technique.uses_earlier_reports() {
            true if self.earlier.is_empty() => {
                notes.push("no earlier reports were given with --earlier, so their fixes do not count".to_owned())
            }
            true if !inquiry.has_similar_reports() => notes.push(
                "no earlier report counts: each must share a word with this one, be resolved before it was opened, and be named by a commit".to_owned(),
            ),
            _ => {}
        }
        Ok((inquiry, notes))
    }
}

/// How much a report points at each method, against the one that it points at most.
#[derive(Debug, Default)]
pub(crate) struct Relevance(FxHashMap<(PathBuf, String), f64>);

impl Relevance {
    pub(crate) fn of(methods: &Ranking) -> Self {
        let best = methods.locations.first().map_or(1.0, |it| it.score);
        Self(
            methods
                .locations
                .iter()
                .filter_map(|it| Some(((it.path.clone(), it.method.clone()?), it.score / best)))
                .collect(),
        )
    }

    /// By which the weight of the code at `node` is multiplied.
    pub(crate) fn factor(&self, node: Node<'_>) -> f64 {
        let methods = node.ancestors().filter(|it| it.kind().is_method());
        let own = methods
            .filter_map(|it| {
                self.0.get(&(
                    node.file().path().to_owned(),
                    format!("{}.{}", it.qualifier(), it.signature()),
                ))
            })
            .last();
        UNMENTIONED + (1.0 - UNMENTIONED) * own.map_or(0.0, |it| it * it)
    }
}
