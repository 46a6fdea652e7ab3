use std::path::Path;
use std::process::Command;

use graft_syntax::{Edit, Encoding, Node, SourceFile, apply_edits, unified_diff};

fn find<'a>(file: &'a SourceFile, text: &str) -> Node<'a> {
    let mut nodes = file.root().descendants();
    nodes
        .find(|node| node.text().starts_with(text) && (node.text() == text || text.ends_with(' ')))
        .unwrap()
}

/// Edits the node of `body` that reads `old` with the node of `donor` that reads `new`.
fn edited(
    body: &str,
    old: &str,
    donor: &str,
    new: &str,
    edit: fn(Node<'_>, Node<'_>) -> Edit,
) -> String {
    let [file, donor] = [body, donor].map(|code| SourceFile::parse(format!("{{\n{code}\n}}")));
    let text = apply_edits(file.text(), &[edit(find(&file, old), find(&donor, new))]);
    text[2..text.len() - 2].to_owned()
}

#[test]
fn a_replacement_keeps_its_grouping() {
    let replaced =
        |body, old, new: &str| edited(body, old, &format!("y = {new};"), new, Edit::replace);
    assert_eq!(replaced("x = a * b;", "a", "c + d"), "x = (c + d) * b;");
    assert_eq!(replaced("x = a - b;", "a", "c + d"), "x = c + d - b;");
    assert_eq!(replaced("x = a - b;", "b", "c + d"), "x = a - (c + d);");
    assert_eq!(replaced("x = a.f();", "a", "(T) c"), "x = ((T) c).f();");
    assert_eq!(replaced("x = -a;", "a", "-c"), "x = - -c;");
    assert_eq!(replaced("f(a);", "a", "c ? d : e"), "f(c ? d : e);");
    let combined = edited("if (a || b) f();", "a || b", "y = c;", "c", |old, new| {
        Edit::combine(old, "&&", new, true)
    });
    assert_eq!(combined, "if (c && (a || b)) f();");
}

#[test]
fn an_else_stays_with_its_if() {
    let text = edited(
        "  if (a) f(); else g();",
        "f();",
        "if (b) h();",
        "if ",
        Edit::replace,
    );
    assert_eq!(text, "  if (a) {\n    if (b) h();\n  } else g();");
}

#[test]
fn an_insertion_takes_the_files_layout() {
    let donor = "    if (b) {\n        h();\n    }";
    let text = edited(
        "\tf(); // why\r\n\tg();\r\n\r",
        "f();",
        donor,
        "if ",
        Edit::insert_after,
    );
    assert_eq!(
        text,
        "\tf(); // why\r\n\tif (b) {\r\n\t\th();\r\n\t}\r\n\tg();\r\n\r"
    );
    let text = edited(
        "  while (a)\n    f();",
        "f();",
        "h();",
        "h();",
        Edit::insert_before,
    );
    assert_eq!(text, "  while (a) {\n    h();\n    f();\n  }");
}

#[test]
fn a_guard_indents_what_it_holds() {
    let guard =
        |first: Node<'_>, test: Node<'_>| Edit::guard(first, first.siblings().pop().unwrap(), test);
    let text = edited(
        "  e();\n  f();\n\n  g(); // last",
        "f();",
        "y = ok;",
        "ok",
        guard,
    );
    assert_eq!(
        text,
        "  e();\n  if (ok) {\n    f();\n\n    g(); // last\n  }"
    );
}

#[test]
fn a_deletion_takes_its_line_along() {
    let deleted = |body| edited(body, "f();", "h();", "h();", |old, _| Edit::delete(old));
    assert_eq!(deleted("  e();\n  f();\n  g();"), "  e();\n  g();");
    assert_eq!(deleted("  e(); f();\n  g();"), "  e(); \n  g();");
    assert_eq!(deleted("  if (a) f();"), "  if (a) {}");
}

