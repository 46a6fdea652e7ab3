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
        let (note, technique) = (
            |text: &str| progress(Event::Note(text.to_owned())),
            self.technique,
        );
        let documents = read_folder(dir, cache)?;
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |it| it.as_secs() as i64 + 1);
        let opened = self.report.opened.unwrap_or(now);
        let needs_links = technique.uses_earlier_reports() && !self.earlier.is_empty();
        let history = History::around(dir).filter(|it| it.head().is_some());
        match &history {
            _ if !needs_links && !technique.uses_history() => {}
            None => note("there is no git history here, so past fixes do not count"),
            Some(it) if it.is_shallow() => note(
                "this clone is shallow, so some past fixes may not count; `git fetch --unshallow` brings them",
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
            note(&format!("the git history is left out: {why:#}"));
            Past::new(None, &[], since, self.earlier.clone())
        })?;
        let inquiry = Inquiry::new(
            &self.report,
            opened,
            &mut if cache { past.cached() } else { past },
        );
        match technique.uses_earlier_reports() {
            true if self.earlier.is_empty() => {
                note("no earlier reports were given with --earlier, so their fixes do not count")
            }
            true if !inquiry.has_similar_reports() => note(
                "no earlier report counts: each must be resolved before this one was opened, and be named by a commit",
            ),
            _ => {}
        }
        let (files, methods) = rayon::join(
            || Snapshot::new(&documents, Level::File),
            || (level != Level::File).then(|| Snapshot::new(&documents, level)),
        );
        let scores = technique.score(methods.as_ref().unwrap_or(&files), &files, &inquiry);
        if !scores.shares_words() {
            note(
                "the report shares no word with the code; name a class, a method or a message in it, or paste a stack trace",
            );
        }
        Ok(scores.ranking(top))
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
