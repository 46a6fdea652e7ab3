//! What the probes see, and that tests do not see the probes.

use super::*;

#[test]
fn lines_before_a_throw_count_and_the_root_cause_comes_first() {
    let source = "public class A {
          static int inner(String s) {
            int n = 1;
            n += 2;
            return n + s.length();
          }
          static int outer() {
            try { return inner(null); } catch (RuntimeException e) {
              throw new IllegalStateException(\"wrapped\", e); }
          } }";
    let tests = "public class ATest { @Test public void a() { A.outer(); }
        @Test public void members() { assertEquals(0, A.class.getDeclaredFields().length);
          assertEquals(2, A.class.getDeclaredMethods().length); } }";
    let it = junit4(&[("src/A.java", source), ("test/ATest.java", tests)]);
    assert_eq!(it.covered("ATest#a", "A.java"), [3, 4, 5, 8, 9]);
    let failure = it.test("ATest#a").failure().unwrap();
    assert_eq!(
        (&*failure.exception, &*failure.message),
        ("java.lang.IllegalStateException", "wrapped")
    );
    assert_eq!(
        failure.frames.iter().map(|it| it.line).collect::<Vec<_>>(),
        [5, 8, 9]
    );
    assert!(it.validator.baseline().notes().is_empty());
    it.expect(
        "src/A.java",
        "s.length()",
        &[("0", "plausible"), ("s.hashCode()", "fails")],
    );
}

#[test]
fn an_initializer_counts_for_every_test_that_needs_it() {
    let tests =
        "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class ATest {
        @Test public void a() { assertTrue(Table.SIZE > 0); }
        @Test public void b() { assertEquals(2, Table.SIZE); }
        @Test public void c() {} }";
    let table = "public class Table { static final int SIZE = A.get(); }";
    let it = junit4(&[
        ANSWER,
        ("src/Table.java", table),
        ("test/ATest.java", tests),
    ]);
    assert_eq!(it.covered("ATest#b", "A.java"), [1]);
    assert_eq!(it.covered("ATest#c", "A.java"), [0; 0]);
    it.expect(
        ANSWER.0,
        "return 1;",
        &[("throw new Error();", "fails"), ("return 2;", "plausible")],
    );
}

#[test]
fn probed_code_of_every_shape_still_verifies() {
    let long_branch = "n += x * 3;\n".repeat(3000);
    let source = format!(
        r#"public class A {{
          static int shapes(int x) {{
            Object made =
              new StringBuilder(x > 0
                ? "a"
                : "b");
            long wide = 0; x += 1000;
            switch (x) {{ case 1001: wide++;
              case 1002: wide++; break;
              case 1003: wide--; }}
            switch (x) {{ case 5: wide++; break;
              case 1001: wide += 2; break;
              default: wide--; }}
            try {{ synchronized (made) {{
              wide++; }} }} finally {{
              wide++; }}
            return (int) wide;
          }}
          static int huge(int x) {{ int n = 0; if (x > 0) {{ {long_branch} }} return n; }} }}"#
    );
    let tests = "public class ATest { @Test public void shapes() { assertEquals(6, A.shapes(1)); }
        @Test public void huge() { assertEquals(9000, A.huge(1)); } }";
    let it = junit4(&[("src/A.java", &source), ("test/ATest.java", tests)]);
    assert!(it.validator.baseline().notes().is_empty());
    assert_eq!(
        it.covered("ATest#shapes", "A.java"),
        [3, 4, 5, 7, 8, 9, 11, 12, 14, 15, 16, 17]
    );
    // No probe fits into `huge`, and yet its test is not skipped.
    it.expect("src/A.java", "int n = 0;", &[("int n = 1;", "fails")]);
}

#[test]
fn a_bug_that_loops_or_halts_is_localized_and_mended() {
    let source = "public class A {
          static int run(boolean halts) {
            if (halts) Runtime.getRuntime().halt(0);
            for (long n = 0; !halts; ) n++;
            return 1;
          } }";
    let tests =
        "@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class ATest {
        @Test public void halts() { A.run(true); }
        @Test public void loops() { A.run(false); }
        @Test(timeout = 3000) public void overruns() { A.run(false); }
        @Test public void passes() {} }";
    let folder = junit4_project(&[("src/A.java", source), ("test/ATest.java", tests)]);
    let it = Fixture::start(folder, Duration::from_secs(4)).unwrap();
    for (test, exception, lines) in [("halts", "exit", &[3][..]), ("loops", "timeout", &[3, 4])] {
        let name = format!("ATest#{test}");
        let failure = it.test(&name).failure().unwrap();
        assert_eq!(
            (&*failure.exception, Some(&failure.frames[0].line)),
            (exception, lines.last())
        );
        assert_eq!(it.covered(&name, "A.java"), lines);
    }
    assert!(it.test("ATest#overruns").failure().is_some());
    assert!(it.test("ATest#passes").passed() && it.covered("ATest#passes", "A.java").is_empty());
    let cases = [
        ("if (halts) return 1; if (halts)", "timeout"),
        ("if (true) return 1; if (halts)", "plausible"),
    ];
    it.expect("src/A.java", "if (halts)", &cases);
    assert_eq!(
        it.confirm("src/A.java", "if (halts)", cases[1].0),
        Verdict::Plausible
    );
}
