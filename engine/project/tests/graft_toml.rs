//! Projects described by `graft.toml`.

use std::path::PathBuf;

use graft_project::{Module, Problem, Workspace};
use graft_testkit::{TempDir, folder, write};

const CLEAN: &str =
    "sources = [\"src/café\"]\ntests = [\"src/test\"]\nclasspath = [\"lib/*.jar\"]\n";

fn project(settings: impl AsRef<[u8]>) -> TempDir {
    let files = [
        "src/café/A.java",
        "src/test/ATest.java",
        "lib/b.jar",
        "lib/a.jar",
        "pom.xml",
    ];
    let project = folder(&files.map(|path| (path, "")));
    write(project.path(), "graft.toml", settings);
    project
}

fn module(settings: impl AsRef<[u8]>) -> Module {
    Workspace::open(project(settings).path())
        .unwrap()
        .project()
        .modules[0]
        .clone()
}

fn problem(project: &TempDir) -> String {
    let error = Workspace::open(project.path()).unwrap_err();
    error.downcast::<Problem>().unwrap().to_string()
}

#[test]
fn every_key_reaches_the_model() {
    let extra = r#"resources = ["lib"]
encoding = "latin1"
compiler_args = ["-parameters"]
jvm_args = ["-Dseparator=\t"]
test_includes = ["**/*Test.java", "com.acme.*"]
test_excludes = ["com.acme.SlowTest"]
[environment]
TZ = "UTC"
"#;
    let jars = vec![PathBuf::from("lib/a.jar"), "lib/b.jar".into()];
    let expected = Module {
        name: "main".into(),
        sources: vec!["src/café".into()],
        tests: vec!["src/test".into()],
        resources: vec!["lib".into()],
        classpath: jars.clone(),
        test_classpath: jars,
        encoding: "ISO-8859-1".into(),
        compiler_args: vec!["-parameters".into()],
        test_compiler_args: vec!["-parameters".into()],
        jvm_args: vec!["-Dseparator=\t".into()],
        environment: [("TZ".into(), "UTC".into())].into(),
        test_includes: vec!["**/*Test".into(), "**/com/acme/*".into()],
        test_excludes: vec!["**/com/acme/SlowTest".into()],
        ..Module::default()
    };
    assert_eq!(module(format!("{CLEAN}{extra}")), expected);
}

#[test]
fn files_saved_by_other_editors_read_like_a_clean_one() {
    let marked = format!("\u{feff}{CLEAN}");
    let variants: [Vec<u8>; 8] = [
        marked.clone().into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.chars().map(|c| c as u8).collect(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.replace('/', "\\").into(),
        CLEAN.replace('/', "\\\\").into(),
        CLEAN.replace("[\"", "[\n\"./").into(),
    ];
    for variant in variants {
        assert_eq!(
            module(&variant),
            module(CLEAN),
            "{}",
            variant.escape_ascii()
        );
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("classpath", "classpth", "line 3: unknown field `classpth`"),
        ("[\"src/test\"]", "\"src/test\"", "line 2: invalid type"),
        ("[\"src/test\"]", "[]", "line 2: the list is empty"),
        ("tests = [\"src/test\"]", "", "missing field `tests`"),
        ("src/test", "tset", "line 2: `tset` matches nothing"),
        ("src/test", "pom.xml", "line 2: `pom.xml` is not a folder"),
        ("src/test", "src/café", "holds both sources and tests"),
        ("src/test", "..", "lies outside the project"),
        ("*.jar", "*.zip", "line 3: `lib/*.zip` matches nothing"),
        ("*.jar", "***", "line 3: `lib/***` is not a valid pattern"),
        (
            "classpath",
            "encoding = \"UTF-9\"\nclasspath",
            "line 3: unknown encoding `UTF-9`",
        ),
        ("classpath", "jdk = \"lib\"\nclasspath", "is not a JDK"),
    ];
    for (right, wrong, expected) in cases {
        let problem = problem(&project(CLEAN.replace(right, wrong)));
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn an_unfit_jdk_is_refused() {
    let project = project(format!("{CLEAN}jdk = \"jdk\""));
    write(project.path(), "jdk/bin/java", "");
    assert!(problem(&project).contains("without a compiler"));
    write(project.path(), "jdk/bin/javac", "");
    write(project.path(), "jdk/release", "JAVA_VERSION=\"1.7.0_80\"\n");
    assert!(problem(&project).contains("is JDK 7"));
    write(project.path(), "jdk/release", "JAVA_VERSION=\"21-ea\"\n");
    assert_eq!(
        Workspace::open(project.path()).unwrap().project().jdk.major,
        21
    );
}

#[test]
fn an_unknown_build_is_shown_the_file_to_write() {
    assert!(problem(&folder(&[])).contains("sources = [\"src\"]"));
    assert!(problem(&folder(&[("build.sbt", "")])).contains("is built by sbt"));
}

#[test]
fn the_compile_classpath_comes_first_for_sources_and_last_for_tests() {
    let project = project(format!("{CLEAN}compile_classpath = [\"old\"]"));
    write(project.path(), "old/A.class", "");
    let workspace = Workspace::open(project.path()).unwrap();
    let module = &workspace.project().modules[0];
    assert!(module.classpath.len() > 1 && module.classpath[0].ends_with("old"));
    assert_eq!(module.test_classpath.last(), module.classpath.first());
}
