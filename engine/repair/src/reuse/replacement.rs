//! Replaces a target component, or one part of it, by what the matched donor component has there.
//!
//! Matching `max(a, b)` with `min(a, c)` gives `min(a, c)`, `min(a, b)` and `max(a, c)`.

use std::ops::Range;

use graft_syntax::{Edit, Field, Kind, Node, Precedence};

use super::components::as_statement;
use super::modification::Modification;

pub(crate) fn replacements(old: Node<'_>, new: Node<'_>) -> Vec<Modification> {
    let mut pair = Pair {
        old,
        new,
        found: Vec::new(),
    };
    if !old.same_tokens(new) {
        pair.whole();
        pair.parts();
    }
    pair.found
}

struct Pair<'o, 'n> {
    old: Node<'o>,
    new: Node<'n>,
    found: Vec<Modification>,
}

impl<'o, 'n> Pair<'o, 'n> {
    fn whole(&mut self) {
        let (old, new) = (self.old, self.new);
        let text = || new.text_for(old, Precedence::LOOSEST);
        let edit = match (old.kind(), new.kind(), as_statement(old), as_statement(new)) {
            (Kind::LocalVariable, Kind::DeclarationExpression, ..) => {
                Edit::new(old.span(), text() + ";")
            }
            (Kind::DeclarationExpression, Kind::LocalVariable, ..) => {
                Edit::new(old.span(), text().trim_end_matches(';'))
            }
            (.., Some(old), Some(new)) => Edit::replace(old, new),
            _ => Edit::replace(old, new),
        };
        self.push("replace", edit, old.height().max(new.height()));
    }

    fn parts(&mut self) {
        let (old, new) = (self.old, self.new);
        if old.kind().is_loop() && new.kind().is_loop() {
            return self.loop_parts();
        }
        if old.kind() != new.kind() {
            return;
        }
        match old.kind() {
            Kind::Assignment | Kind::Prefix | Kind::Postfix => {
                self.each("replace-operand", old.parts(), new.parts());
                self.field("replace-operator", Field::Operator);
            }
            Kind::Binary if old.parts().count() == new.parts().count() => {
                self.each("replace-operand", old.parts(), new.parts());
                self.binary_operator();
            }
            Kind::Ternary => self.each("replace-operand", old.parts(), new.parts()),
            Kind::Call | Kind::ConstructorCall => {
                self.field("replace-name", Field::Name);
                self.receiver();
                if old.arguments().count() == new.arguments().count() {
                    self.each("replace-argument", old.arguments(), new.arguments());
                }
            }
            Kind::If => {
                self.field("replace-condition", Field::Condition);
                self.body(old.child(Field::Then), new.child(Field::Then));
                self.else_branch();
                self.combined_conditions();
            }
            Kind::Switch | Kind::Synchronized => {
                self.field("replace-condition", Field::Condition);
                self.body(old.body(), new.body());
            }
            Kind::Try => {
                self.body(old.body(), new.body());
                self.finally();
            }
            _ => {}
        }
    }

    fn push(&mut self, operator: &'static str, edit: Edit, height: usize) {
        self.found
            .push(Modification::replacing(operator, self.old, edit, height));
    }

    fn each(
        &mut self,
        operator: &'static str,
        old: impl IntoIterator<Item = Node<'o>>,
        new: impl IntoIterator<Item = Node<'n>>,
    ) {
        let differing = std::iter::zip(old, new).filter(|(old, new)| !old.same_tokens(*new));
        self.found
            .extend(differing.map(|(old, new)| Modification::replace(operator, old, new)));
    }

    fn field(&mut self, operator: &'static str, field: Field) {
        self.each(operator, self.old.child(field), self.new.child(field));
    }

    fn body(&mut self, old: Option<Node<'o>>, new: Option<Node<'n>>) {
        self.each("replace-body", old, new);
    }

    /// Changes every operator of the chain, and keeps the operands grouped as they were.
    fn binary_operator(&mut self) {
        let (old, Some(operator)) = (self.old, self.new.operator()) else {
            return;
        };
        if old.operator() == Some(operator) {
            return;
        }
        let level = Precedence::of_operator(operator);
        let source = old.file().text();
        let (mut text, mut copied) = (String::new(), old.span().start);
        for child in old.children() {
            text += &source[copied..child.span().start];
            let regrouped = child.precedence() < level
                || (child.precedence() == level && child.span().start > old.span().start);
            match child.kind() {
                Kind::Token => text += operator,
                _ if regrouped => text += &format!("({})", child.text()),
                _ => text += child.text(),
            }
            copied = child.span().end;
        }
        if level < old.required_precedence() {
            text = format!("({text})");
        }
        self.push("replace-operator", Edit::new(old.span(), text), 1);
    }

