//! The queue, served over gRPC.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use graft_proto::Listener;
use graft_proto::coordinator::coordinator_server::{self, CoordinatorServer};
use graft_proto::coordinator::{
    FinishRequest, FinishResponse, HeartbeatRequest, HeartbeatResponse, Lease, StatusRequest,
    StatusResponse, TakeRequest, TakeResponse, Ticket,
};
use tokio::runtime::Runtime;
use tokio::sync::{Notify, oneshot};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::board::{Board, Rules, Task};
use crate::store::{Ending, Store};

/// The outcome of a task whose workers kept dying.
pub const ABANDONED: &str = "crash";
/// How long `Take` waits for a task to come free.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(5);
const MAX_RESULT_BYTES: usize = 64 << 20;

pub struct Coordinator {
    shared: Arc<Shared>,
    endings: mpsc::Receiver<sled::Result<Ending>>,
    _runtime: Runtime,
}

struct Shared {
    run: String,
    board: Mutex<Board>,
    store: Arc<Store>,
    /// Wakes the workers that wait for a task.
    changed: Notify,
    /// When each worker that has yet to hear of the end last spoke.
    workers: Mutex<HashMap<String, Instant>>,
    /// Results on their way to the disk. One that is dropped as a duplicate waits in line too, since
    /// the result that beat it may not have arrived there.
    unflushed: mpsc::Sender<(Option<Ending>, oneshot::Sender<()>)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Coordinator {
    /// Serves those of `tasks` that have no result in `folder` yet. `run` names this set of tasks.
    pub fn start(
        folder: &Path,
        run: &str,
        tasks: Vec<Task>,
        rules: Rules,
        listener: Listener,
    ) -> Result<Self> {
        let (store, mut board) = (Arc::new(Store::open(folder)?), Board::new(tasks, rules));
        let (announce, endings) = mpsc::channel();
        for ending in store.endings() {
            let ending = ending?;
            if let Some(task) = board.open_task(&ending.task) {
                board.finish(task, &ending.outcome);
                announce.send(Ok(ending))?;
            }
        }
        for entry in store.lapses() {
            let (name, count) = entry?;
            board
                .open_task(&name)
                .into_iter()
                .for_each(|task| board.restore_lapses(task, count));
        }
        let (unflushed, waiting) = mpsc::channel();
        let disk = Arc::clone(&store);
        std::thread::spawn(move || flush_in_groups(&disk, &waiting, &announce));
        let shared = Arc::new(Shared {
            run: run.to_owned(),
            board: Mutex::new(board),
            store,
            changed: Notify::new(),
            workers: Mutex::default(),
            unflushed,
        });
        let runtime = Runtime::new()?;
        runtime.block_on(listen(Arc::clone(&shared), listener))?;
        runtime.spawn(expire_leases(Arc::clone(&shared)));
        Ok(Self {
            shared,
            endings,
            _runtime: runtime,
        })
    }

    /// Each task's ending exactly once, and only when it is on disk; those of earlier runs first.
    pub fn next_ending(&self, patience: Duration) -> Result<Option<Ending>> {
        self.endings
            .recv_timeout(patience)
            .ok()
            .transpose()
            .context("cannot write to the queue")
    }

    pub fn status(&self) -> StatusResponse {
        lock(&self.shared.board).status(Instant::now())
    }

    /// Stays until each worker has heard that the run is over, or has been silent for a lease.
    pub fn dismiss_workers(self) {
        let lease = lock(&self.shared.board).rules.lease;
        while lock(&self.shared.workers)
            .values()
            .any(|heard| heard.elapsed() < lease)
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        // Time for the last answer to leave.
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// One write to the disk serves every result that came during the last.
fn flush_in_groups(
    store: &Store,
    waiting: &mpsc::Receiver<(Option<Ending>, oneshot::Sender<()>)>,
    announce: &mpsc::Sender<sled::Result<Ending>>,
) {
    while let Ok(first) = waiting.recv() {
        let group: Vec<_> = std::iter::once(first).chain(waiting.try_iter()).collect();
        let written = group
            .iter()
            .flat_map(|(ending, _)| ending)
            .try_for_each(|ending| store.put_ending(ending));
        if let Err(error) = written.and_then(|()| store.flush()) {
            let _ = announce.send(Err(error));
            return;
        }
        for (ending, durable) in group {
            let _ = (
                ending.map(|ending| announce.send(Ok(ending))),
                durable.send(()),
            );
        }
    }
}

async fn listen(shared: Arc<Shared>, listener: Listener) -> Result<()> {
    let Listener {
        socket,
        mut server,
        gate,
        ..
    } = listener;
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<CoordinatorServer<Shared>>().await;
    let service = CoordinatorServer::from_arc(shared).max_decoding_message_size(MAX_RESULT_BYTES);
    let incoming =
        TcpIncoming::from(tokio::net::TcpListener::from_std(socket)?).with_nodelay(Some(true));
    tokio::spawn(
        server
            .add_service(health)
            .add_service(InterceptedService::new(service, gate))
            .serve_with_incoming(incoming),
    );
    Ok(())
}

async fn expire_leases(shared: Arc<Shared>) {
    let rules = lock(&shared.board).rules;
    loop {
        tokio::time::sleep(rules.lease / 10).await;
        let mut board = lock(&shared.board);
        for (task, lapses) in board.expire(Instant::now()) {
            let name = board.tasks[task].name.clone();
            // A count that is lost only gives the task another try.
            let _ = shared.store.put_lapses(&name, lapses);
            if lapses >= rules.attempts {
                drop(shared.settle(&mut board, Some(task), ABANDONED.to_owned(), Vec::new()));
            }
            shared.changed.notify_waiters();
        }
    }
}

impl Shared {
    /// Gives `task`, if any, its result. The answer comes when all results so far are on disk.
    fn settle(
        &self,
        board: &mut Board,
        task: Option<usize>,
        outcome: String,
        result: Vec<u8>,
    ) -> oneshot::Receiver<()> {
        let ending = task.map(|task| {
            board.finish(task, &outcome);
            Ending {
                task: board.tasks[task].name.clone(),
                outcome,
                result,
            }
        });
        let (durable, answer) = oneshot::channel();
        let _ = self.unflushed.send((ending, durable));
        answer
    }

    fn open_task(&self, board: &Board, ticket: &Ticket) -> Option<usize> {
        board
            .open_task(&ticket.task)
            .filter(|_| ticket.run == self.run)
    }

    fn offer(&self, request: &TakeRequest) -> TakeResponse {
        let mut board = lock(&self.board);
        let lease = board
            .take(&request.worker, &request.held, Instant::now())
            .map(|task| Lease {
                ticket: Some(Ticket {
                    run: self.run.clone(),
                    task: board.tasks[task].name.clone(),
                    worker: request.worker.clone(),
                }),
                payload: board.tasks[task].payload.clone(),
                milliseconds: board.rules.lease.as_millis() as u64,
            });
        TakeResponse {
            finished: board.is_finished(),
            lease,
        }
    }

    fn hear(&self, worker: &str) {
        lock(&self.workers).insert(worker.to_owned(), Instant::now());
    }
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Shared {
    async fn take(&self, request: Request<TakeRequest>) -> Result<Response<TakeResponse>, Status> {
        let request = request.into_inner();
        self.hear(&request.worker);
        let changed = self.changed.notified();
        let mut offer = self.offer(&request);
        if offer.lease.is_none() && !offer.finished {
            let wait = LONGEST_WAIT.min(lock(&self.board).rules.lease / 2);
            let _ = tokio::time::timeout(wait, changed).await;
            offer = self.offer(&request);
        }
        if offer.finished {
            // Nobody is sent home while the last results could still be lost.
            let durable = self.settle(&mut lock(&self.board), None, String::new(), Vec::new());
            durable
                .await
                .map_err(|_| Status::unavailable("the coordinator cannot write to its queue"))?;
            lock(&self.workers).remove(&request.worker);
        }
        Ok(Response::new(offer))
    }

    async fn heartbeat(
        &self,
        request: Request<HeartbeatRequest>,
    ) -> Result<Response<HeartbeatResponse>, Status> {
        let ticket = request.into_inner().ticket.unwrap_or_default();
        self.hear(&ticket.worker);
        let mut board = lock(&self.board);
        let task = self.open_task(&board, &ticket);
        task.into_iter()
            .for_each(|task| board.renew(&ticket.worker, task, Instant::now()));
        Ok(Response::new(HeartbeatResponse {
            wanted: task.is_some(),
        }))
    }

    async fn finish(
        &self,
        request: Request<FinishRequest>,
    ) -> Result<Response<FinishResponse>, Status> {
        let FinishRequest {
            ticket,
            outcome,
            result,
        } = request.into_inner();
        if outcome.contains('\0') {
            return Err(Status::invalid_argument("an outcome is one word"));
        }
        let ticket = ticket.unwrap_or_default();
        self.hear(&ticket.worker);
        let (accepted, durable) = {
            let mut board = lock(&self.board);
            let task = self.open_task(&board, &ticket);
            let durable = self.settle(&mut board, task, outcome, result);
            if board.is_finished() {
                self.changed.notify_waiters();
            }
            (task.is_some(), durable)
        };
        durable
            .await
            .map_err(|_| Status::unavailable("the coordinator cannot write to its queue"))?;
        Ok(Response::new(FinishResponse { accepted }))
    }

    async fn status(&self, _: Request<StatusRequest>) -> Result<Response<StatusResponse>, Status> {
        Ok(Response::new(lock(&self.board).status(Instant::now())))
    }
}
