//! Between the search's types and the wire's. What arrives is checked, not trusted.

use graft_proto::index as wire;
use graft_search::{
    Clause, Description, Hit, MAX_CLAUSES, Origin, Query, Relative, StoredMethod, Term, Variant,
};
use tonic::Status;

pub(super) fn variant(name: &str) -> Result<Variant, Status> {
    name.parse().map_err(Status::invalid_argument)
}

pub(super) fn terms_out(terms: &[Term]) -> Vec<u64> {
    terms.iter().map(|term| term.0).collect()
}

pub(super) fn terms_in(terms: Vec<u64>) -> Vec<Term> {
    terms.into_iter().map(Term).collect()
}

pub(super) fn shard_out(shard: Description) -> wire::Shard {
    wire::Shard {
        digest: shard.digest,
        number: shard.share.0,
        of: shard.share.1,
        postings: shard.variants.iter().map(Variant::to_string).collect(),
    }
}

/// Postings that a later release added are passed over.
pub(super) fn shard_in(shard: wire::Shard, url: &str) -> Description {
    Description {
        location: url.to_owned(),
        digest: shard.digest,
        share: (shard.number, shard.of),
        variants: shard
            .postings
            .iter()
            .filter_map(|name| name.parse().ok())
            .collect(),
    }
}

pub(super) fn query_out(query: &Query, top: usize, digests: Vec<String>) -> wire::SearchRequest {
    let clause = |clause: &Clause| wire::Clause {
        term: clause.term.0,
        occurrences: clause.occurrences,
        frequency: clause.frequency,
    };
    wire::SearchRequest {
        digests,
        postings: query.variant.to_string(),
        documents: query.documents,
        clauses: query.clauses.iter().map(clause).collect(),
        top: top.try_into().unwrap_or(u32::MAX),
    }
}

pub(super) fn query_in(request: &wire::SearchRequest) -> Result<Query, Status> {
    let occurrences: u64 = request
        .clauses
        .iter()
        .map(|clause| u64::from(clause.occurrences))
        .sum();
    if occurrences > MAX_CLAUSES.into() {
        return Err(Status::invalid_argument(format!(
            "a query may have {MAX_CLAUSES} clauses at most"
        )));
    }
    let clause = |clause: &wire::Clause| Clause {
        term: Term(clause.term),
        occurrences: clause.occurrences,
        frequency: clause.frequency,
    };
    Ok(Query {
        variant: variant(&request.postings)?,
        documents: request.documents,
        clauses: request.clauses.iter().map(clause).collect(),
    })
}

pub(super) fn hit_out(hit: Hit) -> wire::Hit {
    let origin = |Origin {
                      project,
                      path,
                      line,
                      class,
                      licence,
                  }| wire::Origin {
        project,
        path,
        line,
        class,
        licence,
    };
    wire::Hit {
        score: hit.score,
        key: hit.key,
        text: hit.method.text,
        name_codes: hit.method.name_codes,
        start: hit.span.start,
        end: hit.span.end,
        origins: hit.origins.into_iter().map(origin).collect(),
    }
}

pub(super) fn hit_in(hit: wire::Hit) -> Result<Hit, Status> {
    if hit.origins.is_empty() || !hit.score.is_finite() {
        return Err(Status::data_loss("a hit has no origin or no score"));
    }
    let origin = |wire::Origin {
                      project,
                      path,
                      line,
                      class,
                      licence,
                  }| Origin {
        project,
        path,
        line,
        class,
        licence,
    };
    Ok(Hit {
        score: hit.score,
        key: hit.key,
        method: StoredMethod {
            text: hit.text,
            name_codes: hit.name_codes,
        },
        span: hit.start..hit.end,
        origins: hit.origins.into_iter().map(origin).collect(),
    })
}

pub(super) fn relative_out(relative: Relative) -> wire::Relative {
    let Relative {
        project,
        path,
        shared,
        of_file,
        of_project,
    } = relative;
    wire::Relative {
        project,
        path,
        shared,
        of_file,
        of_project,
    }
}

pub(super) fn relative_in(relative: wire::Relative) -> Relative {
    let wire::Relative {
        project,
        path,
        shared,
        of_file,
        of_project,
    } = relative;
    Relative {
        project,
        path,
        shared,
        of_file,
        of_project,
    }
}
