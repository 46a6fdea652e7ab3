//! Which tests are found, and what is made of their results.

use super::*;

const CALC: (&str, &str) = (
    "src/Calc.java",
    "public class Calc {
       public static int abs(int x) {
         if (x < 0)
           return x;
         return x;
       }
     }",
);
const MENDS: &[(&str, &str)] = &[
    ("if (x < 0) x = -x; if (x < 0)", "plausible"),
    ("x = -x; if (x < 0)", "fails"),
];

#[test]
fn junit_3_runs_on_its_own_jar_and_suites_repeat_nothing() {
    let cases = "import junit.framework.*;
        public class CalcTest extends TestCase {
          static boolean ready;
          public static Test suite() {
            return new junit.extensions.TestSetup(new TestSuite(CalcTest.class)) {
              protected void setUp() { ready = true; } }; }
          public void testUp() { assertTrue(ready); assertEquals(1, Calc.abs(1)); }
          public void testDown() { assertTrue(ready); assertEquals(1, Calc.abs(-1)); } }";
    let all = "import junit.framework.*;
        public class AllTests { public static Test suite() { return CalcTest.suite(); } }";
    let files = [
        CALC,
        ("test/CalcTest.java", cases),
        ("test/AllTests.java", all),
    ];
    let it = Fixture::of(graft_testkit::project("junit3", &files));
    assert_eq!(
        it.outcomes(),
        ["CalcTest#testDown Failed", "CalcTest#testUp Passed"]
    );
    it.expect(CALC.0, "if (x < 0)", MENDS);
}

#[test]
fn junit_4_accounts_for_every_test() {
    let rows = r#"import org.junit.runner.*; import org.junit.runners.*;
        @RunWith(Parameterized.class) public class RowTest {
          @Parameterized.Parameters(name = "{0}, (x)") public static Object[] rows() { return new Object[] {1, -1}; }
          @Parameterized.Parameter public int x;
          @Test public void abs() { assertEquals(1, Calc.abs(x)); } }"#;
    let it = junit4(&[
        CALC,
        ("test/RowTest.java", rows),
        (
            "test/Base.java",
            "public abstract class Base { @Test public void shared() {} }",
        ),
        (
            "test/OneTest.java",
            "public class OneTest extends Base { @Ignore @Test public void off() {} }",
        ),
        (
            "test/TwoTest.java",
            "public class TwoTest extends Base { @Test public void unmet() { Assume.assumeTrue(false); } }",
        ),
        (
            "test/OldTest.java",
            "public class OldTest extends junit.framework.TestCase { public void testOld() {} }",
        ),
        (
            "test/All.java",
            "import org.junit.runners.*; @org.junit.runner.RunWith(Suite.class)
           @Suite.SuiteClasses({RowTest.class, OneTest.class, OldTest.class}) public class All {}",
        ),
    ]);
    let expected = [
        "OldTest#testOld Passed",
        "OneTest#off Skipped",
        "OneTest#shared Passed",
        "RowTest#abs[-1, (x)] Failed",
        "RowTest#abs[1, (x)] Passed",
        "TwoTest#shared Passed",
        "TwoTest#unmet Skipped",
    ];
    assert_eq!(it.outcomes(), expected);
    assert_eq!(it.covered("RowTest#abs[-1, (x)]", "Calc.java"), [3, 4]);
    assert_eq!(it.covered("RowTest#abs[1, (x)]", "Calc.java"), [3, 5]);
    it.expect(CALC.0, "if (x < 0)", MENDS);
    let dodge = "org.junit.Assume.assumeTrue(x > 0); if (x < 0)";
    it.expect(CALC.0, "if (x < 0)", &[(dodge, "fails")]);
    assert_eq!(it.confirm(CALC.0, "if (x < 0)", dodge).name(), "fails");
}

#[test]
fn jupiter_runs_without_a_launcher() {
    let tests = r#"import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;
        import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        class CalcTest {
          @Nested class Inner { @Test void down() { assertEquals(1, Calc.abs(-1)); } }
          @ParameterizedTest @ValueSource(ints = {1, -1, 1}) void rows(int x) { if (Calc.abs(x) < 0) System.exit(0); }
          @TestFactory DynamicTest[] made() { return new DynamicTest[] { DynamicTest.dynamicTest("a", () -> Calc.abs(0)) }; }
          @Disabled @Test void off() {} }"#;
    let it = Fixture::of(graft_testkit::project(
        "jupiter",
        &[CALC, ("test/CalcTest.java", tests)],
    ));
    let expected = [
        "CalcTest#made[1] Passed",
        "CalcTest#off Skipped",
        "CalcTest#rows[1] Passed",
        "CalcTest#rows[2] Failed",
        "CalcTest#rows[3] Passed",
        "CalcTest$Inner#down Failed",
    ];
    assert_eq!(it.outcomes(), expected);
    assert_eq!(it.covered("CalcTest#rows[2]", "Calc.java"), [3, 4]);
    it.expect(CALC.0, "if (x < 0)", &[MENDS[0], (MENDS[1].0, "crash")]);
    assert_eq!(
        it.confirm(CALC.0, "if (x < 0)", MENDS[0].0),
        Verdict::Plausible
    );
}

#[test]
fn each_row_of_a_parameterized_class_is_a_test() {
    let tests = "import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        @ParameterizedClass @ValueSource(ints = {1, -1}) class CalcTest {
          @Parameter int x; @Test void abs() { Assertions.assertEquals(1, Calc.abs(x)); } }";
    let it = Fixture::of(graft_testkit::project(
        "jupiter13",
        &[CALC, ("test/CalcTest.java", tests)],
    ));
    assert_eq!(
        it.outcomes(),
        ["CalcTest#abs[1] Passed", "CalcTest#abs[2] Failed"]
    );
    it.expect(CALC.0, "if (x < 0)", MENDS);
}

