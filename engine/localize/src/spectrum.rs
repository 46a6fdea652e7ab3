//! Ranks lines by the tests that ran them (Ochiai), behind the frames of the failures.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use graft_jvm::{Baseline, Line};
use graft_syntax::{Field, Kind, Node, SourceFile};

use crate::ranking::{Evidence, Location, Ranking};

/// Every line that a failing test ran. A line of a stack trace scores above 1, by its position;
/// any other has its Ochiai score.
pub fn rank_by_tests<'a>(
    baseline: &Baseline,
    source: impl Fn(&Path) -> Option<&'a SourceFile>,
) -> Ranking {
    let mut evidence = spectrum(baseline);
    let mut scores: HashMap<Key, f64> = evidence
        .iter()
        .map(|(&line, found)| (line, found.ochiai))
        .collect();
    let failures = baseline.failing().filter_map(|test| test.failure());
    let mut position = 0.0;
    for frame in failures.flat_map(|failure| &failure.frames) {
        let found = evidence.entry(key(frame)).or_default();
        if !found.in_stack_trace {
            found.in_stack_trace = true;
            position += 1.0;
            scores.insert(key(frame), 1.0 + 1.0 / position);
        }
    }
    let locate = |((file, line), evidence): (Key, Evidence)| {
        let path = baseline.files[file as usize].clone();
        Location {
            method: source(&path).and_then(|source| method_at(source, line)),
            score: scores[&(file, line)],
            path,
            line,
            evidence,
            why: None,
        }
    };
    let mut written = HashMap::new();
    evidence.retain(|&(file, line), _| {
        let lines = written
            .entry(file)
            .or_insert_with(|| source(&baseline.files[file as usize]).map(lines_with_code));
        lines
            .as_ref()
            .is_none_or(|it| it.iter().any(|lines| lines.contains(&line)))
    });
    let mut locations: Vec<Location> = evidence.into_iter().map(locate).collect();
    let tests: Vec<String> = baseline
        .failing()
        .map(|test| test.name.to_lowercase())
        .collect();
    locations.sort_by_cached_key(|location| {
        let best_first =
            std::cmp::Reverse((location.score.to_bits(), name_affinity(location, &tests)));
        (best_first, location.path.clone(), location.line)
    });
    Ranking { locations }
}

/// A file's index and a line of it.
type Key = (u32, u32);

fn key(line: &Line) -> Key {
    (line.file, line.line)
}

fn spectrum(baseline: &Baseline) -> HashMap<Key, Evidence> {
    let mut counts = vec![Evidence::default(); baseline.lines.len()];
    for test in &baseline.tests {
        let (failed, passed) = (test.failure().is_some(), test.passed());
        for line in test.covered() {
            counts[line as usize].failing_tests += u32::from(failed);
            counts[line as usize].passing_tests += u32::from(passed);
        }
    }
    let all_failing = baseline.failing().count() as f64;
    let suspicious =
        std::iter::zip(&baseline.lines, counts).filter(|(_, count)| count.failing_tests > 0);
    suspicious
        .map(|(line, count)| {
            let (failing, passing) = (
                f64::from(count.failing_tests),
                f64::from(count.passing_tests),
            );
            // Squared first, so that equal ratios give equal scores and ties stay ties.
            let ochiai = (failing * failing / (all_failing * (failing + passing))).sqrt();
            (key(line), Evidence { ochiai, ..count })
        })
        .collect()
}

/// What javac or Lombok generates is put on the line of a class, an annotation or a bare field.
fn lines_with_code(source: &SourceFile) -> Vec<Range<u32>> {
    let has_code = |node: &Node<'_>| match node.kind() {
        Kind::FieldDeclaration => node.parts().any(|it| it.child(Field::Value).is_some()),
        kind => matches!(
            kind,
            Kind::Method | Kind::Constructor | Kind::Block | Kind::EnumConstant | Kind::Gap
        ),
    };
    let members = source.root().descendants();
    members
        .filter(has_code)
        .map(|it| it.line()..it.line() + it.lines())
        .collect()
}

fn method_at(source: &SourceFile, line: u32) -> Option<String> {
    let method = source.token_at(line)?.enclosing_method()?;
    Some(format!("{}.{}", method.qualifier(), method.signature()))
}

/// Breaks ties: tests tend to be named after the class and the method that they are about.
fn name_affinity(location: &Location, lowercase_tests: &[String]) -> u8 {
    let is_named = |name: Option<&str>| {
        let name = name.unwrap_or_default().to_lowercase();
        name.len() > 2 && lowercase_tests.iter().any(|test| test.contains(&name))
    };
    let class = location.path.file_stem().and_then(|stem| stem.to_str());
    let method = location
        .method
        .as_deref()
        .and_then(|method| method.split('(').next()?.rsplit('.').next());
    2 * u8::from(is_named(class)) + u8::from(is_named(method))
}
