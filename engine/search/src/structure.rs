//! Structural tokens: the shape of code, with the program's own names blanked out.

use graft_syntax::{Field, Kind, Node, Role};

/// The tokens of `node`, without what says nothing of its shape.
pub fn lexical_stream(node: Node<'_>) -> Vec<Node<'_>> {
    let mut stream = Vec::new();
    flatten(node, &mut stream);
    stream
}

fn flatten<'a>(node: Node<'a>, stream: &mut Vec<Node<'a>>) {
    match node.kind() {
        Kind::Modifiers
        | Kind::Annotation
        | Kind::TypeArguments
        | Kind::TypeParameters
        | Kind::Throws
        | Kind::Resources => {}
        Kind::ClassBody if node.parent_kind() == Some(Kind::New) => {}
        _ if node.is_leaf() => stream.push(node),
        Kind::ClassLiteral => node.parts().for_each(|part| flatten(part, stream)),
        // The authors' tools write `a[i]` as `[ a i ]`.
        Kind::ArrayAccess => {
            let mut brackets = node.children().filter(|child| child.kind() == Kind::Token);
            stream.extend(brackets.next());
            node.parts().for_each(|part| flatten(part, stream));
            stream.extend(brackets);
        }
        _ => node.children().for_each(|child| flatten(child, stream)),
    }
}

/// The stream with placeholders for literals and for names that are not the JDK's.
pub fn structural_tokens(node: Node<'_>) -> impl Iterator<Item = &str> {
    lexical_stream(node).into_iter().map(substitute)
}

fn substitute(token: Node<'_>) -> &str {
    match token.kind() {
        Kind::Boolean => "$lb$",
        Kind::Number => "$ln$",
        Kind::String if token.text().contains(char::is_whitespace) => "$ls$",
        _ => match token.name() {
            None => token.text(),
            Some(name) if name.jdk => token.text(),
            Some(_) if token.kind() == Kind::TypeIdentifier => "$t$",
            Some(_) if token.parent_kind().is_some_and(Kind::is_method) => "$m$",
            Some(name) if name.role == Role::Method && is_called_on_super(token) => "$m$",
            Some(_) => "$v$",
        },
    }
}

fn is_called_on_super(name: Node<'_>) -> bool {
    let receiver = name.parent().and_then(|call| call.child(Field::Object));
    receiver.is_some_and(|receiver| receiver.kind() == Kind::Super)
}

/// Hands `emit` every window of `k` tokens. Windows do not cross `{`, `}` or `;`, and a shorter
/// stretch between those is one gram.
pub fn grams(tokens: &[&str], k: usize, mut emit: impl FnMut(&str)) {
    let mut gram = String::new();
    for segment in tokens.split(|token| matches!(*token, "{" | "}" | ";")) {
        for window in segment.windows(k.min(segment.len()).max(1)) {
            gram.clear();
            gram.extend(window.iter().copied());
            emit(&gram);
        }
    }
}
