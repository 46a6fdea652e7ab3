//! Whichever way a candidate is compiled, its verdict is that of a full build.

use super::*;

const SHAPES: &str = "import java.util.function.*;
public class A implements Supplier<Integer> {
  enum Kind { ONE; final int n; Kind() { n = 0; } }
  interface Part { default int part() { return 0; } }
  class Inner { final int n; Inner(int... more) { n = more.length; } }
  private final int base;
  private static int hidden = 1;
  A() { this(null); }
  A(String unused) { base = 0; }
  @Override public Integer get() {
    return 1;
  }
  int sum() { return base + get() + Kind.ONE.n + new Part() { }.part() + new Inner().n; }
}";
const SUM_TEST: &str =
    "public class ATest { @Test public void two() { assertEquals(2, new A().sum()); } }";

#[test]
fn neighbours_compile_together_and_are_judged_apart() {
    let it = junit4(&[("src/A.java", SHAPES), ("test/ATest.java", SUM_TEST)]);
    let cases = [
        ("return missing;", "does-not-compile"),
        ("return 2;", "plausible"),
        ("return (2;", "does-not-compile"),
        ("/* return 2;", "does-not-compile"),
        ("return 3;", "fails"),
        ("if (base == 0) return 2;", "does-not-compile"),
        ("int n; return n;", "does-not-compile"),
        ("base = 1; return 2;", "does-not-compile"),
        ("throw new Exception();", "does-not-compile"),
        (
            "IntSupplier s = () -> hidden + 1; return s.getAsInt();",
            "plausible",
        ),
        (
            "IntSupplier s = () -> hidden + 2; return s.getAsInt();",
            "fails",
        ),
        (
            "switch (Kind.ONE) { case ONE: return 2; default: return 3; }",
            "plausible",
        ),
        (
            "return new Object() { }.getClass().getEnclosingMethod().getName().length() - 1;",
            "plausible",
        ),
        ("return hidden++ == 1 ? get() : 2;", "plausible"),
        ("return two(); } private int two() { return 2;", "plausible"),
    ];
    it.expect("src/A.java", "return 1;", &cases);

    let edits = [
        ("base = 0;", "base = 1;", "plausible"),
        ("base = 0;", "", "does-not-compile"),
        ("base = 0;", "base = 2;", "fails"),
        ("n = 0;", "n = 1;", "plausible"),
        ("return 0;", "return 1;", "plausible"),
        ("more.length", "more.length + hidden", "plausible"),
        ("this(null);", "this(null, null);", "does-not-compile"),
    ];
    let verdicts = it.screen(edits.map(|(old, new, _)| it.edit("src/A.java", old, new)));
    assert_eq!(
        verdicts.iter().map(Verdict::name).collect::<Vec<_>>(),
        edits.map(|it| it.2)
    );

    let verdicts = it.screen([it.edit("src/A.java", "return 1;", "\nreturn missing;")]);
    let [Verdict::DoesNotCompile { message }] = &verdicts[..] else {
        panic!("{verdicts:?}")
    };
    assert!(
        message.starts_with("src/A.java:12: error: cannot find symbol"),
        "{message}"
    );
}

#[test]
fn more_candidates_than_one_batch_keep_their_order() {
    let it = junit4(&[ANSWER, ANSWER_TEST]);
    let kinds = [
        ("return 3;", "fails"),
        ("return x;", "does-not-compile"),
        ("return 2;", "plausible"),
    ];
    let cases: Vec<_> = (0..300).map(|n: usize| kinds[n * n % 7 % 3]).collect();
    it.expect(ANSWER.0, "return 1;", &cases);
}

#[test]
fn dependents_are_recompiled() {
    let it = junit4(&[
        (
            "src/Limits.java",
            "public class Limits { static final int MOST = 1; static int more() { return 0; } }",
        ),
        (
            "src/Derived.java",
            "public class Derived { static final int VALUE = Limits.MOST; }",
        ),
        (
            "src/A.java",
            "public class A { static long get() { return Derived.VALUE + Limits.more(); } }",
        ),
        ANSWER_TEST,
    ]);
    it.expect(
        "src/Limits.java",
        "MOST = 1",
        &[("MOST = 2", "plausible"), ("MOST = 3", "fails")],
    );
    let cases = [
        ("long more() { return 1; }", "plausible"),
        ("void more() { }", "does-not-compile"),
    ];
    it.expect("src/Limits.java", "int more() { return 0; }", &cases);
}

#[test]
fn a_patch_may_add_and_delete_files_or_change_tests_and_data() {
    let tests = r#"public class ATest { @Test public void two() {
        assertEquals(2, A.get() + new java.io.File("data").length()); } }"#;
    let it = junit4(&[ANSWER, ("test/ATest.java", tests), ("data", "")]);
    let delete = |path: &str| {
        vec![FileChange {
            path: path.into(),
            content: None,
        }]
    };
    let added = vec![file("src/B.java", "class B { static int two = 2; }")];
    let verdicts = it.screen([
        [it.edit(ANSWER.0, "1", "B.two"), added].concat(),
        vec![file("data", "x")],
        it.edit("test/ATest.java", "(2,", "(1,"),
        delete(ANSWER.0),
        delete("test/ATest.java"),
        Vec::new(),
    ]);
    let expected = [
        "plausible",
        "plausible",
        "plausible",
        "does-not-compile",
        "fails",
        "fails",
    ];
    assert_eq!(
        verdicts.iter().map(Verdict::name).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_constructor_that_calls_itself_does_not_compile() {
    let source = "public class A { final int n; A(int n) { this(n, 0); } A(int n, int more) { this.n = n + more; }
        static int get() { return new A(1).n; } }";
    let cases = [
        ("this(n);", "does-not-compile"),
        ("this(n, 1);", "plausible"),
    ];
    junit4(&[(ANSWER.0, source), ANSWER_TEST]).expect(ANSWER.0, "this(n, 0);", &cases);
}
