//! Builds a shard, a segment at a time.
//!
//! Projects and their files go in sorted order, and where a segment ends depends only on the files
//! in it. So a build that starts again after a kill writes the segments that it would have.

mod analysis;
mod corpus;
mod licence;
mod listing;
mod resume;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result};
use graft_project::Problem;
use graft_search::Variant;
use graft_syntax::MAX_SOURCE_BYTES;
use rayon::prelude::*;
use serde::Serialize;

pub use self::corpus::{Source, sources, well_known_libraries};
use self::listing::Listing;
use crate::inspect::{ShardStats, stats};
use crate::manifest::{Manifest, Part, segment_folder};
use crate::segment::{Catalog, SegmentWriter};
use crate::share::Share;

/// Files are read ahead, and parsed in parallel, this much at a time.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_FILES: usize = 4096;

#[derive(Debug, Clone)]
pub struct BuildOptions {
    pub share: Share,
    /// Empty for those that the shard has, or else sharpFix's.
    pub postings: Vec<Variant>,
    /// How much source goes into one segment: what a kill can cost, and what memory grows with.
    pub segment_bytes: u64,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            share: Share::WHOLE,
            postings: Vec::new(),
            segment_bytes: 128 << 20,
        }
    }
}

pub enum BuildEvent<'a> {
    Note(String),
    /// In libraries.
    Fetching {
        done: usize,
        total: usize,
    },
    /// In bytes of the source that this run has to index.
    Progress {
        project: &'a str,
        done: u64,
        total: u64,
    },
}

#[derive(Debug, Clone, Serialize)]
pub struct Built {
    /// The projects that this run indexed, wholly or in part.
    pub added_projects: usize,
    /// Archives and folders that could not be opened, or hold no Java.
    pub skipped_projects: Vec<String>,
    #[serde(flatten)]
    pub shard: ShardStats,
}

/// What is known of a project before it is read.
struct Surveyed<'s> {
    source: &'s Source,
    stamp: String,
    files: usize,
    bytes: u64,
}

