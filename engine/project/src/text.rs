//! Text files as people save them, spreadsheets' included.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Problem;
pub use crate::charset::decode;

pub const MAX_SHEET_BYTES: u64 = 2 << 30;
/// Titles and blank rows may stand above the heading, but not this many.
pub const LINES_BEFORE_HEADING: usize = 50;

/// A file of at most `limit` bytes, decoded, with plain line feeds.
pub fn read(path: &Path, limit: u64) -> Result<String, Problem> {
    let unreadable = |error| {
        Problem::new(
            format!("cannot read {}: {error}", path.display()),
            "check the path",
        )
    };
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    if file.metadata().map_err(unreadable)?.len() > limit
        || file
            .take(limit + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)? as u64
            > limit
    {
        return Err(Problem::new(
            format!("{} is over {} MiB", path.display(), limit >> 20),
            "check the path, or split the file",
        ));
    }
    let text = decode(&bytes);
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    })
}

/// A CSV file, whichever separator and decimal mark its spreadsheet chose.
pub struct Sheet {
    text: String,
    heading_start: usize,
    /// Counted from 1.
    pub heading_line: usize,
    pub separator: u8,
}

impl Sheet {
    /// The heading is the first line that has all of `columns`.
    pub fn read(path: &Path, columns: &[&str]) -> Result<Self, Problem> {
        Self::parse(read(path, MAX_SHEET_BYTES)?, path, columns)
    }

    /// `path` is for messages.
    pub fn parse(text: String, path: &Path, columns: &[&str]) -> Result<Self, Problem> {
        let (mut heading_start, mut missing) = (0, columns.to_vec());
        for (line, heading_line) in text.split_inclusive('\n').zip(1..=LINES_BEFORE_HEADING) {
            for separator in *b",;\t|" {
                let names: Vec<String> = line.split(separator as char).map(column_name).collect();
                let absent: Vec<&str> = columns
                    .iter()
                    .copied()
                    .filter(|column| !names.iter().any(|it| it == column))
                    .collect();
                if absent.is_empty() {
                    return Ok(Self {
                        text,
                        heading_start,
                        heading_line,
                        separator,
                    });
                } else if absent.len() < missing.len() {
                    missing = absent;
                }
            }
            heading_start += line.len();
        }
        Err(Problem::new(
            format!("{} has no column {}", path.display(), missing.join(", ")),
            format!(
                "save it as CSV, with a heading that names {}",
                columns.join(", ")
            ),
        ))
    }

    /// From the heading on.
    pub fn rows(&self) -> &str {
        &self.text[self.heading_start..]
    }

    /// `None` for what is no number, or could be two: `1,234` in a file that commas separate.
    pub fn number(&self, cell: &str) -> Option<f64> {
        if let Ok(plain) = cell.parse::<f64>() {
            return Some(plain).filter(|number| number.is_finite());
        }
        let digits = cell.replace([' ', '\u{a0}', '\u{202f}', '\''], "");
        let plain = match (digits.rfind(','), digits.rfind('.')) {
            (Some(comma), Some(point)) if comma < point => digits.replace(',', ""),
            (Some(comma), None)
                if self.separator == b','
                    && digits.len() - comma == 4
                    && !digits.starts_with('0') =>
            {
                return None;
            }
            (Some(_), _) => digits.replace('.', "").replace(',', "."),
            (None, _) => digits,
        };
        plain.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// A heading's cell, without its quotes, blanks and capitals.
pub fn column_name(cell: &str) -> String {
    cell.trim().trim_matches('"').trim().to_lowercase()
}

/// Keeps a spreadsheet from running a cell as a formula.
pub fn defuse(cell: &str) -> Cow<'_, str> {
    if is_formula(cell.trim_start_matches('\'')) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// Undoes [`defuse`].
pub fn undefuse(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| is_formula(rest.trim_start_matches('\'')))
        .unwrap_or(cell)
}

fn is_formula(cell: &str) -> bool {
    cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
}
