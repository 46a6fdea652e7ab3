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
use crate::segment::{Catalog, postings_file};
use crate::share::Share;

/// Creates the folder, and keeps other builds out of it until the file is dropped.
pub(super) fn claim(index: &Path, shard: &Path, options: &BuildOptions) -> Result<File> {
    let mut neighbours = fs::read_dir(index).into_iter().flatten().flatten();
    let other_split = neighbours
        .find_map(|entry| Share::of_folder(&entry.path()).filter(|it| it.of != options.share.of));
    if let Some(other) = other_split {
        return Err(Problem::new(
            format!(
                "{} was built with --shard I/{}, not I/{}",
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
    let mut manifest = existing_or_new(shard, options, stamps, progress)?;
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
            .map(|part| part.project.clone());
        refuse_to_lose(projects.collect(), stamps, shard, &why)?;
        progress(BuildEvent::Note(format!(
            "{why}: building {} again from segment {}",
            shard.display(),
            first + 1
        )));
    }
    Ok(manifest)
}

fn refuse_to_lose(
    mut projects: BTreeSet<String>,
    stamps: &HashMap<&str, &str>,
    shard: &Path,
    why: &str,
) -> Result<(), Problem> {
    projects.retain(|project| !stamps.contains_key(project.as_str()));
    let Some(example) = projects.first() else {
        return Ok(());
    };
    let (shard, count) = (shard.display(), projects.len());
    Err(Problem::new(
        format!(
            "{why}, so {shard} must be built again, but this corpus lacks {count} of its projects, such as {example}"
        ),
        "put them back in the corpus, or delete the shard to index without them",
    ))
}

fn existing_or_new(
    shard: &Path,
    options: &BuildOptions,
    stamps: &HashMap<&str, &str>,
    progress: &dyn Fn(BuildEvent<'_>),
) -> Result<Manifest> {
    let names =
        |variants: BTreeSet<Variant>| variants.iter().map(Variant::to_string).collect::<Vec<_>>();
    let mut wanted = names(options.postings.iter().copied().collect());
    let segments: Vec<_> = (0..)
        .map(|index| segment_folder(shard, index))
        .take_while(|folder| folder.is_dir())
        .collect();
    match Manifest::read_if_intact(shard)? {
        Ok(manifest) if wanted.is_empty() || manifest.postings == wanted => return Ok(manifest),
        Ok(manifest) => {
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
        Err(_) if segments.is_empty() => {}
        // The segments still tell which projects and postings the shard had.
        Err(fault) => {
            let projects = segments
                .iter()
                .filter_map(|folder| Catalog::open(folder).ok()?.projects())
                .flatten();
            refuse_to_lose(projects.collect(), stamps, shard, &fault)?;
            if wanted.is_empty() {
                wanted = names(
                    Variant::all()
                        .filter(|it| segments[0].join(postings_file(it)).exists())
                        .collect(),
                );
            }
            progress(BuildEvent::Note(format!(
                "{fault}: building {} again",
                shard.display()
            )));
        }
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
