//! A JVM that runs tests. `RunnerMain.java` is the other end.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use graft_project::{Copy, TestFilter};

use crate::bits::Bits;
use crate::compiler::Classes;
use crate::events::Events;
use crate::jvm::{Cancel, Jvm, Launch, Launcher, Received};
use crate::probing::{Observation, Plan};
use crate::verdict::Verdict;
use crate::wire::{Message, Reader};

const ISOLATE: usize = 1;
const LOAD: usize = 2;
const RUN: usize = 3;
const DESCRIBE: usize = 4;
const ROSTER: usize = 5;
const SWAP: usize = 6;
const SELECT: usize = 7;
const PLAN: usize = 8;

/// Beyond the JVM's own watch, for when it is too wedged to keep one.
const GRACE: Duration = Duration::from_secs(60);

pub(crate) struct Runner(Jvm);

/// What one test may take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// CPU time without a step in the test's own code.
    pub(crate) stall: Duration,
    pub(crate) cpu: Duration,
    /// Time asleep or blocked.
    pub(crate) waiting: Duration,
}

/// Some tests of one class, by key.
#[derive(Debug, Clone)]
pub(crate) enum Tests {
    Only(Vec<String>),
    AllBut(Vec<String>),
}

pub(crate) struct Request<'a> {
    pub(crate) class: &'a str,
    pub(crate) tests: Tests,
    pub(crate) limits: Limits,
    pub(crate) stop_at_failure: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
    TimedOut,
    #[default]
    Exited,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TestResult {
    /// Empty for the class itself.
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) cost: Cost,
    pub(crate) exception: String,
    pub(crate) message: String,
    /// Stands for the lines of test code on its stack.
    pub(crate) place: u32,
    /// Classes and lines.
    pub(crate) stack: Vec<(String, u32)>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Cost {
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) hits: Bits,
}

/// What running one class gave.
#[derive(Debug, Default)]
pub(crate) struct ClassRun {
    pub(crate) results: Vec<TestResult>,
    /// What ran outside the tests: all its hits, and the times of its longest stretch.
    pub(crate) set_up: Cost,
    /// The lines that each class's static initializer ran.
    pub(crate) initializers: Vec<(u32, Bits)>,
    pub(crate) unloadable: Option<String>,
    /// The JVM can take more work.
    pub(crate) healthy: bool,
    /// A failure may be due to what an earlier candidate did to this JVM.
    pub(crate) tainted: bool,
    /// A shared library looked for a class that it cannot see.
    pub(crate) leaked: bool,
    /// How many classes of libraries the candidate's loader has defined.
    pub(crate) library_classes: u32,
    pub(crate) retained_megabytes: u32,
    pub(crate) probed: Observation,
}

impl Limits {
    pub(crate) fn flat(cpu: Duration) -> Limits {
        Limits {
            stall: cpu,
            cpu,
            waiting: cpu,
        }
    }
}

impl TestResult {
    pub(crate) fn is_bad(&self) -> bool {
        !matches!(self.status, Status::Passed | Status::Skipped)
    }

    /// It was ended from outside, by us or by JUnit's timeout, or it ended the JVM.
    pub(crate) fn never_returned(&self) -> bool {
        matches!(self.status, Status::TimedOut | Status::Exited) || self.met_junit_timeout()
    }

    pub(crate) fn met_junit_timeout(&self) -> bool {
        let phrases = [" timed out after ", " didn't finish within the time-out "];
        self.status == Status::Failed && phrases.iter().any(|it| self.message.contains(it))
    }

    /// Whether what an earlier candidate left in the JVM could explain it: a thread that exits, a
    /// full heap, an open port or a held lock.
    pub(crate) fn may_be_inherited(&self) -> bool {
        self.rejection() == Verdict::Crash
            || ["BindException", "OverlappingFileLockException"]
                .iter()
                .any(|it| self.exception.ends_with(it))
    }

    pub(crate) fn rejection(&self) -> Verdict {
        match self.status {
            Status::Exited => Verdict::Crash,
            _ if self.never_returned() => Verdict::Timeout,
            _ if self.exception == "java.lang.OutOfMemoryError" => Verdict::Crash,
            _ => Verdict::Fails {
                test: self.name.clone(),
            },
        }
    }
}

/// The working directory, options and environment of a module's tests in one copy.
pub(crate) fn launch_in(copy: &Copy, module: usize) -> Launch {
    let module = &copy.project().modules[module];
    let picks_collector =
        (module.jvm_args.iter()).any(|it| it.starts_with("-XX:+Use") && it.ends_with("GC"));
    let collector = (!picks_collector).then(|| "-XX:+UseSerialGC".to_owned());
    Launch {
        directory: copy.root().join(&module.directory),
        options: collector
            .into_iter()
            .chain(module.jvm_args.iter().cloned())
            .chain(filter_properties(&module.test_filter))
            .collect(),
        classpath: Vec::new(),
        environment: module.environment.clone(),
        // A test may remove the copy's own folder, and that must not end the sandbox.
        confined_to: copy.root().parent().map(PathBuf::from),
    }
}

