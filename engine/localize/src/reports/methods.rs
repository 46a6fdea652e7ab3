//! A file's methods as modules of their own, as FinerBench4BL has them.

use std::ops::Range;

use graft_search::Term;
use graft_syntax::{Field, Kind, Node, SourceFile};

/// In bytes; most file systems take 255.
const LONGEST_NAME: usize = 250;

pub(super) struct Method<'a> {
    pub(super) node: Node<'a>,
    /// The outermost first.
    pub(super) classes: Vec<&'a str>,
    /// Such as `Outer.Inner#add(int,List[T])`; unique within its file.
    pub(super) name: String,
    /// With the comments that adjoin it.
    pub(super) span: Range<usize>,
}

/// Those of anonymous and local classes stay inside their methods.
pub(super) fn methods(file: &SourceFile) -> Vec<Method<'_>> {
    let stem = file
        .path()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let is_inside = |it: Node<'_>| {
        matches!(
            it.kind(),
            Kind::Block | Kind::FieldDeclaration | Kind::EnumConstant
        )
    };
    let mut found: Vec<Method<'_>> = Vec::new();
    for node in file
        .root()
        .descendants_except(is_inside)
        .filter(|it| it.kind().is_method())
    {
        let mut classes: Vec<&str> = node
            .ancestors()
            .filter(|it| it.kind() == Kind::Class)
            .filter_map(Node::name_text)
            .collect();
        classes.reverse();
        let mut owner: Vec<String> = classes.iter().map(|&it| it.to_owned()).collect();
        owner
            .first_mut()
            .filter(|it| **it != stem)
            .into_iter()
            .for_each(|it| *it += &format!("[{stem}]"));
        let generics = node
            .child_of_kind(Kind::TypeParameters)
            .map(|it| spelled(it) + "_");
        let start = format!(
            "{}#{}{}",
            owner.join("."),
            generics.unwrap_or_default(),
            node.name_text().unwrap_or_default()
        );
        let parameters = node.child(Field::Parameters);
        let mut name = format!(
            "{start}({})",
            Vec::from_iter(parameters.iter().flat_map(|it| it.parts()).map(spelled)).join(",")
        );
        if name.len() > LONGEST_NAME || found.iter().any(|it| it.name == name) {
            name = format!(
                "{}(~{:06x})",
                &start[..start.floor_char_boundary(LONGEST_NAME - 9)],
                Term::of(&(node.signature() + &start)).0 >> 40
            );
        }
        found.push(Method {
            node,
            classes,
            name,
            span: with_comments(node),
        });
    }
    found
}

/// A parameter's type, or a list of type parameters, in what a file's name may hold.
fn spelled(node: Node<'_>) -> String {
    let is_dropped = |it: Node<'_>| {
        let is_qualifier = it.parent().is_some_and(|whole| {
            whole.kind() == Kind::QualifiedType && whole.span().end != it.span().end
        });
        is_qualifier
            || it.field() == Field::Name && it.parent_kind() == Some(Kind::Parameter)
            || matches!(
                it.kind(),
                Kind::Modifiers | Kind::Annotation | Kind::Declarator
            )
    };
    let written = |it: Node<'_>| match it.text() {
        "<" => "[".to_owned(),
        ">" => "]".to_owned(),
        "?" => "#".to_owned(),
        word @ ("extends" | "super" | "&") => format!("-{word}-"),
        other => other.replace('/', "-"),
    };
    node.descendants_except(is_dropped)
        .filter(|it| it.is_leaf())
        .map(written)
        .collect()
}

fn with_comments(node: Node<'_>) -> Range<usize> {
    let (file, span) = (node.file(), node.span());
    let previous = (0..node.id())
        .rev()
        .map(|id| file.node(id))
        .find(|it| it.is_leaf())
        .map_or(0, |it| it.span().end);
    // What stands on the previous member's line is about that member.
    let own = file.text()[previous..span.start]
        .split_once('\n')
        .map_or("", |it| it.1.trim_start());
    let rest = file.text()[span.end..]
        .lines()
        .next()
        .filter(|it| it.trim_start().starts_with("//"));
    span.start - own.len()..span.end + rest.map_or(0, str::len)
}

/// The name and content of a file for each method of the Java file `name`. None if it does not parse.
pub fn method_files(name: &str, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let file = SourceFile::from_bytes(name, bytes, "UTF-8");
    let package = Some(file.package())
        .filter(|it| !it.is_empty())
        .map(|it| format!("package {it};\n"));
    let written = |method: Method<'_>| {
        let opening: String = method
            .classes
            .iter()
            .map(|it| format!("class {it} {{\n"))
            .collect();
        let code = format!(
            "{}{}",
            file.indentation_at(method.span.start),
            &file.text()[method.span]
        );
        let text = format!(
            "{}{opening}{code}\n{}",
            package.as_deref().unwrap_or_default(),
            "}\n".repeat(method.classes.len())
        );
        (method.name + ".java", file.encoding().encode(&text))
    };
    methods(&file)
        .into_iter()
        .filter(|_| file.gaps() == 0)
        .map(written)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_method_becomes_a_file_with_its_comments() {
        let source = "package p;\nimport q.R;\nclass A {\n  int n; // of n\n  /** Adds. */\n  <T> void add(final java.util.List<? extends T> all, int[] a, String... b) { new R() { void run() {} }; } // done\n  \
                      class B { B(int c[]) {} }\n}\ninterface C { void f(x.D d); void f(y.D d); }\n";
        let files = method_files("A.java", source.as_bytes());
        let names: Vec<&str> = files.iter().map(|it| it.0.as_str()).collect();
        assert_eq!(
            names[..3],
            [
                "A#[T]_add(List[#-extends-T],int[],String...).java",
                "A.B#B(int[]).java",
                "C[A]#f(D).java"
            ]
        );
        assert!(names.len() == 4 && names[3].starts_with("C[A]#f(~"));
        let first = String::from_utf8_lossy(&files[0].1);
        assert!(
            first.starts_with("package p;\nclass A {\n  /** Adds. */\n  <T> void")
                && first.ends_with("} // done\n}\n"),
            "{first}"
        );
        assert!(method_files("A.java", b"class A { void f() { ) } }").is_empty());
    }
}
