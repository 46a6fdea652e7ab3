//! Finding the files and hunks of a diff among whatever surrounds it.

use super::hunk::Hunk;
use crate::charset;

/// A patch may not name more files than this.
const MAX_FILES: usize = 2_000;

/// What a diff does to one file. A side without a name does not exist.
#[derive(Debug, Default)]
pub(super) struct FilePatch {
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
    /// The names are two files: git saw a rename or a copy.
    pub(super) moves: bool,
    pub(super) keeps_old: bool,
    pub(super) hunks: Vec<Hunk>,
}

pub(super) fn parse(text: &[u8]) -> Result<Vec<FilePatch>, String> {
    if text.trim_ascii().is_empty() {
        return Err("the patch is empty".to_owned());
    }
    let separator = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let text = text.strip_suffix(&[separator]).unwrap_or(text);
    let lines: Vec<_> = text.split(|&byte| byte == separator).collect();
    let mut files: Vec<FilePatch> = Vec::new();
    // Whether the last file came from a `diff --git` line and may yet get `---` and `+++` lines.
    let mut in_git_header = false;
    let mut at = 0;
    while at < lines.len() {
        let line = lines[at].trim_ascii_end();
        let mut length = 1;
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            files.push(from_git_line(names));
            in_git_header = true;
        } else if starts_file(&lines[at..]) {
            let (old, new) = (name(&line[3..]), name(&lines[at + 1][3..]));
            // An empty file's git header has no such lines, so these may start the next file.
            let continues = |file: &&mut FilePatch| {
                in_git_header
                    && (file.moves
                        || file.old.is_some() && file.new.is_some()
                        || same_file(file, [&old, &new]))
            };
            match files.last_mut().filter(continues) {
                Some(file) if file.moves => {}
                Some(file) => (file.old, file.new) = (old, new),
                None => files.push(FilePatch {
                    old,
                    new,
                    ..FilePatch::default()
                }),
            }
            (in_git_header, length) = (false, 2);
        } else if line.starts_with(b"@@") {
            let file = files.last_mut().ok_or_else(|| {
                format!(
                    "line {}: no `---` and `+++` lines name the file of this hunk",
                    at + 1
                )
            })?;
            length += (at + 1..lines.len())
                .take_while(|&next| !ends_hunk(&lines[next..]))
                .count();
            file.hunks
                .push(Hunk::parse(lines[at], &lines[at + 1..at + length], at + 1));
            in_git_header = false;
        } else if line == b"GIT binary patch"
            || line.starts_with(b"Binary files ") && line.ends_with(b" differ")
        {
            return Err(format!("line {}: binary changes cannot be applied", at + 1));
        } else if let Some(file) = files.last_mut().filter(|_| in_git_header) {
            in_git_header = read_git_header(file, line)
                .map_err(|reason| format!("line {}: {reason}", at + 1))?;
        }
        at += length;
    }
    files.retain(|it| {
        it.moves || it.old.is_none() != it.new.is_none() || it.hunks.iter().any(Hunk::changes)
    });
    match files.len() {
        0 => Err("this is not a unified diff, or it changes nothing".to_owned()),
        1..=MAX_FILES => Ok(files),
        _ => Err(format!("the patch changes more than {MAX_FILES} files")),
    }
}

fn same_file(file: &FilePatch, names: [&Option<String>; 2]) -> bool {
    let stem = |name: &String| name.rsplit('/').next().map(str::to_owned);
    let known = file.old.as_ref().or(file.new.as_ref()).map(stem);
    names
        .into_iter()
        .flatten()
        .any(|name| Some(stem(name)) == known)
}

fn starts_file(lines: &[&[u8]]) -> bool {
    matches!(lines, [old, new, ..] if old.starts_with(b"--- ") && new.starts_with(b"+++ "))
}

fn ends_hunk(lines: &[&[u8]]) -> bool {
    let starts = [
        &b"@@"[..],
        b"diff ",
        b"Index: ",
        b"Binary files ",
        b"```",
        b"~~~",
    ];
    // Replacing the line `-- a` by `++ b` looks like a file header, but no hunk follows it.
    let starts_hunks = || {
        lines[2..]
            .iter()
            .find(|it| !it.trim_ascii().is_empty())
            .is_some_and(|it| it.starts_with(b"@@"))
    };
    starts.iter().any(|start| lines[0].starts_with(start)) || starts_file(lines) && starts_hunks()
}

/// The names in `a/x b/x`. They may hold spaces, but are equally long unless later lines give them.
fn from_git_line(names: &[u8]) -> FilePatch {
    let (old, new) = names.split_at(names.len() / 2);
    FilePatch {
        old: name(old),
        new: name(new),
        ..FilePatch::default()
    }
}

/// Reads one line after `diff --git`, and tells whether it belongs to the header.
fn read_git_header(file: &mut FilePatch, line: &[u8]) -> Result<bool, &'static str> {
    let after = |prefixes: [&[u8]; 2]| {
        prefixes
            .iter()
            .find_map(|prefix| line.strip_prefix(*prefix))
    };
    if line.ends_with(b" 120000") || line.ends_with(b" 160000") {
        return Err("links and submodules cannot be patched");
    } else if let Some(old) = after([b"rename from ", b"copy from "]) {
        file.old = name(old).map(|it| format!("a/{it}"));
        (file.moves, file.keeps_old) = (true, line.starts_with(b"copy"));
    } else if let Some(new) = after([b"rename to ", b"copy to "]) {
        file.new = name(new).map(|it| format!("b/{it}"));
    } else if line.starts_with(b"new file") {
        file.old = None;
    } else if line.starts_with(b"deleted file") {
        file.new = None;
    } else {
        let others = [
            &b"index "[..],
            b"old mode",
            b"new mode",
            b"similarity",
            b"dissimilarity",
        ];
        return Ok(others.iter().any(|start| line.starts_with(start)));
    }
    Ok(true)
}

/// The file in a header line, or `None` where git, `diff -N` or svn say that there is none.
fn name(field: &[u8]) -> Option<String> {
    let field = field.trim_ascii();
    let (name, note) = match field.strip_prefix(b"\"") {
        Some(quoted) => {
            let (name, rest) = unquote(quoted);
            (charset::decode(&name), charset::decode(rest))
        }
        None => {
            let field = charset::decode(field);
            // Pasting turns the tab before the date into spaces.
            let (name, note) = field
                .split_once('\t')
                .or_else(|| field.split_once("  "))
                .unwrap_or((&field, ""));
            (name.trim_end().replace('\\', "/"), note.to_owned())
        }
    };
    let absent = ["1970-01-01 ", "1969-12-31 ", "(nonexistent)"]
        .iter()
        .any(|it| note.trim_start().starts_with(it));
    (name != "/dev/null" && !absent).then_some(name)
}

/// Reads a C string up to its closing quote; also gives what follows.
fn unquote(mut rest: &[u8]) -> (Vec<u8>, &[u8]) {
    let mut name = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return (name, rest),
            [b'"', ..] => return (name, &rest[1..]),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}