#[test]
fn a_class_whose_set_up_fails_is_the_failing_test() {
    let tests =
        "public class ATest { @BeforeClass public static void up() { assertEquals(2, A.get()); }
        @Test public void clean() { assertEquals(0, A.state); } }";
    let it = junit4(&[ANSWER, ("test/ATest.java", tests)]);
    assert_eq!(it.outcomes(), ["ATest Failed"]);
    let cases = [
        ("return 3;", "fails"),
        ("state++; return 2;", "fails"),
        ("return 2;", "plausible"),
    ];
    it.expect(ANSWER.0, "return 1;", &cases);
}

#[test]
fn flaky_tests_are_set_aside() {
    let marks = graft_testkit::folder(&[]);
    let flips = |name: &str, first: &str| {
        format!(
            "public class {name} {{ @Test public void flips() throws Exception {{
               java.io.File mark = new java.io.File({:?});
               assert{first}(mark.delete() || !mark.createNewFile()); }} }}",
            marks.path().join(name)
        )
    };
    let (unlucky, lucky) = (flips("UnluckyTest", "True"), flips("LuckyTest", "False"));
    let it = unconfined(&[
        ANSWER,
        ANSWER_TEST,
        ("test/UnluckyTest.java", &unlucky),
        ("test/LuckyTest.java", &lucky),
    ]);
    assert_eq!(
        it.outcomes(),
        [
            "ATest#two Failed",
            "LuckyTest#flips Passed",
            "UnluckyTest#flips Flaky"
        ]
    );
    assert_eq!(
        it.validator.baseline().notes(),
        ["UnluckyTest#flips is flaky, and was set aside"]
    );
    // An edit outside a method, so that every test runs.
    let fix = "static int state = 2; public static int get() { return state; }";
    let old = "static int state; public static int get() { return 1; }";
    it.expect(ANSWER.0, old, &[(fix, "plausible")]);
    for _ in 0..2 {
        assert_eq!(it.confirm(ANSWER.0, old, fix), Verdict::Plausible);
    }
}

#[test]
fn a_test_that_fails_only_after_another_class_is_not_the_bug() {
    let it = junit4(&[
        ANSWER,
        (
            "test/ATest.java",
            "public class ATest { @Test public void soils() { A.state = 1; } }",
        ),
        (
            "test/BTest.java",
            "public class BTest { @Test public void clean() { assertEquals(0, A.state); } }",
        ),
    ]);
    assert_eq!(it.outcomes(), ["ATest#soils Passed", "BTest#clean Passed"]);
    assert_eq!(it.validator.confirm(&[]).unwrap(), Verdict::Plausible);
}

#[test]
fn a_set_up_that_fails_only_after_another_class_hides_no_failing_test() {
    let it = junit4(&[
        ANSWER,
        (
            "test/ATest.java",
            "public class ATest { @Test public void soils() { A.state = 1; } }",
        ),
        (
            "test/BTest.java",
            "public class BTest { @BeforeClass public static void clean() { assertEquals(0, A.state); }
             @Test public void two() { assertEquals(2, A.get()); } }",
        ),
    ]);
    assert_eq!(
        it.outcomes(),
        ["ATest#soils Passed", "BTest Passed", "BTest#two Failed"]
    );
    assert_eq!(it.covered("BTest#two", "A.java"), [1]);
    it.expect(
        ANSWER.0,
        "return 1",
        &[("return 3", "fails"), ("return 2", "plausible")],
    );
    assert_eq!(it.confirm(ANSWER.0, "return 1", "return 3").name(), "fails");
    assert_eq!(
        it.confirm(ANSWER.0, "return 1", "return 2"),
        Verdict::Plausible
    );
}

#[test]
fn a_class_whose_dependency_is_missing_is_named() {
    // javac needs no more of `Gone` than its name, and the first test removes it.
    let remover = r#"public class ATest { @Test public void removes() throws Exception {
        assertTrue(new java.io.File(ATest.class.getResource("Gone.class").toURI()).delete()); } }"#;
    let it = unconfined(&[
        ("test/ATest.java", remover),
        (
            "test/BTest.java",
            "class Gone {} public class BTest extends Gone { @Test public void never() {} }",
        ),
    ]);
    let notes = it.validator.baseline().notes();
    assert_eq!(
        notes[0],
        "BTest could not be loaded: java.lang.NoClassDefFoundError: Gone"
    );
}

#[test]
fn a_project_that_cannot_be_tested_says_why() {
    let problem = |folder| {
        let error = Fixture::start(folder, Validator::TEST_LIMIT).err().unwrap();
        error.downcast::<graft_project::Problem>().unwrap().cause
    };
    assert!(problem(junit4_project(&[ANSWER])).contains("no tests"));
    let broken = problem(junit4_project(&[
        ("src/A.java", "class A {\n int a = b; }"),
        ANSWER_TEST,
    ]));
    assert!(
        broken.contains("\nsrc/A.java:2: error: cannot find symbol"),
        "{broken}"
    );
    let filtered = problem(builds::configured(
        "test_includes = ['**/*Spec']",
        &[ANSWER, ANSWER_TEST],
    ));
    assert!(filtered.contains("**/*Spec"), "{filtered}");
    let refused = problem(builds::configured(
        "jvm_args = ['-XX:+Nonsense']",
        &[ANSWER, ANSWER_TEST],
    ));
    assert!(refused.contains("Nonsense"), "{refused}");
}
