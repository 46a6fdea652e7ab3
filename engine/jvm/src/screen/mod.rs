//! Judges candidates in warm JVMs, at the least cost that is sure of each rejection.

mod forcing;
mod fresh;
mod hot;
mod lane;
mod limits;
mod plan;
mod prepare;
mod sharing;
mod trace;
mod trust;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::baseline::{Baseline, TestClass};
use crate::coverage::ClassIndex;
use crate::jvm::lock;
use crate::subject::Subject;

pub use forcing::{Probe, Trial};
pub(crate) use lane::{Job, Lane};
pub(crate) use limits::Patience;
pub(crate) use prepare::{BATCH_SIZE, Prepared, edited_file};
pub use trace::Trace;

/// What all lanes know and learn.
pub(crate) struct Screen {
    pub(crate) baseline: Baseline,
    classes: Vec<TestClass>,
    /// The indexes of each class's tests.
    siblings: FxHashMap<TestClass, Vec<usize>>,
    learned: Mutex<Learned>,
    pub(crate) subject: Subject,
}

#[derive(Default)]
struct Learned {
    /// Indexes of tests that rejected a candidate, the latest first.
    rejecters: Vec<usize>,
    trust: FxHashMap<usize, trust::Trust>,
    /// Failing tests, each with a place at which it failed both alone and with its class.
    sound_places: FxHashSet<(usize, u32)>,
    repeats: FxHashMap<usize, Option<Arc<hot::Repeat>>>,
    class_index: Option<Arc<ClassIndex>>,
    sharing: sharing::Policy,
}

impl Screen {
    pub(crate) fn new(subject: Subject, baseline: Baseline) -> Screen {
        let mut siblings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, test) in baseline.tests.iter().enumerate() {
            siblings
                .entry(test.details.class.clone())
                .or_default()
                .push(index);
        }
        let classes = subject.build.test_classes();
        Screen {
            baseline,
            classes,
            siblings,
            learned: Mutex::default(),
            subject,
        }
    }

    fn class_index(&self) -> Result<Arc<ClassIndex>> {
        let known = lock(&self.learned).class_index.clone();
        let index =
            known.map_or_else(|| ClassIndex::read(&self.subject.build).map(Arc::new), Ok)?;
        Ok(lock(&self.learned).class_index.insert(index).clone())
    }

    /// The tests of a test's class, itself included.
    fn siblings(&self, test: usize) -> impl Iterator<Item = &crate::TestRun> {
        let indexes = &self.siblings[&self.baseline.tests[test].details.class];
        indexes.iter().map(|&index| &self.baseline.tests[index])
    }
}
