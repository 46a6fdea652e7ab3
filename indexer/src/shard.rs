//! A shard on this machine, opened for searching.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use graft_project::Problem;
use graft_search::{
    Corpus, Description, Hit, MAX_HITS, Query, Relative, Statistics, Term, Variant,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::manifest::{Manifest, damaged, segment_folder};
use crate::segment::{Floor, Ranked, Segment};

pub(crate) struct Shard {
    path: PathBuf,
    manifest: Manifest,
    segments: Vec<Segment>,
}

impl Shard {
    /// Writes nothing to the shard and takes no lock, so any number of processes may.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let manifest = Manifest::read(path)?;
        let variants = manifest.variants();
        let segments = manifest
            .segments
            .par_iter()
            .enumerate()
            .map(|(index, entry)| {
                let folder = segment_folder(path, index);
                match Segment::fault(entry, &folder) {
                    Some(fault) => Err(damaged(path, fault).into()),
                    None => Segment::open(&folder, &variants)
                        .with_context(|| format!("cannot open {}", folder.display())),
                }
            });
        Ok(Self {
            path: path.to_owned(),
            segments: segments.collect::<Result<_>>()?,
            manifest,
        })
    }

    /// False if its build was cut short or is still running. What it holds can be searched.
    pub(crate) fn is_finished(&self) -> bool {
        self.manifest.finished
    }

    /// Asks every segment; `None` from any of them means damage.
    fn ask<T: Send>(
        &self,
        question: impl Fn(&Segment) -> Option<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        let answers: Option<Vec<T>> = self.segments.par_iter().map(question).collect();
        answers.ok_or_else(|| self.inconsistent())
    }

    fn inconsistent(&self) -> anyhow::Error {
        damaged(&self.path, "its files contradict each other").into()
    }

    fn require(&self, variant: Variant) -> Result<(), Problem> {
        if self.has(variant) {
            return Ok(());
        }
        Err(Problem::new(
            format!(
                "shard {} has no {variant} postings, only {}",
                self.path.display(),
                self.manifest.postings.join(", ")
            ),
            format!("build an index with `graft index build --postings {variant}`"),
        ))
    }

    fn hit(&self, segment: usize, variant: Variant, ranked: Ranked) -> Option<Hit> {
        let (method, span) = self.segments[segment].fetch(variant, ranked.document)?;
        let id = method.id();
        let mut origins = Vec::new();
        // A method is stored in the first segment that has a copy of it.
        for segment in &self.segments[segment..] {
            origins.extend(segment.catalog.origins(id)?);
        }
        origins.sort();
        let intact = !origins.is_empty() && id.document_key(&span) == ranked.key;
        intact.then_some(Hit {
            score: ranked.score,
            key: ranked.key,
            method,
            span,
            origins,
        })
    }
}

impl Corpus for Shard {
    fn describe(&self) -> Vec<Description> {
        vec![Description {
            location: self.path.display().to_string(),
            digest: self.manifest.digest(),
            share: (self.manifest.share.number, self.manifest.share.of),
            variants: self.manifest.variants(),
        }]
    }

    fn statistics(&self, variant: Variant, terms: &[Term]) -> Result<Statistics> {
        self.require(variant)?;
        let mut sum = Statistics::none(terms);
        self.ask(|segment| segment.statistics(variant, terms))?
            .iter()
            .for_each(|part| sum.add(part));
        Ok(sum)
    }

    fn best(&self, query: &Query, top: usize) -> Result<Vec<Hit>> {
        self.require(query.variant)?;
        let (scorer, top) = (query.scorer(), top.min(MAX_HITS));
        let floor = Floor::default();
        let lists = self.ask(|segment| segment.best(query.variant, &scorer, top, &floor))?;
        let mut best: Vec<(usize, Ranked)> = lists
            .into_iter()
            .enumerate()
            .flat_map(|(segment, list)| list.into_iter().map(move |ranked| (segment, ranked)))
            .collect();
        best.sort_unstable_by(|a, b| a.1.order(&b.1));
        best.truncate(top);
        let hits = best
            .into_par_iter()
            .map(|(segment, ranked)| self.hit(segment, query.variant, ranked));
        hits.collect::<Option<_>>()
            .ok_or_else(|| self.inconsistent())
    }

    fn relatives(&self, fingerprints: &[Term]) -> Result<Vec<Relative>> {
        let mut totals = FxHashMap::<&str, u64>::default();
        self.manifest
            .parts()
            .for_each(|part| *totals.entry(&part.project).or_default() += part.fingerprints);
        let mut relatives = self
            .ask(|segment| segment.relatives(fingerprints))?
            .concat();
        for relative in &mut relatives {
            relative.of_project = totals.get(relative.project.as_str()).copied().unwrap_or(0);
        }
        relatives.sort();
        Ok(relatives)
    }
}
