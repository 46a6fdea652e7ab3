//! `graft study localization` on a bug that has both failing tests and a report.

use anyhow::{Context, Result};
use graft_localize::{Level, Ranking, Report, ReportTechnique};
use graft_repair::{Reported, Subject};
use graft_syntax::{NoLibraries, Node};

use super::finding::Measured;
use crate::attempt::Assignment;

const EXTENSIONS: [&str; 4] = ["json", "xml", "md", "txt"];

pub(super) fn measure(assignment: &Assignment) -> Result<Vec<Measured>> {
    let job = &assignment.job;
    let mut files = job
        .conditions
        .reports
        .iter()
        .flat_map(|folder| EXTENSIONS.map(|it| folder.join(format!("{}.{it}", job.bug))));
    let report = Report::read(
        &files
            .find(|it| it.is_file())
            .context("the bug has no report")?,
    )?;
    let (mut subject, answer) = assignment.shelf.claim(job)?.with_answer()?;
    let reported = Reported {
        report,
        earlier: Vec::new(),
        technique: ReportTechnique::Graft,
    };
    // The copy has no git history, which for some datasets would tell the fix.
    let by_report = reported.rank(
        subject.workspace.root(),
        Level::Method,
        usize::MAX,
        false,
        &|_| {},
    )?;

    let name = |it: Node<'_>| format!("{}.{}", it.qualifier(), it.signature());
    let faulty = |subject: &Subject| {
        answer
            .faulty_nodes(&subject.program)
            .into_iter()
            .map(|it| (it.file().path().to_owned(), it.id()))
            .collect::<Vec<_>>()
    };
    let (statements, nodes) = (faulty(&subject), answer.faulty_nodes(&subject.program));
    let methods: Vec<String> = nodes
        .iter()
        .flat_map(|it| it.ancestors())
        .filter(|it| it.kind().is_method())
        .map(name)
        .collect();
    let method_rank = |ranking: &Ranking| {
        ranking
            .locations
            .iter()
            .position(|it| it.method.as_ref().is_some_and(|it| methods.contains(it)))
            .map(|it| it + 1)
    };
    let row = |technique: &str, subject: &Subject| {
        let suspects = subject.clues(&NoLibraries).suspects;
        let statement = suspects
            .iter()
            .position(|it| statements.contains(&(it.node.file().path().to_owned(), it.node.id())));
        Measured::of(technique)
            .with_some(
                "method_rank",
                method_rank(&subject.ranking.clone().at_level(Level::Method)),
            )
            .with_some("statement_rank", statement.map(|it| it + 1))
    };
    let alone = [
        row("spectrum", &subject),
        Measured::of("report").with_some("method_rank", method_rank(&by_report)),
    ];
    subject.heed(&by_report);
    Ok(alone.into_iter().chain([row("fused", &subject)]).collect())
}
