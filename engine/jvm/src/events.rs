//! What a JVM reports while it runs one class. The tests share its process, so none of it is trusted.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::bits::Bits;
use crate::probing::Observation;
use crate::runner::{ClassRun, Cost, Request, Status, TestResult};
use crate::wire::Reader;

const STARTED: u32 = 1;
const FINISHED: u32 = 2;
const SET_UP: u32 = 3;
const INITIALIZED: u32 = 4;
const UNLOADABLE: u32 = 5;
const DONE: u32 = 6;
const PROBED: u32 = 7;
/// A source of rows may never end.
const MOST_TESTS: usize = 500_000;

pub(crate) struct Events<'a> {
    request: &'a Request<'a>,
    run: ClassRun,
    /// The test that has started; between tests, the class.
    current: TestResult,
}

impl<'a> Events<'a> {
    pub(crate) fn new(request: &'a Request<'a>) -> Self {
        Events {
            request,
            run: ClassRun::default(),
            current: of_the_class(request),
        }
    }

    /// The whole run, if this was its last event. One that makes no sense counts as a crash.
    pub(crate) fn hear(&mut self, frame: &[u8]) -> Option<ClassRun> {
        match self.read(&mut Reader(frame)) {
            Ok(true) => Some(std::mem::take(&mut self.run)),
            Ok(false) if self.run.results.len() >= MOST_TESTS => Some(self.end(Status::TimedOut)),
            Ok(false) => None,
            Err(_) => Some(self.end(Status::Exited)),
        }
    }

    /// Blames what was running.
    pub(crate) fn end(&mut self, status: Status) -> ClassRun {
        let culprit = std::mem::take(&mut self.current);
        self.run.results.push(TestResult { status, ..culprit });
        self.run.healthy = false;
        std::mem::take(&mut self.run)
    }

    fn read(&mut self, event: &mut Reader) -> Result<bool> {
        let Events {
            request,
            run,
            current,
        } = self;
        match event.number()? {
            STARTED => (current.key, current.name) = (event.text()?, event.text()?),
            FINISHED => {
                read_result(event, current)?;
                let result = std::mem::replace(current, of_the_class(request));
                // JUnit leaves the thread running, where it would slow and confuse later tests.
                let is_last = result.status == Status::Exited
                    || (result.met_junit_timeout() && !request.stop_at_failure);
                run.results.push(result);
                return Ok(is_last);
            }
            SET_UP => run.set_up.absorb(&read_cost(event)?),
            INITIALIZED => run
                .initializers
                .push((event.number()?, Bits::from_bytes(event.bytes()?))),
            PROBED => run.probed = Observation::read(event)?,
            UNLOADABLE => run.unloadable = Some(event.text()?),
            DONE => {
                (run.healthy, run.tainted, run.leaked) =
                    (event.flag()?, event.flag()?, event.flag()?);
                (run.library_classes, run.retained_megabytes) = (event.number()?, event.number()?);
                return Ok(true);
            }
            other => bail!("the unknown event {other}"),
        }
        Ok(false)
    }
}

fn of_the_class(request: &Request) -> TestResult {
    TestResult {
        name: request.class.to_owned(),
        ..TestResult::default()
    }
}

fn read_cost(event: &mut Reader) -> Result<Cost> {
    Ok(Cost {
        wall: Duration::from_micros(event.number()?.into()),
        cpu: Duration::from_micros(event.number()?.into()),
        hits: Bits::from_bytes(event.bytes()?),
    })
}

fn read_result(event: &mut Reader, result: &mut TestResult) -> Result<()> {
    result.status = match event.number()? {
        0 => Status::Passed,
        1 => Status::Failed,
        2 => Status::Skipped,
        3 => Status::TimedOut,
        _ => Status::Exited,
    };
    result.cost = read_cost(event)?;
    (result.exception, result.message) = (event.text()?, event.text()?);
    result.place = event.number()?;
    for _ in 0..event.number()? {
        result.stack.push((event.text()?, event.number()?));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::{Limits, Tests};
    use crate::wire::Message;

    #[test]
    fn a_garbled_event_is_a_crash_of_the_running_test() {
        let request = Request {
            class: "A",
            tests: Tests::AllBut(Vec::new()),
            limits: Limits::flat(Duration::ZERO),
            stop_at_failure: false,
        };
        let mut started = Message::new(STARTED as usize);
        started.text("A#a").text("A#a");
        let mut failed = Message::new(FINISHED as usize);
        failed
            .number(1)
            .number(9)
            .number(9)
            .bytes(&[5])
            .text("E")
            .text("why")
            .number(7)
            .number(1)
            .text("A")
            .number(3);
        let mut done = Message::new(DONE as usize);
        done.flag(true).flag(false).flag(false).number(0).number(0);
        let heard = |frame: &[u8]| {
            let mut events = Events::new(&request);
            [&started.0, frame, &done.0]
                .into_iter()
                .find_map(|it| events.hear(it))
                .unwrap()
        };
        let statuses = |run: &ClassRun| run.results.iter().map(|it| it.status).collect::<Vec<_>>();
        assert_eq!(statuses(&heard(&failed.0)), [Status::Failed]);
        assert_eq!(statuses(&heard(&failed.0[..30])), [Status::Exited]);
        graft_testkit::fuzz(&[&started.0, &failed.0, &done.0], 5000, |frame| {
            let run = heard(frame);
            assert!(run.results.iter().all(|it| it.name == "A#a"));
            assert!(!(run.healthy && statuses(&run).contains(&Status::Exited)));
        });
    }
}
