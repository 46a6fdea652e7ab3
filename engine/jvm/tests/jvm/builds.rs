//! Settings, libraries and processors.

use std::fs;
use std::path::Path;
use std::process::Command;

use graft_project::Jdk;

use super::*;

/// A JUnit 4 project with more lines in its `graft.toml`.
pub(crate) fn configured(settings: &str, files: &[(&str, &str)]) -> TempDir {
    let folder = junit4_project(files);
    let path = folder.path().join("graft.toml");
    fs::write(&path, fs::read_to_string(&path).unwrap() + settings).unwrap();
    folder
}

fn add_to_classpath(project: &Path, entry: &str) {
    let path = project.join("graft.toml");
    let settings = fs::read_to_string(&path).unwrap();
    fs::write(
        path,
        settings.replace("classpath = [", &format!("classpath = [{entry:?}, ")),
    )
    .unwrap();
}

/// Compiles the project's `lib` folder in place, and puts it on the classpath.
fn add_library(project: &Path, source: &str) {
    let mut javac = Command::new(Jdk::find().unwrap().home.join("bin/javac"));
    javac
        .current_dir(project.join("lib"))
        .args(["-proc:none", source]);
    assert!(javac.status().unwrap().success());
    fs::remove_file(project.join("lib").join(source)).unwrap();
    add_to_classpath(project, "lib");
}

#[test]
fn options_environment_resources_and_filters_are_honoured() {
    let tests = r#"public class ATest { @Test public void two() {
        assertEquals("x", System.getProperty("mode")); assertNotNull(A.class.getResource("/r.txt"));
        assertEquals(2, A.get()); } }"#;
    let settings = "resources = ['res']\njvm_args = ['-Dmode=x', '-Duser.language=fr', '-Duser.country=CA', '-XX:+UseParallelGC']
        test_excludes = ['**/Broken*']\n[environment]\nTZ = 'Asia/Tokyo'";
    let broken = "public class BrokenTest { @Test public void no() { fail(); } }";
    let files = [
        ANSWER,
        ("test/ATest.java", tests),
        ("test/BrokenTest.java", broken),
        ("res/r.txt", ""),
    ];
    let it = Fixture::of(configured(settings, &files));
    let baseline = it.validator.baseline();
    assert_eq!(
        (&*baseline.time_zone, &*baseline.locale),
        ("Asia/Tokyo", "fr-CA")
    );
    it.expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
    assert_eq!(
        it.confirm(ANSWER.0, "return 1;", "return 2;"),
        Verdict::Plausible
    );
}

#[test]
fn a_classpath_too_long_for_a_command_line_starts() {
    let folder = junit4_project(&[ANSWER, ANSWER_TEST]);
    let empty_zip = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    for number in 0..2000 {
        graft_testkit::write(
            folder.path(),
            &format!("my libs/{number:060}.jar"),
            &empty_zip,
        );
    }
    add_to_classpath(folder.path(), "my libs/*.jar");
    Fixture::of(folder).expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
}

#[test]
fn a_library_sees_the_project_and_keeps_no_state() {
    let library = r#"public class Registry { static int calls;
        public static int ask() throws Exception {
          return calls++ + (Integer) Class.forName("A").getMethod("get").invoke(null); } }"#;
    let tests = "public class ATest { @Test public void two() throws Exception { assertEquals(2, Registry.ask()); } }";
    let folder = junit4_project(&[
        ANSWER,
        ("test/ATest.java", tests),
        ("lib/Registry.java", library),
    ]);
    add_library(folder.path(), "Registry.java");
    let cases = [("return 0;", "fails"), ("return 2;", "plausible")];
    Fixture::of(folder).expect(ANSWER.0, "return 1;", &cases.repeat(3));
}