/// Adds this machine's share of `sources` to its shard in the folder `index`.
pub fn build(
    sources: &[Source],
    index: &Path,
    options: &BuildOptions,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Built> {
    let (projects, skipped_projects) = survey(sources, options.share, progress);
    if projects.is_empty() && options.share == Share::WHOLE {
        let advice =
            "give folders of .java files, or put -sources.jar files directly in the corpus folder";
        return Err(Problem::new("no project of the corpus holds a Java file", advice).into());
    }
    let shard = index.join(options.share.folder_name());
    let _claim = resume::claim(index, &shard, options)?;
    let stamps = projects
        .iter()
        .map(|project| (project.source.name.as_str(), project.stamp.as_str()));
    let mut manifest = resume::sound_part(&shard, options, &stamps.collect(), progress)?;

    let done: HashMap<&str, usize> = manifest
        .parts()
        .map(|part| (part.project.as_str(), part.files_done))
        .collect();
    let pending: Vec<(&Surveyed<'_>, usize)> = projects
        .iter()
        .map(|project| {
            (
                project,
                done.get(project.source.name.as_str()).copied().unwrap_or(0),
            )
        })
        .filter(|(project, done)| *done < project.files)
        .collect();
    manifest.finished = pending.is_empty();
    manifest.publish(&shard)?;
    resume::remove_unlisted(&shard, &manifest)?;
    if !pending.is_empty() {
        Builder::new(shard.clone(), manifest, options.segment_bytes)?.run(&pending, progress)?;
    }
    Ok(Built {
        added_projects: pending.len(),
        skipped_projects,
        shard: stats(&shard)?,
    })
}

/// The projects of this share that hold Java, sorted, and the names of those that do not.
fn survey<'s>(
    sources: &'s [Source],
    share: Share,
    progress: &dyn Fn(BuildEvent<'_>),
) -> (Vec<Surveyed<'s>>, Vec<String>) {
    let mut own: Vec<&Source> = sources
        .iter()
        .filter(|source| share.holds(&source.name))
        .collect();
    own.sort();
    own.dedup_by_key(|source| &source.name);
    let look_at = |&source: &&'s Source| {
        let listing =
            Listing::open(&source.path).map_err(|error| format!("cannot be read ({error})"))?;
        if listing.java.is_empty() {
            return Err("holds no Java file".to_owned());
        }
        Ok(Surveyed {
            source,
            stamp: listing.stamp(),
            files: listing.java.len(),
            bytes: listing
                .java
                .iter()
                .map(|entry| entry.bytes.min(MAX_SOURCE_BYTES as u64))
                .sum(),
        })
    };
    let (mut projects, mut skipped) = (Vec::new(), Vec::new());
    for (source, found) in own
        .iter()
        .zip(own.par_iter().map(look_at).collect::<Vec<_>>())
    {
        match found {
            Ok(project) => projects.push(project),
            Err(why) => {
                progress(BuildEvent::Note(format!(
                    "{} {why}, and is left out",
                    source.path.display()
                )));
                skipped.push(source.name.clone());
            }
        }
    }
    (projects, skipped)
}

/// A file that has been read but not parsed.
struct RawFile {
    part: Part,
    path: String,
    project_licence: Option<String>,
    content: io::Result<Vec<u8>>,
}

/// Sends the files of each project from the given one on, until nobody is listening.
fn read_ahead(
    pending: &[(&Surveyed<'_>, usize)],
    batches: &SyncSender<Vec<RawFile>>,
) -> Result<()> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for &(project, first) in pending {
        let reopened = Listing::open(&project.source.path)
            .ok()
            .filter(|listing| listing.stamp() == project.stamp);
        let mut listing = reopened.ok_or_else(|| {
            Problem::new(
                format!("{} changed during the build", project.source.path.display()),
                "run the same command again",
            )
        })?;
        let project_licence = listing.licence();
        for index in first..project.files {
            let content = listing.read(index, MAX_SOURCE_BYTES as u64 + 1);
            bytes += content.as_ref().map_or(0, Vec::len);
            batch.push(RawFile {
                part: Part {
                    project: project.source.name.clone(),
                    stamp: project.stamp.clone(),
                    files_done: index + 1,
                    fingerprints: 0,
                },
                path: listing.java[index].path.clone(),
                project_licence: project_licence.clone(),
                content,
            });
            if bytes >= BATCH_BYTES || batch.len() >= BATCH_FILES {
                bytes = 0;
                if batches.send(std::mem::take(&mut batch)).is_err() {
                    return Ok(());
                }
            }
        }
    }
    let _ = batches.send(batch);
    Ok(())
}

struct Builder {
    shard: PathBuf,
    manifest: Manifest,
    variants: Vec<Variant>,
    segment_bytes: u64,
    /// Of the published segments.
    catalogs: Vec<Catalog>,
    writer: SegmentWriter,
}

impl Builder {
    fn new(shard: PathBuf, manifest: Manifest, segment_bytes: u64) -> Result<Self> {
        let variants = manifest.variants();
        let catalogs =
            (0..manifest.segments.len()).map(|index| Catalog::open(&segment_folder(&shard, index)));
        Ok(Self {
            catalogs: catalogs.collect::<io::Result<_>>()?,
            writer: SegmentWriter::new(&variants)?,
            shard,
            manifest,
            variants,
            segment_bytes,
        })
    }

    fn run(
        mut self,
        pending: &[(&Surveyed<'_>, usize)],
        progress: &dyn Fn(BuildEvent<'_>),
    ) -> Result<()> {
        let left = |&(project, done): &(&Surveyed<'_>, usize)| {
            project.bytes - project.bytes / project.files as u64 * done as u64
        };
        let (mut done, total) = (0, pending.iter().map(left).sum());
        std::thread::scope(|scope| {
            let (sender, batches) = sync_channel(1);
            let reader = scope.spawn(move || read_ahead(pending, &sender));
            for batch in batches {
                if let Some(first) = batch.first() {
                    progress(BuildEvent::Progress {
                        project: &first.part.project,
                        done,
                        total,
                    });
                }
                done += self.add(batch)?;
            }
            reader
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        if !self.writer.is_empty() {
            self.publish_segment()?;
        }
        self.manifest.finished = true;
        self.manifest.publish(&self.shard)
    }

    /// Returns the bytes of source that it added.
    fn add(&mut self, batch: Vec<RawFile>) -> Result<u64> {
        let parse = |raw: RawFile| {
            let mut file = analysis::analyse(raw.path, raw.content, &self.variants, &self.catalogs);
            file.licence = file.licence.or(raw.project_licence);
            (raw.part, file)
        };
        let parsed: Vec<_> = batch.into_par_iter().with_max_len(4).map(parse).collect();
        let (seen, mut bytes) = (self.catalogs.len(), 0);
        for (part, mut file) in parsed {
            // A segment published in the middle of this batch was unknown to its parsing.
            for method in &mut file.methods {
                method.known |= self.catalogs[seen..]
                    .iter()
                    .any(|catalog| catalog.holds(method.id));
            }
            bytes += file.counts.source_bytes;
            self.writer.add(part, file)?;
            if self.writer.is_full(self.segment_bytes) {
                self.publish_segment()?;
            }
        }
        Ok(bytes)
    }

    fn publish_segment(&mut self) -> Result<()> {
        let folder = segment_folder(&self.shard, self.manifest.segments.len());
        let writer = std::mem::replace(&mut self.writer, SegmentWriter::new(&self.variants)?);
        let entry = writer
            .finish(&folder)
            .with_context(|| format!("cannot write {}", folder.display()))?;
        self.manifest.segments.push(entry);
        self.manifest.publish(&self.shard)?;
        self.catalogs.push(Catalog::open(&folder)?);
        Ok(())
    }
}
