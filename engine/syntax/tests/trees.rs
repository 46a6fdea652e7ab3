use graft_syntax::{Classes, Field, Kind, MAX_SOURCE_BYTES, Node, Role, SourceFile};

fn method(body: &str) -> SourceFile {
    SourceFile::parse(format!("class A {{\nvoid f() {{\n{body}\n}}\n}}"))
}

fn first(file: &SourceFile, kind: Kind) -> Node<'_> {
    file.root()
        .descendants()
        .find(|node| node.kind() == kind)
        .unwrap()
}

fn texts<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<&'a str> {
    nodes.into_iter().map(Node::text).collect()
}

#[test]
fn a_chain_of_one_operator_is_one_node() {
    let file = method("x = a + b + c * d + e - f;");
    let sum = first(&file, Kind::Binary).parts().next().unwrap();
    assert_eq!(texts(sum.parts()), ["a", "b", "c * d", "e"]);
}

#[test]
fn a_condition_has_no_parentheses_of_its_own() {
    let file = method("if ((a) /* why */) {} while (b > 1) ; synchronized (c) {}");
    let conditions = file
        .root()
        .descendants()
        .filter(|node| node.field() == Field::Condition);
    assert_eq!(texts(conditions), ["(a)", "b > 1", "c"]);
}

#[test]
fn a_switch_is_one_list_of_labels_and_statements() {
    let file = method("switch (k) { case 1: a(); break; default: b(); }");
    let list = first(&file, Kind::Switch).body().unwrap();
    assert_eq!(
        texts(list.parts()),
        ["case 1", "a();", "break;", "default", "b();"]
    );
}

#[test]
fn a_for_header_holds_expressions() {
    let file = method("for (int i = 0; i < n; ++i) a--;");
    assert_eq!(
        first(&file, Kind::DeclarationExpression).text(),
        "int i = 0"
    );
    assert_eq!(first(&file, Kind::Prefix).operator(), Some("++"));
    assert_eq!(first(&file, Kind::Postfix).operator(), Some("--"));
    assert_eq!(file.root().statements().count(), 2);
}

#[test]
fn a_line_stands_for_its_innermost_statement() {
    let file = SourceFile::parse(
        "class A {\n int x = 1;\n int f() { return g(1,\n 2); }\n void h() {\n if (a) {\n b();\n \
         } else if (c) {\n switch (d) {\n case 1: e();\n }\n }\n }\n}",
    );
    let at = |line| {
        file.statement_at(line)
            .map(|node| node.text().lines().next().unwrap())
    };
    assert_eq!([at(2), at(13), at(0), at(99)], [None; 4]);
    assert_eq!([at(3), at(4)], [Some("return g(1,"); 2]);
    assert_eq!(
        [at(7), at(8), at(10)],
        [Some("b();"), Some("if (c) {"), Some("e();")]
    );
}

#[test]
fn old_and_odd_java_parses_whole() {
    for source in [
        "class A { void f() { Enumeration enum = v.elements(); enum.next(); } }",
        "class A { void assert(boolean b, String s) {} void f() { assert(x, \"enum \"); } }",
        "class A { int caf\\u00e9 = 1; int £ = 2; }",
        "class A { void f(@Nullable String @Nullable... names) {} }",
        "class A {\r// comment\rint f() { return 1; }\r}\r",
        "\u{feff}class A { int f() { return 1; } }\n\x1a",
        "record P(int x) { P { check(x); } int f(Object o) { return switch (o) { case P(int y) when y > 0 -> y; default -> 0; }; } }",
    ] {
        assert_eq!(SourceFile::parse(source).gaps(), 0, "{source}");
    }
    let file = SourceFile::parse("class A {\r// comment\rint f() { return 1; }\r}\r");
    assert_eq!(file.statement_at(3).unwrap().text(), "return 1;");
}

#[test]
fn a_misparsed_method_costs_only_itself() {
    let file = SourceFile::parse(
        "class A {\n int f(Object o) { return switch (o) { case a.B(int y), null, default -> 1; }; }\n \
         int g() { return 2; }\n}",
    );
    assert!(file.gaps() > 0);
    assert_eq!(file.statement_at(3).unwrap().text(), "return 2;");
}

#[test]
fn depth_and_size_past_the_limits_are_gaps() {
    let deep = method(&format!(
        "x = {}1{};\ny();",
        "(".repeat(50_000),
        ")".repeat(50_000)
    ));
    assert!(deep.gaps() > 0);
    assert_eq!(deep.statement_at(4).unwrap().text(), "y();");
    assert!(deep.root().height() > 100);
    assert_eq!(
        method(&format!("x = 1{};", " + 1".repeat(20_000))).gaps(),
        0
    );
    assert_eq!(
        SourceFile::parse(" ".repeat(MAX_SOURCE_BYTES + 1)).gaps(),
        1
    );
}