#[test]
fn decoding_and_encoding_change_no_byte() {
    let mut random = fastrand::Rng::with_seed(1);
    let marks: [&[u8]; 4] = [b"", b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
    for _ in 0..5000 {
        let mut bytes = random.choice(marks).unwrap().to_vec();
        bytes.extend((0..random.usize(0..8)).map(|_| random.u8(..)));
        let charset = random
            .choice([
                "UTF-8",
                "ISO-8859-1",
                "Cp1252",
                "Shift_JIS",
                "GBK",
                "UTF-16",
                "?",
            ])
            .unwrap();
        let (text, encoding) = Encoding::decode(&bytes, charset);
        assert_eq!(encoding.encode(&text), bytes, "{charset}");
    }
}

#[test]
fn a_character_that_the_file_cannot_hold_is_escaped() {
    assert_eq!(
        Encoding::Latin1.encode("é€😀"),
        b"\xE9\\u20ac\\ud83d\\ude00"
    );
    assert_eq!(Encoding::decode(b"\x80", "windows-1252").0, "€");
}

#[test]
fn git_applies_every_diff_even_in_a_subfolder() {
    let repository = graft_testkit::folder(&[]);
    let git = |folder: &Path, args: &[&str]| {
        Command::new("git")
            .current_dir(folder)
            .args(args)
            .output()
            .unwrap()
    };
    assert!(git(repository.path(), &["init", "-q"]).status.success());
    let project = repository.path().join("project");
    let lines: [&[u8]; 8] = [
        b"a\n",
        b"b\r\n",
        b"\n",
        b"\tc \n",
        b"caf\xE9\n",
        b"-- d\n",
        b"e\r",
        b"\xEF\xBB\xBFf",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let name = random
            .choice(["A.java", "my src/É.java", "say \"hi\".java"])
            .unwrap();
        let old: Vec<_> = (0..random.usize(1..25))
            .map(|_| random.choice(lines).unwrap())
            .collect();
        let mut new = old.clone();
        new.insert(random.usize(..=new.len()), b"added\n");
        new.remove(random.usize(..new.len()));
        let (old, new) = (old.concat(), new.concat());
        let diff = unified_diff(Path::new(name), &old, &new);
        assert_eq!(diff.is_empty(), old == new);
        graft_testkit::write(&project, name, &old);
        graft_testkit::write(&project, "fix.diff", &diff);
        let applied = git(&project, &["apply", "fix.diff"]);
        assert_eq!(
            std::fs::read(project.join(name)).unwrap(),
            new,
            "{applied:?}\n{}",
            diff.escape_ascii()
        );
    }
}

#[test]
fn a_minimized_edit_keeps_the_users_comments_and_layout() {
    let minimized = |old: Node<'_>, new: Node<'_>| Edit::replace(old, new).minimized(old.file());
    let body = "if (a) {\n   int sum = 0; // so far\n   // add them up\n   sum  +=  x;\n}";
    let text = edited(
        body,
        "if ",
        "if (a) {\n  long sum = 0;\n  sum += x;\n  log(sum);\n}",
        "if ",
        minimized,
    );
    assert!(
        text.starts_with("if (a) {\n   long sum = 0; // so far\n   // add them up\n   sum  +=  x;"),
        "{text}"
    );
    assert!(text.contains("log(sum);"));
    let nested = edited(
        "if (a) {\n  f();\n}",
        "if ",
        "if (a) {\n  while (b) {\n    f();\n  }\n}",
        "if ",
        minimized,
    );
    assert_eq!(nested, "if (a) {\n  while (b) {\n    f();\n  }\n}");
}

#[test]
fn a_body_under_a_wrapped_header_is_indented_from_the_headers_start() {
    let bodies =
        |old: Node<'_>, new: Node<'_>| Edit::replace(old.body().unwrap(), new.body().unwrap());
    let wrapped = "  while (a\n         && b) {\n    if (c) {\n      f();\n    }\n  }";
    let plain = "  while (a) {\n    g();\n  }";
    assert_eq!(
        edited(wrapped, "while ", plain, "while ", bodies),
        "  while (a\n         && b) {\n    g();\n  }"
    );
    assert_eq!(
        edited(plain, "while ", wrapped, "while ", bodies),
        "  while (a) {\n    if (c) {\n      f();\n    }\n  }"
    );
}

#[test]
fn a_minimized_edit_spans_only_what_changes() {
    let file = SourceFile::parse("{\n  // why\n  int /* c */ a;\n}");
    let edit = Edit::new(0..file.text().len(), "{\n  long a;\n}").minimized(&file);
    assert_eq!((&file.text()[edit.span], &*edit.text), ("int", "long"));
}

/// Replaces the user's lines by the donor's, under a comment that only minimizing keeps.
fn minimized_lines(users: &str, donors: &str) -> String {
    let head = "try {\n  // one\n  // two\n  // three\n  start();\n";
    let text = edited(
        &format!("{head}{users}\n}} finally {{}}"),
        "try ",
        &format!("try {{\n  start();\n{donors}\n}} finally {{}}"),
        "try ",
        |old, new| Edit::replace(old, new).minimized(old.file()),
    );
    let lines = text.strip_prefix(head).unwrap_or_else(|| panic!("{text}"));
    lines
        .strip_suffix("\n} finally {}")
        .unwrap_or_else(|| panic!("{text}"))
        .to_owned()
}

#[test]
fn a_minimized_edit_leaves_each_comment_by_its_code() {
    for (users, donors, expected) in [
        (
            "  // why\n  int a;",
            "  final int a;",
            "  // why\n  final int a;",
        ),
        ("  // why\n  final int a;", "  int a;", "  // why\n  int a;"),
        (
            "  // why\n  int a;",
            "  // why\n  final int a;",
            "  // why\n  final int a;",
        ),
        (
            "  int a; // of a\n  // of b\n  long b;",
            "  int a;\n  c++;\n  long b;",
            "  int a; // of a\n  c++;\n  // of b\n  long b;",
        ),
        (
            "  int a; /* of\n  a */\n  long b;",
            "  int a;\n  c++;\n  long b;",
            "  int a; /* of\n  a */\n  c++;\n  long b;",
        ),
        (
            "  int a; // of a\n  c++; // of c\n  long b;",
            "  int a;\n  long b;",
            "  int a; // of a\n  long b;",
        ),
        ("  f(a,\n    b);", "  f(a, !b);", "  f(a,\n    !b);"),
        (
            "  x = a\n    + b;",
            "  x = a.f() + b;",
            "  x = a.f()\n    + b;",
        ),
        ("  x=a+b;", "  x = a - b;", "  x=a-b;"),
    ] {
        assert_eq!(minimized_lines(users, donors), expected);
    }
}

#[test]
fn minimizing_between_tidy_versions_gives_the_new_one() {
    let statements = [
        "  int fee = (zones[2] == 'a') ? 5 : 9;",
        "  final int fee = zones[2] == 'a' || zones[2] == 'b' ? 5 : 9;",
        "  ships = load < cap || (load < cap + 5 && !fragile);",
        "  ships = load < cap || load < cap + 5 && fragile;",
        "  log(a, b);",
        "  log(a.name(), (long) b);",
        "  return;",
        "  return a;",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let [users, donors] = [(); 2].map(|()| {
            let lines = (0..random.usize(1..4)).map(|_| random.choice(statements).unwrap());
            lines.collect::<Vec<_>>().join("\n")
        });
        if users != donors {
            assert_eq!(minimized_lines(&users, &donors), donors, "from\n{users}");
        }
    }
}

#[test]
fn new_statements_take_the_files_layout() {
    let text = "class A {\r\n\tvoid f() {\r\n\t\ta(); // why\r\n\t\tif (x)\r\n\t\t\tb();\r\n\t\telse c();\r\n\t}\r\n}";
    let file = SourceFile::parse(text);
    let [a, b] = [3, 5].map(|line| file.statement_at(line).unwrap());
    let edited = |edit: Edit| {
        apply_edits(text, &[edit])
            .replace("\r\n", "|")
            .replace('\t', ">")
    };
    assert!(
        edited(Edit::before(a, "if (y) {\n\treturn;\n}"))
            .contains("{|>>if (y) {|>>>return;|>>}|>>a(); // why|")
    );
    assert!(edited(Edit::after(a, "d();")).contains("a(); // why|>>d();|"));
    assert!(edited(Edit::around(a, a, "if (y)")).contains("|>>if (y) {|>>>a(); // why|>>}|"));
    assert!(
        edited(Edit::around(b, b, "if (y)"))
            .contains("if (x) {|>>>if (y) {|>>>>b();|>>>}|>>}|>>else")
    );
}

#[test]
fn edits_join_unless_they_clash() {
    let file = SourceFile::parse("int one = 1, two = 2, three = 3;");
    let [one, two, three] =
        [(10, "4"), (19, "5"), (30, "6")].map(|(at, text)| Edit::new(at..at + 1, text));
    let outer = Edit::joined(&file, vec![three, one.clone()]).unwrap();
    assert_eq!(
        apply_edits(file.text(), std::slice::from_ref(&outer)),
        "int one = 4, two = 2, three = 6;"
    );
    let all = outer.merged(&two, &file).unwrap();
    assert_eq!(
        apply_edits(file.text(), &[all]),
        "int one = 4, two = 5, three = 6;"
    );
    assert_eq!(outer.merged(&Edit::new(one.span, "7"), &file), None);
}