    fn receiver(&mut self) {
        let old = self.old;
        let selected = old.child(Field::Name).or(old.child(Field::Constructor));
        let prefix = old.span().start..selected.unwrap_or(old).span().start;
        match (old.child(Field::Object), self.new.child(Field::Object)) {
            (Some(gone), None) => {
                self.push("replace-receiver", Edit::new(prefix, ""), gone.height())
            }
            (None, Some(added)) => {
                let text = added.text_for(old, Precedence::PRIMARY) + ".";
                self.push("replace-receiver", Edit::new(prefix, text), added.height());
            }
            _ => self.field("replace-receiver", Field::Object),
        }
    }

    fn else_branch(&mut self) {
        let (old, new) = (self.old.child(Field::Else), self.new.child(Field::Else));
        self.optional_tail("else", old, new, self.old.child(Field::Then));
    }

    fn finally(&mut self) {
        let clause = self.old.child_of_kind(Kind::Finally);
        let before = self
            .old
            .parts()
            .take_while(|&part| Some(part) != clause)
            .last();
        let old = clause.and_then(|clause| clause.parts().next());
        let new = self
            .new
            .child_of_kind(Kind::Finally)
            .and_then(|clause| clause.parts().next());
        self.optional_tail("finally", old, new, before);
    }

    /// A last block that may change, appear or vanish, together with its keyword.
    fn optional_tail(
        &mut self,
        keyword: &str,
        old: Option<Node<'o>>,
        new: Option<Node<'n>>,
        before: Option<Node<'o>>,
    ) {
        let tail = before.unwrap_or(self.old).span().end..self.old.span().end;
        match (old, new) {
            (Some(gone), None) => self.push("replace-body", Edit::new(tail, ""), gone.height()),
            (None, Some(added)) => {
                let text = format!(
                    " {keyword} {}",
                    added.text_for(self.old, Precedence::LOOSEST)
                );
                self.push("replace-body", Edit::new(tail, text), added.height());
            }
            _ => self.body(old, new),
        }
    }

    fn combined_conditions(&mut self) {
        let conditions = (
            self.old.child(Field::Condition),
            self.new.child(Field::Condition),
        );
        let (Some(old), Some(new)) = conditions else {
            return;
        };
        if old.same_tokens(new) {
            return;
        }
        // A null check protects only what comes after it.
        let new_first = ends_in_null_check(new) && !ends_in_null_check(old);
        for operator in ["&&", "||"] {
            let edit = Edit::combine(old, operator, new, new_first);
            self.push(
                "combine-conditions",
                edit,
                old.height().max(new.height()) + 1,
            );
        }
    }

    fn loop_parts(&mut self) {
        self.field("replace-condition", Field::Condition);
        self.body(self.old.body(), self.new.body());
        let (Some(old), Some(new)) = (for_header(self.old), for_header(self.new)) else {
            return;
        };
        if self.old.child(Field::Condition).is_none() {
            self.header_sections(&old, &new, 1..2);
        }
        for sections in [0..1, 2..3, 0..3] {
            self.header_sections(&old, &new, sections);
        }
    }

    /// Replaces some of the initializers (0), the condition (1) and the updaters (2).
    fn header_sections(
        &mut self,
        old: &[Node<'o>; 4],
        new: &[Node<'n>; 4],
        sections: Range<usize>,
    ) {
        let (from, to) = (sections.start, sections.end);
        let summed_height = |statement: Node<'_>, span: &Range<usize>| -> usize {
            let inside = statement
                .parts()
                .filter(|part| span.contains(&part.span().start));
            inside.map(Node::height).sum()
        };
        let old_span = old[from].span().end..old[to].span().start;
        let new_span = new[from].span().end..new[to].span().start;
        let height = summed_height(self.old, &old_span).max(summed_height(self.new, &new_span));
        let text =
            self.new
                .file()
                .transplant(new_span, self.old.indentation(), self.old.file().style());
        if text != self.old.file().text()[old_span.clone()] {
            self.push("replace-header", Edit::new(old_span, text), height);
        }
    }
}

/// The `(`, `;`, `;` and `)` of a classic `for`.
fn for_header(statement: Node<'_>) -> Option<[Node<'_>; 4]> {
    let marks = statement
        .children()
        .filter(|child| child.kind() == Kind::Token && matches!(child.text(), "(" | ";" | ")"));
    let marks: Vec<Node<'_>> = marks.collect();
    marks
        .try_into()
        .ok()
        .filter(|_| statement.kind() == Kind::For)
}

fn ends_in_null_check(condition: Node<'_>) -> bool {
    let mut backwards = condition.tokens().rev().map(Node::text);
    backwards.next() == Some("null") && matches!(backwards.next(), Some("==" | "!="))
}
