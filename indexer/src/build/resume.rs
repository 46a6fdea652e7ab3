//! Takes over a shard's folder, and works out how much of what it holds can stay.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result};
use graft_project::Problem;
use graft_search::Variant;

use super::{BuildEvent, BuildOptions};
use crate::inspect::first_fault;
use crate::manifest::{self, Manifest, segment_folder};
use crate::share::Share;

/// Creates the folder, and keeps other builds out of it until the file is dropped.
pub(super) fn claim(index: &Path, shard: &Path, options: &BuildOptions) -> Result<File> {
    let mut neighbours = fs::read_dir(index).into_iter().flatten().flatten();
    let other_split = neighbours
        .find_map(|entry| Share::of_folder(&entry.path()).filter(|it| it.of != options.share.of));
    if let Some(other) = other_split {
        return Err(Problem::new(
            format!(
                "{} is split into {} shards, not {}",
                index.display(),
                other.of,
                options.share.of
            ),
            format!("use --shard I/{}, or another --out", other.of),
        )
        .into());
    }
    let unwritable = |error| {
        Problem::new(
            format!("cannot write to {}: {error}", shard.display()),
            "choose another --out",
        )
    };
    fs::create_dir_all(shard).map_err(unwritable)?;
    let lock = File::create(shard.join("build.lock")).map_err(unwritable)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Problem::new(
            format!("another build is writing {}", shard.display()),
            "wait for it to end",
        )
        .into()),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(lock),
    }
}

/// The manifest to go on from. `stamps` are those of the projects on offer.
pub(super) fn sound_part(
    shard: &Path,
    options: &BuildOptions,
    stamps: &HashMap<&str, &str>,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Manifest> {
    let mut manifest = existing_or_new(shard, options, progress)?;
    let changed = manifest
        .segments
        .iter()
        .enumerate()
        .find_map(|(index, segment)| {
            let differs = |part: &&manifest::Part| {
                stamps
                    .get(part.project.as_str())
                    .is_some_and(|&now| now != part.stamp)
            };
            Some((
                index,
                format!(
                    "{} has changed",
                    segment.parts.iter().find(differs)?.project
                ),
            ))
        });
    // Later segments leave out the methods that earlier ones store, so they fall together.
    if let Some((first, why)) = first_fault(shard, &manifest)
        .into_iter()
        .chain(changed)
        .min()
    {
        let dropped = manifest.segments.split_off(first);
        let projects = dropped
            .iter()
            .flat_map(|segment| &segment.parts)
            .map(|part| part.project.as_str());
        let lost: BTreeSet<&str> = projects
            .filter(|project| !stamps.contains_key(project))
            .collect();
        if let Some(example) = lost.first() {
            return Err(Problem::new(
                format!(
                    "{why}, so part of {} must be built again, but {} of its projects are not in this corpus, such as {example}",
                    shard.display(),
                    lost.len()
                ),
                "put them back in the corpus, or delete the shard to index without them",
            )
            .into());
        }
        progress(BuildEvent::Note(format!(
            "{why}: building {} again from segment {}",
            shard.display(),
            first + 1
        )));
    }
    Ok(manifest)
}

fn existing_or_new(
    shard: &Path,
    options: &BuildOptions,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Manifest> {
    let wanted = options
        .postings
        .iter()
        .copied()
        .collect::<BTreeSet<Variant>>();
    let wanted: Vec<String> = wanted.iter().map(Variant::to_string).collect();
    let found = shard
        .join(manifest::FILE_NAME)
        .exists()
        .then(|| Manifest::read_if_intact(shard));
    match found.transpose()? {
        Some(Ok(manifest)) if wanted.is_empty() || manifest.postings == wanted => {
            return Ok(manifest);
        }
        Some(Ok(manifest)) => {
            return Err(Problem::new(
                format!(
                    "{} has the postings {}, not {}",
                    shard.display(),
                    manifest.postings.join(","),
                    wanted.join(",")
                ),
                "leave out --postings to go on with those, or choose another --out",
            )
            .into());
        }
        Some(Err(fault)) => progress(BuildEvent::Note(format!(
            "{fault}: building {} again",
            shard.display()
        ))),
        None => {}
    }
    Ok(Manifest {
        share: options.share,
        postings: if wanted.is_empty() {
            vec![Variant::K3WMD.to_string()]
        } else {
            wanted
        },
        segments: Vec::new(),
        finished: false,
    })
}

/// Removes the segments that the manifest does not list: dropped ones, and one cut short.
pub(super) fn remove_unlisted(shard: &Path, manifest: &Manifest) -> Result<()> {
    let listed: BTreeSet<_> = (0..manifest.segments.len())
        .map(|index| segment_folder(shard, index))
        .collect();
    for entry in fs::read_dir(shard)? {
        let entry = entry?;
        let path = entry.path();
        if entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(b"segment-")
            && !listed.contains(&path)
        {
            fs::remove_dir_all(&path)
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}
