//! The shortcuts of screening never reject a good patch.

use super::*;

fn fails(test: &str) -> Verdict {
    Verdict::Fails { test: test.into() }
}

#[test]
fn tests_that_need_an_earlier_one_run_after_it() {
    let tests =
        "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class ATest {
        static boolean ready;
        @Test public void a() { ready = true; }
        @Test public void b() { assertTrue(ready); assertTrue(A.get() < 9); }
        @Test public void c() { assertTrue(ready);
          assertTrue(A.get() > 1); } }";
    let it = junit4(&[ANSWER, ("test/ATest.java", tests)]);
    assert_eq!(
        it.outcomes(),
        ["ATest#a Passed", "ATest#b Passed", "ATest#c Failed"]
    );
    let verdicts = it.screen(["2", "0", "9", "3"].map(|value| it.edit(ANSWER.0, "1", value)));
    assert_eq!(
        verdicts,
        [
            Verdict::Plausible,
            fails("ATest#c"),
            fails("ATest#b"),
            Verdict::Plausible
        ]
    );
}

#[test]
fn a_failing_test_may_need_an_earlier_one_only_past_the_bug() {
    let tests =
        "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class ATest {
        static boolean ready;
        @Test public void a() { ready = true; }
        @Test public void b() { assertEquals(2, A.get());
          assertTrue(ready); } }";
    let it = junit4(&[ANSWER, ("test/ATest.java", tests)]);
    it.expect(ANSWER.0, "1", &[("3", "fails"), ("2", "plausible")]);
}

#[test]
fn a_new_failure_is_checked_without_the_slow_tests_of_its_class() {
    let log = graft_testkit::folder(&[]);
    let mark = log.path().join("ran");
    let tests = format!(
        "public class ATest {{
           @Test public void slow() throws Exception {{ Thread.sleep(1500); new java.io.File({mark:?}).createNewFile(); }}
           @Test public void two() {{ assertTrue(A.get() > 1);
             assertTrue(A.get() < 3); }} }}"
    );
    let it = unconfined(&[ANSWER, ("test/ATest.java", &tests)]);
    std::fs::remove_file(&mark).unwrap();
    it.expect(ANSWER.0, "1", &[("3", "fails")]);
    assert!(!mark.exists());
}

#[test]
fn a_test_that_needs_the_system_class_loader_gets_a_new_jvm() {
    let tests = r#"public class ATest { @Test public void two() throws Exception {
        assertEquals(2, ClassLoader.getSystemClassLoader().loadClass("A").getMethod("get").invoke(null)); } }"#;
    let it = junit4(&[ANSWER, ("test/ATest.java", tests)]);
    it.expect(
        ANSWER.0,
        "return 1;",
        &[("return 3;", "fails"), ("return 2;", "plausible")],
    );
}

#[test]
fn a_slow_test_gets_the_time_it_took() {
    let slow = "public class SlowTest { @Test public void slow() throws Exception {
        Thread.sleep(4000); assertTrue(A.get() > 0); } }";
    let it = junit4(&[ANSWER, ANSWER_TEST, ("test/SlowTest.java", slow)]);
    it.expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
}

#[test]
fn only_tests_that_reach_the_edit_run() {
    let log = graft_testkit::folder(&[]);
    let mark = log.path().join("ran");
    let other = format!(
        "public class OtherTest {{ @Test public void other() throws Exception {{
           new java.io.File({mark:?}).createNewFile(); }} }}"
    );
    let it = unconfined(&[ANSWER, ANSWER_TEST, ("test/OtherTest.java", &other)]);
    std::fs::remove_file(&mark).unwrap();
    it.expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
    assert!(!mark.exists());
    assert_eq!(
        it.confirm(ANSWER.0, "return 1;", "return 2;"),
        Verdict::Plausible
    );
    assert!(mark.exists());
}

#[test]
fn the_test_that_failed_a_confirmation_runs_early_from_then_on() {
    let log = graft_testkit::folder(&[]);
    let mark = log.path().join("ran");
    let near = format!(
        "public class ATest {{ @Test public void big() {{ assertTrue(A.get() > 1); }}
           @Test public void marks() throws Exception {{ A.get(); new java.io.File({mark:?}).createNewFile(); }} }}"
    );
    let far = "public class FarTest { @Test public void small() { assertTrue(A.get() < 3); } }";
    let it = unconfined(&[
        ANSWER,
        ("test/ATest.java", &near),
        ("test/FarTest.java", far),
    ]);
    assert_eq!(it.confirm(ANSWER.0, "1", "3").name(), "fails");
    std::fs::remove_file(&mark).unwrap();
    it.expect(ANSWER.0, "1", &[("4", "fails")]);
    assert!(!mark.exists());
}

