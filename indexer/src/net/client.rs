//! A server's shards, seen as a corpus like any other.

use std::error::Error;
use std::time::Duration;

use anyhow::Result;
use graft_project::Problem;
use graft_proto::index::index_client::IndexClient;
use graft_proto::index::{CountRequest, DescribeRequest, FindRelativesRequest};
use graft_proto::{Credentials, Pass, UNTRUSTED, root_cause};
use graft_search::{Corpus, Description, Hit, Query, Relative, Statistics, Term, Variant};
use tokio::runtime::{Builder, Runtime};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status};

use super::{DEADLINE, MAX_RESPONSE_BYTES, problem, wire};

const GREETING_DEADLINE: Duration = Duration::from_secs(15);

type Client = IndexClient<InterceptedService<Channel, Pass>>;

pub(crate) struct Remote {
    url: String,
    shards: Vec<Description>,
    client: Client,
    runtime: Runtime,
}

impl Remote {
    pub(crate) fn connect(url: &str, credentials: &Credentials) -> Result<Self> {
        let (endpoint, pass) = credentials.endpoint(url).map_err(problem)?;
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let channel = runtime.block_on(async { endpoint.connect_lazy() });
        let mut remote = Self {
            url: url.to_owned(),
            shards: Vec::new(),
            client: IndexClient::with_interceptor(channel, pass)
                .max_decoding_message_size(MAX_RESPONSE_BYTES),
            runtime,
        };
        let greeting = remote.call(
            DescribeRequest {},
            GREETING_DEADLINE,
            async |client, request| client.describe(request).await,
        )?;
        remote.shards = greeting
            .shards
            .into_iter()
            .map(|shard| wire::shard_in(shard, url))
            .collect();
        Ok(remote)
    }

    /// Every call only reads, so one that finds its connection gone is safely made once more.
    fn call<Q: Clone, A>(
        &self,
        question: Q,
        deadline: Duration,
        method: impl AsyncFn(&mut Client, Request<Q>) -> Result<Response<A>, Status>,
    ) -> Result<A, Problem> {
        let attempt = async || {
            let mut request = Request::new(question.clone());
            request.set_timeout(deadline);
            method(&mut self.client.clone(), request).await
        };
        let attempts = async {
            match attempt().await {
                Err(status) if status.source().is_some() && !self.shards.is_empty() => {
                    attempt().await
                }
                answer => answer,
            }
        };
        let answer = self
            .runtime
            .block_on(async { tokio::time::timeout(deadline, attempts).await });
        let late = |_| {
            Err(Status::deadline_exceeded(format!(
                "no answer within {} s",
                deadline.as_secs()
            )))
        };
        answer
            .unwrap_or_else(late)
            .map(Response::into_inner)
            .map_err(|status| self.failure(&status))
    }

    fn failure(&self, status: &Status) -> Problem {
        let shares: Vec<String> = self
            .shards
            .iter()
            .map(|shard| format!("{}/{}", shard.share.0, shard.share.1))
            .collect();
        let who = match shares.as_slice() {
            [] => format!("the index at {}", self.url),
            _ => format!("shard {} at {}", shares.join(", "), self.url),
        };
        let why = status
            .source()
            .map_or_else(|| status.message().to_owned(), root_cause);
        match status.code() {
            Code::Unauthenticated => Problem::new(
                format!("{who} refused: {why}"),
                "give its token by --token-file or GRAFT_TOKEN",
            ),
            Code::FailedPrecondition | Code::InvalidArgument | Code::DataLoss => Problem::new(
                format!("{who} could not answer: {why}"),
                "mend the index on that machine, and run again",
            ),
            _ if why.contains("certificate") => {
                Problem::new(format!("{who} is not trusted: {why}"), UNTRUSTED)
            }
            _ => Problem::new(
                format!("{who} is down: {why}"),
                "check that `graft index serve` runs there, and whether it speaks http or https; or leave this --index out",
            ),
        }
    }

    fn digests(&self) -> Vec<String> {
        self.shards
            .iter()
            .map(|shard| shard.digest.clone())
            .collect()
    }
}

impl Corpus for Remote {
    fn describe(&self) -> Vec<Description> {
        self.shards.clone()
    }

    fn statistics(&self, variant: Variant, terms: &[Term]) -> Result<Statistics> {
        let question = CountRequest {
            digests: self.digests(),
            postings: variant.to_string(),
            terms: wire::terms_out(terms),
        };
        let answer = self.call(question, DEADLINE, async |client, request| {
            client.count(request).await
        })?;
        if answer.frequencies.len() != terms.len() {
            return Err(self
                .failure(&Status::data_loss(
                    "it counted other terms than those asked for",
                ))
                .into());
        }
        Ok(Statistics {
            documents: answer.documents,
            frequencies: answer.frequencies,
        })
    }

    fn best(&self, query: &Query, top: usize) -> Result<Vec<Hit>> {
        let answer = self.call(
            wire::query_out(query, top, self.digests()),
            DEADLINE,
            async |client, request| client.search(request).await,
        )?;
        let hits = answer
            .hits
            .into_iter()
            .map(wire::hit_in)
            .collect::<Result<_, _>>();
        Ok(hits.map_err(|status| self.failure(&status))?)
    }

    fn relatives(&self, fingerprints: &[Term]) -> Result<Vec<Relative>> {
        let question = FindRelativesRequest {
            digests: self.digests(),
            fingerprints: wire::terms_out(fingerprints),
        };
        let answer = self.call(question, DEADLINE, async |client, request| {
            client.find_relatives(request).await
        })?;
        Ok(answer
            .relatives
            .into_iter()
            .map(wire::relative_in)
            .collect())
    }
}
