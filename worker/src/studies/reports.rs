//! `graft study localization` on one project: each report against what its commits changed.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use graft_history::History;
use graft_localize::{
    Document, Inquiry, Level, Past, Report, ReportTechnique, Scores, Snapshot, Touched,
};

use super::finding::{Measured, rounded};
use super::releases::Releases;

pub(super) fn measure(clone: &Path, export: &Path, log: &mut String) -> Result<Vec<Measured>> {
    let (history, reports) = (History::open(clone)?, Report::read_all(export)?);
    let releases = Releases::of(
        &history,
        reports[0].key.split('-').next().unwrap_or_default(),
    )?;
    let tips: Vec<_> = history
        .references()?
        .into_iter()
        .filter(|it| it.0.starts_with("refs/tags/"))
        .map(|it| it.1)
        .chain(history.head())
        .collect();
    let mut past = Past::new(
        Some(History::open(clone)?),
        &tips,
        i64::MIN,
        reports.clone(),
    )?;

    let mut by_version = BTreeMap::new();
    for report in &reports {
        let (fix, opened) = (
            past.fix_of(report, i64::MAX),
            report
                .opened
                .filter(|_| report.resolved.is_some() && !report.versions.is_empty()),
        );
        match opened.and_then(|it| Some((it, releases.for_report(report, it)?))) {
            _ if fix.files.is_empty() => writeln!(
                log,
                "{}: no commit names it and changes the program",
                report.key
            )?,
            None => writeln!(log, "{}: it lacks a date or a version", report.key)?,
            Some((opened, commit)) => by_version
                .entry((commit.time, commit.id))
                .or_insert((commit, Vec::new()))
                .1
                .push((report, opened, fix)),
        }
    }
    let (mut rows, mut parsed) = (Vec::new(), HashMap::new());
    for (commit, cases) in by_version.into_values() {
        let files = history.files(commit)?;
        let parse = |file: &(String, _)| {
            parsed
                .entry(file.clone())
                .or_insert_with(|| {
                    Arc::new(Document::of(
                        file.0.as_ref(),
                        &history.content(file.1).unwrap_or_default(),
                    ))
                })
                .clone()
        };
        let documents: Vec<Arc<Document>> = files.iter().map(parse).collect();
        let snapshots = [Level::File, Level::Method].map(|it| Snapshot::new(&documents, it));
        for (report, opened, fix) in cases {
            let own = judge(&snapshots, &Inquiry::new(report, opened, &mut past), &fix);
            if own.is_empty() {
                writeln!(
                    log,
                    "{}: its version has no method that the fix changes",
                    report.key
                )?;
            }
            rows.extend(own.into_iter().map(|mut it| {
                it.bug = Some(report.key.clone());
                it
            }));
        }
    }
    ensure!(
        !rows.is_empty(),
        "none of the {} reports has dates, a version, and a commit that names it and changes a method",
        reports.len()
    );
    Ok(rows)
}

/// A row for each technique; none if no technique could be right at one of the levels.
fn judge(snapshots: &[Snapshot<'_>; 2], inquiry: &Inquiry<'_>, fix: &Touched) -> Vec<Measured> {
    let mut rows = Vec::new();
    for technique in ReportTechnique::ALL {
        let mut row = Measured::of(technique);
        for (snapshot, (level, name)) in std::iter::zip(
            snapshots,
            [(Level::File, "file"), (Level::Method, "method")],
        ) {
            let scores = technique.score(snapshot, &snapshots[0], inquiry);
            let Some((order, ranks)) = hits(&scores, fix) else {
                return Vec::new();
            };
            let first = ranks.first().copied();
            row = row
                .with(
                    &format!("{name}_ap"),
                    rounded(average_precision(&ranks, fix.at(level).len())),
                )
                .with_some(&format!("{name}_rank"), first)
                .with_some(
                    &format!("{name}_lines"),
                    first.map(|rank| {
                        order[..rank - 1]
                            .iter()
                            .map(|&it| snapshot.lines(it))
                            .sum::<u32>()
                    }),
                )
                .with(&format!("{name}s"), snapshot.len());
        }
        rows.push(row);
    }
    rows
}

/// The modules' order, and the ranks in it of those that were fixed. `None` if there are none to find.
fn hits(scores: &Scores<'_>, fix: &Touched) -> Option<(Vec<usize>, Vec<usize>)> {
    let fixed = Some(scores.modules_in(fix)).filter(|it| !it.is_empty())?;
    let order = scores.order();
    let ranks = order
        .iter()
        .zip(1..)
        .filter(|it| fixed.binary_search(it.0).is_ok())
        .map(|it| it.1)
        .collect();
    Some((order, ranks))
}

/// What the fix changed counts in full, even where the version lacks it.
fn average_precision(ranks: &[usize], fixed: usize) -> f64 {
    let precisions = ranks
        .iter()
        .zip(1..)
        .map(|(&rank, found)| f64::from(found) / rank as f64);
    precisions.fold(0.0, |sum, it| sum + it) / fixed.max(ranks.len()) as f64
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fixed_module_that_is_not_ranked_lowers_the_average_precision() {
        assert_eq!(super::average_precision(&[1, 4], 3), 0.5);
    }
}