#[test]
fn an_edit_of_two_methods_meets_the_tests_of_both_and_no_others() {
    let log = graft_testkit::folder(&[]);
    let mark = log.path().join("ran");
    let bodies = |get: &str, twin: &str| {
        format!("return {get}; }}\n static int twin() {{\n {twin}\n\n return 5; }}")
    };
    let original = bodies("1", "");
    let source = format!(
        "public class A {{ public static int get() {{\n {original}\n static int far() {{ return 0; }} }}"
    );
    let others = format!(
        "public class OtherTest {{ @Test public void twin() {{ assertEquals(5, A.twin()); }}
           @Test public void far() throws Exception {{ A.far(); new java.io.File({mark:?}).createNewFile(); }} }}"
    );
    let it = unconfined(&[
        (ANSWER.0, &source),
        ANSWER_TEST,
        ("test/OtherTest.java", &others),
    ]);
    std::fs::remove_file(&mark).unwrap();
    let (harmless, harmful) = (
        bodies("2", "int unused;"),
        bodies("2", "if (get() > 0) return 6;"),
    );
    it.expect(
        ANSWER.0,
        &original,
        &[(&harmless, "plausible"), (&harmful, "fails")],
    );
    assert!(!mark.exists());
}

#[test]
fn a_slow_test_is_asked_last_and_still_rejects() {
    let slow = "public class ATest { @Test public void some() { assertTrue(A.get() > 1); }
        @Test public void slow() throws Exception { Thread.sleep(1500); assertTrue(A.get() < 3); } }";
    let quick = "public class BTest { @Test public void quick() { assertTrue(A.get() < 4); } }";
    let it = junit4(&[
        ANSWER,
        ("test/ATest.java", slow),
        ("test/BTest.java", quick),
    ]);
    let verdicts = it.screen(["3", "4"].map(|value| it.edit(ANSWER.0, "1", value)));
    assert_eq!(verdicts, [fails("ATest#slow"), fails("BTest#quick")]);
}

#[test]
fn a_test_that_probes_cut_short_is_left_to_confirmation_only_if_it_is_slow() {
    let cut_short = r#"public class BTest {
        @org.junit.Before public void unprobed() { assertNull(System.getProperty("graft.probes")); }
        @Test public void quick() { assertTrue(A.get() < 4); }
        @Test public void slow() throws Exception { Thread.sleep(1500); assertTrue(A.get() < 3); } }"#;
    let some = "public class ATest { @Test public void some() { assertTrue(A.get() > 1); } }";
    let it = junit4(&[
        ANSWER,
        ("test/ATest.java", some),
        ("test/BTest.java", cut_short),
    ]);
    let verdicts = it.screen(["3", "4"].map(|value| it.edit(ANSWER.0, "1", value)));
    assert_eq!(verdicts, [Verdict::Plausible, fails("BTest#quick")]);
    assert_eq!(it.confirm(ANSWER.0, "1", "3"), fails("BTest#slow"));
}

#[test]
fn confirmation_catches_what_only_the_whole_suite_shows() {
    let later = "public class BTest { @Test public void clean() { assertEquals(0, A.state); } }";
    let it = junit4(&[ANSWER, ANSWER_TEST, ("test/BTest.java", later)]);
    let verdict = it.confirm(ANSWER.0, "return 1;", "state++; return 2;");
    assert_eq!(verdict, fails("BTest#clean"));
}

#[test]
fn a_test_that_hung_still_rejects_once_it_fails_in_another_way() {
    let source = "public class A { public static int get() { while (true) {} } }";
    // JUnit's limit is of the wall clock, so it must leave room for a loaded machine.
    let tests = "public class ATest { @Test(timeout = 4000) public void two() { int got = A.get();
        assertEquals(2, got); } }";
    let it = junit4(&[(ANSWER.0, source), (ANSWER_TEST.0, tests)]);
    let cases = [
        ("return 1;", "fails"),
        ("return 3;", "fails"),
        ("return 2;", "plausible"),
    ];
    it.expect(ANSWER.0, "while (true) {}", &cases);
}

#[test]
fn a_probe_is_abandoned_when_due_and_leaves_its_job_fit_for_work() {
    let it = junit4(&[ANSWER, ANSWER_TEST]);
    let probe = || {
        let compiled = it.validator.probe(ANSWER.0.into(), ANSWER.1.as_bytes());
        compiled.unwrap().unwrap()
    };
    let plan = graft_jvm::Plan::default();
    assert!(!probe().run(0, &plan).unwrap().passed);
    let late = probe()
        .abandoned_at(std::time::Instant::now())
        .run(0, &plan);
    assert!(late.unwrap_err().is::<graft_jvm::Cancelled>());
    it.expect(ANSWER.0, "1", &[("3", "fails"), ("2", "plausible")]);
}
