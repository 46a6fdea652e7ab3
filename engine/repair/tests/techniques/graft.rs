//! What the default technique proposes. No test is run here.

use crate::common::{Case, compact};

const MEMBERS: &str = "
    enum State { OPEN, CLOSED, LOST }
    static class Item { Item next; int size() { return 0; } boolean isSold() { return false; } Item copy() { return this; } }
    int rate, limit; boolean ready; State state;
    void setRate(int rate) {} void put(Item item) {} void put(Item item, int count) {} void range(int low, int high) {}
    int firstIndex(Item item) { return 0; } int lastIndex(Item item) { return 0; } void check() {} void save() {}";

fn case(method: &str) -> Case {
    Case::new("graft", &format!("{method}\n{MEMBERS}"))
}

/// Each row is a statement, an operator, and code that a patch by that operator has.
#[track_caller]
fn expect(rows: &[(&str, &str, &str)]) {
    for (statement, operator, code) in rows {
        let method = format!(
            "double f(int low, int high, int[] all, Item item, Object any) {{\n{statement} //!\nreturn 0; }}"
        );
        case(&method).proposes(operator, code);
    }
}

#[test]
fn operators_and_literals() {
    expect(&[
        ("if (low < high) save();", "change-operator", "low <= high"),
        ("rate = low * high + 1;", "regroup", "low * (high + 1)"),
        ("rate = low - high;", "swap-operands", "high - low"),
        ("rate = 1 + low;", "drop-operand", "rate = low;"),
        (
            "if (low * high == 0) save();",
            "avoid-overflow",
            "low == 0 || high == 0",
        ),
        ("ready = true;", "change-literal", "ready = false"),
        ("rate = 0x1f;", "change-literal", "0x20"),
        ("range(low, high);", "off-by-one", "range(low, high + 1)"),
        ("rate = -low;", "change-sign", "rate = low"),
    ]);
}

#[test]
fn names_calls_and_types() {
    expect(&[
        ("range(low, low);", "replace-value", "range(low, high)"),
        ("state = State.OPEN;", "replace-field", "State.CLOSED"),
        (
            "rate = firstIndex(item);",
            "replace-name",
            "lastIndex(item)",
        ),
        ("this.rate = low;", "use-setter", "setRate(low);"),
        (
            "put((ready ? item : null).copy());",
            "drop-call",
            "put(ready ? item : null);",
        ),
        (
            "range(rate, limit);",
            "swap-arguments",
            "range(limit, rate)",
        ),
        ("range(high, low);", "replace-value", "range(low, high)"),
        ("put(item);", "add-argument", "put(item, high)"),
        ("put(item, 2);", "drop-argument", "put(item);"),
        (
            "rate = high - low;",
            "bound-value",
            "Math.max(0, high - low)",
        ),
        ("int sum = low * high;", "widen-type", "long sum"),
        (
            "double mean = low / high;",
            "widen-arithmetic",
            "(double) low / high",
        ),
    ]);
}

#[test]
fn conditions_and_guards() {
    expect(&[
        (
            "if (low < 0 && ready) save();",
            "drop-clause",
            "if (low < 0) save",
        ),
        ("if (low < 0) save();", "add-clause", "low < 0 && !ready"),
        ("if (ready) save();", "negate-condition", "if (!ready)"),
        (
            "put(item);",
            "guard-statement",
            "if (!item.isSold()) { put(item); }",
        ),
        (
            "rate = item.size();",
            "null-skip",
            "if (item != null) { rate = item.size(); }",
        ),
        (
            "if (item.isSold()) save();",
            "null-clause",
            "item != null && item.isSold()",
        ),
        (
            "rate = all[low];",
            "range-guard",
            "if (low < all.length) { rate",
        ),
        (
            "put((Item) any);",
            "cast-guard",
            "if (any instanceof Item) {",
        ),
        (
            "rate = low / high;",
            "zero-guard",
            "if (high == 0) { return 0.0; }",
        ),
    ]);
}

#[test]
fn statements() {
    expect(&[
        ("save(); check();", "move-statement", "check(); save();"),
        (
            "ready = true; check();",
            "delete-statement",
            "{ check(); return",
        ),
        ("put(item);", "insert-call", "check(); put(item);"),
        (
            "switch (state) { case OPEN: save(); }",
            "add-case",
            "case LOST: case OPEN:",
        ),
        (
            "if (ready) { save(); }",
            "delete-condition",
            "{ save(); return 0;",
        ),
    ]);
}

#[test]
fn a_donor_is_translated_by_its_types() {
    let it = case(
        "void f(Item fresh, int count) {\n put(fresh, count); //!\n }
         void g(int amount, Item old) { if (old.next.size() > amount) { return; } save(); }",
    );
    it.proposes(
        "insert-statement",
        "if (fresh.next.size() > count) { return; } put(",
    );
    assert!(
        it.patches
            .iter()
            .all(|(_, code)| !code.contains("count.next"))
    );
}

#[test]
fn the_same_edit_is_made_at_siblings() {
    let it = case("void f(int[] all) {\n int a = all[rate] + 1; //!\n int b = all[rate] + 2; }");
    it.proposes(
        "replace-value",
        "int a = all[limit] + 1; int b = all[limit] + 2;",
    );
}

#[test]
fn an_unused_parameter_comes_first_and_nothing_comes_twice() {
    let it =
        case("static int f(int width, int height, Item item) {\n return width * width; //!\n }");
    assert!(
        it.patches[0].1.contains("height") && it.patches[0].1.contains(&compact("width *"))
            || it.patches[0].1.contains("height*width"),
        "{:?}",
        it.patches[0]
    );
    let mut codes: Vec<_> = it.patches.iter().map(|(_, code)| code).collect();
    assert!(
        codes
            .iter()
            .all(|code| !code.contains("rate") && !code.contains("*item;")),
        "{codes:#?}"
    );
    codes.sort();
    assert!(codes.windows(2).all(|pair| pair[0] != pair[1]));
}

/// `Case` checks that every patch parses.
#[test]
fn every_patch_of_awkward_code_is_well_formed() {
    let statements = [
        "if (a > 0) //!\n if (ready) save(); else check(); else a = -a - -1;",
        "if (a > 0) save();\n else if (item.isSold()) check(); //!\n else return;",
        "while (a-- > 0) // why\n put(item, a++); //!\n",
        "for (int i = 0, j = 1; i < a; i++, j--) //!\n ;",
        "do a += a << 1 | 3; while (!(a > 0 ? ready : item == null)); //!\n",
        "Runnable r = () -> put(item, a); //!\n",
        "switch (state) { case OPEN: //!\n default: }",
        "switch (a) {\n case 1 -> save(); //!\n default -> { } }",
        "try { save(); } //!\n finally { check(); }",
        "String s = \"é\\\"\" + 'ü' + 1e-9f + 9223372036854775807L; //!\n",
        "if (ready)\n put(item); //!\n else\n check();",
    ];
    for statement in statements {
        let it = case(&format!("void f(int a, Item item) {{\n{statement}\n}}"));
        assert!(!it.patches.is_empty(), "{statement}");
    }
}
