//! A real coordinator on loopback, with workers that misbehave.

use std::path::Path;
use std::time::Duration;

use graft_coordinator::{Coordinator, Ending, Rules, Task};
use graft_proto::Listener;
use graft_proto::coordinator::coordinator_client::CoordinatorClient;
use graft_proto::coordinator::{FinishRequest, HeartbeatRequest, TakeRequest, Ticket};
use tokio::runtime::Runtime;
use tonic::transport::Channel;

const LONG: Duration = Duration::from_secs(60);

struct Rig {
    coordinator: Coordinator,
    stub: CoordinatorClient<Channel>,
    runtime: Runtime,
}

impl Rig {
    fn start(folder: &Path, names: &[&str], lease: Duration) -> Self {
        let task = |name: &&str| Task {
            name: name.to_string(),
            affinity: name.to_string(),
            payload: Vec::new(),
        };
        let listener = Listener::bind("127.0.0.1:0", None, None).unwrap();
        let (url, rules) = (listener.url.clone(), Rules { lease, attempts: 2 });
        let coordinator = Coordinator::start(
            folder,
            "run",
            names.iter().map(task).collect(),
            rules,
            listener,
        )
        .unwrap();
        let runtime = Runtime::new().unwrap();
        Self {
            stub: runtime.block_on(CoordinatorClient::connect(url)).unwrap(),
            coordinator,
            runtime,
        }
    }

    /// Waits for a task.
    fn take(&mut self, worker: &str) -> Ticket {
        let request = TakeRequest {
            worker: worker.to_owned(),
            held: Vec::new(),
        };
        let mut offers = (0..1000).map(|_| {
            self.runtime
                .block_on(self.stub.take(request.clone()))
                .unwrap()
                .into_inner()
        });
        offers.find_map(|offer| offer.lease?.ticket).unwrap()
    }

    fn finish(&mut self, ticket: &Ticket, result: &str) -> bool {
        let request = FinishRequest {
            ticket: Some(ticket.clone()),
            outcome: "done".to_owned(),
            result: result.into(),
        };
        self.runtime
            .block_on(self.stub.finish(request))
            .unwrap()
            .into_inner()
            .accepted
    }

    fn is_wanted(&mut self, ticket: &Ticket) -> bool {
        self.runtime
            .block_on(self.stub.heartbeat(HeartbeatRequest {
                ticket: Some(ticket.clone()),
            }))
            .unwrap()
            .into_inner()
            .wanted
    }

    fn ending(&self, patience: Duration) -> Option<String> {
        let Ending {
            task,
            outcome,
            result,
        } = self.coordinator.next_ending(patience).unwrap()?;
        Some(format!(
            "{task} {outcome} {}",
            String::from_utf8(result).unwrap()
        ))
    }
}

#[test]
fn the_first_result_stands_and_a_late_one_is_dropped() {
    let folder = graft_testkit::folder(&[]);
    let mut rig = Rig::start(folder.path(), &["a"], Duration::from_secs(2));
    let (slow, quick) = (rig.take("slow"), rig.take("quick"));
    assert!(!rig.finish(
        &Ticket {
            run: "another".to_owned(),
            ..quick.clone()
        },
        "stray"
    ));
    assert_eq!(
        [
            rig.finish(&quick, "first"),
            rig.is_wanted(&slow),
            rig.finish(&slow, "late")
        ],
        [true, false, false]
    );
    assert_eq!(
        [rig.ending(LONG), rig.ending(Duration::ZERO)],
        [Some("a done first".to_owned()), None]
    );
}

#[test]
fn a_task_that_keeps_killing_its_workers_is_given_up() {
    let folder = graft_testkit::folder(&[]);
    let mut rig = Rig::start(folder.path(), &["a"], Duration::from_millis(100));
    assert_eq!(
        [rig.take("first").task, rig.take("second").task],
        ["a", "a"]
    );
    assert_eq!(rig.ending(LONG).unwrap(), "a crash ");
}

/// The sample is a queue that has the result of `a` and not that of `b`.
#[test]
fn a_queue_of_format_1_resumes() {
    let folder = graft_testkit::folder(&[]);
    for file in ["conf", "db"] {
        std::fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests/format-1")
                .join(file),
            folder.path().join(file),
        )
        .unwrap();
    }
    let mut rig = Rig::start(folder.path(), &["a", "b"], LONG);
    assert_eq!(
        (rig.ending(LONG).unwrap(), rig.take("worker").task),
        ("a done kept".to_owned(), "b".to_owned())
    );
}
