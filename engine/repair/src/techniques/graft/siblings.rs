//! The same edit at the other places of a file that have the same code.

use graft_syntax::{Edit, Kind, Node};

const MOST_SIBLINGS: usize = 5;
/// A smaller piece of code turns up all over a file.
const SMALLEST_CONTEXT: usize = 4;

/// `edit`, and its copies within `scope`.
pub(super) fn copies(statement: Node<'_>, edit: &Edit, scope: Node<'_>) -> Vec<Edit> {
    let holds =
        |it: &Node<'_>| it.span().start <= edit.span.start && edit.span.end <= it.span().end;
    let is_insertion = edit.span.is_empty()
        && !statement.span().contains(&edit.span.start.wrapping_sub(1))
        || edit.span.start >= statement.span().end;
    let is_context =
        |it: &Node<'_>| holds(it) && it.size() >= SMALLEST_CONTEXT && it.kind() != Kind::Arguments;
    let context = statement
        .descendants()
        .rfind(is_context)
        .filter(|_| !is_insertion)
        .unwrap_or(statement);
    let copy = |twin: Node<'_>| {
        let (from, to) = (context.span().start, twin.span().start);
        let span =
            (edit.span.start + to).checked_sub(from)?..(edit.span.end + to).checked_sub(from)?;
        let text = statement.file().text();
        let margins = [context, twin].map(|it| format!("\n{}", it.indentation()));
        (text.get(span.clone())? == &text[edit.span.clone()])
            .then(|| Edit::new(span, edit.text.replace(&margins[0], &margins[1])))
    };
    let twins = scope.descendants().filter(|it| {
        it.kind() == context.kind() && it.size() == context.size() && it.text() == context.text()
    });
    let copies: Vec<Edit> = twins.filter_map(copy).collect();
    if (2..=MOST_SIBLINGS + 1).contains(&copies.len()) {
        copies
    } else {
        Vec::new()
    }
}
