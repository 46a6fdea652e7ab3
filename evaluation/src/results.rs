//! Reads results files, ours or another tool's, into one clean data frame.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_project::Problem;
use graft_project::text::{self, Sheet, column_name, undefuse};
use polars::prelude::*;

use crate::studies::{self, Finding};

const REQUIRED: [&str; 8] = [
    "dataset",
    "project",
    "bug",
    "technique",
    "given",
    "outcome",
    "verdict",
    "seconds",
];
pub(crate) const CONDITIONS: [&str; 4] = ["budget_seconds", "max_patches", "leak_filter", "corpus"];
pub(crate) const GIVEN: [&str; 4] = ["nothing", "statement", "method", "candidate"];
const OUTCOMES: [&str; 6] = [
    "plausible",
    "none",
    "timeout",
    "setup-error",
    "crash",
    "ineligible",
];
const VERDICTS: [&str; 5] = ["identical", "equivalent", "incorrect", "unlabelled", ""];
const FORMAT: f64 = 1.0;
const FINDINGS: &str = "findings.csv";

/// One row for each bug, technique and setting. Its text columns hold no nulls.
pub struct Results {
    pub(crate) frame: DataFrame,
    /// The folders that the column `run` counts.
    pub(crate) runs: Vec<PathBuf>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) shows_published: bool,
}

impl Results {
    /// Each path is a run's folder or a results file.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut files: Vec<PathBuf> = paths
            .iter()
            .map(|path| {
                if path.join(FINDINGS).is_file() {
                    path.join(FINDINGS)
                } else if path.is_dir() {
                    path.join("results.csv")
                } else {
                    path.clone()
                }
            })
            .collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
        // A frame without rows still has its columns.
        let (name, mut findings) = (Path::new("nothing"), Vec::new());
        let sheet = Sheet::parse(REQUIRED.join(",") + "\n", name, &REQUIRED)?;
        let mut frame = Source {
            sheet: &sheet,
            name,
        }
        .frame(0)?;
        for (name, run) in files.iter().zip(0..) {
            let text = text::read(name, text::MAX_SHEET_BYTES)?;
            let has = |line: &str, column| {
                line.split([',', ';', '\t', '|'])
                    .any(|it| column_name(it) == column)
            };
            let is_study = |line| has(line, "study") && has(line, "bug") && !has(line, "verdict");
            if text.lines().take(text::LINES_BEFORE_HEADING).any(is_study) {
                findings.extend(Finding::read(
                    &Sheet::parse(text, name, &["study", "bug", "outcome"])?,
                    name,
                )?);
            } else {
                frame.vstack_mut_owned(
                    Source {
                        sheet: &Sheet::parse(text, name, &REQUIRED)?,
                        name,
                    }
                    .frame(run)?,
                )?;
            }
        }
        studies::refuse_repeats(&findings)?;
        frame.rechunk_mut();
        refuse_repeats(&frame, &files)?;
        let runs = files
            .iter()
            .map(|file| file.parent().unwrap_or(file).to_owned())
            .collect();
        Ok(Self {
            frame,
            runs,
            findings,
            shows_published: false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.frame.height() == 0 && self.findings.is_empty()
    }

    /// Adds the paper's rows for the bugs and settings that are here, as techniques of their own.
    pub fn with_published(mut self) -> Result<Self> {
        let name = Path::new("the published results");
        let sheet = Sheet::parse(
            include_str!("../published/xin-reiss.csv").to_owned(),
            name,
            &REQUIRED,
        )?;
        let mut published = Source {
            sheet: &sheet,
            name,
        }
        .frame(u32::MAX)?;
        let renamed: StringChunked = texts(&published, "technique")?
            .map(|name| Some(format!("{name} (published)")))
            .collect();
        published.with_column(renamed.with_name("technique".into()).into_column())?;
        let wanted: HashSet<_> = keys(&self.frame)?
            .map(|[dataset, bug, _, given]| (dataset, bug, given))
            .collect();
        let mask: BooleanChunked = keys(&published)?
            .map(|[dataset, bug, _, given]| wanted.contains(&(dataset, bug, given)))
            .collect();
        self.frame.vstack_mut_owned(published.filter(&mask)?)?;
        self.shows_published = true;
        self.frame.rechunk_mut();
        Ok(self)
    }
}

pub(crate) fn texts<'f>(
    frame: &'f DataFrame,
    column: &str,
) -> Result<impl Iterator<Item = &'f str> + use<'f>> {
    Ok(frame
        .column(column)?
        .str()?
        .iter()
        .map(Option::unwrap_or_default))
}