#[test]
fn any_text_gives_a_tree_whose_nodes_nest() {
    let pieces = [
        "class A {",
        "}",
        "{",
        "(",
        ")",
        ";",
        "for (int i",
        "if (",
        "a",
        "é",
        "\\u00",
        "enum ",
        ".",
        "\"",
        "'",
        "/*",
        "//",
        "\r",
        "\n",
        "+",
        "->",
        "case ",
        "switch (",
        "void f()",
        "<",
        "@",
        "new ",
        "\"\"\"",
        "£",
        "=",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let text: String = (0..random.usize(0..40))
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        let file = SourceFile::parse(text.as_str());
        for node in file.root().descendants() {
            let (outer, inner) = (node.parent().unwrap_or(node).span(), node.span());
            assert!(
                outer.start <= inner.start && inner.end <= outer.end,
                "{text:?}"
            );
            assert_eq!(node.name().is_some(), node.kind().is_name(), "{text:?}");
            assert_eq!(node.text().len(), inner.len());
        }
        assert!(file.statement_at(1).is_none_or(Node::is_statement));
    }
}

#[test]
fn methods_are_named_by_class_and_parameter_types() {
    let file = SourceFile::parse(
        "package a.b; class A { class B { B(final int[] x, List<T> y, long z[], int... r) {} } }",
    );
    let constructor = file.methods().next().unwrap();
    assert_eq!(constructor.qualifier(), "a.b.A.B");
    assert_eq!(constructor.signature(), "B(int[],List<T>,long[],int...)");
}

#[test]
fn a_name_means_the_innermost_variable() {
    let file = SourceFile::parse(
        "class A { long n; void f(int n) { use(n, this.n); } void g() { { char n; } use(n); for (byte n : all) use(n); } }",
    );
    let calls = file
        .root()
        .descendants()
        .filter(|node| node.kind() == Kind::Call);
    let types = calls
        .flat_map(Node::arguments)
        .map(|name| name.variable().unwrap().declared_type.unwrap());
    assert_eq!(texts(types), ["int", "long", "long", "byte"]);
}

#[test]
fn jdk_names_are_told_from_the_programs() {
    let file = SourceFile::parse(
        "import java.util.*; import shop.Map; class A { List<Item> items; int[] a; void f(Map m, String s) {
         x = items.get(0).price() + s.trim().length() + m.size() + Math.abs(a.length) + Util.max(java.io.File.separator);
         } }",
    );
    let names: Vec<_> = first(&file, Kind::Assignment)
        .tokens()
        .filter(|node| node.name().is_some())
        .collect();
    let jdk = names
        .iter()
        .copied()
        .filter(|node| node.name().unwrap().jdk);
    assert_eq!(
        texts(jdk),
        [
            "get",
            "trim",
            "length",
            "Math",
            "abs",
            "length",
            "java",
            "io",
            "File",
            "separator"
        ]
    );
    let types = names
        .iter()
        .copied()
        .filter(|node| node.name().unwrap().role == Role::Type);
    assert_eq!(texts(types), ["Math", "Util", "File"]);
}

#[test]
fn a_renamed_copy_keeps_its_shape() {
    let file = method("  if (a > b) { a = /* a */ g(a); }");
    let original = first(&file, Kind::If);
    let copy = SourceFile::renamed(original, |token| (token.text() == "a").then_some("alpha"));
    assert_eq!(
        copy.root().text(),
        "if (alpha > b) { alpha = /* a */ g(alpha); }"
    );
    assert_eq!(
        copy.counterpart(original, first(&file, Kind::Call)).text(),
        "g(alpha)"
    );
}

fn unknown_name(class: &str, statement: &str) -> Option<String> {
    let files = [
        SourceFile::parse(format!(
            "package p; {class} {{ int own; void f(int given) {{ }} }}"
        )),
        SourceFile::parse("package p; class Base { int inherited; void help() {} }"),
    ];
    let check = Classes::of(&files).check_for(files[0].methods().next().unwrap());
    let patched = SourceFile::parse_member(&format!("void f(int given) {{ {statement} }}"));
    check.unknown_name(&patched).map(str::to_owned)
}

#[test]
fn only_a_name_that_cannot_be_in_scope_is_rejected() {
    let class = "class A extends Base implements java.io.Serializable";
    for sound in [
        "int local = own + given + inherited; help(); f(local); hashCode();",
        "IO.print(org.lib.Util.LIMIT, own.anything, x -> x, IO::print);",
        "switch (own) { case RED: break; } out: while (true) break out;",
        "new Thread() { public void run() { interrupt(); } };",
    ] {
        assert_eq!(unknown_name(class, sound), None, "{sound}");
    }
    assert_eq!(
        unknown_name(class, "{ int gone; } own = gone;").as_deref(),
        Some("gone")
    );
    assert_eq!(
        unknown_name(class, "stranger();").as_deref(),
        Some("stranger")
    );
    for open in [
        "class A extends Library",
        "class A extends Thread",
        "import lib.Base; class A extends Base",
        "import static lib.Util.*; class A",
        "@Data class A",
    ] {
        assert_eq!(unknown_name(open, "stranger();"), None, "{open}");
    }
}
