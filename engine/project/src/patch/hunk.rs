//! One hunk, whose header may miscount it and whose end may run into prose.

use super::BYTE_ORDER_MARK;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Context,
    Removed,
    Added,
}

#[derive(Debug, Clone)]
pub(super) struct Line {
    pub(super) kind: Kind,
    /// Without its line end.
    pub(super) text: Vec<u8>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Hunk {
    /// The line of the patch that holds its header.
    pub(super) header_line: usize,
    /// Where the header says that it starts in the old file, from 1.
    pub(super) start: Option<usize>,
    pub(super) lines: Vec<Line>,
    /// Whether the new file ends in a newline, if the hunk says.
    pub(super) final_newline: Option<bool>,
    /// Its lines end in CRLF although its header does not, so the file's lines do.
    pub(super) crlf: bool,
}

impl Hunk {
    /// `body` runs up to the next header or fence.
    pub(super) fn parse(header: &[u8], body: &[&[u8]], header_line: usize) -> Hunk {
        let crlf = !header.ends_with(b"\r") && body.iter().any(|it| it.ends_with(b"\r"));
        let body: Vec<_> = body.iter().map(|it| without_carriage_returns(it)).collect();
        let header = String::from_utf8_lossy(header);
        let (old, new) = (range(&header, '-'), range(&header, '+'));
        let counted = old
            .zip(new)
            .and_then(|(old, new)| counted_length(&body, old.1, new.1));
        let mut body = &body[..length_without_prose(&body, counted)];
        while let [rest @ .., []] = body
            && counted.is_none_or(|counted| body.len() > counted)
        {
            body = rest;
        }

        let mut hunk = Hunk {
            header_line,
            start: old.map(|it| it.0),
            crlf,
            ..Hunk::default()
        };
        for &line in body {
            let (kind, text) = match line {
                [b'\\', b' ', ..] => {
                    let only_old = hunk.lines.last().is_some_and(|it| it.kind == Kind::Removed);
                    hunk.final_newline = Some(only_old && hunk.final_newline != Some(false));
                    continue;
                }
                [b'-', text @ ..] => (Kind::Removed, text),
                [b'+', text @ ..] => (Kind::Added, text),
                // Editors strip the space of an empty line, and models forget it on others.
                [b' ', text @ ..] | text => (Kind::Context, text),
            };
            let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).to_vec();
            hunk.lines.push(Line { kind, text });
        }
        hunk
    }

    pub(super) fn changes(&self) -> bool {
        self.lines.iter().any(|line| line.kind != Kind::Context)
    }

    pub(super) fn old_lines(&self) -> impl Iterator<Item = &[u8]> {
        self.lines
            .iter()
            .filter(|line| line.kind != Kind::Added)
            .map(|line| &line.text[..])
    }
}

/// A CRLF file's patch, itself converted to CRLF, has two.
pub(super) fn without_carriage_returns(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// The start and length after `sign` in `@@ -3,7 +3,8 @@`.
fn range(header: &str, sign: char) -> Option<(usize, usize)> {
    let range = header
        .split("@@")
        .nth(1)?
        .split_whitespace()
        .find_map(|it| it.strip_prefix(sign))?;
    let (start, length) = range.split_once(',').unwrap_or((range, "1"));
    Some((start.parse().ok()?, length.parse().ok()?))
}

/// How many lines hold exactly `old` old and `new` new ones, if the header's counts can be right.
fn counted_length(body: &[&[u8]], mut old: usize, mut new: usize) -> Option<usize> {
    for (index, line) in body.iter().enumerate() {
        match line.first() {
            Some(b'\\') => {}
            _ if (old, new) == (0, 0) => return Some(index),
            Some(b'-') => old = old.checked_sub(1)?,
            Some(b'+') => new = new.checked_sub(1)?,
            Some(b' ') | None => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
            Some(_) => return None,
        }
    }
    ((old, new) == (0, 0)).then_some(body.len())
}

/// Cuts where prose starts, but never before a line that could be a change: that one has to apply.
fn length_without_prose(body: &[&[u8]], counted: Option<usize>) -> usize {
    let is_change = |line: &&[u8]| matches!(line.first(), Some(b'+' | b'-')) && !is_markup(line);
    let earliest = body
        .iter()
        .rposition(is_change)
        .map_or(0, |last| last + 1)
        .max(counted.unwrap_or(0));
    let starts_prose = |&index: &usize| match body[index].first() {
        None | Some(b' ' | b'\\') => false,
        Some(b'-') => Some(index) == counted || index > 0 && body[index - 1].is_empty(),
        Some(_) => true,
    };
    (earliest..body.len())
        .find(starts_prose)
        .unwrap_or(body.len())
}

/// A bullet, a rule or the start of a mail's signature.
fn is_markup(line: &[u8]) -> bool {
    match line.trim_ascii_end() {
        [b'-', b' ', first, .., last] => !first.is_ascii_whitespace() && !b";{}".contains(last),
        line => line.len() > 1 && line.iter().all(|&byte| byte == b'-'),
    }
}
