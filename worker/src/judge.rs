//! The developer's fix, and all that is done with it. No other crate can name [`Answer`].

use graft_project::{Problem, Workspace};
use graft_repair::{Patch, Place, Program};
use graft_syntax::{Field, Kind, Node, SourceFile, changed_tokens};

use crate::record::short_hash;

pub(crate) struct Answer {
    /// The Java files as the developer left them, without those that changed in layout alone.
    fixed: Vec<SourceFile>,
    /// It also adds, deletes or changes something that no patch of ours could.
    goes_further: bool,
}

impl Answer {
    /// `diff` runs from the buggy project to the fixed.
    pub(crate) fn read(
        diff: &[u8],
        workspace: &Workspace,
        program: &Program,
    ) -> Result<Self, Problem> {
        let changes = workspace.read_patch(diff).map_err(|why| {
            Problem::new(
                format!("the developer's fix does not apply: {why}"),
                "give it as a diff from the buggy project",
            )
        })?;
        let mut answer = Self {
            fixed: Vec::new(),
            goes_further: false,
        };
        for change in changes {
            let Some((buggy, bytes)) = program.file(&change.path).zip(change.content) else {
                answer.goes_further = true;
                continue;
            };
            let fixed = SourceFile::from_bytes(change.path, &bytes, buggy.encoding().name());
            if normal_form(&fixed) != normal_form(buggy) {
                answer.fixed.push(fixed);
            }
        }
        Ok(answer)
    }

    /// The statements that the fix changes, and both neighbours of what it inserts.
    pub(crate) fn faulty_places(&self, program: &Program) -> Vec<Place> {
        let mut places = Vec::new();
        for fixed in &self.fixed {
            let tokens = program
                .file(fixed.path())
                .into_iter()
                .flat_map(|buggy| changed_tokens(buggy, fixed));
            for statement in
                tokens.filter_map(|token| token.ancestors().find(|node| node.is_proper_statement()))
            {
                let place = Place {
                    path: fixed.path().to_owned(),
                    line: statement.line(),
                };
                if !places.contains(&place) {
                    places.push(place);
                }
            }
        }
        places
    }

    pub(crate) fn is_identical(&self, patched: &SourceFile) -> bool {
        let same = |fixed: &SourceFile| {
            fixed.path() == patched.path() && normal_form(fixed) == normal_form(patched)
        };
        !self.goes_further && matches!(self.fixed.as_slice(), [only] if same(only))
    }
}

pub(crate) fn patched_file(patch: &Patch) -> SourceFile {
    let content = patch
        .changes
        .first()
        .and_then(|change| change.content.as_deref());
    SourceFile::from_bytes(&patch.path, content.unwrap_or_default(), patch.encoding)
}

/// The same for patches that give the same tree, whatever made them. Labels are stored under it, so
/// it must not change between releases.
pub(crate) fn fingerprint(patched: &SourceFile) -> String {
    short_hash(
        'p',
        format!("{}\n{}", patched.path().display(), normal_form(patched)).as_bytes(),
    )
}

/// The tree, without comments, imports, parentheses and the braces around a single statement.
fn normal_form(file: &SourceFile) -> String {
    let mut form = String::new();
    write_tree(file.root(), &mut form);
    form
}

fn write_tree(node: Node<'_>, form: &mut String) {
    let node = without_braces(node.without_parentheses());
    if node.is_leaf() {
        *form += node.text();
        form.push('\0');
    } else if node.kind() != Kind::Import {
        form.push('\x02');
        node.children().for_each(|child| write_tree(child, form));
        form.push('\x03');
    }
}

fn without_braces(node: Node<'_>) -> Node<'_> {
    let is_body = matches!(node.field(), Field::Then | Field::Else)
        || node.parent_kind().is_some_and(Kind::is_loop);
    let mut statements = node.parts();
    match (node.kind(), statements.next(), statements.next()) {
        (Kind::Block, Some(only), None) if is_body => only,
        _ => node,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(body: &str) -> String {
        fingerprint(&SourceFile::from_bytes(
            "A.java",
            format!("class A {{ void f() {{ {body} }} }}").as_bytes(),
            "UTF-8",
        ))
    }

    #[test]
    fn only_the_tree_counts() {
        assert_eq!(
            print("if (a) { x = (b * c) + d; } /* why */"),
            print("if ((a))\r\n\tx = b * c + d;")
        );
        assert_ne!(print("x = b * (c + d);"), print("x = b * c + d;"));
        assert_ne!(print("if (a) { f(); g(); }"), print("if (a) f(); g();"));
        assert_ne!(
            print("if (a) { if (b) f(); } else g();"),
            print("if (a) if (b) f(); else g();")
        );
        assert_ne!(print("x = \"a b\";"), print("x = \"ab\";"));
    }

    #[test]
    fn fingerprints_stay_as_released() {
        assert_eq!(
            print(
                "for (int i = 0; i < n; i++) { sum += a[i] + b + c; } if (x) return; else throw e;"
            ),
            "pabe60765e11c5338"
        );
    }
}
