//! Feeds documents and queries to `LucenePeer.java`.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

use anyhow::{Context, Result, ensure};
use graft_project::Jdk;
use graft_project::process::{Guarded, spawn};
use graft_search::{Bag, Query};

pub(crate) struct Lucene {
    jvm: Guarded,
    input: BufWriter<ChildStdin>,
}

impl Lucene {
    pub(crate) fn start(scratch: &Path) -> Result<Self> {
        let bin = Jdk::find()?.home.join("bin");
        let classpath = std::env::join_paths(
            graft_testkit::jars("lucene")
                .into_iter()
                .chain([scratch.to_owned()]),
        )?;
        let source = graft_testkit::checkout().join("benches/index/LucenePeer.java");
        let mut javac = Command::new(bin.join("javac"));
        ensure!(
            javac
                .arg("-cp")
                .arg(&classpath)
                .arg("-d")
                .arg(scratch)
                .arg(source)
                .status()?
                .success(),
            "javac failed"
        );
        let mut java = Command::new(bin.join("java"));
        java.arg("-cp")
            .arg(classpath)
            .arg("LucenePeer")
            .arg(scratch.join("lucene"));
        let mut jvm = spawn(java.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let input = BufWriter::with_capacity(1 << 20, jvm.stdin.take().context("no pipe")?);
        Ok(Self { jvm, input })
    }

    /// A JVM that has died is noticed when its answers are missing.
    fn send(&mut self, numbers: impl IntoIterator<Item = u64>) {
        let _ = numbers
            .into_iter()
            .try_for_each(|number| self.input.write_all(&number.to_be_bytes()));
    }

    pub(crate) fn add(&mut self, key: u64, terms: &Bag) {
        self.send([1, key, terms.len() as u64]);
        self.send(
            terms
                .counts()
                .flat_map(|(term, count)| std::iter::repeat_n(term.0, count as usize)),
        );
    }

    /// For each query, its milliseconds and its hits' keys.
    pub(crate) fn search(mut self, queries: &[Query], top: usize) -> Result<Vec<(f64, Vec<u64>)>> {
        self.send([0, top as u64, queries.len() as u64]);
        for query in queries {
            self.send([query.documents, query.clauses.len() as u64]);
            self.send(
                query
                    .clauses
                    .iter()
                    .flat_map(|it| [it.term.0, it.occurrences.into(), it.frequency]),
            );
        }
        self.input.flush()?;
        let mut answers = Vec::new();
        for line in BufReader::new(self.jvm.stdout.take().context("no pipe")?).lines() {
            let numbers: Vec<u64> = line?
                .split_whitespace()
                .map(str::parse)
                .collect::<Result<_, _>>()?;
            answers.push((numbers[0] as f64 / 1e6, numbers[1..].to_vec()));
        }
        ensure!(answers.len() == queries.len(), "Lucene did not answer");
        Ok(answers)
    }
}
