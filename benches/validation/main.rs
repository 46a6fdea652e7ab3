//! Our validator against cold `javac` plus JUnit, on sharpFix's own patches.
//!
//! `BENCH_PROJECTS` lists JUnit 3 or 4 projects, like `PATH`; by default, two of the examples.
//! `BENCH_DEFECTS4J` is a folder with a Defects4J checkout named like each project, which adds the
//! same check through `defects4j`.

#[path = "../common/mod.rs"]
mod common;
mod peers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use graft_jvm::Verdict;
use graft_project::FileChange;
use graft_repair::{Clues, Preparation, Scene, Subject, Technique};
use graft_search::{Federation, LeakGuard};

use self::common::{Cost, median, setting, timed};
use self::peers::{Cold, defects4j};

const PATCHES: usize = 1000;
/// The peers are too slow to be given every patch.
const COLD_SAMPLE: usize = 24;
const DEFECTS4J_SAMPLE: usize = 3;

fn main() -> Result<()> {
    let examples = || {
        ["contacts", "playlist"]
            .map(|name| graft_testkit::checkout().join("examples").join(name))
            .into()
    };
    let projects: Vec<PathBuf> = setting("BENCH_PROJECTS")
        .map_or_else(examples, |list| std::env::split_paths(&list).collect());
    println!(
        "| Project | Patches | Compile | Ours a second | Cold a second | Ratio | Our CPU each | Cold CPU each | defects4j CPU each | Verdicts compared, all equal |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    projects
        .iter()
        .try_for_each(|project| compare(project).with_context(|| project.display().to_string()))
}

fn compare(project: &Path) -> Result<()> {
    let subject = Subject::prepare(project, &Preparation::default(), &|_| {})?;
    let patches = proposals(&subject)?;
    let (verdicts, _) = screen(&subject, &patches)?;
    // Timed apart, on new JVMs: a plausible patch runs most of the suite, for us and for the peers.
    let rejected = patches
        .iter()
        .zip(&verdicts)
        .filter(|(_, verdict)| !matches!(verdict, Verdict::Plausible));
    let rejected: Vec<FileChange> = rejected.map(|(patch, _)| patch.clone()).collect();
    let (_, ours) = screen(
        &Subject::prepare(project, &Preparation::default(), &|_| {})?,
        &rejected,
    )?;

    let cold = Cold::prepare(&subject)?;
    let sample = |size: usize| {
        patches
            .iter()
            .zip(&verdicts)
            .step_by(patches.len().div_ceil(size))
    };
    let (mut costs, mut equal) = (Vec::new(), 0);
    for (patch, verdict) in sample(COLD_SAMPLE) {
        let (theirs, cost) = timed(libc::RUSAGE_CHILDREN, || cold.verdict(patch));
        let theirs = theirs?;
        ensure!(
            theirs == verdict.name(),
            "cold JVMs say {theirs} where ours say {verdict:?}"
        );
        equal += 1;
        costs.extend((theirs != "plausible").then_some(cost));
    }
    let name = project.file_name().unwrap_or_default();
    let mut through_defects4j = "not run".to_owned();
    if let Some(checkouts) = setting("BENCH_DEFECTS4J") {
        let check =
            |(patch, _): (&FileChange, _)| defects4j(&checkouts.join(name), &subject, patch);
        let costs: Vec<Cost> = sample(DEFECTS4J_SAMPLE).map(check).collect::<Result<_>>()?;
        let cpu = median(costs.iter().map(|cost| cost.cpu));
        through_defects4j = format!("{cpu:.1} s ({:.0}×)", cpu / ours.cpu);
    }
    let cold_wall = median(costs.iter().map(|cost| cost.wall));
    println!(
        "| {} | {} | {} | {:.0} | {:.1} | {:.0}× | {:.1} ms | {:.0} ms | {through_defects4j} | {equal} |",
        name.display(),
        patches.len(),
        verdicts
            .iter()
            .filter(|verdict| !matches!(verdict, Verdict::DoesNotCompile { .. }))
            .count(),
        1.0 / ours.wall,
        1.0 / cold_wall,
        cold_wall / ours.wall,
        ours.cpu * 1e3,
        median(costs.iter().map(|cost| cost.cpu)) * 1e3,
    );
    Ok(())
}

fn proposals(subject: &Subject) -> Result<Vec<FileChange>> {
    let scene = Scene {
        program: &subject.program,
        suspects: &subject.suspects(),
        corpus: &Federation(Vec::new()),
        guard: &LeakGuard::default(),
        note: &|_| {},
        clues: &Clues::at(&[], &graft_syntax::NoLibraries),
    };
    let proposals = (Technique::named("sharpfix")?.propose)(scene).take(PATCHES);
    let patches: Vec<FileChange> = proposals
        .map(|found| Ok(found?.changes().remove(0)))
        .collect::<Result<_>>()?;
    ensure!(!patches.is_empty(), "sharpFix proposes nothing");
    Ok(patches)
}

/// The verdicts, and the mean cost of a patch with the JVMs' start and warm-up in it. Neighbours are
/// compiled together, so no single patch has a cost of its own.
fn screen(subject: &Subject, patches: &[FileChange]) -> Result<(Vec<Verdict>, Cost)> {
    let before = subject.validator.cpu_time();
    let mut queue = subject.validator.queue();
    let (verdicts, cost) = timed(libc::RUSAGE_SELF, || {
        patches
            .iter()
            .for_each(|patch| queue.submit(vec![patch.clone()]));
        patches
            .iter()
            .map(|_| queue.next(None)?.context("a verdict is missing"))
            .collect::<Result<_>>()
    });
    let in_jvms = subject
        .validator
        .cpu_time()
        .saturating_sub(before)
        .as_secs_f64();
    let count = patches.len() as f64;
    Ok((
        verdicts?,
        Cost {
            wall: cost.wall / count,
            cpu: (cost.cpu + in_jvms) / count,
        },
    ))
}
