use std::fs;
use std::path::Path;

use graft_sequencer::{Sources, benchmark_packages, prepare, read_samples};
use graft_testkit::{folder, fuzz, write};

/// A task of CodRep, whose line 5 is `old`.
fn task(dataset: &Path, number: usize, package: &str, old: &str, new: &str) {
    let text = format!(
        "{new}\n\npackage {package};\nclass A {{\n  int size;\n  void f() {{\n    {old}\n  }}\n}}\n"
    );
    write(dataset, &format!("Tasks/{number}.txt"), text);
    write(dataset, &format!("Solutions/{number}.txt"), "5");
}

fn targets(path: &Path) -> Vec<String> {
    read_samples(path, 1000)
        .unwrap()
        .iter()
        .map(|it| it.target.concat())
        .collect()
}

#[test]
fn duplicates_benchmarks_and_the_test_set_are_not_trained_on() {
    let work = folder(&[]);
    let [training, test, out] = ["training", "test", "out"].map(|it| work.path().join(it));
    task(&test, 1, "org.jfree", "size = 1;", "size = 2;");
    let tasks = [
        ("a", "size=(1);", "size=(2);"),
        ("a", "size = 3;", "size = 4;"),
        ("a", "size = 3 ;", "size = 4 ;"),
        ("shaded.org.apache.commons.math3", "size = 5;", "size = 6;"),
        ("org.apache.commonsense", "size = 7;", "size = 8; // eight"),
        ("a", "size = 9; // a", "size = 9; // b"),
        ("a", "size = 10;", "size = = ;"),
    ];
    tasks
        .iter()
        .zip(1..)
        .for_each(|((package, old, new), number)| task(&training, number, package, old, new));
    write(&training, "Tasks/8.txt", "no solution\n\n");
    let sources = Sources {
        training: vec![training],
        test: vec![test],
        excluded: benchmark_packages().collect(),
    };
    let yields = prepare(&sources, &out, &|_| {}).unwrap();
    assert_eq!(
        (yields[1].duplicate, yields[1].excluded, yields[1].unfit),
        (2, 1, 3)
    );
    assert_eq!(targets(&out.join("test.jsonl")), ["size=2;"]);
    let mut trained = ["training.jsonl", "validation.jsonl"]
        .map(|it| targets(&out.join(it)))
        .concat();
    trained.sort();
    assert_eq!(trained, ["size=4;", "size=8;"]);
}

#[test]
fn a_task_reads_the_same_however_it_was_saved() {
    let samples = |save: fn(String) -> Vec<u8>| {
        let work = folder(&[]);
        task(work.path(), 1, "a", "say(\"café\");", "say(\"thé\");");
        let path = work.path().join("Tasks/1.txt");
        fs::write(&path, save(fs::read_to_string(&path).unwrap())).unwrap();
        let sources = Sources {
            training: Vec::new(),
            test: vec![work.path().to_owned()],
            excluded: Vec::new(),
        };
        prepare(&sources, work.path(), &|_| {}).unwrap();
        read_samples(&work.path().join("test.jsonl"), 1000).unwrap()
    };
    let clean = samples(String::into_bytes);
    assert_eq!(clean[0].target.concat(), "say(\"thé\");");
    assert_eq!(
        samples(|it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into_bytes()),
        clean
    );
    assert_eq!(samples(|it| it.chars().map(|it| it as u8).collect()), clean);
}

#[test]
fn a_file_of_samples_is_read_or_refused_with_its_line() {
    let (work, heading) = (folder(&[]), r#"{"graft_samples":1}"#);
    let sample = r#"{"source":["<START_BUG>","a","<END_BUG>"],"target":["b"]}"#;
    let read = |bytes: &[u8]| {
        write(work.path(), "s.jsonl", bytes);
        read_samples(&work.path().join("s.jsonl"), 1000)
            .map(|it| it.len())
            .map_err(|it| it.cause)
    };
    let saved = format!("\u{feff}{heading}\r\n{sample}\r\n\r\n{sample}");
    assert_eq!(read(saved.as_bytes()), Ok(2));
    let faults = [
        (sample.to_owned(), "line 1 is not"),
        (heading.replace('1', "2"), "format 2"),
        (
            format!("{heading}\n{sample}\n{}", &sample[..20]),
            "line 3 is no sample",
        ),
        (
            format!("{heading}\n{}", sample.replace("<END_BUG>", "")),
            "line 2 needs",
        ),
    ];
    for (text, cause) in faults {
        assert!(read(text.as_bytes()).unwrap_err().contains(cause), "{text}");
    }
    fuzz(&[saved.as_bytes()], 300, |bytes| {
        assert!(read(bytes).err().is_none_or(|it| it.contains("s.jsonl")))
    });
}
