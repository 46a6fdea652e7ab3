//! What ssFix proposes from the program's own code, without a JVM.

use crate::common::{Case, pair};

#[test]
fn a_matched_call_gives_its_arguments() {
    pair("ssfix", "sum = max(one, one);", "sum = max(one, two);")
        .proposes("replace-argument", "max(one, two)");
}

#[test]
fn calls_match_only_by_name_and_operations_only_by_operator() {
    let case = pair(
        "ssfix",
        "peer.max(one, one + two);",
        "peer.min(one, one - two);",
    );
    assert!(
        case.patches
            .iter()
            .all(|(operator, _)| !operator.starts_with("replace")),
        "{:?}",
        case.patches
    );
}

#[test]
fn an_if_matches_by_what_it_holds() {
    let case = pair(
        "ssfix",
        "if (one > two) { sum = max(one, two); }",
        "if (one >= two) { sum = max(one, two); }",
    );
    case.proposes("replace-condition", "if (one >= two)");
    case.proposes("combine-conditions", "if (one > two || one >= two)");
    let unlike = pair(
        "ssfix",
        "if (one > two) { sum = max(one, two); }",
        "if (one >= two) { peer.min(0, 0); }",
    );
    assert!(
        unlike
            .patches
            .iter()
            .all(|(operator, _)| *operator != "replace-condition")
    );
}

#[test]
fn an_unmatched_statement_goes_into_every_gap_between_its_anchors() {
    let case = pair(
        "ssfix",
        "int low = min(one, two);\none++; //!\nint high = max(one, two);",
        "int low = min(one, two); sum = low; int high = max(one, two);",
    );
    case.proposes("insert-after", "two); sum = low; one++;");
    case.proposes("insert-after", "one++; sum = low; int high");
}

#[test]
fn unmatched_statements_are_deleted_and_simplifications_are_kept() {
    let case = Case::new(
        "ssfix",
        "int one, two;
         void target() {
             int low = Math.min(one, two + 1);
             one++; //!
             int high = Math.max(one, two);
         }
         void donor() { int low = Math.min(one, two); int high = Math.max(one, two); }",
    );
    case.proposes("replace-argument", "Math.min(one, two); one++;");
    case.proposes("delete", "two + 1); int high");
}
