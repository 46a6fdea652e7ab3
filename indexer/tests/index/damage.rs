use std::fs;
use std::path::PathBuf;

use graft_indexer::verify;
use graft_search::{Corpus, Variant, fingerprints};
use graft_syntax::SourceFile;

use crate::harness::{Index, open, random_corpus, random_method, small_segments, terms};

fn files(index: &Index) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(index.shard())
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|it| it.file_type().is_file() && it.file_name() != "build.lock")
        .map(|it| it.into_path())
        .collect()
}

#[test]
fn a_truncated_or_missing_file_names_the_shard_and_is_mended() {
    let corpus = random_corpus(1, 1, 2);
    let index = Index::empty();
    let digest = index
        .build(&corpus, &small_segments())
        .unwrap()
        .shard
        .digest;
    for (number, file) in files(&index).into_iter().enumerate() {
        match fs::read(&file) {
            Ok(bytes) if number % 2 == 0 => fs::write(&file, &bytes[..bytes.len() / 2]).unwrap(),
            Ok(_) => fs::remove_file(&file).unwrap(),
            // sled names its snapshots by their position, which a rebuild may change.
            Err(_) => continue,
        }
        assert!(
            verify(&index.shard())
                .unwrap_err()
                .cause
                .contains("shard-1-of-1 is damaged"),
            "{file:?}"
        );
        assert!(
            open(index.path())
                .err()
                .unwrap()
                .to_string()
                .contains("shard-1-of-1 is damaged")
        );
        assert_eq!(
            index
                .build(&corpus, &small_segments())
                .unwrap()
                .shard
                .digest,
            digest
        );
        assert_eq!(verify(&index.shard()), Ok(()));
    }
}

#[test]
fn any_changed_byte_is_noticed_by_verify_and_crashes_no_search() {
    let index = Index::of(random_corpus(2, 1, 12), &small_segments());
    let (files, mut random) = (files(&index), fastrand::Rng::with_seed(3));
    let mut check = |file: &std::path::Path, sound: &[u8], damaged: &[u8]| {
        // Any other length is refused before a byte is read.
        let mut bytes = damaged.to_vec();
        bytes.resize(sound.len(), 0);
        if bytes == sound {
            return;
        }
        fs::write(file, bytes).unwrap();
        assert!(verify(&index.shard()).is_err(), "{file:?}");
        if let Ok(corpus) = open(index.path()) {
            let method = random_method(&mut random);
            let marks = fingerprints(&SourceFile::parse(format!("class C1 {{ {method} }}")));
            let searches = [Variant::K3WMD, Variant::SsFix]
                .map(|it| corpus.search(it, &terms(it, &method), 500).err());
            for error in searches
                .into_iter()
                .chain([corpus.relatives(&marks).err()])
                .flatten()
            {
                assert!(error.to_string().contains("is damaged"), "{error}");
            }
        }
        fs::write(file, sound).unwrap();
    };
    for file in &files {
        let sound = fs::read(file).unwrap();
        graft_testkit::fuzz(&[&sound], 8, |damaged| check(file, &sound, damaged));
        // Counts and offsets lie at the front.
        let (front, rest) = sound.split_at(sound.len().min(16));
        graft_testkit::fuzz(&[front], 8, |damaged| {
            check(
                file,
                &sound,
                &[&damaged[..damaged.len().min(16)], rest].concat(),
            )
        });
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let corpus = random_corpus(4, 1, 1);
    let index = Index::of(&corpus, &small_segments());
    let manifest = index.shard().join("manifest.json");
    fs::write(&manifest, "{\"format\":99}").unwrap();
    assert!(
        open(index.path())
            .err()
            .unwrap()
            .to_string()
            .contains("upgrade graft")
    );
    assert!(
        index
            .build(&corpus, &small_segments())
            .unwrap_err()
            .to_string()
            .contains("format 99")
    );
    assert_eq!(fs::read_to_string(manifest).unwrap(), "{\"format\":99}");
}
