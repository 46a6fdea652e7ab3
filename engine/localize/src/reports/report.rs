//! A bug report, and the files that reports come in.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use graft_project::{Problem, text};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::formats;

const MAX_REPORT_BYTES: u64 = 16 << 20;
const MAX_EXPORT_BYTES: u64 = 512 << 20;
const NAME_A_REPORT: &str = "name a report's file, and cut any long log in it down to its failure";
const NAME_AN_EXPORT: &str = "name an export of issues, or a folder or a whole zip of exports";
const EXTENSIONS: [&str; 3] = ["xml", "json", "csv"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// As commits name it, such as `SHOP-12` or `#12`; empty for plain text.
    pub key: String,
    pub summary: String,
    pub description: String,
    /// In seconds since 1970, like the next.
    pub opened: Option<i64>,
    pub resolved: Option<i64>,
    /// Those that have the bug.
    pub versions: Vec<String>,
    /// As `shop.Cart`, where the report itself lists them.
    pub fixed_files: Vec<String>,
    /// The keys of its duplicates.
    pub twins: Vec<String>,
}

impl Report {
    /// `-` stands for standard input.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let (name, bytes) = match path == "-" {
            true => (
                "standard input".to_owned(),
                within(std::io::stdin(), MAX_REPORT_BYTES),
            ),
            false => (
                path.display().to_string(),
                std::fs::File::open(path).and_then(|it| within(it, MAX_REPORT_BYTES)),
            ),
        };
        let mut reports = parse(
            &name,
            &bytes.map_err(|error| unreadable(&name, &error, NAME_A_REPORT))?,
        )?;
        if reports.len() > 1 {
            return Err(Problem::new(
                format!("{name} holds {} reports", reports.len()),
                "give one as --report; a whole export goes after --earlier",
            ));
        }
        let report = reports
            .pop()
            .filter(|it| !(it.summary.trim().is_empty() && it.description.trim().is_empty()));
        report.ok_or_else(|| {
            Problem::new(
                format!("the report in {name} is empty"),
                "write a summary on its first line, and what happened below",
            )
        })
    }

    /// Those of an export, or of every export in a folder or a zip archive; each once.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, Problem> {
        let name = path.display().to_string();
        let parse_export = |name: &str, bytes: &[u8]| {
            let advice = "export it again, or take it out of the earlier reports";
            parse(name, bytes).map_err(|it| Problem::new(it.cause, advice))
        };
        let parse_file = |it: &Path| parse_export(&it.display().to_string(), &read_export(it)?);
        let exports: Vec<_> = if path.is_dir() {
            Vec::from_iter(files_in(path).filter(|it| is_export(it)))
                .par_iter()
                .map(|it| parse_file(it))
                .collect()
        } else if has_extension(path, "zip") {
            unzipped(path)?
                .par_iter()
                .map(|(name, bytes)| parse_export(name, bytes))
                .collect()
        } else {
            vec![parse_file(path)]
        };
        let mut reports = Vec::new();
        for export in exports {
            reports.extend(export?);
        }
        reports.retain(|it| !it.key.is_empty());
        reports.sort_by(|a, b| (a.key.len(), &a.key).cmp(&(b.key.len(), &b.key)));
        reports.dedup_by(|a, b| a.key == b.key);
        if reports.is_empty() {
            return Err(Problem::new(
                format!("{name} holds no report with a number or key"),
                "export the issues from GitHub as JSON, or from Jira as XML, JSON or CSV",
            ));
        }
        Ok(reports)
    }

    /// Those that [`Self::read_all`] passes over in a folder, where they may be mere attachments.
    pub fn archives_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
        files_in(folder).filter(|it| has_extension(it, "zip"))
    }

    pub(super) fn text(&self) -> String {
        format!("{}\n{}", self.summary, self.description)
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    let paths = entries.into_iter().flatten().map(DirEntry::into_path);
    paths.filter(|it| it.is_file())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// macOS puts a hidden `._issues.json` beside each `issues.json`.
fn is_export(path: &Path) -> bool {
    let is_fork = path
        .file_name()
        .is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
    !is_fork && EXTENSIONS.iter().any(|it| has_extension(path, it))
}

fn read_export(file: &Path) -> Result<Vec<u8>, Problem> {
    std::fs::File::open(file)
        .and_then(|it| within(it, MAX_EXPORT_BYTES))
        .map_err(|it| unreadable(&file.display().to_string(), &it, NAME_AN_EXPORT))
}

/// The exports in an archive, each with a name for messages.
fn unzipped(path: &Path) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let name = path.display().to_string();
    let mut archive = zip::ZipArchive::new(Cursor::new(read_export(path)?))
        .map_err(|it| unreadable(&name, &it, NAME_AN_EXPORT))?;
    let (mut exports, mut left) = (Vec::new(), MAX_EXPORT_BYTES);
    for index in 0..archive.len() {
        let entry = archive
            .by_index(index)
            .map_err(|it| unreadable(&name, &it, NAME_AN_EXPORT))?;
        if let Some(inner) = entry
            .enclosed_name()
            .filter(|it| is_export(it) && !it.starts_with("__MACOSX"))
        {
            let bytes = within(entry, left).map_err(|it| unreadable(&name, &it, NAME_AN_EXPORT))?;
            left -= bytes.len() as u64;
            exports.push((format!("{} in {name}", inner.display()), bytes));
        }
    }
    Ok(exports)
}

fn within(source: impl Read, limit: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(std::io::Error::other(format!(
            "it is over {} MiB",
            limit >> 20
        )));
    }
    Ok(bytes)
}

fn unreadable(name: &str, error: &dyn std::fmt::Display, advice: &str) -> Problem {
    Problem::new(format!("cannot read {name}: {error}"), advice)
}

fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Report>, Problem> {
    let text = text::decode(bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if text.contains('\0') {
        return Err(Problem::new(
            format!("{name} is not text"),
            "save the report as plain text",
        ));
    }
    formats::parse(name, &text).map_err(|why| {
        Problem::new(
            format!("{name} {why}"),
            "export it again, or save its summary and description as plain text",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"{"number": 7, "title": "Total is off"}"#;

    #[test]
    fn what_macos_puts_beside_an_export_is_passed_over() {
        let folder = graft_testkit::folder(&[("a.json", GOOD), ("__MACOSX/._a.json", "\0")]);
        assert_eq!(Report::read_all(folder.path()).unwrap()[0].key, "#7");
    }

    #[test]
    fn a_broken_export_is_named_with_the_report_at_fault() {
        let bad = r#"[{"number": 8, "title": "Tax", "created_at": "yesterday"}]"#;
        let folder = graft_testkit::folder(&[("a.json", GOOD), ("b.json", bad)]);
        let Problem { cause, advice } = Report::read_all(folder.path()).unwrap_err();
        assert!(
            cause.contains("b.json holds #8, which is dated \"yesterday\""),
            "{cause}"
        );
        assert!(advice.contains("earlier reports"), "{advice}");
    }
}
