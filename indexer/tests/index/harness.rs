use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_indexer::{BuildEvent, BuildOptions, Built};
use graft_proto::Credentials;
use graft_search::{Bag, Chunk, Corpus, Federation, Hit, Variant};
use graft_syntax::SourceFile;
use graft_testkit::{TempDir, folder, write};

/// Projects of random methods, drawn from so few parts that copies and ties abound.
pub(crate) fn random_corpus(seed: u64, projects: usize, files: usize) -> TempDir {
    let (corpus, mut random) = (folder(&[]), fastrand::Rng::with_seed(seed));
    for project in 0..projects {
        for file in 0..files {
            let methods: String = (0..8).map(|_| random_method(&mut random)).collect();
            write(
                corpus.path(),
                &format!("p{project}/C{file}.java"),
                format!("class C{file} {{\n{methods}}}\n"),
            );
        }
    }
    corpus
}

pub(crate) fn random_method(random: &mut fastrand::Rng) -> String {
    let statements = [
        "total += count;",
        "if (count > limit) { return limit; }",
        "while (count-- > 0) { total *= 2; log(total); }",
        "name = name.trim();",
        "for (int i = 0; i < count; i++) total += weights[i];",
        "total = Math.max(total, limit);",
    ];
    let body: String = (0..random.usize(1..5))
        .map(|_| format!("    {}\n", random.choice(statements).unwrap()))
        .collect();
    let name = random.choice(["sum", "clampCount", "weigh"]).unwrap();
    format!("  int {name}(int count, String name) {{\n{body}    return total;\n  }}\n")
}

/// Segments of a few files each, and both kinds of postings.
pub(crate) fn small_segments() -> BuildOptions {
    BuildOptions {
        segment_bytes: 20_000,
        postings: vec![Variant::K3WMD, Variant::SsFix],
        ..BuildOptions::default()
    }
}

/// An index in a temporary folder.
pub(crate) struct Index {
    folder: TempDir,
    pub(crate) notes: RefCell<Vec<String>>,
}

impl Index {
    pub(crate) fn empty() -> Self {
        Self {
            folder: folder(&[]),
            notes: RefCell::default(),
        }
    }

    pub(crate) fn of(corpus: impl AsRef<Path>, options: &BuildOptions) -> Self {
        let index = Self::empty();
        index.build(corpus, options).unwrap();
        index
    }

    pub(crate) fn build(&self, corpus: impl AsRef<Path>, options: &BuildOptions) -> Result<Built> {
        let progress = |event: BuildEvent<'_>| {
            if let BuildEvent::Note(note) = event {
                self.notes.borrow_mut().push(note);
            }
        };
        let sources =
            graft_indexer::sources(Some(corpus.as_ref()), self.path(), options.share, &progress)?;
        graft_indexer::build(&sources, self.path(), options, &progress)
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn shard(&self) -> PathBuf {
        self.path().join("shard-1-of-1")
    }

    pub(crate) fn open(&self) -> Federation {
        open(self.path()).unwrap()
    }

    pub(crate) fn has_noted(&self, words: &str) -> bool {
        self.notes.borrow().iter().any(|note| note.contains(words))
    }
}

pub(crate) fn open(path: &Path) -> Result<Federation> {
    graft_indexer::open(
        &[path.display().to_string()],
        &Credentials::default(),
        &|_| {},
    )
}

/// The query for a method, or for a chunk around its first statement.
pub(crate) fn terms(variant: Variant, method: &str) -> Bag {
    let file = SourceFile::parse_member(method);
    let target: Chunk<'_> = variant.target(file.root().statements().next().unwrap());
    variant.terms(&target)
}

pub(crate) fn search(corpus: &dyn Corpus, method: &str) -> Vec<Hit> {
    corpus
        .search(Variant::K3WMD, &terms(Variant::K3WMD, method), 100)
        .unwrap()
}