/// As `Filter.java` reads them.
fn filter_properties(filter: &TestFilter) -> impl Iterator<Item = String> {
    let frameworks: Vec<_> = filter
        .frameworks
        .iter()
        .map(|it| format!("{it:?}"))
        .collect();
    let properties = [
        ("frameworks", frameworks.join(",")),
        ("groups", filter.groups.clone()),
        ("excludedGroups", filter.excluded_groups.clone()),
        ("names", filter.names.join("|")),
        ("excludedNames", filter.excluded_names.join("|")),
    ];
    properties
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(name, value)| format!("-Dgraft.{name}={value}"))
}

impl Runner {
    /// `roster` names the classes that run by themselves, and so not as part of a suite.
    pub(crate) fn start(
        launcher: &Launcher,
        launch: &Launch,
        roster: &[&str],
        cancel: &Cancel,
    ) -> Result<Runner> {
        let mut jvm = launcher.start("RunnerMain", launch, cancel)?;
        jvm.send(Message::new(ROSTER).texts(roster));
        Ok(Runner(jvm))
    }

    /// From now on, each `load` defines the classes of `project` and `private` anew.
    pub(crate) fn isolate(&mut self, project: &[PathBuf], private: &[PathBuf], shared: &[PathBuf]) {
        self.0.send(
            Message::new(ISOLATE)
                .texts(project)
                .texts(private)
                .texts(shared),
        );
    }

    pub(crate) fn load(&mut self, patched: &Classes) {
        self.send_classes(LOAD, patched);
    }

    /// Like `load`, but on the same class loader. False if it refuses, `None` if the JVM is lost.
    pub(crate) fn swap(&mut self, patched: &Classes) -> Result<Option<bool>> {
        self.send_classes(SWAP, patched);
        match self.0.receive(GRACE, &Cancel::default())? {
            Received::Reply(reply) => Reader(&reply).flag().map(Some),
            _ => Ok(None),
        }
    }

    /// Sets the switch of merged classes, and undoes what the last run did to the JVM.
    pub(crate) fn select(&mut self, variant: usize) {
        self.0.send(Message::new(SELECT).number(variant));
    }

    /// For the next run alone.
    pub(crate) fn plan(&mut self, plan: &Plan) {
        let mut request = Message::new(PLAN);
        plan.write(&mut request);
        self.0.send(&request);
    }

    fn send_classes(&mut self, kind: usize, patched: &Classes) {
        let mut request = Message::new(kind);
        request.number(patched.len());
        for (name, bytes) in patched {
            request.text(name).bytes(bytes);
        }
        self.0.send(&request);
    }

    pub(crate) fn time_zone_and_locale(&mut self, cancel: &Cancel) -> Result<(String, String)> {
        self.0.send(&Message::new(DESCRIBE));
        let Received::Reply(reply) = self.0.receive(GRACE, cancel)? else {
            bail!("the tests' JVM ended before it ran any test");
        };
        let mut reply = Reader(&reply);
        Ok((reply.text()?, reply.text()?))
    }

    pub(crate) fn run(&mut self, request: &Request, cancel: &Cancel) -> Result<ClassRun> {
        let (Tests::Only(keys) | Tests::AllBut(keys)) = &request.tests;
        let Limits {
            stall,
            cpu,
            waiting,
        } = request.limits;
        let mut message = Message::new(RUN);
        message
            .text(request.class)
            .flag(matches!(request.tests, Tests::Only(_)));
        message.texts(keys).flag(request.stop_at_failure);
        for limit in [stall, cpu, waiting] {
            message.number(limit.as_millis() as usize);
        }
        self.0.send(&message);

        let mut events = Events::new(request);
        loop {
            let ended = match self.0.receive(cpu * 4 + waiting + GRACE, cancel)? {
                Received::Reply(frame) => events.hear(&frame),
                Received::Silence => Some(events.end(Status::TimedOut)),
                Received::Ended => Some(events.end(Status::Exited)),
            };
            if let Some(run) = ended {
                return Ok(run);
            }
        }
    }
}

impl Cost {
    pub(crate) fn absorb(&mut self, other: &Cost) {
        self.wall = self.wall.max(other.wall);
        self.cpu = self.cpu.max(other.cpu);
        self.hits.add_all(&other.hits);
    }
}