/// Each row's dataset, bug, technique and setting.
pub(crate) fn keys(frame: &DataFrame) -> Result<impl Iterator<Item = [&str; 4]>> {
    let column = |name| texts(frame, name);
    let rows = column("dataset")?
        .zip(column("bug")?)
        .zip(column("technique")?)
        .zip(column("given")?);
    Ok(rows.map(|(((dataset, bug), technique), given)| [dataset, bug, technique, given]))
}

/// A row that counted twice would be a wrong figure that looks right.
fn refuse_repeats(frame: &DataFrame, files: &[PathBuf]) -> Result<()> {
    let mut seen = HashMap::with_capacity(frame.height());
    for (key, run) in keys(frame)?.zip(frame.column("run")?.u32()?.into_no_null_iter()) {
        if let Some(earlier) = seen.insert(key, run) {
            let [_, bug, technique, given] = key;
            let [first, second] = [earlier, run].map(|run| files[run as usize].display());
            return Err(Problem::new(
                format!(
                    "{bug} has two rows for {technique} given {given}, in {first} and in {second}"
                ),
                "make tables of each run by itself, or rename the technique in one",
            )
            .into());
        }
    }
    Ok(())
}

pub(crate) struct Source<'a> {
    pub(crate) sheet: &'a Sheet,
    pub(crate) name: &'a Path,
}

