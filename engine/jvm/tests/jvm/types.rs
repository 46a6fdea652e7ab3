//! Types of expressions, against the real JDK and a real jar.

use std::rc::Rc;

use graft_jvm::Classpath;
use graft_syntax::{Kind, SourceFile, Type, Types};

use super::*;

fn show(of: &Type) -> String {
    let simple = |name: &str| name.rsplit(['.', '$']).next().unwrap().to_owned();
    match of {
        Type::Primitive(it) => it.keyword().to_owned(),
        Type::Array(element) => show(element) + "[]",
        Type::Variable(name, _) => name.to_string(),
        Type::Class(name, arguments) if arguments.is_empty() => simple(name),
        Type::Class(name, arguments) => format!(
            "{}<{}>",
            simple(name),
            arguments.iter().map(show).collect::<Vec<_>>().join(",")
        ),
        other => format!("{other:?}"),
    }
}

#[test]
fn expressions_have_the_types_that_javac_gives_them() {
    let rows = [
        ("names.get(0).length()", "int"),
        (
            "byName.entrySet().iterator().next()",
            "Entry<String,List<Integer>>",
        ),
        ("byName.get(\"a\").get(0) * 2L", "long"),
        ("raw.iterator().next()", "Object"),
        ("Arrays.asList(1.5, 2.5)", "List<Double>"),
        ("Collections.max(names)", "String"),
        ("max(1, 2f)", "float"),
        ("Math.abs('c')", "int"),
        ("new StringBuilder().append(grid).charAt(0)", "char"),
        ("grid[0]", "byte[]"),
        ("grid[0].length > 0 ? null : 'c'", "Character"),
        ("1 + \"\"", "String"),
        ("item.compareTo(item)", "int"),
        ("held()", "String"),
        ("super.value", "String"),
        ("Base.Colour.RED.name()", "String"),
        ("Colour.values()", "Colour[]"),
        ("guess.get(0)", "String"),
        ("new Point(1).x()", "int"),
        ("java.util.concurrent.TimeUnit.DAYS.toHours(1)", "long"),
        (
            "org.junit.runner.Description.EMPTY.getChildren()",
            "ArrayList<Description>",
        ),
        ("new Missing().call()", "Unknown"),
    ];
    let uses: String = rows
        .iter()
        .map(|(code, _)| format!("assert {code};\n"))
        .collect();
    let files = [
        "package p; public class Base<V> { protected V value; V held() { return value; } enum Colour { RED } }".to_owned(),
        "package p; class Loop extends Loop.Inner implements Loop { Loop.Nothing it; }".to_owned(),
        format!(
            "package p; import java.util.*; import static java.lang.Math.*;
             class A<T extends Comparable<T>> extends Base<String> {{ record Point(int x) {{}}
               Map<String, List<Integer>> byName; byte grid[][]; List raw;
               void f(List<? extends String> names, T item) {{ var guess = names; {uses} }} }}"
        ),
    ];
    let files = files.map(SourceFile::parse);
    let folder = junit4_project(&[ANSWER, ANSWER_TEST]);
    let workspace = Workspace::open(folder.path()).unwrap();
    let libraries = Classpath::of(workspace.project(), workspace.root());
    let types = Types::new(&files, &libraries);
    let asserts = files[2]
        .root()
        .descendants()
        .filter(|it| it.kind() == Kind::Assert);
    let found: Vec<_> = asserts
        .map(|it| it.parts().next().unwrap())
        .map(|it| (it.text(), show(&types.of(it))))
        .collect();
    assert_eq!(found, rows.map(|(code, of)| (code, of.to_owned())));

    assert_eq!(
        types.members_of(&Type::class("p.Loop")).fields[0].result,
        Type::Unknown
    );
    let list_of = |class, element| Type::Class(Rc::from(class), vec![Type::class(element)]);
    let strings = list_of("java.util.ArrayList", "java.lang.String");
    assert!(types.fits(
        &strings,
        &list_of("java.lang.Iterable", "java.lang.CharSequence")
    ));
    assert!(!types.fits(&strings, &list_of("java.util.List", "java.lang.Integer")));
    assert!(
        types.fits(&Type::INT, &Type::class("java.lang.Number"))
            && !types.fits(&Type::BOOLEAN, &Type::INT)
    );
}
