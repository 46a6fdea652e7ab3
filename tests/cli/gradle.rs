//! Gradle builds, described by the real Gradle.

use std::path::Path;

use graft_testkit::{TempDir, folder, jars, write};

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, changed_lines, command, outcomes, snapshot};

fn with_gradle(project: &TempDir, words: &str) -> Run {
    let gradle = graft_testkit::gradle();
    Run::of(command(project, words).env(
        "GRADLE_HOME",
        gradle.ancestors().nth(2).unwrap_or(Path::new("/")),
    ))
}

fn files(framework: &str) -> String {
    let quoted: Vec<_> = jars(framework).iter().map(|it| format!("{it:?}")).collect();
    format!("files({})", quoted.join(", "))
}

#[test]
fn a_bug_in_one_project_is_mended_for_the_tests_of_another() {
    let script = format!(
        "subprojects {{ apply plugin: 'java' }}
        project(':core') {{ compileJava.options.compilerArgs += ['-Xlint:all', '-Werror'] }}
        project(':app') {{
            dependencies {{ implementation project(':core'); testImplementation {} }}
            def generated = layout.buildDirectory.dir('made').get().asFile
            tasks.register('generate') {{ doLast {{ generated.mkdirs(); new File(generated, 'Made.java').text = 'class Made {{}}' }} }}
            sourceSets.main.java.srcDir generated
            compileJava.dependsOn 'generate'
            test {{
                useJUnitPlatform {{ excludeTags 'slow' }}
                filter {{ excludeTestsMatching '*.old*' }}
                systemProperty 'mode', 'x'
                environment 'PLACE', 'here'
            }}
        }}",
        files("jupiter")
    );
    let tests = r#"import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;
        class Checks {
          @Test void smallest() { assertEquals(1, Numbers.smallest(new int[] {2, 1, 3})); }
          @Test void settings() {
            assertEquals("x here", System.getProperty("mode") + " " + System.getenv("PLACE"));
            assertNotNull(Made.class.getResource("/core.txt")); assertTrue(new java.io.File("src/test").exists()); }
          @Test @Tag("slow") void tagged() { fail(); }
          @Test void oldOne() { fail(); } }"#;
    let project = folder(&[
        ("settings.gradle", "include 'app', 'core'"),
        ("build.gradle", &script),
        ("core/src/main/java/Numbers.java", NUMBERS),
        ("core/src/main/resources/core.txt", ""),
        ("app/src/test/java/Checks.java", tests),
    ]);
    let before = snapshot(&project);
    let checkup = with_gradle(&project, "doctor --json").exits(0).json();
    assert_eq!(
        outcomes(&checkup),
        ["Checks#settings passed", "Checks#smallest failed"]
    );
    let diff = with_gradle(&project, "repair").exits(0).text();
    assert!(diff.starts_with("--- a/core/src/main/java/Numbers.java"));
    assert_eq!(
        changed_lines(&diff),
        ["-if (value > best) {", "+if (value < best) {"]
    );
    assert_eq!(snapshot(&project), before);
}

#[test]
fn a_kotlin_script_runs_through_its_wrapper() {
    let script = format!(
        "plugins {{ java }}\ndependencies {{ testImplementation({}) }}",
        files("junit4")
    );
    let project = folder(&[
        ("build.gradle.kts", &script),
        (
            "gradlew",
            &format!("#!/bin/sh\nexec {:?} \"$@\"", graft_testkit::gradle()),
        ),
        ("gradle/wrapper/gradle-wrapper.properties", ""),
        ("src/main/java/Numbers.java", NUMBERS),
        ("src/test/java/NumbersTest.java", NUMBERS_TEST),
    ]);
    Run::of(command(&project, "repair").env_remove("GRADLE_HOME")).exits(0);
}

#[test]
fn a_build_that_fails_is_quoted() {
    let project = folder(&[
        ("build.gradle", "apply plugin: 'java'"),
        ("src/main/java/A.java", "class A { int }"),
    ]);
    with_gradle(&project, "repair")
        .refuses("the project does not compile")
        .says("src/main/java/A.java:1: error");
    write(project.path(), "build.gradle", "");
    with_gradle(&project, "repair")
        .refuses("has no plain Java module")
        .says("classpath = [");
}