impl Source<'_> {
    fn frame(&self, run: u32) -> Result<DataFrame> {
        let raw = self.raw()?;
        let cells = |name: &str| -> Result<Vec<&str>> {
            let column = raw
                .get_column_names()
                .into_iter()
                .find(|found| column_name(found) == name);
            column.map_or_else(
                || Ok(vec![""; raw.height()]),
                |column| {
                    Ok(texts(&raw, column)?
                        .map(|cell| undefuse(cell.trim()))
                        .collect())
                },
            )
        };
        let required = REQUIRED
            .iter()
            .map(|name| cells(name))
            .collect::<Result<Vec<_>>>()?;
        let is_filled: Vec<bool> = (0..raw.height())
            .map(|row| required.iter().any(|column| !column[row].is_empty()))
            .collect();
        let Ok(
            [
                dataset,
                project,
                bug,
                technique,
                given,
                outcome,
                verdict,
                seconds,
            ],
        ) = <[_; 8]>::try_from(required)
        else {
            unreachable!("there is one for each required column");
        };
        for (name, column) in [
            ("bug", &bug),
            ("technique", &technique),
            ("outcome", &outcome),
        ] {
            if let Some(row) =
                (0..raw.height()).find(|&row| is_filled[row] && column[row].is_empty())
            {
                return Err(self
                    .wrong(row, name, "", "fill it in, or remove a row of totals")
                    .into());
            }
        }
        if cells("format")?
            .iter()
            .any(|cell| self.sheet.number(cell) > Some(FORMAT))
        {
            return Err(Problem::new(
                format!("{} has a later format", self.name.display()),
                "upgrade graft",
            )
            .into());
        }
        let (outcome, verdict) = (
            self.words("outcome", &outcome, &OUTCOMES, "none")?,
            self.words("verdict", &verdict, &VERDICTS, "")?,
        );
        if let Some(row) =
            (0..raw.height()).find(|&row| outcome[row] != "plausible" && !verdict[row].is_empty())
        {
            return Err(self
                .wrong(
                    row,
                    "verdict",
                    verdict[row],
                    "only a plausible row has a verdict",
                )
                .into());
        }
        let flags = |column: &[&str], words: &[&str]| {
            column
                .iter()
                .map(|cell| words.contains(cell))
                .collect::<Vec<bool>>()
        };
        let judged = std::iter::zip(&outcome, &verdict);
        let unlabelled: Vec<bool> = judged
            .map(|(&outcome, &verdict)| {
                outcome == "plausible" && matches!(verdict, "" | "unlabelled")
            })
            .collect();
        let mut columns = vec![
            Column::new("dataset".into(), dataset),
            Column::new("project".into(), project),
            Column::new("bug".into(), bug),
            Column::new("technique".into(), technique),
            Column::new(
                "given".into(),
                self.words("given", &given, &GIVEN, "nothing")?,
            ),
            Column::new("seconds".into(), self.numbers(&seconds)?),
            Column::new("plausible".into(), flags(&outcome, &["plausible"])),
            Column::new(
                "correct".into(),
                flags(&verdict, &["identical", "equivalent"]),
            ),
            Column::new("unlabelled".into(), unlabelled),
            Column::new("not_run".into(), flags(&outcome, &["setup-error", "crash"])),
            Column::new("verdict".into(), verdict),
            Column::new("run".into(), vec![run; raw.height()]),
        ];
        for name in CONDITIONS.into_iter().chain(["donor_origin"]) {
            columns.push(Column::new(name.into(), cells(name)?));
        }
        let counts = std::iter::zip(is_filled, outcome)
            .map(|(is_filled, outcome)| is_filled && outcome != "ineligible");
        Ok(DataFrame::new(raw.height(), columns)?.filter(&counts.collect())?)
    }

    /// Every cell as text.
    pub(crate) fn raw(&self) -> Result<DataFrame, Problem> {
        let parsing = CsvParseOptions::default().with_separator(self.sheet.separator);
        let options = CsvReadOptions::default()
            .with_infer_schema_length(Some(0))
            .with_parse_options(parsing);
        options
            .into_reader_with_file_handle(Cursor::new(self.sheet.rows().as_bytes()))
            .finish()
            .map_err(|error| {
                let why = error.to_string();
                Problem::new(
                    format!(
                        "{} is no well-formed CSV: {}",
                        self.name.display(),
                        why.lines().next().unwrap_or_default()
                    ),
                    "look for a row with more cells than the heading, or a stray quote",
                )
            })
    }

    /// Each cell as one of `known`, in any case; an empty one is `default`.
    fn words(
        &self,
        name: &str,
        cells: &[&str],
        known: &[&'static str],
        default: &'static str,
    ) -> Result<Vec<&'static str>, Problem> {
        let word = |(row, cell): (usize, &&str)| {
            let found = known
                .iter()
                .copied()
                .find(|word| word.eq_ignore_ascii_case(cell))
                .or(cell.is_empty().then_some(default));
            found.ok_or_else(|| {
                self.wrong(
                    row,
                    name,
                    cell,
                    &format!("write one of {}", known.join(", ").trim_end_matches(", ")),
                )
            })
        };
        cells.iter().enumerate().map(word).collect()
    }

    fn numbers(&self, cells: &[&str]) -> Result<Vec<Option<f64>>, Problem> {
        let number = |(row, cell): (usize, &&str)| match self
            .sheet
            .number(cell)
            .filter(|&number| number >= 0.0)
        {
            None if !["", "na", "n/a", "nan", "null", "-"]
                .iter()
                .any(|blank| blank.eq_ignore_ascii_case(cell)) =>
            {
                Err(self.wrong(row, "seconds", cell, "write a plain number, such as 1234.5"))
            }
            number => Ok(number),
        };
        cells.iter().enumerate().map(number).collect()
    }

    pub(crate) fn wrong(&self, row: usize, column: &str, cell: &str, advice: &str) -> Problem {
        let (line, shown): (usize, String) = (
            self.sheet.heading_line + row + 1,
            cell.chars().take(60).collect(),
        );
        Problem::new(
            format!(
                "{}, row {line}: {column} is \"{shown}\"",
                self.name.display()
            ),
            advice,
        )
    }
}
