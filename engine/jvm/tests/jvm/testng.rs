//! TestNG, old and new.

use super::*;

const TESTS: &str = r#"import org.testng.annotations.*; import static org.testng.Assert.*;
    public class ATest {
      int ready, steps;
      @BeforeClass public void up() { ready = 1; }
      @DataProvider(parallel = true) public Object[][] rows() { return new Object[][] {{0, 0}, {3, 6}}; }
      @Test(dataProvider = "rows") public void doubles(int x, int y) { assertEquals(ready, 1); assertEquals(A.twice(x), y); }
      @Test public void first() { steps++; }
      @Test(dependsOnMethods = "first") public void second() { assertEquals(steps, 1); assertEquals(A.twice(-1), -2); }
      @Test(expectedExceptions = ArithmeticException.class) public void thrown() { A.twice(1 / (ready - 1)); }
      @Test public void skipped() { throw new org.testng.SkipException("no"); }
      @Test(enabled = false) public void off() {} }"#;
const SOURCE: (&str, &str) = (
    "src/A.java",
    "public class A { static int twice(int x) {\n if (x == 0)\n return 0;\n return x < 0 ? x * 2 : x; } }",
);

#[test]
fn rows_dependencies_and_skips_are_accounted_for() {
    for version in ["testng6", "testng7"] {
        let it = Fixture::of(graft_testkit::project(
            version,
            &[SOURCE, ("test/ATest.java", TESTS)],
        ));
        let expected = [
            "ATest#doubles[1] Passed",
            "ATest#doubles[2] Failed",
            "ATest#first Passed",
            "ATest#second Passed",
            "ATest#skipped Skipped",
            "ATest#thrown Passed",
        ];
        assert_eq!(it.outcomes(), expected, "{version}");
        assert_eq!(it.covered("ATest#doubles[2]", "A.java"), [2, 4]);
        let cases = [
            ("x", "fails"),
            ("6", "fails"),
            ("x / 0", "fails"),
            ("x * 2", "plausible"),
        ];
        it.expect(SOURCE.0, "x < 0 ? x * 2 : x", &cases);
        assert_eq!(it.confirm(SOURCE.0, ": x;", ": x + x;"), Verdict::Plausible);
    }
}

#[test]
fn a_set_up_that_fails_is_the_failing_test() {
    let tests = "import org.testng.annotations.*; public class ATest {
        @BeforeMethod public void up() { org.testng.Assert.assertEquals(A.get(), 2); } @Test public void one() {} }";
    let it = Fixture::of(graft_testkit::project(
        "testng7",
        &[ANSWER, ("test/ATest.java", tests)],
    ));
    assert_eq!(it.outcomes(), ["ATest Failed", "ATest#one Skipped"]);
    it.expect(
        ANSWER.0,
        "return 1;",
        &[("return 3;", "fails"), ("return 2;", "plausible")],
    );
}
