//! Gives tables a format. In each, a user's text stays text.

mod html;
mod plot;

use std::str::FromStr;

use anyhow::Result;
use graft_project::text::defuse;

use crate::results::Results;
use crate::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Csv,
    Latex,
    Html,
}

impl Format {
    pub const NAMES: [&str; 4] = ["markdown", "csv", "latex", "html"];
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES
            .into_iter()
            .zip([Self::Markdown, Self::Csv, Self::Latex, Self::Html])
            .find(|it| it.0 == name);
        found
            .map(|(_, format)| format)
            .ok_or(format!("there is no format `{name}`"))
    }
}

impl Results {
    pub fn render(&self, format: Format) -> Result<String> {
        let tables = self.tables()?;
        let each =
            |render: fn(&Table) -> String| tables.iter().map(render).collect::<Vec<_>>().join("\n");
        Ok(match format {
            Format::Markdown => each(markdown),
            Format::Csv => each(csv),
            Format::Latex => each(latex),
            Format::Html => html::page(self, &tables)?,
        })
    }
}

/// Control characters become spaces; `special` says what else must be written otherwise.
fn escape(text: &str, special: impl Fn(char) -> Option<String>) -> String {
    let written =
        |c: char| special(c).unwrap_or_else(|| if c.is_control() { ' ' } else { c }.to_string());
    text.chars().map(written).collect()
}

/// The heading and the rows, each cell escaped.
fn grid(table: &Table, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let heading = table.columns.iter().map(|name| escape(name)).collect();
    let rows = table
        .rows
        .iter()
        .map(|row| row.iter().map(|cell| escape(&cell.to_string())).collect());
    std::iter::once(heading).chain(rows).collect()
}

/// Padded, so that it reads as a table in a terminal too.
fn markdown(table: &Table) -> String {
    let plain = |text: &str| {
        escape(text, |c| {
            "\\|*_`[]<>&~#".contains(c).then(|| format!("\\{c}"))
        })
    };
    let mut lines = grid(table, plain);
    let widest = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
            .clamp(3, 60)
    };
    let layout: Vec<(usize, bool)> = (0..table.columns.len())
        .map(|column| (widest(column), table.is_numeric(column)))
        .collect();
    lines.insert(
        1,
        layout
            .iter()
            .map(|&(width, numeric)| "-".repeat(width - 1) + if numeric { ":" } else { "-" })
            .collect(),
    );
    let mut text = format!("## {}\n\n", plain(&table.title));
    for line in lines {
        let pad = |(cell, &(width, numeric)): (&String, _)| {
            if numeric {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        };
        text += &format!(
            "| {} |\n",
            line.iter()
                .zip(&layout)
                .map(pad)
                .collect::<Vec<_>>()
                .join(" | ")
        );
    }
    text + "\n"
        + &table
            .notes
            .iter()
            .map(|note| format!("- {}\n", plain(note)))
            .collect::<String>()
}

fn csv(table: &Table) -> String {
    let cell = |text: &str| {
        let text = defuse(&escape(text, |_| None)).into_owned();
        if text.contains([',', ';', '"']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        }
    };
    let rows = grid(table, cell).into_iter().map(|line| line.join(","));
    let lines = std::iter::once(cell(&table.title))
        .chain(rows)
        .chain(table.notes.iter().map(|note| cell(note)));
    lines.map(|line| line + "\n").collect()
}

fn latex(table: &Table) -> String {
    let plain = |text: &str| {
        escape(text, |c| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
            '\\' => Some("\\textbackslash{}".to_owned()),
            '~' => Some("\\textasciitilde{}".to_owned()),
            '^' => Some("\\textasciicircum{}".to_owned()),
            '<' | '>' | '|' => Some(format!("${c}$")),
            // After `\\`, these would be read as its argument.
            '[' | '*' => Some(format!("{{{c}}}")),
            _ => None,
        })
    };
    let alignment: String = (0..table.columns.len())
        .map(|column| if table.is_numeric(column) { 'r' } else { 'l' })
        .collect();
    let mut lines: Vec<String> = grid(table, plain)
        .iter()
        .map(|line| line.join(" & ") + " \\\\")
        .collect();
    lines.insert(1, "\\hline".to_owned());
    format!(
        "\\begin{{table}}\n\\caption{{{}. {}}}\n\\begin{{tabular}}{{{alignment}}}\n\\hline\n{}\n\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
        plain(&table.title),
        plain(&table.notes.join(" ")),
        lines.join("\n"),
    )
}
