//! What sharpFix proposes, without a JVM. The statement under repair is marked `//!`.

use crate::common::{Case, compact};

fn sharpfix(members: &str) -> Case {
    Case::new("sharpfix", members)
}

#[test]
fn the_papers_example_is_guarded_to_the_end_of_its_block() {
    let case = sharpfix(
        "void collect(Renderer r) {
             Collection c = r.getAnnotations(); //!
             use(c);
         }
         double bound(Range r, Table data) { double result = data.origin(); if (r != null) { result = r.getUpperBound(); } return result; }",
    );
    // Guarding the declaration alone would hide it from the next statement.
    assert!(
        case.patches
            .iter()
            .all(|(operator, _)| *operator != "guard-statement")
    );
    case.proposes(
        "guard-rest",
        "if (r != null) { Collection c = r.getAnnotations(); use(c); }",
    );
    // The two names share only the stop word `get`, so one is not renamed to the other.
    case.proposes("replace-name", "Collection c = r.getUpperBound();");
}

#[test]
fn names_pair_up_by_their_contexts() {
    sharpfix(
        "void f(Box a, int n) {
             if (a.size > n) { a.trim(); } //!
         }
         void g(Box b, int k) { if (b.len > k && k >= 0) { b.trim(); } }",
    )
    .proposes("replace-condition", "if (a.size > n && n >= 0)");
}

#[test]
fn names_left_over_pair_up_by_their_words() {
    sharpfix(
        "int lineLimit;
         int f(int count) {
             return count + 1; //!
         }
         int g(int count, int upperLimit) { return Math.min(count, upperLimit); }",
    )
    .proposes("replace", "return Math.min(count, lineLimit);");
}

#[test]
fn the_donors_class_and_method_become_the_targets() {
    let case = Case::with_donor(
        "sharpfix",
        "int depth(Object node) {\n return node.hashCode(); //!\n }",
        "class Tree { int height(Object node) { return node instanceof Tree ? height(node) : 0; } }",
    );
    case.proposes("replace", "return node instanceof A ? depth(node) : 0;");
}

#[test]
fn every_part_of_a_matched_pair_is_offered() {
    let rows = [
        (
            "sum += one;",
            "sum -= two;",
            "replace-operator",
            "sum -= one;",
        ),
        (
            "sum += one;",
            "sum -= two;",
            "replace-operand",
            "sum += two;",
        ),
        (
            "sum = one + two + sum;",
            "sum = two * sum * one;",
            "replace-operator",
            "sum = one * two * sum;",
        ),
        (
            "sum = one * two + sum;",
            "sum = one / sum;",
            "replace-operator",
            "sum = one / two + sum;",
        ),
        (
            "sum = one + two;",
            "sum = one & sum;",
            "replace-operand",
            "sum = one + sum;",
        ),
        ("sum++;", "one--; sum--;", "replace-operator", "sum--;"),
        (
            "sum = yes ? one : one;",
            "sum = !yes ? sum : two;",
            "replace-operand",
            "sum = yes ? one : two;",
        ),
        (
            "max(one, two);",
            "min(sum, one);",
            "replace-name",
            "min(one, two);",
        ),
        (
            "max(one, two);",
            "min(sum, one);",
            "replace-argument",
            "max(one, one);",
        ),
        (
            "max(one, two);",
            "peer.max(sum, sum);",
            "replace-receiver",
            "peer.max(one, two);",
        ),
        (
            "if (yes) { one++; }",
            "if (yes) { two++; } else { sum++; }",
            "replace-body",
            "if (yes) { one++; } else { sum++; }",
        ),
        (
            "if (yes) { one++; }",
            "if (!yes) two--;",
            "replace-body",
            "if (yes) two--;",
        ),
        (
            "if (yes || one > 0) sum++;",
            "if (two > 0) sum++;",
            "combine-conditions",
            "if ((yes || one > 0) && two > 0)",
        ),
        (
            "if (peer.yes) sum++;",
            "if (peer != null) sum++;",
            "combine-conditions",
            "if (peer != null && peer.yes)",
        ),
        (
            "while (one > 0) sum++;",
            "for (; two > 1; ) sum--;",
            "replace-condition",
            "while (two > 1) sum++;",
        ),
        (
            "for (int i = 0; i < one; i++) sum++;",
            "for (int i = one; i < two; i += 2) sum--;",
            "replace-header",
            "for (int i = one; i < one; i++)",
        ),
        (
            "for (int i = 0; i < one; i++) sum++;",
            "for (int i = one; i < two; i += 2) sum--;",
            "replace-header",
            "for (int i = 0; i < one; i += 2)",
        ),
        (
            "for (int i = 0; i < one; i++) sum++;",
            "for (int i = one; i < two; i += 2) sum--;",
            "replace-header",
            "for (int i = one; i < two; i += 2) sum++;",
        ),
        (
            "switch (one) { case 1: sum++; }",
            "switch (two) { case 2: sum--; }",
            "replace-condition",
            "switch (two) { case 1:",
        ),
        (
            "synchronized (peer) { sum++; }",
            "synchronized (this) { sum--; }",
            "replace-condition",
            "synchronized (this) { sum++;",
        ),
        (
            "try { sum++; } catch (Error e) {}",
            "try { one++; sum--; } finally { two++; }",
            "replace-body",
            "catch (Error e) {} finally { two++; }",
        ),
        (
            "int total = 0;",
            "double total = 0;",
            "replace",
            "double total = 0;",
        ),
        (
            "sum = one;",
            "two = 0; sum = one; one = 1;",
            "insert-before",
            "two = 0; sum = one;",
        ),
        (
            "sum = one;",
            "two = 0; sum = one; one = 1;",
            "insert-after",
            "sum = one; one = 1;",
        ),
        (
            "sum = one;",
            "if (yes) two++; else sum = one;",
            "guard-statement",
            "if (yes) { sum = one; }",
        ),
        (
            "sum = one;",
            "int twice = two * 2; one++; sum = twice;",
            "replace-method",
            "int twice = two * 2; one++; sum = twice;",
        ),
    ];
    for (target, donor, operator, expected) in rows {
        crate::common::pair("sharpfix", target, donor).proposes(operator, expected);
    }
}