/// As Jupiter and Mockito are, in each JVM that replaces a lost one.
#[test]
fn a_shared_library_that_is_slow_to_load_causes_no_timeout() {
    let parts: String = (0..80)
        .map(|it| {
            format!("static class P{it} {{ static {{ work(); }} }} static {{ new P{it}(); }}")
        })
        .collect();
    let library = format!(
        "public class Large {{ {parts} public static void start() {{}} static void work() {{
           java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
           long end = clock.getCurrentThreadCpuTime() + 15_000_000;
           while (clock.getCurrentThreadCpuTime() < end) {{}} }} }}"
    );
    let tests = "public class ATest { @Test public void two() { Large.start(); assertEquals(2, A.get()); } }";
    let folder = junit4_project(&[
        ANSWER,
        ("test/ATest.java", tests),
        ("lib/Large.java", &library),
    ]);
    add_library(folder.path(), "Large.java");
    let it = Fixture::of(folder);
    for case in [
        ("System.exit(0); return 2;", "crash"),
        ("return 2;", "plausible"),
    ] {
        it.expect(ANSWER.0, "return 1;", &[case; 2]);
    }
}

#[test]
fn generated_code_is_compiled_but_never_a_target() {
    let processor = r#"import javax.annotation.processing.*; import javax.lang.model.element.*;
        @SupportedAnnotationTypes("java.lang.Deprecated") public class Maker extends AbstractProcessor {
          public boolean process(java.util.Set<? extends TypeElement> found, RoundEnvironment round) {
            if (!found.isEmpty()) try (java.io.Writer out = processingEnv.getFiler().createSourceFile("Made").openWriter()) {
              out.write("class Made { static int one() { return 1; } }");
            } catch (java.io.IOException e) { throw new IllegalStateException(e); }
            return false; } }"#;
    let source = "@Deprecated public class A { static int get() { return Made.one(); } }";
    let files = [
        ("src/A.java", source),
        ANSWER_TEST,
        ("lib/Maker.java", processor),
    ];
    let folder = configured("compiler_args = ['-processor', 'Maker']", &files);
    add_library(folder.path(), "Maker.java");
    let it = Fixture::of(folder);
    assert_eq!(it.validator.baseline().files, [Path::new("src/A.java")]);
    it.expect(
        "src/A.java",
        "one()",
        &[("one() + 1", "plausible"), ("two()", "does-not-compile")],
    );
}

#[test]
fn a_latin_1_source_keeps_its_letters() {
    let tests =
        r#"public class ATest { @Test public void two() { assertEquals("\u00e92", A.get()); } }"#;
    let folder = configured("encoding = 'ISO-8859-1'", &[("test/ATest.java", tests)]);
    let source = |digit| {
        [
            &b"class A { static String get() { return \"\xe9"[..],
            digit,
            b"\"; } }",
        ]
        .concat()
    };
    graft_testkit::write(folder.path(), "src/A.java", source(&b"1"[..]));
    let fix = FileChange {
        path: "src/A.java".into(),
        content: Some(source(b"2")),
    };
    assert_eq!(
        Fixture::of(folder).screen([vec![fix]]),
        [Verdict::Plausible]
    );
}

#[test]
fn a_bug_in_one_module_is_judged_by_the_tests_of_another() {
    let pom = |name: &str, rest: &str| {
        format!(
            "<project><modelVersion>4.0.0</modelVersion>
             <groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>
             <properties><maven.compiler.source>8</maven.compiler.source>
               <maven.compiler.target>8</maven.compiler.target></properties>{rest}</project>"
        )
    };
    let modules =
        "<packaging>pom</packaging><modules><module>core</module><module>it</module></modules>";
    let uses = "<dependencies>
        <dependency><groupId>g</groupId><artifactId>core</artifactId><version>1</version></dependency>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
        </dependencies>";
    let tests = r#"public class ATest { @Test public void two() {
        assertTrue(new java.io.File("here").exists()); assertEquals(2, A.get()); } }"#;
    let source = "core/src/main/java/A.java";
    let it = Fixture::of(graft_testkit::folder(&[
        ("pom.xml", &pom("all", modules)),
        ("core/pom.xml", &pom("core", "")),
        (source, ANSWER.1),
        ("it/pom.xml", &pom("it", uses)),
        ("it/here", ""),
        ("it/src/test/java/ATest.java", &format!("{JUNIT4}{tests}")),
    ]));
    assert_eq!(it.covered("ATest#two", source), [1]);
    it.expect(
        source,
        "return 1;",
        &[("return 3;", "fails"), ("return 2;", "plausible")],
    );
    assert_eq!(
        it.confirm(source, "return 1;", "return 2;"),
        Verdict::Plausible
    );
}
