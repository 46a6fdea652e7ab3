//! Keeps a benchmark's answers out of the search, without ever seeing an answer.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use graft_syntax::{Kind, Node, SourceFile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bag::Bag;
use crate::corpus::{Corpus, Hit, Origin, Relative};
use crate::fingerprint::fingerprints;
use crate::likeness::Likeness;

/// A file is a copy of part of the program if it shares this many fingerprints,
const PLAINLY_SHARED: u32 = 10;
/// or at least this many that make up this share of its own.
const LEAST_SHARED: u32 = 3;
const FILE_SHARE: f64 = 0.25;
/// A folder with this many copies is a shaded package, whose other files may be newer.
const COPIES_IN_FOLDER: usize = 3;
/// A project is another version if its copies make up this share of it, or of the program.
const PROJECT_SHARE: f64 = 0.2;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LeakFilter {
    #[default]
    None,
    /// Drops a method with the faulty one's qualified class and signature.
    Paper,
    /// Also drops other versions of the program, and shaded or renamed copies of its code.
    Strict,
}

impl LeakFilter {
    pub const NAMES: [&str; 3] = ["none", "paper", "strict"];
}

impl fmt::Display for LeakFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for LeakFilter {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [Self::None, Self::Paper, Self::Strict]
            .into_iter()
            .find(|it| it.to_string() == name);
        found.ok_or_else(|| {
            format!("there is no leak filter `{name}`; choose none, paper or strict")
        })
    }
}

/// A filter, set up for one program and one corpus.
#[derive(Debug, Default)]
pub struct LeakGuard {
    filter: LeakFilter,
    versions: FxHashSet<String>,
    /// For each project, the files and folders that it copied.
    copies: FxHashMap<String, FxHashSet<String>>,
}

impl LeakGuard {
    pub fn new(filter: LeakFilter, program: &[SourceFile], corpus: &dyn Corpus) -> Result<Self> {
        let mut guard = Self {
            filter,
            ..Self::default()
        };
        if filter == LeakFilter::Strict {
            let marks = Bag::from(
                program
                    .par_iter()
                    .flat_map_iter(fingerprints)
                    .collect::<Vec<_>>(),
            )
            .distinct();
            let relatives = corpus.relatives(&marks)?;
            for project in relatives.chunk_by(|a, b| a.project == b.project) {
                guard.judge(project, marks.len());
            }
        }
        Ok(guard)
    }

    /// `files` are the relatives in one project.
    fn judge(&mut self, files: &[Relative], of_program: usize) {
        let is_copy = |file: &&Relative| {
            let shared = f64::from(file.shared);
            file.shared >= PLAINLY_SHARED
                || (file.shared >= LEAST_SHARED && shared >= FILE_SHARE * f64::from(file.of_file))
        };
        let copies: Vec<&Relative> = files.iter().filter(is_copy).collect();
        let Some(first) = copies.first() else {
            return;
        };
        let shared: f64 = copies.iter().map(|file| f64::from(file.shared)).sum();
        if shared >= PROJECT_SHARE * first.of_project.min(of_program as u64) as f64 {
            self.versions.insert(first.project.clone());
        }
        let mut per_folder = FxHashMap::<&str, usize>::default();
        copies
            .iter()
            .for_each(|file| *per_folder.entry(folder(&file.path)).or_default() += 1);
        let shaded = per_folder
            .into_iter()
            .filter(|&(_, count)| count >= COPIES_IN_FOLDER);
        let paths = shaded
            .map(|(folder, _)| folder)
            .chain(copies.iter().map(|file| file.path.as_str()));
        self.copies
            .insert(first.project.clone(), paths.map(str::to_owned).collect());
    }

    /// The projects that were taken for versions of the program, sorted.
    pub fn versions(&self) -> Vec<&str> {
        let mut versions: Vec<&str> = self.versions.iter().map(String::as_str).collect();
        versions.sort_unstable();
        versions
    }

    fn is_related(&self, origin: &Origin) -> bool {
        let copied = |paths: &FxHashSet<String>| {
            paths.contains(&origin.path) || paths.contains(folder(&origin.path))
        };
        self.versions.contains(&origin.project)
            || self.copies.get(&origin.project).is_some_and(copied)
    }

    pub fn for_method(&self, faulty: Node<'_>) -> MethodGuard<'_> {
        MethodGuard {
            guard: self,
            class: top_level_class(faulty),
            faulty: Likeness::of(faulty),
        }
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A [`LeakGuard`] that knows the faulty method.
pub struct MethodGuard<'g> {
    guard: &'g LeakGuard,
    class: String,
    faulty: Likeness,
}

impl MethodGuard<'_> {
    /// The origin under which a hit may be used, if any. `method` is the hit's, parsed.
    pub fn admit<'h>(&self, hit: &'h Hit, method: Node<'_>) -> Option<&'h Origin> {
        let same_signature = || method.signature() == self.faulty.signature;
        let is_same_method = |origin: &Origin| {
            let rest = without_versions(&origin.class)
                .strip_prefix(&self.class)
                .map(str::to_owned);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) && same_signature()
        };
        match self.guard.filter {
            LeakFilter::None => hit.origins.first(),
            LeakFilter::Paper => hit.origins.iter().find(|origin| !is_same_method(origin)),
            LeakFilter::Strict => {
                let class_name = self.class.rsplit('.').next().unwrap_or_default();
                let is_leak = |origin: &Origin| {
                    self.guard.is_related(origin)
                        || (origin.class.split('.').any(|part| part == class_name)
                            && same_signature())
                };
                let leaks = hit.origins.iter().any(is_leak)
                    || self.faulty.is_copied_by(&Likeness::of(method));
                hit.origins.first().filter(|_| !leaks)
            }
        }
    }
}

fn top_level_class(method: Node<'_>) -> String {
    let outermost = method
        .ancestors()
        .filter(|node| node.kind() == Kind::Class)
        .last();
    without_versions(&outermost.and_then(Node::body).unwrap_or(method).qualifier())
}

/// Libraries mark a new major release by a number behind the package's name: `shop2.Cart`.
fn without_versions(class: &str) -> String {
    let unnumbered = |part: &'_ str| -> String {
        let is_package = part.starts_with(char::is_lowercase);
        part.trim_end_matches(|c: char| is_package && c.is_ascii_digit())
            .to_owned()
    };
    class
        .split('.')
        .map(unnumbered)
        .collect::<Vec<_>>()
        .join(".")
}
