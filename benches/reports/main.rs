//! A first and a later query by a bug report, against `grep` reading the same files.
//!
//! `BENCH_PROJECT` names a project, `BENCH_REPORT` a report on it, and `BENCH_EARLIER` an export of
//! earlier ones. Without them it takes the examples.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;
use std::process::{Command, Stdio};

use common::{Cost, median, setting, timed};

const ROUNDS: usize = 5;

fn cost(command: &mut Command) -> Cost {
    let (status, cost) = timed(libc::RUSAGE_CHILDREN, || {
        command.stdout(Stdio::null()).stderr(Stdio::null()).status()
    });
    assert!(status.is_ok_and(|it| it.success()), "{command:?} failed");
    cost
}

fn main() {
    let written = graft_testkit::folder(&[("report", "The refund of a line leaves out its tax")]);
    let project =
        setting("BENCH_PROJECT").unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    let report = setting("BENCH_REPORT").unwrap_or(written.path().join("report"));
    let grep = || {
        cost(
            Command::new("grep")
                .args(["-ric", "--include=*.java", "class"])
                .arg(&project),
        )
        .wall
    };
    let baseline = median((0..ROUNDS).map(|_| grep()));
    println!("grep: {baseline:.3} s");
    for earlier in std::iter::once(None).chain(setting("BENCH_EARLIER").map(Some)) {
        let round = |_| {
            let (cache, mut query) = (
                graft_testkit::folder(&[]),
                Command::new(env!("CARGO_BIN_EXE_graft")),
            );
            query
                .env("GRAFT_CACHE_DIR", cache.path())
                .arg("localize")
                .arg(&project)
                .arg("--report")
                .arg(&report);
            query.args(earlier.iter().flat_map(|it| [Path::new("--earlier"), it]));
            [cost(&mut query), cost(&mut query)]
        };
        let rounds: Vec<[Cost; 2]> = (0..ROUNDS).map(round).collect();
        for (at, name) in ["first", "later"].into_iter().enumerate() {
            let (wall, cpu) = (
                median(rounds.iter().map(|it| it[at].wall)),
                median(rounds.iter().map(|it| it[at].cpu)),
            );
            let setting = if earlier.is_some() {
                " with earlier reports"
            } else {
                ""
            };
            println!(
                "{name} query{setting}: {wall:.3} s, {cpu:.3} s of CPU, {:.1} times grep",
                wall / baseline
            );
        }
    }
}
