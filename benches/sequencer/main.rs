//! The learned model's beam search and training, on all cores against one.
//!
//! `BENCH_PROJECT` names a folder of Java files, and `BENCH_SAMPLES` a file of samples. Without
//! the first it takes the examples, and without the second it does not train.

#[allow(dead_code, reason = "each benchmark uses a part of it")]
#[path = "../common/mod.rs"]
mod common;

use common::{median, quantile, setting, timed};
use graft_sequencer::{Line, Model, Recipe, Training, read_samples};
use graft_syntax::SourceFile;

const LINES: usize = 40;
const STEPS: usize = 20;

/// The seconds of each line.
fn search(files: &[SourceFile]) -> Vec<f64> {
    let statements = files
        .iter()
        .flat_map(|it| it.root().descendants())
        .filter(|it| it.is_proper_statement());
    let mut statements: Vec<_> = statements.collect();
    fastrand::Rng::with_seed(1).shuffle(&mut statements);
    let (model, lines) = (
        Model::shipped(),
        statements
            .iter()
            .filter_map(|it| Line::at(it.file(), it.line())),
    );
    lines
        .take(LINES)
        .map(|it| timed(libc::RUSAGE_SELF, || model.replacements(&it)).1.wall)
        .collect()
}

/// The seconds of a step, with its share of one checkpoint.
fn train() -> Option<f64> {
    let samples = read_samples(&setting("BENCH_SAMPLES")?, Recipe::SHIPPED.context).unwrap();
    let folder = graft_testkit::folder(&[]);
    let mut training = Training::open(folder.path(), Recipe::SHIPPED, samples).unwrap();
    Some(
        timed(libc::RUSAGE_SELF, || {
            training.advance(STEPS, &drop).unwrap()
        })
        .1
        .wall
            / STEPS as f64,
    )
}

fn main() {
    let project = setting("BENCH_PROJECT").unwrap_or(graft_testkit::checkout().join("examples"));
    let paths = glob::glob(&format!(
        "{}/**/*.java",
        glob::Pattern::escape(&project.to_string_lossy())
    ))
    .unwrap()
    .flatten();
    let files: Vec<_> = paths
        .map(|it| SourceFile::from_bytes(&it, &std::fs::read(&it).unwrap(), "UTF-8"))
        .collect();
    let [(alone, step_alone), (lines, step)] = [1, rayon::current_num_threads()].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| (search(&files), train()))
    });
    let (typical, slowest) = (median(lines.clone()), quantile(lines.clone(), 0.999));
    println!(
        "a line, of {}: {typical:.3} s at the median, {slowest:.3} s at most; {:.2} times one thread's speed",
        lines.len(),
        median(alone) / typical
    );
    if let Some((step, alone)) = step.zip(step_alone) {
        println!(
            "a step of training: {step:.3} s; {:.2} times one thread's speed",
            alone / step
        );
    }
}
