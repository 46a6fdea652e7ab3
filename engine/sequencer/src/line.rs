//! A line of Java as the model sees it.

use std::ops::Range;

use graft_syntax::{Edit, Field, Kind, Node, SourceFile};

use crate::sample::{BUG_END, BUG_START, MAX_LINE, truncated};
use crate::spacing;

/// A line of a method or constructor. If it is part of a wrapped statement or header, all of that.
pub struct Line<'a> {
    method: Node<'a>,
    /// The method's.
    tokens: Vec<Node<'a>>,
    marked: Range<usize>,
}

impl<'a> Line<'a> {
    /// `None` outside methods, and for a line that is empty or too long.
    pub fn at(file: &'a SourceFile, line: u32) -> Option<Self> {
        let method = file
            .token_at(line)?
            .ancestors()
            .filter(|it| it.kind().is_method())
            .last()?;
        let tokens: Vec<_> = method.tokens().collect();
        let own = tokens.partition_point(|it| it.line() < line)
            ..tokens.partition_point(|it| it.line() <= line);
        let (first, last) = (*tokens[own.clone()].first()?, *tokens[own.clone()].last()?);
        let before = |offset: usize| tokens.partition_point(|it| it.span().start < offset);
        let wide = before(unit(first).start)..before(unit(last).end);
        let marked = [wide, own].into_iter().find(|it| it.len() <= MAX_LINE)?;
        Some(Self {
            method,
            tokens,
            marked,
        })
    }

    pub fn span(&self) -> Range<usize> {
        self.tokens[self.marked.start].span().start..self.tokens[self.marked.end - 1].span().end
    }

    /// Its top-level type, at most `limit` tokens of it, where other methods have empty bodies.
    pub(crate) fn context(&self, limit: usize) -> Vec<String> {
        let top = self
            .method
            .ancestors()
            .filter(|it| it.parent().is_some())
            .last()
            .unwrap_or(self.method);
        let is_other_code = |it: Node<'_>| {
            matches!(it.kind(), Kind::Block | Kind::StaticInitializer)
                && !self.method.contains(it)
                && !it.contains(self.method)
        };
        let is_inside = |it: Node<'_>| it.parent().is_some_and(is_other_code);
        let (first, last) = (
            self.tokens[self.marked.start],
            self.tokens[self.marked.end - 1],
        );
        let mut context = Vec::new();
        for node in top.descendants_except(is_inside) {
            if is_other_code(node) && node.field() == Field::Body {
                context.extend(["{", "}"]);
            } else if node.is_leaf() {
                context.extend((node == first).then_some(BUG_START));
                context.push(node.text());
                context.extend((node == last).then_some(BUG_END));
            }
        }
        truncated(&context, limit)
            .iter()
            .map(|&it| it.to_owned())
            .collect()
    }

    /// What its tokens become by an edit within it; `None` if the method then does not parse.
    pub(crate) fn tokens_after(&self, edit: &Edit) -> Option<Vec<String>> {
        let (text, span) = (self.method.file().text(), self.method.span());
        let (head, tail) = (
            text.get(span.start..edit.span.start)?,
            text.get(edit.span.end..span.end)?,
        );
        let edited = SourceFile::parse_member(&[head, &edit.text, tail].concat());
        let class = edited
            .root()
            .parts()
            .next()
            .filter(|_| edited.gaps() == 0)?;
        let tokens: Vec<&str> = class
            .members()
            .flat_map(Node::tokens)
            .map(Node::text)
            .collect();
        let (before, after) = (
            &self.tokens[..self.marked.start],
            &self.tokens[self.marked.end..],
        );
        let texts = |nodes: &[Node<'a>]| nodes.iter().map(|it| it.text()).collect::<Vec<_>>();
        let own = tokens
            .strip_prefix(&texts(before)[..])?
            .strip_suffix(&texts(after)[..])?;
        Some(own.iter().map(|&it| it.to_owned()).collect())
    }

    /// The smallest edit that turns it into `tokens`, if they parse there as themselves.
    pub(crate) fn edit_to(&self, tokens: &[&str]) -> Option<Edit> {
        let edit = spacing::edit(&self.tokens, self.marked.clone(), tokens);
        (self.tokens_after(&edit)? == tokens).then_some(edit)
    }
}

