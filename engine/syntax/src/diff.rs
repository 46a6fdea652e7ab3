//! Unified diffs that `git apply` and `patch -p1` take.

use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::file::SourceFile;
use crate::node::Node;

const CONTEXT_LINES: usize = 3;

/// The diff is bytes, since it is in the file's own encoding and line ends.
///
/// It has no `diff --git` line: with one, git reads the path from the repository's top rather
/// than from the current folder, and silently skips a project that is a subfolder.
pub fn unified_diff(path: &Path, old: &[u8], new: &[u8]) -> Vec<u8> {
    let (old, new) = (lines(old), lines(new));
    let hunks = group_diff_ops(
        capture_diff_slices(Algorithm::Myers, &old, &new),
        CONTEXT_LINES,
    );
    let mut diff = Vec::new();
    for hunk in &hunks {
        if diff.is_empty() {
            diff = format!("--- {}\n+++ {}\n", header("a", path), header("b", path)).into_bytes();
        }
        let mut body = Vec::new();
        let (mut old_lines, mut new_lines) = (0, 0);
        for operation in hunk {
            let (tag, removed, added) = operation.as_tag_tuple();
            old_lines += removed.len();
            new_lines += added.len();
            if tag == DiffTag::Equal {
                push_lines(&mut body, b' ', &old[removed]);
            } else {
                push_lines(&mut body, b'-', &old[removed]);
                push_lines(&mut body, b'+', &new[added]);
            }
        }
        let before = range(hunk[0].old_range().start, old_lines);
        let after = range(hunk[0].new_range().start, new_lines);
        diff.extend(format!("@@ -{before} +{after} @@\n").bytes().chain(body));
    }
    diff
}

/// Only LF ends a line for git.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn range(start: usize, length: usize) -> String {
    format!("{},{length}", start + usize::from(length > 0))
}

fn push_lines(diff: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        diff.push(sign);
        diff.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            diff.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

fn header(side: &str, path: &Path) -> String {
    let name = format!("{side}/{}", path.display());
    if name.contains(['"', '\\', '\t', '\n', '\r']) {
        let escaped = name.replace('\\', "\\\\").replace('"', "\\\"");
        format!(
            "\"{}\"",
            escaped
                .replace('\t', "\\t")
                .replace('\n', "\\n")
                .replace('\r', "\\r")
        )
    } else if name.contains(' ') {
        name + "\t"
    } else {
        name
    }
}

/// The tokens of `old` that `new` changes or lacks, and those on both sides of what it inserts.
pub fn changed_tokens<'a>(old: &'a SourceFile, new: &SourceFile) -> Vec<Node<'a>> {
    let tokens: Vec<Node<'a>> = old.root().tokens().collect();
    let (before, after): (Vec<&str>, Vec<&str>) = (
        tokens.iter().map(|token| token.text()).collect(),
        new.root().tokens().map(Node::text).collect(),
    );
    let mut changed = Vec::new();
    for (tag, at, _) in capture_diff_slices(Algorithm::Myers, &before, &after)
        .iter()
        .map(|it| it.as_tag_tuple())
    {
        changed.extend(match tag {
            DiffTag::Equal => &[],
            DiffTag::Insert => &tokens[at.start.saturating_sub(1)..(at.end + 1).min(tokens.len())],
            DiffTag::Delete | DiffTag::Replace => &tokens[at],
        });
    }
    changed
}

/// The runs of tokens that `new` has and `old` lacks.
pub fn added_tokens<'a>(old: &SourceFile, new: &'a SourceFile) -> Vec<Vec<Node<'a>>> {
    let tokens: Vec<Node<'a>> = new.root().tokens().collect();
    let [before, after] =
        [old, new].map(|it| it.root().tokens().map(Node::text).collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Myers, &before, &after);
    let added = operations
        .iter()
        .filter(|it| matches!(it.tag(), DiffTag::Insert | DiffTag::Replace));
    added.map(|it| tokens[it.new_range()].to_vec()).collect()
}

/// Each line of `old` that stays, apart from its indentation, with its new number; and each that
/// is deleted, with `None`. Lines that are rewritten are left out.
pub fn line_fates(old: &str, new: &str) -> Vec<(u32, Option<u32>)> {
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let mut fates = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, before, after) = operation.as_tag_tuple();
        let fate = |line: usize| {
            (
                line as u32 + 1,
                (tag == DiffTag::Equal).then(|| (line - before.start + after.start) as u32 + 1),
            )
        };
        fates.extend(before.clone().filter(|_| tag != DiffTag::Replace).map(fate));
    }
    fates
}
