use std::path::PathBuf;

use anyhow::Result;
use graft_indexer::{Counts, ShardStats, missing_shards};
use graft_project::Problem;
use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;

use crate::commands::Found;
use crate::output::{self, printable};
use crate::progress::StatusLine;

pub(super) fn stats(shards: &[PathBuf], json: bool) -> Result<Found> {
    let shards: Vec<ShardStats> = shards
        .iter()
        .map(|shard| graft_indexer::stats(shard))
        .collect::<Result<_, _>>()?;
    note_missing(&shards);
    let mut counts = Counts::default();
    shards.iter().for_each(|shard| counts += shard.counts);
    let projects: usize = shards.iter().map(|shard| shard.projects).sum();
    let index_bytes: u64 = shards.iter().map(|shard| shard.index_bytes).sum();
    if json {
        let mut totals = json!(counts);
        (totals["projects"], totals["index_bytes"], totals["shards"]) =
            (json!(projects), json!(index_bytes), json!(shards));
        output::json(&totals)?;
    } else {
        let totals = (shards.len() > 1)
            .then(|| format!("In all\n{}", figures(projects, &counts, index_bytes)));
        output::lines(shards.iter().map(describe).chain(totals))?;
    }
    Ok(Found::Something)
}

pub(super) fn describe(shard: &ShardStats) -> String {
    let state = if shard.finished { "" } else { ", unfinished" };
    printable(&format!(
        "Shard {} in {} (format {}{state})\n  postings: {}\n  digest:   {}\n{}",
        shard.share,
        shard.path.display(),
        shard.format,
        shard.postings.join(", "),
        shard.digest,
        figures(shard.projects, &shard.counts, shard.index_bytes),
    ))
}

fn figures(projects: usize, counts: &Counts, index_bytes: u64) -> String {
    let mut text = format!(
        "  projects: {}\n  files:    {} ({})\n  methods:  {} ({} distinct, with {} statements)\n  size:     {}",
        HumanCount(projects as u64),
        HumanCount(counts.files),
        DecimalBytes(counts.source_bytes),
        HumanCount(counts.methods),
        HumanCount(counts.stored_methods),
        HumanCount(counts.statements),
        DecimalBytes(index_bytes),
    );
    let oddities = [
        ("files parsed in part", counts.partly_parsed_files),
        ("files cut at the size limit", counts.oversized_files),
        ("files not in UTF-8", counts.not_utf8_files),
        ("files that could not be read", counts.unreadable_files),
        ("methods left out for their size", counts.oversized_methods),
    ];
    for (what, count) in oddities.into_iter().filter(|&(_, count)| count > 0) {
        text += &format!("\n  {what}: {}", HumanCount(count));
    }
    text
}

fn note_missing(shards: &[ShardStats]) {
    if let Some(missing) = missing_shards(
        shards
            .iter()
            .map(|shard| (shard.share.number, shard.share.of)),
    ) {
        output::say(output::labelled("note:", &missing));
    }
}

/// Reports on every shard, and then fails if any is damaged.
pub(super) fn verify(shards: &[PathBuf], json: bool) -> Result<Found> {
    let status = StatusLine::new();
    let check = |shard: &PathBuf| {
        status.set(&format!("Verifying {}", shard.display()));
        graft_indexer::verify(shard).and_then(|()| graft_indexer::stats(shard))
    };
    let results: Vec<Result<ShardStats, Problem>> = shards.iter().map(check).collect();
    drop(status);
    let reports = std::iter::zip(shards, &results);
    if json {
        let row = |(path, result): (&PathBuf, &Result<ShardStats, Problem>)| {
            let fault = result.as_ref().err().map(|problem| &problem.cause);
            json!({ "path": path.to_string_lossy(), "intact": result.is_ok(), "fault": fault })
        };
        output::json(&json!({ "shards": reports.map(row).collect::<Vec<_>>() }))?;
    } else {
        output::lines(reports.map(|(path, result)| {
            let verdict = result.as_ref().map_or("damaged", |shard| {
                if shard.finished {
                    "intact"
                } else {
                    "intact, unfinished"
                }
            });
            printable(&format!("{}: {verdict}", path.display()))
        }))?;
    }
    let mut problems: Vec<Problem> = results
        .iter()
        .filter_map(|result| result.clone().err())
        .collect();
    let Some(last) = problems.pop() else {
        note_missing(&results.into_iter().flatten().collect::<Vec<_>>());
        return Ok(Found::Something);
    };
    problems
        .into_iter()
        .for_each(|problem| output::error(&problem.into()));
    Err(last.into())
}
