//! A worker's side of the queue: pull, send heartbeats, hand in, and outlast a lost connection.

use std::time::{Duration, Instant};

use graft_proto::coordinator::coordinator_client::CoordinatorClient;
use graft_proto::coordinator::{
    FinishRequest, HeartbeatRequest, Lease, StatusRequest, StatusResponse, TakeRequest, Ticket,
};
use graft_proto::{Credentials, Pass, Refusal, UNTRUSTED, root_cause};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Code, Response, Status};

use crate::server::LONGEST_WAIT;

const CALL_DEADLINE: Duration = Duration::from_secs(LONGEST_WAIT.as_secs() + 25);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const BEATS_PER_LEASE: u32 = 4;

/// What a worker does with its tasks.
pub trait Work {
    /// The affinities that are prepared here.
    fn held(&self) -> Vec<String>;

    /// Returns a word for the outcome, and the result. The future is dropped if the task gets its
    /// result elsewhere. An error means that this worker can run no task, and ends it.
    fn run(
        &self,
        payload: Vec<u8>,
    ) -> impl Future<Output = Result<(String, Vec<u8>), String>> + Send;
}

type Stub = CoordinatorClient<InterceptedService<Channel, Pass>>;

pub struct Client {
    url: String,
    stub: Stub,
    /// How long the coordinator may be out of reach.
    patience: Duration,
}

impl Client {
    /// Must be called within a tokio runtime. Connects at the first call.
    pub fn new(url: &str, credentials: &Credentials, patience: Duration) -> Result<Self, Refusal> {
        let (endpoint, pass) = credentials.endpoint(url)?;
        Ok(Self {
            url: url.to_owned(),
            stub: CoordinatorClient::with_interceptor(
                endpoint.timeout(CALL_DEADLINE).connect_lazy(),
                pass,
            ),
            patience,
        })
    }

    pub async fn status(&self) -> Result<StatusResponse, Refusal> {
        self.insist(|mut stub| async move { stub.status(StatusRequest {}).await })
            .await
    }

    /// Works until every task has its result. Returns how many of them were this worker's.
    pub async fn work(&self, worker: &str, work: &impl Work) -> Result<usize, Refusal> {
        let mut accepted = 0;
        loop {
            let request = &TakeRequest {
                worker: worker.to_owned(),
                held: work.held(),
            };
            let offer = self
                .insist(|mut stub| async move { stub.take(request.clone()).await })
                .await?;
            if offer.finished {
                return Ok(accepted);
            }
            let Some(Lease {
                ticket,
                payload,
                milliseconds,
            }) = offer.lease
            else {
                continue;
            };
            let (outcome, result) = tokio::select! {
                done = work.run(payload) => done.map_err(|why| Refusal::new(why, "run the same release of graft on every machine"))?,
                () = self.beat_while_wanted(&ticket, Duration::from_millis(milliseconds)) => continue,
            };
            let request = &FinishRequest {
                ticket,
                outcome,
                result,
            };
            let answer = self
                .insist(|mut stub| async move { stub.finish(request.clone()).await })
                .await?;
            accepted += usize::from(answer.accepted);
        }
    }

    /// Work goes on while the coordinator is out of reach, since the result may yet be wanted.
    async fn beat_while_wanted(&self, ticket: &Option<Ticket>, lease: Duration) {
        let (mut stub, pause) = (self.stub.clone(), lease / BEATS_PER_LEASE);
        loop {
            tokio::time::sleep(pause).await;
            let beat = stub.heartbeat(HeartbeatRequest {
                ticket: ticket.clone(),
            });
            if matches!(tokio::time::timeout(lease, beat).await, Ok(Ok(answer)) if !answer.get_ref().wanted)
            {
                return;
            }
        }
    }

    async fn insist<T, F>(&self, call: impl Fn(Stub) -> F) -> Result<T, Refusal>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let start = Instant::now();
        loop {
            let status = match call(self.stub.clone()).await {
                Ok(answer) => return Ok(answer.into_inner()),
                Err(status) => status,
            };
            let why = std::error::Error::source(&status)
                .map_or_else(|| status.message().to_owned(), root_cause);
            let advice = match status.code() {
                Code::Unauthenticated => "give its token by --token-file or GRAFT_TOKEN",
                Code::Unimplemented | Code::InvalidArgument | Code::OutOfRange => {
                    "check that this is a `graft coordinator`"
                }
                _ if why.contains("certificate") => UNTRUSTED,
                _ if start.elapsed() >= self.patience => {
                    "check that `graft coordinator` runs there; it ends when its run does"
                }
                _ => {
                    tokio::time::sleep(RETRY_PAUSE).await;
                    continue;
                }
            };
            return Err(Refusal::new(
                format!("cannot work with the coordinator at {}: {why}", self.url),
                advice,
            ));
        }
    }
}