/// The simple statement or the header that `token` is part of, or else the token alone.
fn unit(token: Node<'_>) -> Range<usize> {
    let owner = token.ancestors().find(|it| {
        it.is_statement()
            || it.kind().is_method()
            || matches!(it.kind(), Kind::Catch | Kind::ClassBody)
    });
    let whole = owner.and_then(|owner| {
        let Some(body) = owner.child(Field::Then).or_else(|| owner.body()) else {
            let is_simple = owner
                .descendants()
                .all(|it| !matches!(it.kind(), Kind::Block | Kind::ClassBody | Kind::SwitchBlock));
            return is_simple.then(|| owner.span());
        };
        let header = owner.children().take_while(|it| *it != body).last()?;
        let is_braced_there =
            body.text().starts_with('{') && body.line() == owner.file().line_of(header.span().end);
        // The annotations above a method are lines of their own.
        let start = owner.child(Field::Name).map_or(owner.span().start, |name| {
            token.span().start.min(name.span().start)
        });
        let end = if is_braced_there {
            body.span().start + 1
        } else {
            header.span().end
        };
        Some(start..end).filter(|_| token.ancestors().all(|it| it.kind() != Kind::Annotation))
    });
    whole
        .filter(|it| it.contains(&token.span().start))
        .unwrap_or(token.span())
}

#[cfg(test)]
mod tests {
    use graft_syntax::apply_edits;

    use super::*;
    use crate::sample::marked;

    const CLASS: &str = "package a;
import java.util.List;
/** Doc. */
class Cart {
    int size = 2; static { size(); } { size++; }
    Cart() { size = 0; }
    @Override
    int total(List<String> all) {
        if (size > 0 // why
                && all != null) {
            return sum(all,
                \"a b\");
        } else
            size--;
        run(() -> {
            size = -1;
        });
    }
}
class Other { }";

    #[test]
    fn the_context_is_the_type_with_one_whole_method() {
        let file = SourceFile::parse(CLASS);
        assert_eq!(
            Line::at(&file, 6).unwrap().context(1000).join(" "),
            "class Cart { int size = 2 ; <START_BUG> Cart ( ) { size = 0 ; } <END_BUG> \
             @ Override int total ( List < String > all ) { } }"
        );
    }

    #[test]
    fn a_wrapped_line_widens_to_its_statement_or_header() {
        let file = SourceFile::parse(CLASS);
        let seen = |line| {
            Line::at(&file, line)
                .map(|it| it.context(1000))
                .map(|it| it[marked(&it)].join(" "))
        };
        let (header, returned) = (
            "if ( size > 0 && all != null ) {",
            "return sum ( all , \"a b\" ) ;",
        );
        let expected = [
            (7, "@ Override"),
            (8, "int total ( List < String > all ) {"),
            (9, header),
            (10, header),
            (11, returned),
            (12, returned),
            (13, "} else"),
            (14, "size -- ;"),
            (15, "run ( ( ) -> {"),
            (16, "size = - 1 ;"),
        ];
        for (line, tokens) in expected {
            assert_eq!(seen(line).as_deref(), Some(tokens), "line {line}");
        }
        assert_eq!([0, 1, 3, 4, 5, 20, 99].map(seen), [const { None }; 7]);
    }

    #[test]
    fn new_tokens_are_laid_out_like_code_and_the_rest_is_kept() {
        let file = SourceFile::parse(CLASS);
        let edited = |line, tokens: &str| {
            let edit = Line::at(&file, line)
                .unwrap()
                .edit_to(&tokens.split(' ').collect::<Vec<_>>())?;
            Some(apply_edits(CLASS, &[edit]))
        };
        let cases = [
            (
                10,
                "if ( size >= 0 && all != null ) {",
                "size > 0",
                "size >= 0",
            ),
            (
                9,
                "if ( size > 0 && all != null && ! all . isEmpty ( ) ) {",
                "null)",
                "null && !all.isEmpty())",
            ),
            (9, "if ( size > 0 + 5 && all != null ) {", "> 0", "> 0 + 5"),
            (
                9,
                "if ( all != null ) {",
                "size > 0 // why\n                && all",
                "all",
            ),
            (
                14,
                "size = ( int ) max ( a [ 0 ] , - 1 ) - 2 ;",
                "size--;",
                "size = (int) max(a[0], -1) - 2;",
            ),
            (16, "size = - - 1 ;", "-1;", "- -1;"),
            (
                16,
                "size = new Box < Map < A , B > > ( ) . n >> 1 ;",
                "-1;",
                "new Box<Map<A, B>>().n >> 1;",
            ),
        ];
        for (line, tokens, old, new) in cases {
            assert_eq!(
                edited(line, tokens),
                Some(CLASS.replace(old, new)),
                "{tokens}"
            );
        }
        assert_eq!(edited(16, "size = = 1 ;"), None);
    }
}
