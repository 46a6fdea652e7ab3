//! The cost of building an index, and its queries against Lucene's on the same terms.
//!
//! `BENCH_CORPUS` is a corpus as `graft index build` takes it; by default, every twentieth of the
//! well-known libraries. `BENCH_INDEX` keeps the index in that folder; if it is there already, only
//! the queries run.

#[path = "../common/mod.rs"]
mod common;
mod lucene;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use graft_indexer::{BuildOptions, Share, Source};
use graft_project::TempFolder;
use graft_proto::Credentials;
use graft_search::{Bag, Corpus, Query, Variant};

use self::common::{median, quantile, setting, timed, usage};
use self::lucene::Lucene;

const QUERIES: usize = 100;
/// In terms. Shorter methods are mostly accessors; the paper's engine refuses longer queries.
const QUERY_SIZES: std::ops::RangeInclusive<usize> = 40..=2048;
const TOP: usize = 500;
const COMPARED: usize = 50;

fn main() -> Result<()> {
    let scratch = TempFolder::new()?;
    let index = setting("BENCH_INDEX").unwrap_or_else(|| scratch.path().join("index"));
    if !index.exists() {
        let corpus = setting("BENCH_CORPUS");
        let share = if corpus.is_some() {
            Share::WHOLE
        } else {
            Share { number: 1, of: 20 }
        };
        let sources = graft_indexer::sources(corpus.as_deref(), &index, share, &|_| {})?;
        let tenth: Vec<Source> = sources.iter().step_by(10).cloned().collect();
        println!(
            "| Projects | Source | Wall | CPU | MB per CPU-second | Cores busy | Peak memory | Index | Of the source |"
        );
        println!("|---|---|---|---|---|---|---|---|---|");
        let (small, whole) = (
            build(&tenth, &scratch.path().join("tenth"))?,
            build(&sources, &index)?,
        );
        println!(
            "\nFrom a tenth to the whole, CPU time per megabyte changes by {:+.0}%.\n",
            (small / whole - 1.0) * 100.0
        );
    }
    compare_queries(&index, scratch.path())
}

/// Returns megabytes per CPU-second.
fn build(sources: &[Source], index: &Path) -> Result<f64> {
    let (built, cost) = timed(libc::RUSAGE_SELF, || {
        graft_indexer::build(sources, index, &BuildOptions::default(), &|_| {})
    });
    let shard = built?.shard;
    let [source, size] =
        [shard.counts.source_bytes, shard.index_bytes].map(|bytes| bytes as f64 / 1e6);
    println!(
        "| {} | {source:.0} MB | {:.0} s | {:.0} s | {:.1} | {:.2} | {} MB | {size:.0} MB | {:.0}% |",
        shard.projects,
        cost.wall,
        cost.cpu,
        source / cost.cpu,
        cost.cpu / cost.wall,
        usage(libc::RUSAGE_SELF).ru_maxrss * 1024 / 1_000_000,
        size / source * 100.0,
    );
    Ok(source / cost.cpu)
}

fn compare_queries(index: &Path, scratch: &Path) -> Result<()> {
    let mut lucene = Lucene::start(scratch)?;
    // Keys are hashes, so the lowest ones are a fair sample.
    let mut sample: Vec<(u64, Bag)> = Vec::new();
    for shard in graft_indexer::shard_folders(index)? {
        graft_indexer::for_each_document(&shard, Variant::K3WMD, |key, terms| {
            lucene.add(key, &terms);
            if QUERY_SIZES.contains(&terms.len()) {
                sample.insert(
                    sample.partition_point(|(other, _)| *other < key),
                    (key, terms),
                );
                sample.truncate(QUERIES);
            }
        })?;
    }
    let location = [index.to_string_lossy().into_owned()];
    let (corpus, opening) = timed(libc::RUSAGE_SELF, || {
        graft_indexer::open(&location, &Credentials::default(), &|_| {})
    });
    let corpus = corpus?;
    let query = |(_, terms): &(u64, Bag)| {
        Ok(Query::new(
            Variant::K3WMD,
            terms,
            &corpus.statistics(Variant::K3WMD, &terms.distinct())?,
        ))
    };
    let theirs = lucene.search(&sample.iter().map(query).collect::<Result<Vec<_>>>()?, TOP)?;

    // One thread, like Lucene; and like it, every query is run once before it is timed.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let run = |(_, terms): &(u64, Bag)| {
        let (hits, cost) = timed(libc::RUSAGE_SELF, || {
            one_thread.install(|| corpus.search(Variant::K3WMD, terms, TOP))
        });
        Ok((cost.wall * 1e3, hits?.iter().map(|hit| hit.key).collect()))
    };
    sample.iter().try_for_each(|query| run(query).map(drop))?;
    let ours: Vec<(f64, Vec<u64>)> = sample.iter().map(run).collect::<Result<_>>()?;

    let (mut shared, mut compared) = (0, 0);
    for ((_, ours), (_, theirs)) in ours.iter().zip(&theirs) {
        let ours: HashSet<&u64> = ours.iter().take(COMPARED).collect();
        shared += theirs
            .iter()
            .take(COMPARED)
            .filter(|key| ours.contains(key))
            .count();
        compared += theirs.len().min(COMPARED).max(ours.len());
    }
    let times =
        |results: &[(f64, Vec<u64>)]| results.iter().map(|result| result.0).collect::<Vec<_>>();
    let (ours, theirs) = (times(&ours), times(&theirs));
    println!(
        "| Top {TOP}, {} queries, one thread | Median | 90th percentile |\n|---|---|---|",
        sample.len()
    );
    for (engine, times) in [
        ("graft, with each hit's text and origins", &ours),
        ("Lucene, ranking only", &theirs),
    ] {
        println!(
            "| {engine} | {:.1} ms | {:.1} ms |",
            median(times.clone()),
            quantile(times.clone(), 0.9)
        );
    }
    println!(
        "\ngraft is {:.1} times as fast, and shares {:.1}% of the top {COMPARED}. Opening its index took {:.2} s.",
        median(theirs) / median(ours),
        shared as f64 / compared as f64 * 100.0,
        opening.wall,
    );
    Ok(())
}
