//! The developer's fix, and all that is done with it. No other crate can name [`Answer`].

use graft_project::{FileChange, Problem, Workspace};
use graft_repair::{Place, Program, Proposal};
use graft_syntax::{Edit, Kind, Node, SourceFile, added_tokens, changed_tokens};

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

    /// From the program's changed files as the developer left them.
    pub(crate) fn of(mut fixed: Vec<SourceFile>, program: &Program) -> Self {
        let goes_further = fixed.iter().any(|it| program.file(it.path()).is_none());
        fixed.retain(|it| {
            program
                .file(it.path())
                .is_some_and(|buggy| normal_form(it) != normal_form(buggy))
        });
        Self {
            fixed,
            goes_further,
        }
    }

    /// The one file that it changes, before and after, if it does no more.
    pub(crate) fn only_pair<'p>(
        &self,
        program: &'p Program,
    ) -> Option<(&'p SourceFile, &SourceFile)> {
        self.pairs(program)
            .next()
            .filter(|_| self.fixed.len() == 1 && !self.goes_further)
    }

    /// The lines of [`Self::faulty_nodes`].
    pub(crate) fn faulty_places(&self, program: &Program) -> Vec<Place> {
        let mut places = Vec::new();
        for node in self.faulty_nodes(program) {
            let place = Place {
                path: node.file().path().to_owned(),
                line: node.line(),
            };
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    /// The statements and fields that the fix changes, and both neighbours of what it inserts.
    pub(crate) fn faulty_nodes<'p>(&self, program: &'p Program) -> Vec<Node<'p>> {
        let is_place =
            |it: &Node<'_>| it.is_proper_statement() || it.kind() == Kind::FieldDeclaration;
        let mut nodes = Vec::new();
        for token in self
            .pairs(program)
            .flat_map(|(buggy, fixed)| changed_tokens(buggy, fixed))
        {
            nodes.extend(
                token
                    .ancestors()
                    .find(is_place)
                    .filter(|it| !nodes.contains(it)),
            );
        }
        nodes
    }

    /// Each file that the fix changes, before and after.
    pub(crate) fn pairs<'p>(
        &self,
        program: &'p Program,
    ) -> impl Iterator<Item = (&'p SourceFile, &SourceFile)> {
        self.fixed
            .iter()
            .filter_map(|fixed| Some((program.file(fixed.path())?, fixed)))
    }

    pub(crate) fn changes_code(&self) -> bool {
        !self.fixed.is_empty()
    }

    pub(crate) fn added_code(&self, program: &Program) -> Vec<Vec<Node<'_>>> {
        let runs = self
            .pairs(program)
            .flat_map(|(buggy, fixed)| added_tokens(buggy, fixed));
        runs.filter(|run| run[0].ancestors().all(|it| it.kind() != Kind::Import))
            .collect()
    }

    /// Equals the [`balance`] of every identical patch, and of few others.
    pub(crate) fn balance(&self, program: &Program) -> i64 {
        let of = |file: &SourceFile| {
            let nodes = file
                .root()
                .descendants_except(|it| it.kind() == Kind::Import);
            nodes
                .filter(|it| it.is_leaf())
                .map(|it| weight(it.text()))
                .sum::<i64>()
        };
        self.pairs(program)
            .map(|(buggy, fixed)| of(fixed) - of(buggy))
            .sum()
    }

    pub(crate) fn is_identical(&self, patched: &[SourceFile]) -> bool {
        let is_matched = |fixed: &SourceFile| {
            patched
                .iter()
                .any(|it| fixed.path() == it.path() && normal_form(fixed) == normal_form(it))
        };
        !self.goes_further && self.fixed.len() == patched.len() && self.fixed.iter().all(is_matched)
    }
}

/// A sum over the characters that a patch adds and removes, which needs no parsing.
pub(crate) fn balance(proposal: &Proposal<'_>) -> i64 {
    let of = |(place, edit): (Node<'_>, &Edit)| {
        weight(&edit.text) - weight(&place.file().text()[edit.span.clone()])
    };
    proposal.edits().map(of).sum()
}

/// Comments, space, parentheses and braces weigh nothing.
fn weight(mut code: &str) -> i64 {
    let (mut sum, mut quote, mut is_escaped) = (0, None, false);
    while let Some(next) = code.chars().next() {
        let comment_end = [("//", "\n"), ("/*", "*/")]
            .into_iter()
            .find(|it| quote.is_none() && code.starts_with(it.0));
        if let Some((_, end)) = comment_end {
            code = code[2..].split_once(end).map_or("", |it| it.1);
            continue;
        }
        if !is_escaped && matches!(next, '"' | '\'') && quote.is_none_or(|it| it == next) {
            quote = quote.xor(Some(next));
        }
        is_escaped = next == '\\' && !is_escaped;
        if !next.is_whitespace() && !"(){}".contains(next) {
            sum += i64::from(u32::from(next)).pow(2);
        }
        code = &code[next.len_utf8()..];
    }
    sum
}

pub(crate) fn patched_files(changes: &[FileChange], program: &Program) -> Vec<SourceFile> {
    let parse = |change: &FileChange| {
        let encoding = program
            .file(&change.path)
            .map_or("UTF-8", |it| it.encoding().name());
        SourceFile::from_bytes(
            &change.path,
            change.content.as_deref().unwrap_or_default(),
            encoding,
        )
    };
    changes.iter().map(parse).collect()
}

/// The same for patches that give the same tree, whatever made them. Labels are stored under it, so
/// it must not change between releases.
pub(crate) fn fingerprint(patched: &[SourceFile]) -> String {
    let mut forms: Vec<String> = patched
        .iter()
        .map(|it| format!("{}\n{}", it.path().display(), normal_form(it)))
        .collect();
    forms.sort();
    short_hash('p', forms.concat().as_bytes())
}

/// The tree, without comments, imports, parentheses and the braces around a single statement.
fn normal_form(file: &SourceFile) -> String {
    let mut form = String::new();
    write_tree(file.root(), &mut form);
    form
}

fn write_tree(node: Node<'_>, form: &mut String) {
    let node = node.without_parentheses().without_braces();
    if node.is_leaf() {
        *form += node.text();
        form.push('\0');
    } else if node.kind() != Kind::Import {
        form.push('\x02');
        node.children().for_each(|child| write_tree(child, form));
        form.push('\x03');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(body: &str) -> String {
        fingerprint(&[SourceFile::from_bytes(
            "A.java",
            format!("class A {{ void f() {{ {body} }} }}").as_bytes(),
            "UTF-8",
        )])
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
