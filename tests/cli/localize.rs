use serde_json::{Value, json};

use crate::harness::{NUMBERS, NUMBERS_TEST, graft, numbers, project, ranked_lines};

fn column(ranking: &Value, field: &str) -> Value {
    ranking["locations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|location| location[field].clone())
        .collect()
}

#[test]
fn lines_are_ranked_by_ochiai() {
    let project = numbers();
    let ranking = graft(&project, "localize --json").exits(0).json();
    assert_eq!(column(&ranking, "line"), json!([6, 3, 4, 5, 9]));
    let shared = 0.5_f64.sqrt();
    assert_eq!(
        column(&ranking, "score"),
        json!([1.0, shared, shared, shared, shared])
    );
    assert_eq!(
        graft(&project, "localize --top 1").text(),
        "1.000  src/Numbers.java:6  best = value;\n"
    );
    let methods = graft(&project, "localize --level method --json").json();
    assert_eq!(
        column(&methods, "method"),
        json!(["Numbers.smallest(int[])"])
    );
}

#[test]
fn the_frames_of_a_failure_go_first() {
    let source = NUMBERS.replace("public class Numbers {", "public class Numbers { static int twice(int[] v) {\nint two = 2;\nreturn two * smallest(v); }");
    let test = NUMBERS_TEST.replace("smallest(new int[] {2, 1, 3})", "twice(new int[0])");
    let ranking = graft(project(&source, &test), "localize --json")
        .exits(0)
        .json();
    assert_eq!(column(&ranking, "line"), json!([5, 3, 2]));
    assert_eq!(
        column(&ranking, "in_stack_trace"),
        json!([true, true, false])
    );
}

#[test]
fn a_failure_that_reaches_no_source_finds_nothing() {
    let test = NUMBERS_TEST.replace("Numbers.smallest(new int[] {2, 1, 3})", "2");
    let project = project(NUMBERS, &test);
    graft(&project, "localize").exits(1).says("run no line");
    graft(&project, "repair").exits(1).says("run no line");
}

#[test]
fn lines_before_a_failure_whose_cause_is_lost_are_ranked() {
    let source = "public class Numbers {
        static int size(String text) {
            String copy = text;
            int extra = 1;
            return extra + copy.length();
        }
        static int safely() { try { return size(null); } catch (RuntimeException e) { throw new IllegalStateException(); } }
    }";
    let project = project(
        source,
        "public class NumbersTest { @org.junit.Test public void a() { Numbers.safely(); } }",
    );
    let ranking = graft(&project, "localize --json").exits(0).json();
    assert_eq!(ranked_lines(&ranking), [7, 3, 4, 5]);
}
