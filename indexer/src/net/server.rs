//! Answers searches over a corpus that this machine holds.

use std::sync::Arc;

use anyhow::Result;
use graft_proto::Listener;
use graft_proto::index::index_server::{Index, IndexServer};
use graft_proto::index::{
    CountRequest, CountResponse, DescribeRequest, DescribeResponse, FindRelativesRequest,
    FindRelativesResponse, SearchRequest, SearchResponse,
};
use graft_search::Corpus;
use tokio::sync::Semaphore;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use super::{DEADLINE, MAX_REQUEST_BYTES, MAX_RESPONSE_BYTES, wire};

/// Serves until the process ends.
pub fn serve(corpus: impl Corpus + 'static, listener: Listener) -> Result<()> {
    let Listener {
        socket,
        server,
        gate,
        ..
    } = listener;
    let service = Service {
        digests: corpus
            .describe()
            .into_iter()
            .map(|shard| shard.digest)
            .collect(),
        corpus: Arc::new(corpus),
        turns: Arc::new(Semaphore::new(2 * rayon::current_num_threads())),
    };
    let index = IndexServer::new(service)
        .max_decoding_message_size(MAX_REQUEST_BYTES)
        .max_encoding_message_size(MAX_RESPONSE_BYTES);
    tokio::runtime::Runtime::new()?.block_on(async {
        let (reporter, health) = tonic_health::server::health_reporter();
        reporter.set_serving::<IndexServer<Service>>().await;
        let incoming =
            TcpIncoming::from(tokio::net::TcpListener::from_std(socket)?).with_nodelay(Some(true));
        let router = server
            .timeout(DEADLINE)
            .add_service(health)
            .add_service(InterceptedService::new(index, gate));
        Ok(router.serve_with_incoming(incoming).await?)
    })
}

struct Service {
    corpus: Arc<dyn Corpus>,
    digests: Vec<String>,
    /// Bounds the queries at work. One that passes its deadline while waiting costs nothing.
    turns: Arc<Semaphore>,
}

impl Service {
    async fn answer<T: Send + 'static>(
        &self,
        digests: &[String],
        work: impl FnOnce(&dyn Corpus) -> Result<T> + Send + 'static,
    ) -> Result<Response<T>, Status> {
        if !digests.is_empty() && digests != self.digests {
            return Err(Status::failed_precondition(
                "it now serves other shards than when this run began",
            ));
        }
        let turn = Arc::clone(&self.turns).acquire_owned().await;
        let corpus = Arc::clone(&self.corpus);
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(corpus.as_ref())
        });
        match done.await {
            Ok(Ok(answer)) => Ok(Response::new(answer)),
            Ok(Err(error)) => Err(Status::failed_precondition(format!("{error:#}"))),
            Err(error) => Err(Status::internal(error.to_string())),
        }
    }
}

#[tonic::async_trait]
impl Index for Service {
    async fn describe(
        &self,
        _: Request<DescribeRequest>,
    ) -> Result<Response<DescribeResponse>, Status> {
        let shards = self
            .corpus
            .describe()
            .into_iter()
            .map(wire::shard_out)
            .collect();
        Ok(Response::new(DescribeResponse { shards }))
    }

    async fn count(
        &self,
        request: Request<CountRequest>,
    ) -> Result<Response<CountResponse>, Status> {
        let request = request.into_inner();
        let (variant, terms) = (
            wire::variant(&request.postings)?,
            wire::terms_in(request.terms),
        );
        let count = move |corpus: &dyn Corpus| {
            let statistics = corpus.statistics(variant, &terms)?;
            Ok(CountResponse {
                documents: statistics.documents,
                frequencies: statistics.frequencies,
            })
        };
        self.answer(&request.digests, count).await
    }

    async fn search(
        &self,
        request: Request<SearchRequest>,
    ) -> Result<Response<SearchResponse>, Status> {
        let request = request.into_inner();
        let (query, top) = (wire::query_in(&request)?, request.top as usize);
        let search = move |corpus: &dyn Corpus| {
            let hits = corpus
                .best(&query, top)?
                .into_iter()
                .map(wire::hit_out)
                .collect();
            Ok(SearchResponse { hits })
        };
        self.answer(&request.digests, search).await
    }

    async fn find_relatives(
        &self,
        request: Request<FindRelativesRequest>,
    ) -> Result<Response<FindRelativesResponse>, Status> {
        let request = request.into_inner();
        let fingerprints = wire::terms_in(request.fingerprints);
        let find = move |corpus: &dyn Corpus| {
            let relatives = corpus
                .relatives(&fingerprints)?
                .into_iter()
                .map(wire::relative_out)
                .collect();
            Ok(FindRelativesResponse { relatives })
        };
        self.answer(&request.digests, find).await
    }
}
