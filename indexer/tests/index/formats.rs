//! Shards of every released format must open, and give the hits they always gave. A failure here
//! after a change to the tokens means that the change needs a new format.

use std::path::Path;

use graft_search::{Corpus, Variant, fingerprints};
use graft_syntax::SourceFile;

use crate::harness::{open, terms};

const QUERY: &str = "public long total() {
    long total = 0;
    for (Line line : lines) { total += grossPrice(line); }
    return total;
}";

/// `samples/format-1` is an index of four small projects of ours, with the postings k3wmd and ssfix.
#[test]
fn format_1_opens_whole() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/format-1");
    assert_eq!(graft_indexer::verify(&sample.join("shard-1-of-1")), Ok(()));
    let corpus = open(&sample).unwrap();
    let best = |variant| {
        let hits = corpus.search(variant, &terms(variant, QUERY), 2).unwrap();
        hits.iter()
            .map(|hit| {
                format!(
                    "{:.5} {}:{}",
                    hit.score, hit.origins[0].class, hit.origins[0].line
                )
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        best(Variant::K3WMD),
        ["3.64101 invoice.Invoice:24", "1.88156 invoice.Invoice:15"]
    );
    assert_eq!(
        best(Variant::SsFix),
        ["3.34397 invoice.Invoice:24", "3.04855 invoice.Invoice:24"]
    );
    let marks = fingerprints(&SourceFile::parse(format!("class Invoice {{ {QUERY} }}")));
    let relatives = corpus.relatives(&marks).unwrap();
    assert_eq!(
        relatives
            .iter()
            .map(|it| (&*it.project, it.shared))
            .collect::<Vec<_>>(),
        [("invoice", 1)]
    );
}