#[test]
fn a_constructor_call_takes_a_donors_argument() {
    sharpfix(
        "A(int paint, int outline) {
             super(paint, paint); //!
         }
         A(int paint, int outline, int alpha) { super(paint, outline); }",
    )
    .proposes("replace-argument", "super(paint, outline);");
}

#[test]
fn simplifications_and_unknown_names_are_dropped() {
    let rows = [
        (
            "if (yes && one > 0) sum++;",
            "if (yes) sum++;",
            "if (yes) sum++;",
        ),
        ("sum = max(one, two);", "sum = 0;", "sum = 0;"),
        (
            "if (yes) { one++; two++; }",
            "if (yes) { one++; }",
            "{ one++; } }",
        ),
        ("sum = one - two;", "sum = sum - one;", "one - one"),
        (
            "sum = one;",
            "int zzz = 1; one++; sum = one + zzz;",
            "{ sum = one + zzz;",
        ),
    ];
    for (target, donor, dropped) in rows {
        let case = crate::common::pair("sharpfix", target, donor);
        let kept = case
            .patches
            .iter()
            .find(|(_, method)| method.contains(&compact(dropped)));
        assert_eq!(kept, None, "{target} with {donor}");
    }
    crate::common::pair("sharpfix", "yes = one <= two;", "yes = one < 5;")
        .proposes("replace-operator", "one < two");
}

#[test]
fn small_changes_come_first_and_none_comes_twice() {
    let case = crate::common::pair(
        "sharpfix",
        "sum = max(one, two) + 1;",
        "sum = max(one, sum) + two * 2; sum = max(one, sum) + two * 2;",
    );
    let methods: Vec<_> = case.patches.iter().map(|(_, method)| method).collect();
    let position = |code| {
        methods
            .iter()
            .position(|method| method.contains(&compact(code)))
            .unwrap()
    };
    assert_eq!(position("max(one, sum) + 1;"), 0);
    assert!(position("max(one, two) + two * 2;") < position("max(one, sum) + two * 2;"));
    assert_eq!(
        methods
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len(),
        methods.len()
    );
}

#[test]
fn the_default_keeps_a_difference_that_renaming_would_erase() {
    let members = "long price(Item item) {\n return item.net(); //!\n}\n long total(Item item) { return item.gross(); }";
    assert_eq!(sharpfix(members).patches, []);
    Case::new("graft", members).proposes("replace-name", "return item.gross();");
}
