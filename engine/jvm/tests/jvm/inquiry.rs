//! What screening tells a search, and the swapping of code into a loaded program.

use graft_jvm::{Effect, Judgement};

use super::*;

fn inquire(it: &Fixture, candidates: impl IntoIterator<Item = Vec<FileChange>>) -> Vec<Judgement> {
    let mut queue = it.validator.inquiring_queue();
    candidates
        .into_iter()
        .for_each(|changes| queue.submit(changes));
    std::iter::from_fn(|| queue.next_judgement(None).unwrap()).collect()
}

#[test]
fn a_rejection_says_what_became_of_the_failing_tests() {
    let source = "public class A {
        static int f(int x) { return x + 0; }
        static int g() { return 5; } }";
    let tests = "public class ATest {
        @Test public void f() { assertEquals(2, A.f(1));
          assertEquals(4, A.f(2)); }
        @Test public void g() { assertEquals(6, A.g()); }
        @Test public void zero() { assertEquals(0, A.f(0)); } }";
    let it = junit4(&[(ANSWER.0, source), (ANSWER_TEST.0, tests)]);
    let index = |name| {
        it.validator
            .baseline()
            .tests
            .iter()
            .position(|it| it.name == name)
            .unwrap()
    };
    let rows = [
        ("x + 0", "x - 0", Effect::Unchanged),
        ("x + 0", "x + 7", Effect::Changed),
        ("x + 0", "x + 1", Effect::Further),
        ("x + 0", "x == 0 ? 9 : x * 2", Effect::Overshoots),
        ("x + 0", "x * 2", Effect::Mends(vec![index("ATest#f")])),
        ("5", "6", Effect::Mends(vec![index("ATest#g")])),
    ];
    let judgements = inquire(
        &it,
        rows.iter().map(|(old, new, _)| it.edit(ANSWER.0, old, new)),
    );
    assert!(judgements.iter().all(|it| it.verdict.name() == "fails"));
    assert_eq!(
        judgements
            .into_iter()
            .map(|it| it.effect)
            .collect::<Vec<_>>(),
        rows.map(|it| it.2)
    );
}

/// A program that is slow to load, and counts its loads in a file.
fn slow_to_load(members: &str, test: &str) -> (Fixture, TempDir) {
    let log = graft_testkit::folder(&[]);
    let loader = format!(
        "public class Slow {{ static void touch() {{}} static {{ try {{
           java.io.File.createTempFile(\"load\", \"\", new java.io.File({:?}));
           java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
           long end = clock.getCurrentThreadCpuTime() + 40_000_000;
           while (clock.getCurrentThreadCpuTime() < end) {{}}
         }} catch (java.io.IOException e) {{ throw new Error(e); }} }} }}",
        log.path()
    );
    let (source, tests) = (
        format!("public class A {{\n{members}\n}}"),
        format!("public class ATest {{ @Test public void two() {{ Slow.touch(); {test} }} }}"),
    );
    (
        unconfined(&[
            ("src/Slow.java", &loader),
            (ANSWER.0, &source),
            (ANSWER_TEST.0, &tests),
        ]),
        log,
    )
}

/// The positions of the plausible ones among many wrong replacements of `1`, then `last`.
fn passing_after_many(it: &Fixture, last: &[&str]) -> Vec<usize> {
    let values = (100..200)
        .map(|it| it.to_string())
        .chain(last.iter().map(|it| it.to_string()));
    let judgements = inquire(
        it,
        values.map(|value| it.edit(ANSWER.0, "1;", &format!("{value};"))),
    );
    (0..judgements.len())
        .filter(|&it| judgements[it].verdict == Verdict::Plausible)
        .collect()
}

#[test]
fn a_slow_program_is_not_loaded_for_each_candidate() {
    let (it, log) = slow_to_load(
        "static int get() { return 1; }",
        "assertEquals(2, A.get());",
    );
    assert_eq!(passing_after_many(&it, &["2", "3"]), [100]);
    let loads = std::fs::read_dir(log.path()).unwrap().count();
    assert!(loads < 60, "{loads}");
}

#[test]
fn a_remembered_result_does_not_hide_the_fix() {
    let members = "static Integer known;\n static int get() { if (known == null)\n known = work();\n return known; }\n static int work() { return 1; }";
    let (it, _log) = slow_to_load(members, "assertEquals(2, A.get());");
    assert_eq!(passing_after_many(&it, &["2"]), [100]);
}

#[test]
fn state_that_a_candidate_spoils_does_not_count_against_the_next() {
    let (it, _log) = slow_to_load(
        "static int bias;\n static int get() { return bias + 1; }",
        "assertEquals(2, A.get());",
    );
    let last = ["(bias = 50)", "2", "(bias = 60)", "(bias = 70)", "2 + 0"];
    assert_eq!(passing_after_many(&it, &last), [101, 104]);
}

#[test]
fn a_trace_has_the_lines_of_passing_tests_before_and_after() {
    let source = "public class A { static int get(int x) {\n if (x > 0)\n x++;\n return x; } }";
    let tests = "public class ATest { @Test public void bad() { assertEquals(9, A.get(0)); } @Test public void good() { assertTrue(A.get(5) > 0); } }";
    let it = junit4(&[(ANSWER.0, source), (ANSWER_TEST.0, tests)]);
    let traces = it
        .validator
        .trace(&it.edit(ANSWER.0, "if (x > 0)", "\nif (x > 7)")[0], 2..=2)
        .unwrap();
    let lines: Vec<(Vec<_>, Vec<_>)> = traces
        .into_iter()
        .map(|it| {
            (
                it.before.into_iter().collect(),
                it.after.into_iter().collect(),
            )
        })
        .collect();
    assert_eq!(lines, [(vec![2, 3, 4], vec![3, 5])]);
}
