//! Applying hunks to a file's bytes. What no hunk changes stays as it is.

use super::BYTE_ORDER_MARK;
use super::hunk::{Hunk, Kind, without_carriage_returns};

/// Bounds the search, which is quadratic in files whose lines are all alike.
const MAX_COMPARISONS: usize = 50_000_000;

/// The lines compared so far for one patch.
#[derive(Default)]
pub(super) struct Effort(usize);

pub(super) fn splice(file: &[u8], hunks: &[Hunk], effort: &mut Effort) -> Result<Vec<u8>, String> {
    let text = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file);
    let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    effort.0 += lines.len();
    let hunks: Vec<_> = hunks.iter().filter(|it| it.changes()).collect();
    let mut placed = Vec::new();
    let mut drift = 0;
    for &hunk in &hunks {
        let at = locate(&lines, hunk, drift, effort)?;
        drift = hunk.start.map_or(drift, |start| {
            (at as isize + 1).saturating_sub_unsigned(start)
        });
        placed.push((at, hunk));
    }
    placed.sort_by_key(|&(at, _)| at);

    let crlf_lines = lines.iter().filter(|it| it.ends_with(b"\r\n")).count();
    let crlf = match text.iter().filter(|&&byte| byte == b'\n').count() {
        0 => hunks.iter().any(|it| it.crlf),
        ended_lines => crlf_lines * 2 > ended_lines,
    };
    let mut output = Output {
        bytes: file[..file.len() - text.len()].to_vec(),
        line_end: if crlf { b"\r\n" } else { b"\n" },
        last_end: 0,
    };
    let mut next = 0;
    for (at, hunk) in placed {
        let mut at = at;
        for line in &hunk.lines {
            if line.kind == Kind::Context {
                at += 1;
                continue;
            }
            let kept = lines.get(next..at).ok_or_else(|| {
                format!(
                    "the hunk at line {} of the patch overlaps another",
                    hunk.header_line
                )
            })?;
            kept.iter().for_each(|line| output.push(line));
            match line.kind {
                Kind::Added => output.push(&line.text),
                _ => at += 1,
            }
            next = at;
        }
    }
    lines[next..].iter().for_each(|line| output.push(line));
    let stated = hunks.iter().rev().find_map(|it| it.final_newline);
    if !stated.unwrap_or(text.is_empty() || text.ends_with(b"\n")) {
        output.bytes.truncate(output.bytes.len() - output.last_end);
    }
    Ok(output.bytes)
}

struct Output {
    bytes: Vec<u8>,
    line_end: &'static [u8],
    /// The length of the last line's end.
    last_end: usize,
}

impl Output {
    fn push(&mut self, line: &[u8]) {
        self.bytes.extend(line);
        self.last_end = match line {
            [.., b'\r', b'\n'] => 2,
            [.., b'\n'] => 1,
            _ => {
                self.bytes.extend(self.line_end);
                self.line_end.len()
            }
        };
    }
}

fn without_end(line: &[u8]) -> &[u8] {
    without_carriage_returns(line.strip_suffix(b"\n").unwrap_or(line))
}

/// The index of the line where `hunk` fits, nearest to where it says, given how far off the last was.
fn locate(
    lines: &[&[u8]],
    hunk: &Hunk,
    drift: isize,
    effort: &mut Effort,
) -> Result<usize, String> {
    let fault = |what: &str| format!("the hunk at line {} of the patch {what}", hunk.header_line);
    let old: Vec<_> = hunk.old_lines().collect();
    if old.is_empty() {
        // With no old lines, the header names the line after which the new ones go.
        let after = hunk.start.or(lines.is_empty().then_some(0));
        return after
            .filter(|&it| it <= lines.len() || lines.is_empty())
            .map(|it| it.min(lines.len()))
            .ok_or_else(|| fault("has no context, and names no line of the file"));
    }
    let expected = hunk
        .start
        .map(|it| it.saturating_sub(1).saturating_add_signed(drift));
    // The longest start of the hunk that matches anywhere, for the message.
    let mut longest = 0;
    // Blanks at the ends of lines are often lost on the way, so they count only at first.
    for trim in [without_end, <[u8]>::trim_ascii_end] {
        let mut matching = |at: usize| {
            let rest = lines.get(at..).unwrap_or_default();
            let length = rest
                .iter()
                .zip(&old)
                .take_while(|(line, old)| trim(line) == trim(old))
                .count();
            effort.0 += length + 1;
            longest = longest.max(length);
            match effort.0 {
                ..MAX_COMPARISONS => Ok(length == old.len()),
                _ => Err(fault("takes too long to place")),
            }
        };
        if let Some(expected) = expected
            && matching(expected)?
        {
            return Ok(expected);
        }
        let mut places = Vec::new();
        for at in 0..lines.len() {
            if matching(at)? {
                places.push(at);
            }
        }
        if expected.is_none() && places.len() > 1 {
            return Err(fault("fits in several places, and has no line number"));
        }
        if let Some(nearest) = places
            .into_iter()
            .min_by_key(|at| at.abs_diff(expected.unwrap_or(0)))
        {
            return Ok(nearest);
        }
    }
    let missing: String = String::from_utf8_lossy(old[longest])
        .trim()
        .chars()
        .take(120)
        .collect();
    let missing = if missing.is_empty() {
        "a blank line".to_owned()
    } else {
        format!("`{missing}`")
    };
    Err(fault(&format!(
        "does not match the file, which lacks {missing} there"
    )))
}
