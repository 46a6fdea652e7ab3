//! Rejects candidates without a new class loader. Loading a program costs many times what its
//! test does, so one JVM keeps it loaded, and takes each batch as one class behind a switch.
//!
//! Static state lives on from run to run. So this is only for methods that the test runs afresh
//! each time, it accepts nothing, and a new kind of failure counts only while the unpatched program
//! still fails as it always did.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::lane::selection;
use super::plan::Reach;
use super::prepare::BATCH_SIZE;
use super::trust::{objection, result_of};
use super::{Job, Lane};
use crate::bits::Bits;
use crate::classfile::{ClassFile, merge_copies};
use crate::compiler::Classes;
use crate::jvm::lock;
use crate::runner::{ClassRun, Request, Runner, TestResult};
use crate::verdict::{Effect, Judgement};

/// How much testing on new class loaders it takes to make one more JVM worth its start.
const WORTHWHILE: Duration = Duration::from_millis(400);
const MOST_RESTARTS: usize = 20;
/// The variant that is the unpatched program.
const ORIGINAL: usize = 0;

/// A JVM with probes and an agent.
#[derive(Default)]
pub(super) struct Hot {
    pub(super) jvm: Option<(usize, Runner)>,
    /// Its class loader holds the program with `merged`, and has run this test.
    pub(super) loaded_for: Option<usize>,
    /// The latest batch of each file.
    merged: BTreeMap<u32, Merged>,
    refused: Option<Arc<Classes>>,
    /// Its last run failed just as the unpatched program does.
    is_sound: bool,
    merges: usize,
    spent_elsewhere: Duration,
    restarts: usize,
}

struct Merged {
    batch: Arc<Classes>,
    classes: Classes,
    numbers: Vec<usize>,
    base: usize,
}

/// What a failing test runs when it is repeated on one class loader.
pub(super) struct Repeat {
    again: Bits,
    /// Lines that only its first run needs, or that a static initializer ran.
    once: Bits,
}

/// One candidate of a batch.
#[derive(Clone, Copy)]
pub(super) struct Variant<'a> {
    pub(super) batch: &'a Arc<Classes>,
    pub(super) number: usize,
    pub(super) reach: &'a Reach,
}

impl Lane {
    /// The rejection that a failing test stands behind, if it can be had cheaply.
    pub(super) fn reject_hot(
        &mut self,
        job: &Job,
        variant: &Variant,
        index: usize,
    ) -> Result<Option<Judgement>> {
        let (trust, reach) = (self.trust(job, index)?, variant.reach);
        self.hot.spent_elsewhere += trust.cpu;
        let Some(usual) = trust.alone.filter(|_| {
            self.hot.spent_elsewhere > WORTHWHILE && self.hot.restarts <= MOST_RESTARTS
        }) else {
            return Ok(None);
        };
        let (repeat, method) = (
            self.repeat(job, index)?,
            job.screen.probes(reach.file, reach.lines.clone()),
        );
        if !repeat
            .zip(method)
            .is_some_and(|(it, method)| it.again.meets(&method) && !it.once.meets(&method))
        {
            return Ok(None);
        }
        let test = &job.screen.baseline.tests[index];
        let effect_of =
            |run: &ClassRun| result_of(test, run).map_or(Effect::Unknown, |it| usual.effect_of(it));
        let is_usual =
            |run: Option<ClassRun>| run.is_some_and(|it| effect_of(&it) == Effect::Unchanged);
        if self.hot.loaded_for.is_none() {
            self.hot.merged.clear();
            self.load_hot(job, &Vec::new(), test.details.class.module)?;
        }
        if self.hot.loaded_for.replace(index) != Some(index) {
            self.hot.is_sound = is_usual(self.run_variant(job, ORIGINAL, index)?);
        }
        let Some(key) = self.swap_in(job, variant, index)? else {
            return Ok(None);
        };
        let Some(run) = self.run_variant(job, key, index)? else {
            return Ok(None);
        };
        let effect = effect_of(&run);
        let was_sound = std::mem::replace(&mut self.hot.is_sound, effect == Effect::Unchanged);
        let is_suspect =
            run.tainted || run.leaked || run.results.iter().any(TestResult::may_be_inherited);
        let Some(verdict) =
            objection(test, &run).filter(|_| !is_suspect && effect != Effect::Further)
        else {
            return Ok(None);
        };
        if effect != Effect::Unchanged && !was_sound {
            self.hot.is_sound = is_usual(self.run_variant(job, ORIGINAL, index)?);
            if !self.hot.is_sound {
                self.hot.loaded_for = None;
                self.hot.restarts += 1;
                return Ok(None);
            }
        }
        Ok(Some(Judgement { verdict, effect }))
    }

