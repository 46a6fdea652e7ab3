use std::collections::HashMap;
use std::fs;

use graft_indexer::{BuildOptions, Share};
use graft_search::{Bag, Corpus, Hit, Variant};
use graft_syntax::SourceFile;
use graft_testkit::folder;

use crate::harness::{Index, random_corpus, random_method, search, small_segments, terms};

#[test]
fn hits_and_scores_do_not_depend_on_shards_or_segments() {
    let corpus = random_corpus(1, 9, 6);
    let whole = Index::of(
        &corpus,
        &BuildOptions {
            segment_bytes: u64::MAX,
            ..small_segments()
        },
    );
    let split = Index::empty();
    for number in 1..=3 {
        let built = split
            .build(
                &corpus,
                &BuildOptions {
                    share: Share { number, of: 3 },
                    ..small_segments()
                },
            )
            .unwrap();
        assert!((1..9).contains(&built.shard.projects));
    }
    let (whole, split) = (whole.open(), split.open());
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        let variant = random.choice([Variant::K3WMD, Variant::SsFix]).unwrap();
        let (query, top) = (
            terms(variant, &random_method(&mut random)),
            random.usize(1..60),
        );
        let hits = whole.search(variant, &query, top).unwrap();
        assert!(!hits.is_empty());
        assert_eq!(hits, split.search(variant, &query, top).unwrap());
    }
}

/// The formula as Lucene documents it, worked out the slow way.
fn classic_score(query: &Bag, document: &Bag, all: &[Bag]) -> f64 {
    let held: HashMap<_, _> = document.counts().collect();
    let (mut sum, mut norm, mut matched) = (0.0, 0.0, 0.0);
    for (term, occurrences) in query.counts() {
        let frequency = all
            .iter()
            .filter(|other| other.distinct().contains(&term))
            .count();
        let idf = 1.0 + (all.len() as f64 / (frequency as f64 + 1.0)).ln();
        norm += f64::from(occurrences) * idf * idf;
        if let Some(&count) = held.get(&term) {
            sum += f64::from(occurrences) * f64::from(count).sqrt() * idf * idf;
            matched += f64::from(occurrences);
        }
    }
    // Lucene rounds the length factor down to two bits of mantissa.
    let length = 1.0 / (document.len() as f64).sqrt();
    let step = length.log2().floor().exp2() / 4.0;
    matched / query.len() as f64 * sum * (length / step).floor() * step / norm.sqrt()
}

#[test]
fn scores_are_classic_tf_idf_over_every_copy() {
    let corpus = random_corpus(3, 1, 45);
    let sources = (0..45)
        .map(|file| fs::read_to_string(corpus.path().join(format!("p0/C{file}.java"))).unwrap());
    let files: Vec<_> = sources.map(SourceFile::parse).collect();
    let all: Vec<Bag> = files
        .iter()
        .flat_map(SourceFile::methods)
        .map(|it| terms(Variant::K3WMD, it.text()))
        .collect();
    let method = random_method(&mut fastrand::Rng::with_seed(4));
    let hits = search(
        &Index::of(&corpus, &BuildOptions::default()).open(),
        &method,
    );

    let score = |document: &Bag| classic_score(&terms(Variant::K3WMD, &method), document, &all);
    assert_eq!(hits.len(), 100);
    for hit in hits.iter().step_by(9) {
        let expected = score(&terms(Variant::K3WMD, &hit.method.text));
        assert!(
            (hit.score / expected - 1.0).abs() < 1e-5,
            "{} against {expected}",
            hit.score
        );
    }
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn a_copy_is_stored_once_and_keeps_every_origin() {
    let method = "  int twice(int count) {\n    return count * 2;\n  }";
    let corpus = folder(&[
        (
            "a/LICENSE",
            "Permission is hereby granted, free of charge, to any person",
        ),
        (
            "a/x/A.java",
            &format!("package x;\nclass A {{\n{method}\n}}"),
        ),
        (
            "b/B.java",
            &format!(
                "// SPDX-License-Identifier: EPL-2.0\nclass B {{ class In {{\n\n{method}\n}} }}"
            )
            .replace('\n', "\r\n"),
        ),
        ("c/C.java", &format!("class C {{\n{method}\n}}")),
    ]);
    let index = Index::empty();
    let built = index
        .build(
            &corpus,
            &BuildOptions {
                segment_bytes: 1,
                ..BuildOptions::default()
            },
        )
        .unwrap()
        .shard;
    assert_eq!(
        (
            built.segments,
            built.counts.methods,
            built.counts.stored_methods
        ),
        (3, 3, 1)
    );
    let hits = search(&index.open(), method);
    let origins: Vec<_> = hits[0]
        .origins
        .iter()
        .map(|it| {
            (
                &*it.project,
                &*it.path,
                it.line,
                &*it.class,
                it.licence.as_deref(),
            )
        })
        .collect();
    assert_eq!(
        origins,
        [
            ("a", "x/A.java", 3, "x.A", Some("MIT")),
            ("b", "B.java", 4, "B.In", Some("EPL-2.0")),
            ("c", "C.java", 2, "C", None)
        ]
    );
}

#[test]
fn a_stored_constructor_parses_with_its_files_knowledge() {
    let source = "import java.util.List;\nclass A extends B {\n List<String> names;\n A(int size) {\n  super(size);\n  names.clear();\n }\n}";
    let index = Index::of(folder(&[("a/A.java", source)]), &BuildOptions::default());
    let hit: Hit = search(&index.open(), "A(int size) { super(size); }").remove(0);
    let parsed = hit.parse();
    let clear = parsed
        .root()
        .tokens()
        .find(|token| token.text() == "clear")
        .unwrap();
    assert_eq!(
        (
            parsed.gaps(),
            clear.name().unwrap().jdk,
            Hit::line_of(&hit.origins[0], clear)
        ),
        (0, true, 6)
    );
}

#[test]
fn every_variant_finds_its_own_kind_of_chunk() {
    let method = "void f() {\n open(door);\n int rooms = count(house);\n paint(rooms, colour);\n dry(walls);\n close(door);\n}";
    let options = BuildOptions {
        postings: Variant::all().collect(),
        ..BuildOptions::default()
    };
    let corpus = Index::of(
        folder(&[("a/A.java", &format!("class A {{\n{method}\n}}"))]),
        &options,
    )
    .open();
    let lines = |variant: Variant| {
        let hit = corpus
            .search(variant, &terms(variant, method), 1)
            .unwrap()
            .remove(0);
        let parsed = hit.parse();
        hit.chunk(parsed.methods().next().unwrap()).unwrap().lines()
    };
    assert_eq!(
        Variant::all().map(lines).collect::<Vec<_>>(),
        [7, 7, 7, 1, 2, 3, 4, 5, 3]
    );
}

#[test]
fn postings_that_were_not_built_are_refused() {
    let corpus = Index::of(random_corpus(5, 1, 1), &BuildOptions::default()).open();
    let error = corpus
        .search(Variant::SsFix, &Bag::default(), 1)
        .unwrap_err()
        .to_string();
    assert!(error.contains("--postings ssfix"), "{error}");
}
