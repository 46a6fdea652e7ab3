//! From one-line fixes to the three files of samples.

mod file;
mod fix;
mod sources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use self::file::{Split, read_samples};
use self::sources::Source;
use crate::store::unwritable;

/// One in so many of the samples that are not for testing.
const VALIDATED: u64 = 20;
/// So many files are held at once.
const PARSED_TOGETHER: usize = 256;

pub struct Sources {
    pub training: Vec<PathBuf>,
    pub test: Vec<PathBuf>,
    /// Packages that are not trained on.
    pub excluded: Vec<String>,
}

/// The packages of every project that graft is evaluated on.
pub fn benchmark_packages() -> impl Iterator<Item = String> {
    include_str!("benchmark-packages.txt")
        .lines()
        .filter(|it| !it.starts_with('#'))
        .map(str::to_owned)
}

/// What became of one source's one-line changes.
#[derive(Debug, Default, Serialize)]
pub struct Yield {
    pub source: String,
    pub training: usize,
    pub validation: usize,
    pub test: usize,
    pub duplicate: usize,
    pub excluded: usize,
    /// Outside methods, too long, of comments alone, or unreadable.
    pub unfit: usize,
    #[serde(skip)]
    excluded_packages: BTreeSet<String>,
}

impl Yield {
    /// Whether this entry of [`Sources::excluded`] fits a change that was left out.
    pub fn lost_to(&self, entry: &str) -> bool {
        self.excluded_packages.iter().any(|it| has_parts(it, entry))
    }
}

/// `on_progress` hears of each source as it grows. Nothing is written if no source has a sample.
pub fn prepare(sources: &Sources, out: &Path, on_progress: &dyn Fn(&Yield)) -> Result<Vec<Yield>> {
    // The test samples come first, so that their duplicates are the ones to go.
    let paths = sources
        .test
        .iter()
        .map(|it| (it, true))
        .chain(sources.training.iter().map(|it| (it, false)));
    let opened = paths
        .map(|(path, is_test)| Ok((path, Source::open(path)?, is_test)))
        .collect::<Result<Vec<_>>>()?;
    std::fs::create_dir_all(out).map_err(|error| unwritable(out, &error))?;
    let (mut seen, mut splits, mut yields) =
        (FxHashSet::default(), [const { Vec::new() }; 3], Vec::new());
    for (path, source, is_test) in opened {
        let (mut fixes, mut tally) = (
            source.fixes()?.peekable(),
            Yield {
                source: path.display().to_string(),
                ..Yield::default()
            },
        );
        while fixes.peek().is_some() {
            let mut fresh = Vec::new();
            for fix in fixes.by_ref().take(PARSED_TOGETHER) {
                match fix.and_then(|it| Some((it.identity()?, it))) {
                    None => tally.unfit += 1,
                    Some((_, fix)) if !is_test && is_excluded(fix.package(), &sources.excluded) => {
                        tally.excluded += 1;
                        tally.excluded_packages.insert(fix.package().to_owned());
                    }
                    Some((identity, _)) if !seen.insert(identity) => tally.duplicate += 1,
                    Some(found) => fresh.push(found),
                }
            }
            let lines: Vec<_> = fresh
                .par_iter()
                .map(|it| serde_json::to_string(&it.1.sample()?).ok())
                .collect();
            for ((identity, _), line) in std::iter::zip(&fresh, lines) {
                let Some(line) = line else {
                    tally.unfit += 1;
                    continue;
                };
                let (split, count) = match identity % VALIDATED {
                    _ if is_test => (Split::Test, &mut tally.test),
                    0 => (Split::Validation, &mut tally.validation),
                    _ => (Split::Training, &mut tally.training),
                };
                *count += 1;
                splits[split as usize].push(line);
            }
            on_progress(&tally);
        }
        yields.push(tally);
    }
    if splits.iter().any(|it| !it.is_empty()) {
        Split::ALL
            .iter()
            .try_for_each(|&it| file::write(&out.join(it.file_name()), &splits[it as usize]))?;
    }
    Ok(yields)
}

fn is_excluded(package: &str, excluded: &[String]) -> bool {
    excluded.iter().any(|it| has_parts(package, it))
}

fn has_parts(package: &str, parts: &str) -> bool {
    format!(".{package}.").contains(&format!(".{parts}."))
}
