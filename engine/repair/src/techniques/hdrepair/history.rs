//! How often past fixes made each kind of change.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use graft_history::{History, is_test};
use graft_syntax::{Difference, Node, SourceFile, differences};

/// A commit that changes more is unlikely to be one fix.
const MOST_DIFFERENCES: usize = 3;
const MOST_BYTES: usize = 400;

/// What `graft study history` printed for the projects that `docs/baselines.md` lists.
static COUNTS: LazyLock<BTreeMap<&str, f64>> = LazyLock::new(|| {
    let rows = include_str!("history.tsv")
        .lines()
        .filter_map(|it| it.split_once('\t'));
    rows.filter_map(|(count, kind)| Some((kind, count.parse().ok()?)))
        .collect()
});

/// The mean count of the changes from `old` to `new`. A kind that no fix made still has a chance.
pub(super) fn frequency(old: Node<'_>, new: Node<'_>) -> f64 {
    let changes = differences(old, new);
    let counts = changes
        .iter()
        .filter_map(|it| COUNTS.get(it.kind().as_str()));
    1.0 + counts.sum::<f64>() / changes.len().max(1) as f64
}

/// Counts the kinds of change in the small fixes of one file each; the commonest first.
pub fn kinds_of_fixes(repositories: &[PathBuf]) -> Result<Vec<(String, usize)>> {
    let (mut counts, mut seen) = (BTreeMap::<String, usize>::new(), HashSet::new());
    for repository in repositories {
        let history = History::open(repository)?;
        for commit in history
            .commits(history.head())?
            .iter()
            .filter(|it| it.is_fix())
        {
            let mut changes = history.changes(commit)?;
            changes.retain(|it| !is_test(&it.path));
            let [change] = &changes[..] else { continue };
            let read = |id: Option<_>| history.content(id?);
            let Some((old, new)) = read(change.old)
                .zip(read(change.new))
                .filter(|_| seen.insert((change.old, change.new)))
            else {
                continue;
            };
            if old.len().abs_diff(new.len()) > MOST_BYTES {
                continue;
            }
            let [old, new] =
                [old, new].map(|it| SourceFile::from_bytes(&change.path, &it, "UTF-8"));
            let found = differences(old.root(), new.root());
            let is_in_code = |it: &Difference<'_, '_>| it.within.0.enclosing_method().is_some();
            if found.len() <= MOST_DIFFERENCES && found.iter().all(is_in_code) {
                found
                    .iter()
                    .for_each(|it| *counts.entry(it.kind()).or_default() += 1);
            }
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|it| std::cmp::Reverse(it.1));
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_counts_are_of_the_kinds_that_changes_have() {
        let of = |old: &str, new: &str| {
            let [old, new] =
                [old, new].map(|it| SourceFile::parse_member(&format!("void f() {{ {it} }}")));
            frequency(old.root(), new.root())
        };
        assert!(of("g(a);", "g(b);") > 10.0);
        assert_eq!(of("x = a >>> b;", "x = a % b;"), 1.0);
    }
}
