//! A run's folder and a labels file of every released format must open.

use std::path::Path;

use graft_worker::{Review, RunStatus, Verdict};

#[test]
fn format_1_opens_whole() {
    let (sample, run) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1"),
        graft_testkit::folder(&[]),
    );
    for file in ["experiment.json", "results.csv", "labels.csv"] {
        std::fs::copy(sample.join(file), run.path().join(file)).unwrap();
    }
    let status = RunStatus::of(run.path()).unwrap();
    assert_eq!(
        (
            status.tasks,
            status.outcomes["plausible"],
            status.outcomes["timeout"]
        ),
        (4, 2, 1)
    );
    let review = Review::open(run.path(), Some(run.path().join("labels.csv"))).unwrap();
    let verdicts: Vec<_> = review
        .patches()
        .into_iter()
        .map(|patch| (patch.bug, patch.verdict))
        .collect();
    assert_eq!(
        verdicts,
        [
            ("PASCAL".to_owned(), Verdict::Equivalent),
            ("SIEVE".to_owned(), Verdict::Incorrect)
        ]
    );
}
