//! What was known before a report: recent fixes, and what the fixes of earlier reports changed.

use std::collections::BTreeSet;

use anyhow::Result;
use graft_history::{Change, Commit, History, Id, is_test};
use graft_project::CacheEntry;
use graft_syntax::SourceFile;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::document::name_of;
use super::methods::methods;
use super::report::Report;

/// Raise it when what a commit touched comes out otherwise.
const VERSION: u32 = 1;
/// A commit of more Java files is a move or a reformatting, and tells nothing of methods.
const MOST_FILES: usize = 100;

/// Files as `shop.Cart`, and methods as `shop.Cart Cart#add(int)`. Tests are left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Touched {
    pub files: BTreeSet<String>,
    pub methods: BTreeSet<String>,
}

pub struct Past {
    history: Option<History>,
    commits: Vec<Commit>,
    /// The indexes of the commits that name each report's key.
    links: FxHashMap<String, Vec<usize>>,
    pub reports: Vec<Report>,
    /// By the commit's id.
    touched: FxHashMap<String, Touched>,
    /// With how many commits it held.
    cache: Option<(CacheEntry, usize)>,
}

impl Past {
    /// Of the `history`, the commits that lead to `tips` and were made `since` some time.
    pub fn new(
        history: Option<History>,
        tips: &[Id],
        since: i64,
        reports: Vec<Report>,
    ) -> Result<Self> {
        let commits = history
            .iter()
            .map(|it| it.commits_since(tips.iter().copied(), since))
            .next()
            .transpose()?
            .unwrap_or_default();
        let mut links = FxHashMap::<String, Vec<usize>>::default();
        for (index, commit) in commits.iter().enumerate() {
            keys(&commit.subject).for_each(|it| links.entry(it).or_default().push(index));
        }
        Ok(Self {
            history,
            commits,
            links,
            reports,
            touched: FxHashMap::default(),
            cache: None,
        })
    }

    /// Takes up what earlier runs found out of the commits, and keeps what this one adds.
    pub fn cached(mut self) -> Self {
        let folder = self.history.as_ref().and_then(History::work_tree);
        let entry = folder.and_then(|it| CacheEntry::new("commits", &format!("{VERSION} {it:?}")));
        self.touched = entry
            .as_ref()
            .and_then(|it| postcard::from_bytes(&it.read()?).ok())
            .unwrap_or_default();
        self.cache = entry.map(|it| (it, self.touched.len()));
        self
    }

    /// What the commits that name it, or else a duplicate of it, changed `before` some time.
    pub fn fix_of(&mut self, report: &Report, before: i64) -> Touched {
        let mut all = Touched {
            files: report.fixed_files.iter().cloned().collect(),
            ..Touched::default()
        };
        for key in std::iter::once(&report.key).chain(&report.twins) {
            for index in self
                .links
                .get(&key.to_uppercase())
                .cloned()
                .unwrap_or_default()
            {
                if self.commits[index].time < before {
                    let own = self.touched(index);
                    all.files.extend(own.files);
                    all.methods.extend(own.methods);
                }
            }
            if !all.files.is_empty() {
                break;
            }
        }
        all
    }

    /// The commits that say "fix" or "bug", in a stretch of time; the oldest first.
    pub(super) fn fixes(&mut self, times: std::ops::Range<i64>) -> Vec<(Commit, Touched)> {
        let mut recent: Vec<usize> = (0..self.commits.len())
            .filter(|&it| times.contains(&self.commits[it].time) && self.commits[it].is_fix())
            .collect();
        recent.sort_by_key(|&it| self.commits[it].time);
        recent
            .into_iter()
            .map(|it| (self.commits[it].clone(), self.touched(it)))
            .collect()
    }

    fn touched(&mut self, index: usize) -> Touched {
        let (commit, Some(history)) = (&self.commits[index], &self.history) else {
            return Touched::default();
        };
        if commit.is_cut_off {
            return Touched::default();
        }
        let find_out = || {
            let (mut touched, mut changes) = (
                Touched::default(),
                history.changes(commit).unwrap_or_default(),
            );
            changes.retain(|it| !is_test(&it.path));
            changes
                .iter()
                .filter(|_| changes.len() <= MOST_FILES)
                .for_each(|it| touched.add(it, history));
            touched
        };
        self.touched
            .entry(commit.id.to_string())
            .or_insert_with(find_out)
            .clone()
    }
}

impl Drop for Past {
    fn drop(&mut self) {
        if let Some((entry, _)) = self.cache.as_ref().filter(|it| it.1 < self.touched.len()) {
            // A cache that cannot be written only costs the next run its head start.
            let _ = postcard::to_allocvec(&self.touched).map(|it| entry.write(&it));
        }
    }
}

impl Touched {
    fn add(&mut self, change: &Change, history: &History) {
        let parse = |id: Option<Id>| {
            Some(SourceFile::from_bytes(
                &change.path,
                &history.content(id?)?,
                "UTF-8",
            ))
        };
        let sides = [change.old, change.new].map(parse);
        let [old, new] = sides.each_ref().map(|side| {
            let texts = side.iter().flat_map(|file| {
                let name = name_of(file);
                methods(file)
                    .into_iter()
                    .map(move |it| (format!("{name} {}", it.name), &file.text()[it.span]))
            });
            BTreeSet::from_iter(texts)
        });
        self.files.extend(sides.iter().flatten().map(name_of));
        self.methods
            .extend(old.symmetric_difference(&new).map(|it| it.0.clone()));
    }
}

/// Such as `SHOP-12` and `#12`.
fn keys(subject: &str) -> impl Iterator<Item = String> {
    subject.match_indices(['-', '#']).filter_map(|(at, mark)| {
        let number = subject[at + 1..]
            .split(|it: char| !it.is_ascii_digit())
            .next()
            .filter(|it| !it.is_empty())?;
        let project = subject[..at]
            .rsplit(|it: char| !it.is_ascii_alphanumeric())
            .next()
            .filter(|_| mark == "-");
        Some(format!(
            "{}{mark}{number}",
            project.unwrap_or_default().to_uppercase()
        ))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_subject_names_whole_keys() {
        assert_eq!(
            Vec::from_iter(super::keys("[Shop-12] Round-trip SHOP-123's total (#4)")),
            ["SHOP-12", "SHOP-123", "#4"]
        );
    }
}
