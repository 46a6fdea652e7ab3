use std::fs;

use graft_indexer::{BuildOptions, Share};
use graft_search::Variant;
use graft_testkit::{folder, write};

use crate::harness::{Index, random_corpus, search, small_segments};

const NEW: &str = "long halve(long amount) { return amount / 2; }";

fn add_project(corpus: &std::path::Path, path: &str) {
    write(corpus, path, format!("class N {{\n{NEW}\n}}"));
}

#[test]
fn a_new_project_is_added_without_touching_the_old() {
    let corpus = random_corpus(1, 3, 8);
    let index = Index::of(&corpus, &small_segments());
    let written = || {
        fs::metadata(index.shard().join("segment-00001/catalog"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = written();
    assert_eq!(
        index
            .build(&corpus, &small_segments())
            .unwrap()
            .added_projects,
        0
    );
    add_project(corpus.path(), "a-new-one/N.java");
    let built = index.build(&corpus, &BuildOptions::default()).unwrap();
    assert_eq!(
        (built.added_projects, built.shard.projects, written()),
        (1, 4, before)
    );
    assert_eq!(
        search(&index.open(), NEW),
        search(&Index::of(&corpus, &small_segments()).open(), NEW)
    );
}

#[test]
fn a_changed_project_is_indexed_again() {
    let corpus = random_corpus(2, 4, 8);
    let index = Index::of(&corpus, &small_segments());
    add_project(corpus.path(), "p3/C0.java");
    let rebuilt = index.build(&corpus, &small_segments()).unwrap();
    assert!(index.has_noted("p3 has changed") && rebuilt.added_projects < 4);
    assert_eq!(
        rebuilt.shard.digest,
        Index::empty()
            .build(&corpus, &small_segments())
            .unwrap()
            .shard
            .digest
    );
}

#[test]
fn a_rebuild_never_drops_a_project_that_it_cannot_read_again() {
    let corpus = random_corpus(3, 2, 1);
    let index = Index::of(&corpus, &small_segments());
    let other = folder(&[]);
    add_project(other.path(), "p0/N.java");
    let error = index
        .build(&other, &small_segments())
        .unwrap_err()
        .to_string();
    assert!(error.contains("such as p1"), "{error}");
    assert_eq!(graft_indexer::stats(&index.shard()).unwrap().projects, 2);
}

#[test]
fn other_settings_for_the_same_index_are_refused() {
    let corpus = random_corpus(4, 2, 1);
    let index = Index::of(&corpus, &BuildOptions::default());
    let refusal = |options| index.build(&corpus, &options).unwrap_err().to_string();
    assert!(
        refusal(BuildOptions {
            postings: vec![Variant::SsFix],
            ..small_segments()
        })
        .contains("k3wmd, not ssfix")
    );
    assert!(
        refusal(BuildOptions {
            share: Share { number: 1, of: 2 },
            ..small_segments()
        })
        .contains("I/1, not I/2")
    );
    let lock = fs::File::create(index.shard().join("build.lock")).unwrap();
    lock.lock().unwrap();
    assert!(refusal(BuildOptions::default()).contains("another build"));
}

#[test]
fn a_lost_manifest_costs_no_project_and_no_postings() {
    let corpus = random_corpus(5, 2, 1);
    let index = Index::of(&corpus, &small_segments());
    fs::remove_file(index.shard().join("manifest.json")).unwrap();
    let error = index
        .build(random_corpus(5, 1, 1), &BuildOptions::default())
        .unwrap_err()
        .to_string();
    assert!(error.contains("such as p1"), "{error}");
    assert_eq!(
        index
            .build(&corpus, &BuildOptions::default())
            .unwrap()
            .shard
            .postings,
        ["k3wmd", "ssfix"]
    );
}