    /// The value of the switch that selects the variant; `None` if the JVM cannot take it.
    fn swap_in(&mut self, job: &Job, variant: &Variant, index: usize) -> Result<Option<usize>> {
        let (
            hot,
            Variant {
                batch,
                number,
                reach,
            },
        ) = (&mut self.hot, *variant);
        let is_it = |it: &Arc<Classes>| Arc::ptr_eq(it, batch);
        if let Some(known) = hot
            .merged
            .get(&reach.file)
            .filter(|it| is_it(&it.batch) && it.numbers.contains(&number))
        {
            return Ok(Some(known.base + number));
        }
        let Some((_, runner)) = hot
            .jvm
            .as_mut()
            .filter(|_| !hot.refused.as_ref().is_some_and(is_it))
        else {
            return Ok(None);
        };
        hot.merges += 1;
        let mut merged = Merged {
            batch: batch.clone(),
            classes: Vec::new(),
            numbers: Vec::new(),
            base: hot.merges * 2 * BATCH_SIZE,
        };
        for (name, bytes) in batch.iter() {
            let Ok((bytes, numbers)) = merge_copies(bytes, number, merged.base) else {
                return Ok(None);
            };
            merged.classes.push((name.clone(), bytes));
            merged.numbers.extend(numbers);
        }
        if !merged.numbers.contains(&number) {
            return Ok(None);
        }
        let others = hot
            .merged
            .iter()
            .filter(|it| *it.0 != reach.file)
            .map(|it| it.1);
        let all: Classes = others
            .chain([&merged])
            .flat_map(|it| it.classes.iter().cloned())
            .collect();
        let is_taken = if changes_switch_map(job, batch, index) {
            Some(false)
        } else {
            runner.swap(&all)?
        };
        match is_taken {
            Some(true) => {
                return Ok(Some(
                    hot.merged.entry(reach.file).insert_entry(merged).get().base + number,
                ));
            }
            Some(false) => hot.refused = Some(batch.clone()),
            None => hot.lose(),
        }
        Ok(None)
    }

    /// `None` if the test does not repeat its failure on one class loader.
    fn repeat(&mut self, job: &Job, index: usize) -> Result<Option<Arc<Repeat>>> {
        let screen = job.screen;
        if let Some(known) = lock(&screen.learned).repeats.get(&index) {
            return Ok(known.clone());
        }
        let test = &screen.baseline.tests[index];
        let probed =
            screen
                .class_index()?
                .probed(&screen.subject.build, &screen.baseline.lines, test)?;
        self.load_hot(job, &probed, test.details.class.module)?;
        let (first, second) = (
            self.run_variant(job, ORIGINAL, index)?,
            self.run_variant(job, ORIGINAL, index)?,
        );
        let hits = |run: &ClassRun| {
            let mut hits = result_of(test, run)
                .filter(|it| it.place == test.details.place && it.is_bad())?
                .cost
                .hits
                .clone();
            hits.add_all(&run.set_up.hits);
            Some(hits)
        };
        let repeat = first.zip(second).and_then(|(first, second)| {
            let again = hits(&second)?;
            let mut once: Bits = hits(&first)?
                .iter()
                .filter(|&line| !again.contains(line))
                .collect();
            first
                .initializers
                .iter()
                .for_each(|(_, lines)| once.add_all(lines));
            Some(Arc::new(Repeat { again, once }))
        });
        lock(&screen.learned).repeats.insert(index, repeat.clone());
        Ok(repeat)
    }

    fn run_variant(&mut self, job: &Job, key: usize, index: usize) -> Result<Option<ClassRun>> {
        let test = &job.screen.baseline.tests[index];
        let request = Request {
            class: &test.details.class.name,
            tests: selection([test].into_iter()),
            limits: job
                .screen
                .limits(&[index], self.trust(job, index)?.cpu, job.patience),
            stop_at_failure: true,
        };
        self.run_hot(job, key, &request)
    }

    /// Gives the hot JVM a new class loader.
    pub(super) fn load_hot(&mut self, job: &Job, classes: &Classes, module: usize) -> Result<()> {
        self.reset(job)?;
        let mut runner = match self.hot.jvm.take() {
            Some((own, runner)) if own == module => runner,
            _ => {
                let options = [
                    format!(
                        "-javaagent:{}",
                        job.screen.subject.launcher.agent().display()
                    ),
                    format!("-Dgraft.probes={}", job.screen.probe_count()),
                    "-XX:-DontCompileHugeMethods".to_owned(),
                ];
                let sharing = lock(&job.screen.learned).sharing.current;
                self.start(job, module, sharing, &options)?
            }
        };
        runner.load(classes);
        (self.hot.jvm, self.hot.loaded_for) = (Some((module, runner)), None);
        Ok(())
    }

    /// `None` if there is no hot JVM any more.
    pub(super) fn run_hot(
        &mut self,
        job: &Job,
        key: usize,
        request: &Request,
    ) -> Result<Option<ClassRun>> {
        self.reset(job)?;
        // Out of its place while it works, so that a run which is abandoned takes the JVM along.
        let (Some((module, mut runner)), loaded_for) =
            (self.hot.jvm.take(), self.hot.loaded_for.take())
        else {
            return Ok(None);
        };
        runner.select(key);
        let run = runner.run(request, job.cancel)?;
        if run.healthy && !run.tainted {
            (self.hot.jvm, self.hot.loaded_for) = (Some((module, runner)), loaded_for);
        } else {
            self.hot.lose();
        }
        Ok(Some(run))
    }
}

impl Hot {
    pub(super) fn lose(&mut self) {
        (self.jvm, self.loaded_for) = (None, None);
        self.restarts += 1;
    }
}

/// javac numbers an enum's `case`s in a static table, which a swap would not fill again.
fn changes_switch_map(job: &Job, classes: &Classes, index: usize) -> bool {
    let build = &job.screen.subject.build;
    let modules = build.visible(job.screen.baseline.tests[index].details.class.module);
    let map = |bytes: &[u8]| ClassFile::parse(bytes).ok()?.switch_map();
    classes.iter().any(|(name, bytes)| {
        map(bytes).is_some_and(|new| {
            let file = name.replace('.', "/") + ".class";
            let original = modules
                .iter()
                .find_map(|&it| std::fs::read(build.output(it, false).join(&file)).ok());
            original.and_then(|it| map(&it)) != Some(new)
        })
    })
}
