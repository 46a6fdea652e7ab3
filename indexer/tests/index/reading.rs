use std::fs::File;
use std::io::Write;
use std::path::Path;

use graft_indexer::{BuildOptions, well_known_libraries};
use graft_project::Coordinate;
use graft_syntax::MAX_SOURCE_BYTES;
use graft_testkit::{folder, write};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::{Index, search};

const METHOD: &str = "int twice(int count) { return count * 2; }";

fn class() -> String {
    format!("class A {{\n{METHOD}\n")
}

fn archive(path: &Path, files: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn jars_and_zips_are_projects_with_the_licence_they_state() {
    let (corpus, source) = (
        folder(&[("broken.jar", "no zip"), ("docs/notes.txt", "")]),
        class() + "}",
    );
    let pom = "<licenses><license><name>The Apache Software License, Version 2.0</name></license></licenses>";
    archive(
        &corpus.path().join("lib-1.0-sources.jar"),
        &[("a/A.java", &source), ("META-INF/maven/g/lib/pom.xml", pom)],
    );
    let manifest = "Bundle-License: Shop Public\r\n  Licence\r\nBundle-Name: x\r\n";
    archive(
        &corpus.path().join("shop.ZIP"),
        &[
            ("b\\A.java", &source),
            ("__MACOSX/._A.java", "?"),
            ("META-INF/MANIFEST.MF", manifest),
        ],
    );
    let index = Index::empty();
    let built = index.build(&corpus, &BuildOptions::default()).unwrap();
    assert_eq!(
        (built.skipped_projects, built.shard.counts.files),
        (vec!["broken".to_owned(), "docs".to_owned()], 2)
    );
    let origins = search(&index.open(), METHOD).remove(0).origins;
    let origins: Vec<_> = origins
        .iter()
        .map(|it| (&*it.project, &*it.path, it.licence.as_deref().unwrap()))
        .collect();
    assert_eq!(
        origins,
        [
            ("lib-1.0", "a/A.java", "Apache-2.0"),
            ("shop", "b/A.java", "Shop Public Licence")
        ]
    );
}

#[test]
fn odd_files_are_indexed_as_far_as_possible_and_counted() {
    let corpus = folder(&[]);
    let add = |name: &str, bytes: Vec<u8>| write(corpus.path(), &format!("p/{name}.java"), bytes);
    let utf16 = format!("\u{feff}{}}}", class())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    add("Utf16", utf16);
    add("Mark", format!("\u{feff}{}}}", class()).into());
    add("Latin1", [class().as_bytes(), b"int caf\xE9; }"].concat());
    add("Broken", (class() + "void g( { ] }").into());
    add(
        "Deep",
        format!(
            "{}int x = {}1{}; }}",
            class(),
            "(".repeat(5000),
            ")".repeat(5000)
        )
        .into(),
    );
    add(
        "Huge",
        format!(
            "{}{}}}",
            class(),
            format!("// {}\n", "x".repeat(1000)).repeat(MAX_SOURCE_BYTES / 1000)
        )
        .into(),
    );
    add(
        "Table",
        format!(
            "{}String t() {{ return \"{}\"; }} }}",
            class(),
            "x".repeat(200_000)
        )
        .into(),
    );
    add("Binary", (0..=255).cycle().take(5000).collect());
    std::os::unix::fs::symlink(corpus.path(), corpus.path().join("p/loop")).unwrap();

    let index = Index::empty();
    let counts = index
        .build(&corpus, &BuildOptions::default())
        .unwrap()
        .shard
        .counts;
    let oddities = [
        counts.not_utf8_files,
        counts.partly_parsed_files,
        counts.oversized_files,
        counts.oversized_methods,
    ];
    assert_eq!((counts.files, oddities), (8, [3, 4, 1, 1]));
    let found: Vec<_> = search(&index.open(), METHOD)
        .remove(0)
        .origins
        .into_iter()
        .map(|origin| origin.path)
        .collect();
    assert_eq!(
        found,
        ["Broken", "Deep", "Huge", "Latin1", "Mark", "Table", "Utf16"]
            .map(|name| format!("{name}.java"))
    );
}

#[test]
fn a_list_of_libraries_reads_however_it_was_saved() {
    let read = |bytes: &[u8]| {
        let folder = folder(&[]);
        write(folder.path(), "list", bytes);
        let list =
            Coordinate::read_list(&folder.path().join("list")).map_err(|problem| problem.cause)?;
        Ok::<_, String>(
            list.iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let utf16: Vec<u8> = "\u{feff}a.b:c:1.0\r\nd:e:2"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        b"d:e:2\na.b:c:1.0\nd:e:2\n".as_slice(),
        b"\xEF\xBB\xBFa.b:c:1.0\r\n\r\n  d:e:2  # caf\xC3\xA9\r\n",
        b"# caf\xE9\ra.b:c:1.0\rd:e:2",
        b"Group;Artifact;Version\n\"a.b\";\"c\";\"1.0\"\n;;\nd;e;2\n",
        b"The following files have been resolved:\n   a.b:c:jar:1.0:compile -- module c\n   d:e:jar:2:test\n",
        &utf16,
    ] {
        assert_eq!(read(saved).as_deref(), Ok("a.b:c:1.0 d:e:2"), "{}", saved.escape_ascii());
    }
    for wrong in ["a:b", "a:b:${v}", "..:b:1", "a:<b>:1", "a:b:[1,2)"] {
        assert!(
            read(format!("x:y:1\n{wrong}").as_bytes())
                .unwrap_err()
                .contains(&format!("`{wrong}` on line 2"))
        );
    }
    assert!(read(b"# nothing").unwrap_err().contains("names no library"));
    assert!(well_known_libraries().len() >= 500);
}
