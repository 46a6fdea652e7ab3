//! Describes, verifies and exports a shard.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use graft_project::Problem;
use graft_search::{Bag, Variant};
use rayon::prelude::*;
use serde::Serialize;

use crate::manifest::{Check, Counts, FORMAT, Manifest, damaged, segment_folder};
use crate::segment::Segment;
use crate::share::Share;

#[derive(Debug, Clone, Serialize)]
pub struct ShardStats {
    pub path: PathBuf,
    pub format: u32,
    pub share: Share,
    /// Equal for shards of equal content.
    pub digest: String,
    pub finished: bool,
    pub postings: Vec<String>,
    pub segments: usize,
    pub projects: usize,
    pub index_bytes: u64,
    #[serde(flatten)]
    pub counts: Counts,
}

pub fn stats(shard: &Path) -> Result<ShardStats, Problem> {
    let manifest = Manifest::read(shard)?;
    let files = manifest
        .segments
        .iter()
        .flat_map(|segment| segment.files.values());
    Ok(ShardStats {
        path: shard.to_owned(),
        format: FORMAT,
        share: manifest.share,
        digest: manifest.digest(),
        finished: manifest.finished,
        segments: manifest.segments.len(),
        projects: manifest
            .parts()
            .map(|part| &part.project)
            .collect::<BTreeSet<_>>()
            .len(),
        index_bytes: files.map(|file| file.bytes).sum(),
        counts: manifest.counts(),
        postings: manifest.postings,
    })
}

/// Reads every byte of a shard and holds it against its checksum.
pub fn verify(shard: &Path) -> Result<(), Problem> {
    match first_fault(shard, &Manifest::read(shard)?) {
        Some((_, fault)) => Err(damaged(shard, fault)),
        None => Ok(()),
    }
}

/// Hands `visit` each stored document's key and terms, so that another engine can index the same.
pub fn for_each_document(
    shard: &Path,
    variant: Variant,
    mut visit: impl FnMut(u64, Bag),
) -> Result<()> {
    verify(shard)?;
    for index in 0..Manifest::read(shard)?.segments.len() {
        let documents =
            Segment::open(&segment_folder(shard, index), &[variant])?.documents(variant);
        documents
            .context("unreadable postings")?
            .into_iter()
            .for_each(|(key, terms)| visit(key, terms.into()));
    }
    Ok(())
}

/// The first damaged segment, and what is wrong with it.
pub(crate) fn first_fault(shard: &Path, manifest: &Manifest) -> Option<(usize, String)> {
    let segments = manifest.segments.par_iter().enumerate();
    segments.find_map_first(|(index, entry)| {
        Some((
            index,
            entry.fault(&segment_folder(shard, index), Check::Checksums)?,
        ))
    })
}
