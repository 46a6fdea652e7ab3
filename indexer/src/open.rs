//! From the folders and addresses that a user names to a corpus.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_project::Problem;
use graft_proto::Credentials;
use graft_search::{Corpus, Federation};

use crate::manifest::{self, segment_folder};
use crate::net::Remote;
use crate::shard::Shard;
use crate::share::Share;

/// `index` itself if it is a shard, or else the shards in it, sorted.
pub fn shard_folders(index: &Path) -> Result<Vec<PathBuf>, Problem> {
    if index.to_string_lossy().contains("://") {
        return Err(Problem::new(
            format!("{} is a server", index.display()),
            "run this on its machine, with the index's folder",
        ));
    }
    if has_shard_files(index) {
        return Ok(vec![index.to_owned()]);
    }
    let no_index = |why: String| {
        Problem::new(
            format!("{} is no index: {why}", index.display()),
            "name the folder that `graft index build CORPUS --out INDEX` wrote",
        )
    };
    let entries = fs::read_dir(index).map_err(|error| no_index(error.to_string()))?;
    let is_shard = |path: &PathBuf| has_shard_files(path) || Share::of_folder(path).is_some();
    let mut shards: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(is_shard)
        .collect();
    shards.sort_by_key(|path| (Share::of_folder(path), path.clone()));
    if shards.is_empty() {
        return Err(no_index("it holds no shard".to_owned()));
    }
    Ok(shards)
}

/// Other programs write a `manifest.json` too.
fn has_shard_files(folder: &Path) -> bool {
    let is_ours = |bytes: Vec<u8>| bytes.starts_with(b"{\"format\":");
    segment_folder(folder, 0).is_dir()
        || fs::read(folder.join(manifest::FILE_NAME)).is_ok_and(is_ours)
}

/// Opens indexes, shards and servers as one corpus. `note` hears of whatever keeps it from being
/// whole. With no location, the corpus is empty.
pub fn open(
    locations: &[String],
    credentials: &Credentials,
    note: &dyn Fn(&str),
) -> Result<Federation> {
    let mut parts: Vec<Box<dyn Corpus>> = Vec::new();
    for location in locations {
        if location.contains("://") {
            add(&mut parts, Remote::connect(location, credentials)?, note)?;
            continue;
        }
        for folder in shard_folders(Path::new(location))? {
            let shard = Shard::open(&folder)?;
            if !shard.is_finished() {
                note(&format!(
                    "the build of {} has not finished; searching what it holds so far",
                    folder.display()
                ));
            }
            add(&mut parts, shard, note)?;
        }
    }
    Ok(Federation(parts))
}

/// A shard that counted twice would change every score.
fn add(
    parts: &mut Vec<Box<dyn Corpus>>,
    part: impl Corpus + 'static,
    note: &dyn Fn(&str),
) -> Result<(), Problem> {
    let (known, offered) = (
        parts
            .iter()
            .flat_map(|part| part.describe())
            .collect::<Vec<_>>(),
        part.describe(),
    );
    let twins: Vec<_> = offered
        .iter()
        .filter_map(|new| Some((new, known.iter().find(|old| old.digest == new.digest)?)))
        .collect();
    let Some((new, old)) = twins.first() else {
        parts.push(Box::new(part));
        return Ok(());
    };
    let overlap = format!("{} and {} hold the same shard", old.location, new.location);
    if twins.len() < offered.len() {
        return Err(Problem::new(overlap, "name each shard once"));
    }
    note(&format!("{overlap}; it is searched once"));
    Ok(())
}

/// Names the shards that would complete the sets to which `shares` belong, if any are missing.
pub fn missing_shards(shares: impl IntoIterator<Item = (u32, u32)>) -> Option<String> {
    const NAMED: usize = 20;
    let present: BTreeSet<(u32, u32)> = shares.into_iter().collect();
    let sizes: BTreeSet<u32> = present.iter().map(|&(_, of)| of).collect();
    let all = sizes
        .into_iter()
        .flat_map(|of| (1..=of).map(move |number| (number, of)));
    let mut missing = all
        .filter(|share| !present.contains(share))
        .map(|(number, of)| format!("{number}/{of}"));
    let named: Vec<String> = missing.by_ref().take(NAMED).collect();
    let more = missing.next().map_or("", |_| " and more");
    (!named.is_empty()).then(|| {
        format!(
            "the index is not whole: it lacks shard {}{more}",
            named.join(", ")
        )
    })
}
